"""Every figure in a document's tables, each with the row label, headers and unit line that give it meaning."""

from collections.abc import Iterator
from typing import NamedTuple

from provkit.figures.content import content_type
from provkit.figures.context import Context
from provkit.figures.prose import figures_in
from provkit.figures.table_captions import Caption, caption_of, labels_above, standing_units
from provkit.figures.table_cells import Amount, Units
from provkit.figures.table_dating import REPORTS, Dating
from provkit.figures.table_headers import YEAR_CELL, Entry, Panel, panels_of
from provkit.figures.table_labels import Label, read_label
from provkit.figures.table_names import claim_of, is_change, names_of
from provkit.figures.table_rows import Line, lines_of
from provkit.figures.table_units import Setting, unit_of
from provkit.figures.table_words import has
from provkit.records.document import Document, Table
from provkit.records.figure import NESTING, SCOPES, CellEvidence, Figure, Statement


class _Column(NamedTuple):
    labels: tuple[Label, ...]  # those that say more than a period and a unit line, nearest first
    printed: str
    words: tuple[str, ...]
    change: bool
    leads: bool  # whether it settles the unit before the row does
    units: Units | None  # its own unit line
    vintage: Label | None


def table_statements(document: Document, context: Context) -> list[Statement]:
    """A statement for each figure in a cell, in the order of the text."""
    statements: list[Statement] = []
    standing = standing_units(document, context) if document.tables else []
    last: tuple[Panel, Caption] | None = None
    for table in document.tables:
        above, adjoins = labels_above(document, table, context)
        last = last if adjoins and table.sheet is None else None
        retitled = any(label.words and "continued" not in label.text.lower() for label in above)
        declared = next((label for start, label in reversed(standing) if start < table.start), None)
        for index, panel in enumerate(
            panels_of(document, table, context, last[0].header if last and not retitled else [])
        ):
            lines = lines_of(panel, document.format in ("pdf", "text"), context)
            if lines and lines[0].keys and lines[0].keys[0][0] == "condition":  # "Age (years)" is over the labels only
                panel.corner = [label._replace(units=None) if label.words else label for label in panel.corner]
            caption = caption_of(document, table, above, panel.corner, context)
            if last:
                caption = _continued(caption, panel, *last, retitled=retitled and not index, same_grid=index > 0)
            if not caption.unit_line and any(e.amount and e.amount.currency for line in lines for e in line.values):
                caption = caption._replace(unit_line=declared)
            if not _is_listing(panel, lines, caption, document):
                statements += _read(document, table, panel, lines, caption, context)
            last = panel, caption
    return statements


def _continued(
    caption: Caption, panel: Panel, before: Panel, theirs: Caption, retitled: bool, same_grid: bool
) -> Caption:
    """A table takes the title and unit line of the one before only where it is more of the same."""
    ours, earlier = (
        [[label.words for label in labels if label.words] for labels in p.columns.values()] for p in (panel, before)
    )
    named = any(label.words and label.text == caption.title and label not in before.corner for label in panel.corner)
    alike = ours == earlier or not any(ours + earlier)
    shared = theirs.unit_line and "tables" in theirs.unit_line.text
    if (alike or same_grid) and not (retitled or named) and (theirs.title or not caption.title):
        return theirs._replace(whens=caption.whens or theirs.whens, unit_line=caption.unit_line or theirs.unit_line)
    return (
        caption._replace(unit_line=caption.unit_line or theirs.unit_line)
        if shared or (alike and same_grid)
        else caption
    )


def _is_listing(panel: Panel, lines: list[Line], caption: Caption, document: Document) -> bool:
    """Whether the numbers are pages, exhibits or other names of things."""
    headers = [label for labels in panel.columns.values() for label in labels]
    amounts = [entry.amount for line in lines for entry in line.values if entry.amount]
    if caption.unit_line or any(amount.currency or amount.unit for amount in amounts):
        return False
    if any(any(label.when) or label.units or label.kind for label in headers):
        return False
    block = document.block_at(lines[0].values[0].start) if lines else None
    titles = (caption.title, block.heading if block else "", *(label.text for label in headers))
    pages = [int(amount.digits) for amount in amounts]
    unheaded_pages = not headers and len(pages) > 4 and pages == sorted(pages) and not any(a.decimals for a in amounts)
    labelled = any(label.is_measure or label.kind for line in lines for _, label in line.keys)
    return (
        any(has("listing", title) for title in titles)
        or (bool(document.kind) and not (headers and labelled))
        or (unheaded_pages and bool(document.pages))
    )


def _columns(panel: Panel) -> dict[int, _Column]:
    corner = [label.text for label in panel.corner if any(label.when)]
    columns = {}
    for index, labels in panel.columns.items():
        change, worded = any(map(is_change, labels)), any(label.words for label in labels)
        units = next((label.units for label in reversed(labels) if label.units), None)
        is_line = units and (units.power or units.currency) and not any(label.kind for label in labels)
        near = tuple(label for label in reversed(labels) if not is_line and (label.kind or label.units))
        columns[index] = _Column(
            near,
            NESTING.join((*corner, *(label.text for label in labels))),
            tuple(label.words for label in labels if label.words),
            change,
            worded or bool(near),
            units if is_line else None,
            next((label for label in labels if label.vintage), None),
        )
    return columns


