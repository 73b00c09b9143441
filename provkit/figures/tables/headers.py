"""Which rows of a grid are headers, and which headers cover each column."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from provkit.figures.context import Context
from provkit.figures.dates import YEAR
from provkit.figures.numbers import uses_decimal_comma
from provkit.figures.tables.cells import MARKS, Amount, is_blank, read_amount
from provkit.figures.tables.labels import Label, read_label
from provkit.figures.tables.words import RAISED, flat, has, is_a, joined
from provkit.records.document import Document, Table

Role = Literal["label", "reference", "period", "unit", "metric", "entity", "condition"]


class Entry(NamedTuple):
    text: str
    first: int  # column 0 is for labels, so it never holds a figure
    last: int
    start: int
    end: int
    amount: Amount | None


class Row(NamedTuple):
    entries: list[Entry]
    indent: float
    number: int | None
    has_values: bool


Header = list[list[Entry]]


@dataclass
class Panel:
    """The rows under one set of headers."""

    header: Header
    shift: int  # added to the grid's columns, so that column 0 is where labels start or, without any, is empty
    runs_on: bool = False  # it prints no header, and has that of the table before
    body: list[Row] = field(default_factory=list)
    corner: list[Label] = field(default_factory=list)  # titles and other headers that cover every column
    columns: dict[int, list[Label]] = field(default_factory=dict)  # the headers over each column of figures
    roles: dict[int, tuple[Role, str]] = field(default_factory=dict)  # of the other columns, with their names


YEAR_CELL = re.compile(rf"({YEAR})(?: ?[-–/] ?[0-9]{{2,4}})?[AEFPaefp]?{MARKS}")
_NOT_A_VALUE = re.compile(r"\([1-9]\)|[$€£]?['’]?000s?")  # a footnote mark or a scale
_ROLES: tuple[Role, ...] = ("reference", "period", "unit", "metric", "entity", "condition")
_TALLEST = 16  # rows of a header
_DURATIONS = ("years", "months", "weeks", "days", "bp")


def panels_of(document: Document, table: Table, context: Context, carried: Header) -> list[Panel]:
    """`carried` is the header of the table that this one continues, used if it has none of its own."""
    text, comma, dollar = document.text, context.decimal_comma, context.dollar
    if comma is None:
        comma = uses_decimal_comma(text[table.start : table.end])
    rows = [row for row in table.rows if row.cells]
    left = min((row.cells[0].first for row in rows), default=0) if table.sheet is not None else 0
    firsts = [text[cells[0].start : cells[0].end] for cells, *_ in rows if cells[0].first == left and len(cells) > 1]
    shift = _are_figures(firsts, table.sheet is not None, context) - left
    panels, started = [Panel([], shift)], False
    for cells, indent, number in rows:
        entries = [
            Entry(words, first + shift, last + shift, start, end, amount)
            for start, end, first, last in cells
            for words, amount in [_read_cell(text[start:end], comma, dollar)]
        ]
        panel = panels[-1]
        if not _is_header(entries, panel, started, document.format == "pdf", context):
            has_values = any(entry.first and (entry.amount or is_blank(entry.text)) for entry in entries)
            panel.body.append(Row(entries, indent, number, has_values))
            started = started or has_values
        elif started:
            panels.append(Panel([entries], shift))
            while _is_alone(panel.body[-1]) and (panel.body[-1].entries[0].first or len(panels[-1].header) == 1):
                panels[-1].header.insert(0, panel.body.pop().entries)
            started = False
        else:
            panel.header += [*(row.entries for row in panel.body), entries]
            del panel.header[:-_TALLEST], panel.body[:]
    panels = [panel for panel in panels if any(row.has_values for row in panel.body)]
    for panel in panels:
        panel.runs_on = not panel.header and bool(_completed(panel, carried, context))
        carried = panel.header = _completed(panel, carried, context)
        _read_headers(panel, document.format != "pdf", context)
    return panels


@lru_cache(maxsize=1 << 14)
def _read_cell(text: str, decimal_comma: bool | None, dollar: str) -> tuple[str, Amount | None]:
    return flat(text), read_amount(text, decimal_comma, dollar)


def _is_alone(row: Row) -> bool:
    return len(row.entries) == 1 and not row.has_values


def _are_figures(texts: list[str], in_sheet: bool, context: Context) -> bool:
    """Whether a first column holds sums of money, or numbers under the name of a measure or period."""
    amounts = (read_amount(text, context.decimal_comma, context.dollar) or is_blank(text) for text in texts[1:])
    if len(texts) < 2 or not all(amounts) or YEAR_CELL.fullmatch(texts[-1]):
        return False
    header = read_label(texts[0], context)
    is_named = header.is_measure or (in_sheet and any(header.when))
    return texts[-1][0] in "$€£" or (is_named and not is_a("condition_column", header.words))


def _is_header(entries: list[Entry], panel: Panel, started: bool, wraps: bool, context: Context) -> bool:
    cells = entries if entries[0].first else entries[1:]
    labelled = len(cells) < len(entries)
    if numbers := [entry for entry in cells if entry.amount and not YEAR_CELL.fullmatch(entry.text)]:
        is_signed = labelled and not started and all(entry.text[0] in "+-−" for entry in numbers)
        if is_signed and _is_unit_line(entries[0].text, context):
            return True  # the steps of a sensitivity table
        is_stray = wraps and not started and len(cells) > 4 and len(numbers) == len(numbers[0].text) == 1
        if is_stray and any(YEAR_CELL.fullmatch(entry.text) for entry in cells):
            return True  # the "3" of a wrapped "Level 3"
        first = not panel.header or not labelled or len(cells) > len(numbers)
        return not started and first and (len(cells) > 1 or not labelled) and all(map(_is_band, numbers))
    if not cells or any(is_blank(entry.text) for entry in cells if started or len(entry.text.rstrip(" %")) == 1):
        return False
    # Outside print, one labelled row as full as this one is the whole header.
    closed = not wraps and labelled and any(not row[0].first and len(row) >= len(entries) for row in panel.header)
    if years := [int(year[1]) for entry in cells if (year := YEAR_CELL.fullmatch(entry.text))]:
        if not (labelled and read_label(entries[0].text, context).words):
            return not (labelled and YEAR_CELL.fullmatch(entries[0].text))
        if len(years) == 1:
            return not started and not closed and not has("identifier", entries[0].text)
        dated_above = any(read_label(entry.text, context).when.year for row in panel.header for entry in row[1:])
        in_step = all(abs(a - b) <= (2 if started or dated_above else 10) for a, b in pairwise(years))
        return in_step and (started or not closed)
    labels = [read_label(entry.text, context) for entry in cells]
    under_years = (
        panel.header
        and len(panel.header[-1]) > 1
        and all(YEAR_CELL.fullmatch(entry.text) for entry in panel.header[-1] if entry.first)
    )
    if (
        len(entries) == 1
        and labels[0].words
        and not any(labels[0].when)
        and (started or (under_years and cells[0].text.isupper()))
    ):
        return False  # a centred section label
    if started:
        numeric = {entry.last for row in panel.body[-6:] for entry in row.entries if entry.amount and entry.first}
        over = [label for e, label in zip(cells, labels, strict=True) if numeric & set(range(e.first, e.last + 1))]
        is_marks = all(not entry.text.strip(RAISED) for entry in cells)
        return bool(over) and not is_marks and (not labelled or all(any(label.when) or label.units for label in over))
    if not labelled or (not closed and any(any(label.when) or (label.units and not label.words) for label in labels)):
        return True
    if len(cells) == 1:  # "Frame | Aluminium" is a fact about a bike, and heads nothing
        named = any(is_a(f"{role}_column", entry.text) for role in (*_ROLES, "plain") for entry in entries)
        named = named or _is_unit_line(entries[0].text, context)
        return not closed and (named or labels[0].is_measure or bool(labels[0].units or labels[0].kind))
    return not closed or cells[0].last > cells[0].first


def _is_unit_line(text: str, context: Context) -> bool:
    label = read_label(text, context)
    return bool(label.units and label.units.power) and not label.words and not any(label.when)


def _is_band(entry: Entry) -> bool:
    """Whether a number could head a column: "1-3 years", "65+", "$000"."""
    amount = entry.amount
    ranged = amount and (amount.unit in _DURATIONS or ((amount.high or amount.bound) and not amount.decimals))
    return bool(ranged or _NOT_A_VALUE.fullmatch(entry.text))


def _completed(panel: Panel, above: Header, context: Context) -> Header:
    """A header of single cells, such as a new period, replaces only its like in the header above."""
    header, width = panel.header, max(row.entries[-1].last for row in panel.body)
    if not above or max(row[-1].last for row in above) != width or any(len(row) > 1 for row in header):
        return header
    labels = [read_label(row[0].text, context) for row in header]
    if header and (width == 1 or any(label.words for row, label in zip(header, labels, strict=True) if row[0].first)):
        return header
    replaced = {any(label.when) for label in labels}
    kept = [row for row in above if len(row) > 1 or any(read_label(row[0].text, context).when) not in replaced]
    return [[row[0]._replace(first=1, last=width) if row[0].first else row[0]] for row in header] + kept


def _read_headers(panel: Panel, is_grid: bool, context: Context) -> None:
    numbers, words, years = Counter[int](), Counter[int](), Counter[int]()
    for entry in (entry for row in panel.body if row.has_values for entry in row.entries):
        if not entry.first or not (entry.amount or is_blank(entry.text)):
            words[entry.first] += 1
        else:
            numbers[entry.last] += 1
            years[entry.last] += entry.text[0] in "12" and bool(YEAR_CELL.fullmatch(entry.text))
    stacks: dict[int, list[Entry]] = {column: [] for column in sorted({0, *numbers, *words})}
    titles, unit_lines = [], []
    rows = panel.header
    if (
        len(rows) > 1
        and len(rows[-1]) < len(rows[-2])
        and all(YEAR_CELL.fullmatch(e.text) for e in rows[-1] if e.first)
    ):
        rows = [rows[-1], *rows[:-1]] if len(rows[-1]) > 2 else rows  # years printed under the columns that they span
    for row in reversed(rows):
        label = read_label(row[0].text, context)
        if has("statement", label.words) and (len(row) == 1 or _is_name(row[-1].text, context)):
            titles.append(label)
        elif len(row) == 1 and row[0].first and _is_unit_line(label.text, context):
            unit_lines.append((row[0], label))
        elif len(row) == 1 and not row[0].first:
            titles.append(label)
        elif len(row) > 1 or not _is_name(label.text, context):
            for entry in _widened(row, {column: stacks[column] for column in sorted(numbers)}, is_grid, context):
                for column, stack in stacks.items():
                    if entry.first <= column <= entry.last and (entry.first or not numbers[column]):
                        below = stack.pop(0).text if stack and stack[0][1:3] == entry[1:3] else ""
                        stack.insert(0, entry._replace(text=joined(entry.text, below)) if below else entry)
    for column, stack in stacks.items():
        labels = [read_label(entry.text, context) for entry in stack]
        name = stack[-1].text.replace("_", " ").strip(RAISED) if stack else ""
        role = next((role for role in _ROLES if is_a(f"{role}_column", name)), None)
        dates_only = numbers[column] == years[column] and not any(any(label.when) or label.kind for label in labels)
        if is_a("reference_ending", name.rpartition(" ")[2]) or (not role and numbers[column] > 1 and dates_only):
            role = "reference"
        if role == "reference" or not numbers[column] or (role in ("period", "condition") and not labels[-1].units):
            panel.roles[column] = role or "label", name
        elif role == "unit" and words[column]:
            panel.roles[column] = role, name
        elif numbers[column] * 3 > words[column]:
            # "2024 compared to 2023" over a column for each year is a title, and not a change.
            is_dated = bool(labels and labels[-1].when.year and not labels[-1].words)
            panel.columns[column] = [b for b in labels if not (is_dated and b.when.whole and is_a("change", b.words))]
        else:
            panel.roles[column] = role or "label", name
    for entry, label in unit_lines:
        # Print centres a unit line over the whole table. Where the columns differ in kind, it is for its own.
        if (
            any(header.kind for labels in panel.columns.values() for header in labels)
            and "except" not in label.text.lower()
        ):
            for column in range(entry.first, entry.last + 1):
                panel.columns.get(column, []).append(label)
        else:
            titles.insert(0, label)
    # "Region" only names the labels below it, but a company may put a segment's name there.
    stub = [read_label(entry.text, context) for entry in stacks[0]]
    panel.corner = [*(b if b.is_measure or context.subject else b._replace(words="") for b in stub), *titles]


def _is_name(text: str, context: Context) -> bool:
    """Whether this is the company's name at the head of a page, rather than a column for the company's own share."""
    named = context.subject and text.lower().removeprefix("the ").startswith(context.subject.lower())
    return bool(named) and has("company_ending", text.rpartition(" ")[2])


def _widened(row: list[Entry], below: dict[int, list[Entry]], is_grid: bool, context: Context) -> list[Entry]:
    """Spanning headers over all their columns: print centres them, and a CSV file keeps them in the first."""
    cells = [entry for entry in row if entry.first]
    names = {column: " ".join(entry.text for entry in stack) for column, stack in below.items() if stack}
    if not cells or len(cells) >= len(names) or all(any(e.first <= c <= e.last for e in cells) for c in names):
        return row
    groups: list[list[int]] = []  # each time the headers below start over
    for column, name in names.items():
        if not groups or name == names[groups[-1][0]]:
            groups.append([])
        groups[-1].append(column)
    upper, lower = (
        [read_label(text, context) for text in texts] for texts in ([e.text for e in cells], names.values())
    )
    dates = not any(label.words or not any(label.when) for label in upper)
    if len(groups) == len(cells) > 1:
        pairs = list(zip(groups, cells, strict=True))
        spans = dates or not any(label.words for label in lower) or (is_grid and all(g[0] == e.first for g, e in pairs))
        if spans and all(group[0] <= entry.last and entry.first <= group[-1] for group, entry in pairs):
            return [*row[: -len(cells)], *(entry._replace(first=group[0], last=group[-1]) for group, entry in pairs)]
    if dates and len(cells) == 1:
        when = upper[0].when
        if not any(a and b for label in lower for a, b in zip(when, label.when, strict=True)):
            return [*row[:-1], cells[0]._replace(first=min(names), last=max(names))]
    return row
