"""Every figure in a document's tables, each with the row label, headers and unit line that give it meaning."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import reduce
from typing import NamedTuple

from provkit.figures.content import content_type
from provkit.figures.context import Context
from provkit.figures.table_captions import Caption, blocks_above, caption_of, lent, standing_units
from provkit.figures.table_cells import Amount, Units
from provkit.figures.table_labels import Label, read_label
from provkit.figures.table_layout import Entry, Line, Panel, panels_of
from provkit.figures.table_names import Names, is_change, names_of
from provkit.figures.table_periods import NEVER, Nature, When, between, period_of
from provkit.figures.table_units import Setting, unit_of
from provkit.figures.table_words import has, is_a
from provkit.records.document import Document, Table
from provkit.records.figure import NESTING, SCOPES, CellEvidence, Figure, Period, Statement

_SCALE_NAMES = {3: " thousand", 5: " lakh", 6: " million", 7: " crore", 9: " billion", 12: " trillion"}
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}


class _Column(NamedTuple):
    labels: tuple[Label, ...]  # nearest first
    printed: str
    words: tuple[str, ...]
    when: When
    change: bool


def table_statements(document: Document, context: Context) -> list[Statement]:
    """A statement for each numeric cell, in the order of the text."""
    statements: list[Statement] = []
    starts = [block.start for block in document.blocks]
    standing = standing_units(document, context) if document.tables else []
    header: list[list[Entry]] = []
    caption = Caption()
    for table in document.tables:
        above = blocks_above(document, table, starts)
        between_tables = [read_label(document.text[block.start : block.end], context) for block in above[:3]]
        runs_on = (
            table.sheet is None
            and len(above) < 3
            and all(not b.words or "continued" in b.text.lower() for b in between_tables)
        )
        previous = caption if runs_on else Caption()
        for panel in panels_of(document, table, context, header if runs_on else []):
            if _is_listing(panel, document):
                continue
            caption = caption_of(document, table, above, panel.corner, context)
            if previous.title and not any(label.words and label.text == caption.title for label in panel.corner):
                caption = previous._replace(whens=caption.whens or previous.whens, unit_line=caption.unit_line)
            declared = next((label for start, label in reversed(standing) if start < table.start), None)
            signed = any(entry.amount and entry.amount.currency for line in panel.lines for entry in line.values)
            caption = caption._replace(
                unit_line=caption.unit_line or previous.unit_line or (declared if signed else None)
            )
            found = list(_Reader(document, table, panel, caption, context).statements())
            if not document.kind or any(s.figure and (s.figure.unit or s.figure.period) for s in found):
                statements += found
            header, previous = panel.header, caption
    return statements


def _is_listing(panel: Panel, document: Document) -> bool:
    """Whether the numbers are pages or exhibits."""
    if any(has("listing", entry.text) for row in panel.header for entry in row if len(row) > 1):
        return True
    cells = [entry.text for line in panel.lines for entry in line.values]
    block = document.block_at(panel.lines[0].values[0].start)
    return all(text.isdecimal() and len(text) < 4 for text in cells) and bool(block and has("listing", block.heading))


class _Reader:
    """Reads the cells under one set of headers."""

    def __init__(self, document: Document, table: Table, panel: Panel, caption: Caption, context: Context) -> None:
        self.document, self.table, self.panel, self.caption, self.context = document, table, panel, caption, context
        self.corner = _when(panel.corner)
        self.columns = self._columns()
        amounts = [entry.amount for line in panel.lines for entry in line.values if entry.amount]
        signs = {amount.currency for amount in amounts if amount.currency}
        line = (caption.unit_line and caption.unit_line.units) or Units()
        currency = line.currency or (signs.pop() if len(signs) == 1 else None)
        finely = sum(amount.decimals > 1 for amount in amounts) > 0.8 * len(amounts) and not line.exceptions
        self.setting = Setting(line, currency, finely, document.kind in ("annual report", "quarterly report"))
        about = caption.topic or caption.heading
        self.flows, self.stocks = has("flow", about), has("balance", about)
        self.topic = read_label(caption.topic, context, True)._replace(units=None)

    def _columns(self) -> dict[int, _Column]:
        columns: dict[int, _Column] = {}
        compared: list[When] = []
        follows_change = False
        corner = [label.text for label in self.panel.corner if any(label.when)]
        for index, labels in self.panel.columns.items():
            when, change = _when(labels[::-1]), any(map(is_change, labels))
            if not change:
                compared = [*([] if follows_change else compared), when]
            elif not (when.year or when.whole) and 0 < len(set(compared)) <= 2:  # a change belongs to the later period
                when = max(compared, key=lambda w: self._last_day(w.within(self.corner)))
            follows_change = change
            printed = NESTING.join((*corner, *(label.text for label in labels)))
            words = tuple(label.words for label in labels if label.words)
            columns[index] = _Column(tuple(labels[::-1]), printed, words, when, change)
        return columns

    def _last_day(self, when: When) -> tuple[date, str]:
        period = period_of(when, "unknown", self.context, False)
        return (period and period.end) or date.min, when.year

    def statements(self) -> Iterator[Statement]:
        lines = self.panel.lines
        spans = self._movements()
        paths = [(line.sections, tuple(line.keys), span) for line, span in zip(lines, spans, strict=True)]
        repeats, parent = Counter(paths), Label("")
        marks: dict[int, str | None] = {}
        for index, line in enumerate(lines):
            if index and line.sections != lines[index - 1].sections:
                marks = {column: mark for column, mark in marks.items() if mark and mark != "%"}
            label = line.keys[0][1] if line.keys else Label("")
            if (repeats[paths[index]] > 1 and line.keys) or _hangs(label):
                line = line._replace(sections=(*line.sections, parent._replace(kind=None, units=None, when=NEVER)))
            else:
                parent = label
            yield from self._line(line, spans[index], marks)

    def _movements(self) -> list[Period | None]:
        """For each row between two dated balances, the span from one to the next."""
        spans: list[Period | None] = [None] * len(self.panel.lines)
        opening: tuple[int, Period] | None = None
        for index, line in enumerate(self.panel.lines):
            when = _when([label for _, label in line.keys])
            if (when.day or when.whole) and not when.length:
                when = when.within(_when(line.sections[::-1]))
                if (closing := period_of(when, "unknown", self.context, False)) and closing.end:
                    if opening:
                        spans[opening[0] + 1 : index] = [between(opening[1], closing)] * (index - opening[0] - 1)
                    opening = index, closing
        return spans

    def _line(self, line: Line, span: Period | None, marks: dict[int, str | None]) -> Iterator[Statement]:
        context, caption = self.context, self.caption
        keys = [label for _, label in line.keys]
        outer = (*line.sections[::-1], self.topic)
        row_when, section_when = _when(keys), _when(line.sections[::-1])
        roles = tuple((role, label.words) for role, label in line.keys if role != "unit")
        sections = tuple(label.words for label in line.sections if label.words)
        row = NESTING.join(label.text for label in (*line.sections, *keys) if label.text)
        nature = self._nature(keys[-1].words if keys else "", sections)
        start = line.values[0].start
        page, place = self.document.page_at(start), self.document.locate(start)
        title = caption.title if len(caption.title) < 80 else caption.topic
        unit_line = caption.unit_line.unit_words if caption.unit_line else ""
        for entry in line.values:
            column, amount = self.columns[entry.last], entry.amount
            if not amount:
                if "$" in entry.text or "%" in entry.text:
                    marks.setdefault(entry.last, "%" if "%" in entry.text else context.dollar)
                continue
            if amount.currency or entry.last not in marks:
                marks[entry.last] = amount.currency or ("%" if amount.unit == "%" and context.subject else None)
            near = (
                (*column.labels, *keys)
                if any(label.kind for label in column.labels) and not column.change
                else (*keys, *column.labels)
            )
            unit, power = unit_of(amount, (*near, *outer), marks[entry.last], self.setting)
            if column.change and any(label.kind == "percent" for label in column.labels) and not amount.unit:
                unit, power = "%", 0
            names = names_of(roles, sections, column.words, column.change, caption, context.subject)
            when = row_when.within(section_when).within(column.when).within(self.corner)
            if row_when.day and not row_when.length:
                when = when._replace(length="", point="at")
            period = span if span and not (when.year or when.whole) else self._period(when, nature)
            if self._is_due(period, keys):
                names = names._replace(scope=SCOPES.join(filter(None, (period and f"due {period.label}", names.scope))))
                period = self._period(NEVER, "balance")
            vintage = next((label.vintage for label in (*column.labels, *keys, *line.sections) if label.vintage), None)
            figure = _figure(entry, amount, unit, power, period, names, vintage)
            where = place if self.table.sheet is None else _address(self.table.sheet, entry.last, line.number)
            claim = _claim(figure, amount, power)
            yield Statement(
                claim,
                CellEvidence(caption.title, unit_line, column.printed, row, entry.text).text,
                entry.start,
                entry.start + len(entry.text),
                page and page.number,
                ", ".join(filter(None, (where, title, row, column.printed))),
                "financial"
                if unit == "shares" or document_is_financial(self.document, unit)
                else content_type(f"{title} {claim}", figure),
                figure,
            )

    def _period(self, when: When, nature: Nature) -> Period | None:
        when = when.within(lent(self.caption, when))
        return period_of(when, nature, self.context, self.document.kind == "annual report")

    def _is_due(self, period: Period | None, keys: list[Label]) -> bool:
        """Whether a report's row or column is a year still to come, in which something owed today falls due."""
        published = self.context.published
        is_ahead = period and period.end and published and period.end.isoformat() > published
        return bool(is_ahead and self.document.kind in ("annual report", "quarterly report"))

    def _nature(self, words: str, sections: tuple[str, ...]) -> Nature:
        if len(words) < 90 and (has("balance", words) or "cash" in words.lower() or len(words) < 22):
            if has("opening", words):
                return "opening"
            if has("closing", words):
                return "balance"
        section = " ".join(sections)
        moves = has("movement", f"{section} {self.caption.topic}")
        if not moves and (
            is_a("balance_line", words.replace("’", "").replace("'", "")) or "balance sheet" in section.lower()
        ):
            return "balance"
        if self.stocks:
            return "likely balance" if not self.flows else "unknown"
        return "flow" if self.flows or has("result", words) else "unknown"