def _read(
    document: Document, table: Table, panel: Panel, lines: list[Line], caption: Caption, context: Context
) -> Iterator[Statement]:
    columns, dating = _columns(panel), Dating(panel, lines, caption, document.kind, context)
    amounts = [entry.amount for line in lines for entry in line.values if entry.amount]
    signs = {amount.currency for amount in amounts if amount.currency}
    sign = signs.pop() if len(signs) == 1 else None
    mostly_cents = sum(amount.decimals > 1 for amount in amounts) > 0.6 * len(amounts)
    topic = read_label(caption.topic, context, bool(sign))
    topic = Label("", topic.words, kind=topic.kind if topic.kind in ("per", "shares") else None, noun=topic.noun)
    title = caption.title if len(caption.title) < 80 else caption.topic
    marks: dict[int, str | None] = {}  # the sign that is printed on a column's first row only
    for index, line in enumerate(lines):
        if index and line.sections != lines[index - 1].sections:
            marks = {column: mark for column, mark in marks.items() if mark and mark != "%"}
        keys = [label for _, label in line.keys]
        unit_line = next((label for label in line.sections if label.units and not label.words), caption.unit_line)
        row = _row_label(keys, caption.is_statement)
        outer = (*(label for label in reversed(line.sections) if label.words), topic)
        roles = tuple((role, label.words) for role, label in line.keys)
        sections = tuple(label.words for label in line.sections if label.words)
        printed = NESTING.join(label.text for label in (*line.sections, *keys))
        row_vintage = next((label for label in (*keys, *line.sections) if label.vintage), None)
        page, place = document.page_at(line.values[0].start), document.locate(line.values[0].start)
        for entry in line.values:
            column, amount = columns[entry.last], entry.amount
            if "%" in entry.text:
                marks.setdefault(entry.last, "%" if context.subject else None)
            elif (amount and amount.currency) or "$" in entry.text:
                marks[entry.last] = amount.currency if amount else context.dollar
            elif amount:
                marks.setdefault(entry.last, None)
            power = 0
            if not amount:
                figures = _figures_among_words(document, entry, context)
            elif amount.high and YEAR_CELL.fullmatch(entry.text):
                continue
            else:
                units = column.units or (unit_line and unit_line.units) or Units()
                cents_stand_out = bool(context.subject or units.exceptions) and not mostly_cents
                setting = Setting(units, units.currency or sign, cents_stand_out, document.kind in REPORTS)
                near = column.labels[0] if column.labels else _UNLABELLED
                labels = (near, row, *outer, *column.labels[1:]) if column.leads else (row, near, *outer)
                unit, power = unit_of(amount, labels, marks.get(entry.last), setting)
                figures = [_figure(document, entry, amount, unit, power)]
            if not figures:
                continue
            subject, metric, scope = names_of(roles, sections, column.words, column.change, caption, context.subject)
            period, outlook = dating.of(index, entry.last)
            scope = SCOPES.join(filter(None, (outlook, scope))) if outlook else scope
            vintage = (column.vintage or row_vintage or _UNLABELLED).vintage
            where = place if table.sheet is None else _address(table.sheet, entry.last - panel.shift, line.number)
            locator = ", ".join(filter(None, (where, title, printed, column.printed)))
            excerpt = CellEvidence(
                caption.title, unit_line.unit_words if unit_line else "", column.printed, printed, entry.text
            ).text
            for figure in figures:
                figure = Figure(*figure[:8], period, subject, metric, scope, vintage)
                claim = claim_of(figure, amount, power)
                is_financial = figure.unit == "shares" or (document.kind and figure.unit in ("%", sign))
                kind = "financial" if is_financial else content_type(f"{title} {claim}", figure)
                yield Statement(claim, excerpt, entry.start, entry.end, page and page.number, locator, kind, figure)


_UNLABELLED = Label("")


def _row_label(keys: list[Label], is_statement: bool) -> Label:
    """A row's labels as one. In a financial statement, "Stores" or "Members" is a line of revenue and not a count."""
    row = next((label for label in keys if label.kind), keys[-1] if keys else _UNLABELLED)
    if is_statement and row.kind in ("counted", "headcount") and "number" not in row.words.lower():
        row = row._replace(kind=None)
    return row._replace(units=next((label.units for label in reversed(keys) if label.units), None))


def _figure(document: Document, entry: Entry, amount: Amount, unit: str | None, power: int) -> Figure:
    if unit == "bp":
        unit, power = "pp", power - 2
    exponent, end = power - amount.decimals, entry.start + amount.length
    high = float(f"{amount.high[0]}e{power - amount.high[1]}") if amount.high else None
    value, step = float(f"{amount.digits}e{exponent}"), float(f"1e{exponent}")
    return Figure(value, unit, entry.start, end, document.text[entry.start : end], step, high, amount.bound)


def _figures_among_words(document: Document, entry: Entry, context: Context) -> list[Figure]:
    """The figures that carry their own units in a cell such as "36 V, 14 Ah"."""
    if not any(map(str.isdecimal, entry.text)):
        return []
    found = figures_in(document.text[entry.start : entry.end], context)
    return [one._replace(start=entry.start + one.start, end=entry.start + one.end) for one in found if one.unit]


def _address(sheet: str, column: int, row: int | None) -> str:
    letters, column = "", column + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{sheet and f'sheet “{sheet}”, '}cell {letters}{row or ''}"