def document_is_financial(document: Document, unit: str | None) -> bool:
    return bool(document.kind) and unit in ("%", "USD")


def _hangs(label: Label) -> bool:
    """Whether a row makes sense only after the one above: "of which Europe", "% of sales"."""
    return label.words.lower().startswith(("of which", "thereof", "% ", "as a %", "as a percent", "percent"))


def _when(labels: "list[Label] | tuple[Label, ...]") -> When:
    return reduce(When.within, (label.when for label in labels), NEVER)


def _figure(
    entry: Entry, amount: Amount, unit: str | None, power: int, period: Period | None, names: Names, vintage
) -> Figure:
    if unit == "bp":
        unit, power = "pp", power - 2
    exponent = power - amount.decimals
    high = float(f"{amount.high[0]}e{power - amount.high[1]}") if amount.high else None
    return Figure(
        float(f"{amount.digits}e{exponent}"), unit, entry.start, entry.start + amount.length, entry.text[: amount.length],
        10.0**exponent, high, amount.bound, period, *names, vintage,
    )  # fmt: skip


def _claim(figure: Figure, amount: Amount, power: int) -> str:
    """The cell as a sentence: "Acme: Total revenue was $89,950 million (Year Ended June 30, 2017)."."""
    printed = [(amount.digits.lstrip("-"), amount.decimals), *([amount.high] if amount.high else [])]
    number = " to ".join(f"{int(digits) / 10**decimals:,.{decimals}f}" for digits, decimals in printed)
    number += _SCALE_NAMES.get(power, "")
    unit, _, per = (figure.unit or "").partition("/")
    if unit in _SIGNS:
        number = f"{_SIGNS[unit]}{number}{per and f' per {per}'}"
    elif unit:
        number += "%" if unit == "%" else f" {amount.unit or figure.unit}"
    number = f"{figure.bound + ' ' if figure.bound else ''}{'-' if figure.value < 0 else ''}{number}"
    subject, scope = f"{figure.subject}: " if figure.subject else "", f" ({figure.scope})" if figure.scope else ""
    return f"{subject}{figure.metric or 'The figure'}{scope} was {number}{f' ({figure.period.label})' if figure.period else ''}."


def _address(sheet: str, column: int, row: int | None) -> str:
    letters, column = "", column + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{sheet and f'sheet “{sheet}”, '}cell {letters}{row or ''}"
