"""A grid's structure: which rows are headers, which headers cover a column, and which labels a row sits under."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from provkit.figures.context import Context
from provkit.figures.dates import YEAR
from provkit.figures.numbers import uses_decimal_comma
from provkit.figures.table_cells import Amount, is_blank, read_amount
from provkit.figures.table_labels import Label, read_label
from provkit.figures.table_words import RAISED, either, has, is_a, pattern
from provkit.records.document import Document, Table

Role = Literal["label", "reference", "period", "unit", "metric", "entity"]


class Entry(NamedTuple):
    text: str
    first: int
    last: int
    start: int
    amount: Amount | None


class Row(NamedTuple):
    entries: list[Entry]
    indent: float
    number: int | None


class Line(NamedTuple):
    """A row of numbers, with the labels beside it and the sections above it, outermost first."""

    keys: list[tuple[Role, Label]]
    sections: tuple[Label, ...]
    values: list[Entry]
    number: int | None


@dataclass
class Panel:
    """The rows under one set of headers."""

    header: list[list[Entry]]
    body: list[Row] = field(default_factory=list)
    corner: list[Label] = field(default_factory=list)  # titles and other headers that cover every column
    columns: dict[int, list[Label]] = field(default_factory=dict)
    roles: dict[int, Role] = field(default_factory=dict)  # of the columns that hold no figures
    lines: list[Line] = field(default_factory=list)


_YEAR = re.compile(rf"(?:FY ?)?({YEAR})(?:[-–/][0-9]{{2,4}})?[AEFPaefp]? ?(?:[{RAISED}]|\(\w\))*+")
_UNFINISHED = re.compile(rf"(?:{either('joining')}|[,/–—-])$", re.I)
_TOTAL = re.compile(r"(?:sub-?)?totals?\b|net cash\b", re.I)
_ROLES: tuple[Role, ...] = ("reference", "period", "unit", "metric", "entity")
_DURATIONS = ("years", "months", "weeks", "days")


def panels_of(document: Document, table: Table, context: Context, carried: list[list[Entry]]) -> list[Panel]:
    """`carried` is the header of the table that this one continues, used if it has none of its own."""
    text, comma = document.text, context.decimal_comma
    if comma is None:
        comma = uses_decimal_comma(text[table.start : table.end])
    panels = [Panel([])]
    for cells, indent, number in table.rows:
        printed = [(" ".join(text[start:end].replace("|", "/").split()), start, a, b) for start, end, a, b in cells]
        entries = [
            Entry(words, a, b, start, read_amount(words, comma, context.dollar)) for words, start, a, b in printed
        ]
        if not entries:
            continue
        if not _is_header(entries, panels[-1], context, wraps=document.format == "pdf"):
            panels[-1].body.append(Row(entries, indent, number))
        elif any(_has_values(row.entries) for row in panels[-1].body):
            body = panels[-1].body
            titles = [body.pop().entries] if len(body[-1].entries) == 1 else []
            panels.append(Panel([*titles, entries]))
        else:
            panels[-1].header += [*(row.entries for row in panels[-1].body), entries]
            panels[-1].body.clear()
    for panel in panels:
        panel.header = _completed(panel.header, carried, panel, context)
        carried = panel.header
        _read_headers(panel, context)
        _read_lines(panel, context, wraps=document.format in ("pdf", "text"))
    return [panel for panel in panels if panel.lines]


def _has_values(entries: list[Entry]) -> bool:
    return any(entry.first and (entry.amount or is_blank(entry.text)) for entry in entries)


def _is_header(entries: list[Entry], panel: Panel, context: Context, wraps: bool) -> bool:
    cells = [entry for entry in entries if entry.first]
    numbers = [(entry, entry.amount) for entry in cells if entry.amount and not _YEAR.fullmatch(entry.text)]
    labelled, started = len(cells) < len(entries), bool(panel.body) and any(_has_values(r.entries) for r in panel.body)
    if numbers:  # "1-3 years" and "15-64" head columns, and so does "$000"
        bands = all(a.unit in _DURATIONS or a.high or a.bound or a.digits == "000" for _, a in numbers)
        first = not panel.header or not labelled or len(cells) > len(numbers)
        return bands and not started and first and (len(cells) > 1 or not labelled)
    if not cells or any(is_blank(entry.text) for entry in cells if started or len(entry.text) == 1):
        return False
    if years := [int(year[1]) for entry in cells if (year := _YEAR.fullmatch(entry.text))]:
        listed = any(is_a("period_column", e.text) and e[1:3] == c[1:3] for r in panel.header for e in r for c in cells)
        if listed and labelled and len(years) < 2:
            return False
        in_step = len(years) > 1 and all(abs(a - b) <= (2 if started else 10) for a, b in pairwise(years))
        return in_step or not labelled or not (started or (panel.header and read_label(entries[0].text, context).words))
    labels = [read_label(entry.text, context) for entry in cells]
    if started:
        numeric = {entry.last for row in panel.body[-6:] for entry in row.entries if entry.amount and entry.first}
        over = [label for e, label in zip(cells, labels, strict=True) if numeric & set(range(e.first, e.last + 1))]
        return bool(over) and (not labelled or all(any(label.when) or label.units for label in over))
    if not labelled or any(any(label.when) or (label.units and not label.words) for label in labels):
        return True
    if len(cells) == 1:  # "Frame | Aluminium" is a fact about a bike, and heads nothing
        named = any(is_a(f"{role}_column", entries[0].text) for role in _ROLES)
        return named or labels[0].is_measure or is_a("plain_column", cells[0].text) or bool(labels[0].units)
    return wraps or not any(len(row) > 1 and not row[0].first for row in panel.header) or cells[0].last > cells[0].first


def _completed(
    header: list[list[Entry]], above: list[list[Entry]], panel: Panel, context: Context
) -> list[list[Entry]]:
    """A header of one cell, such as a new period, replaces only its like in the header above."""
    width = max((row.entries[-1].last for row in panel.body), default=0)
    if not above or max(row[-1].last for row in above) != width or any(len(row) > 1 for row in header):
        return header
    if header and width == 1:
        return header
    dated = {any(read_label(row[0].text, context).when) for row in header}
    kept = [
        r
        for r in above
        if len(r) > 1 or any((label := read_label(r[0].text, context)).when) not in dated or label.units
    ]
    return [[row[0]._replace(last=width) if row[0].first else row[0]] for row in header] + kept


def _read_headers(panel: Panel, context: Context) -> None:
    numbers, words = Counter[int](), Counter[int]()
    for row in panel.body:
        if _has_values(row.entries):
            for entry in row.entries:
                if entry.first and (entry.amount or is_blank(entry.text)):
                    numbers[entry.last] += 1
                else:
                    words[entry.first] += 1
    stacks: dict[int, list[Entry]] = {column: [] for column in sorted({0, *numbers, *words})}
    titles = []
    for row_index in reversed(range(len(panel.header))):
        row = panel.header[row_index]
        if len(row) == 1 and _covers_table(row[0], stacks, context):
            titles.append(read_label(row[0].text, context))
            continue
        for entry in _widened(row, {column: stacks[column] for column in stacks if numbers[column]}, context):
            for column, stack in stacks.items():
                if entry.first <= column <= entry.last and (entry.first or not numbers[column]):
                    wrapped = stack and stack[0][1:3] == entry[1:3]
                    stack[: wrapped and 1 or 0] = [
                        entry._replace(text=_joined(entry.text, stack[0].text)) if wrapped else entry
                    ]
    panel.corner = [*(read_label(entry.text, context) for entry in stacks[0]), *titles]
    for column, stack in stacks.items():
        labels = [read_label(entry.text, context) for entry in stack]
        name = stack[-1].text.replace("_", " ").strip(RAISED) if stack else ""
        role = next((role for role in _ROLES if is_a(f"{role}_column", name)), None)
        if not role and is_a("reference_ending", name.rpartition(" ")[2]):
            role = "reference"
        holds_figures = numbers[column] * 3 > words[column] or (numbers[column] and not role and not column == 0)
        if role == "period" and not all(
            _is_period(e.text, context) for r in panel.body[:9] for e in r.entries if e.last == column and e.amount
        ):
            role = None
        if holds_figures and (role not in ("reference", "period")) and (role != "unit" or not words[column]):
            panel.columns[column] = labels
        else:
            panel.roles[column] = role or "label"


def _is_period(text: str, context: Context) -> bool:
    return any(read_label(text, context, True).when)


def _covers_table(entry: Entry, stacks: dict[int, list[Entry]], context: Context) -> bool:
    """Whether a header that is alone in its row is a title or a unit line, wherever it happens to be centred."""
    label = read_label(entry.text, context)
    if not entry.first or has("statement", entry.text):
        return True
    if context.subject and entry.text.lower().startswith(context.subject.lower()) and not entry.last > entry.first:
        return True
    scaled = label.units and label.units.power and not label.words and not any(label.when)
    return bool(scaled and (label.units and label.units.exceptions or any(stacks.values())))


def _widened(row: list[Entry], below: dict[int, list[Entry]], context: Context) -> list[Entry]:
    """Spanning headers over all their columns: print centres them, and a CSV file keeps them in the first."""
    cells = [entry for entry in row if entry.first]
    names = {column: tuple(entry.text for entry in stack) for column, stack in below.items() if stack}
    if not cells or len(cells) >= len(names) or all(any(e.first <= c <= e.last for e in cells) for c in names):
        return row
    groups: list[list[int]] = []
    for column, name in names.items():
        if not groups or name == names[groups[-1][0]]:
            groups.append([])
        groups[-1].append(column)
    labels = [read_label(entry.text, context) for entry in cells]
    if len(groups) == len(cells) > 1 and all(
        g[0] <= e.last and e.first <= g[-1] for g, e in zip(groups, cells, strict=True)
    ):
        return [*row[: -len(cells)], *(e._replace(first=g[0], last=g[-1]) for g, e in zip(groups, cells, strict=True))]
    if len(cells) == 1 and any(when := labels[0].when) and not labels[0].words:
        lower = [read_label(" ".join(name), context).when for name in names.values()]
        if not any((w.length and when.length) or (w.day and when.day) or (w.year and when.year) for w in lower):
            return [*row[:-1], cells[0]._replace(first=min(names), last=max(names))]
    return row


def _joined(above: str, below: str) -> str:
    return above + below if above.endswith("-") and above[-2:-1].isalpha() else f"{above} {below}"


def _unwrapped(rows: list[Row]) -> list[Row]:
    """Rows with the lines of each wrapped label joined."""
    joined: list[Row] = []
    for row in rows:
        if joined and not row.entries[0].first and not (above := joined[-1]).entries[0].first:
            first, second = above.entries[0].text, row.entries[0].text
            goes_on = second[0].islower() and second[1:2].islower() and not second.startswith("of which")
            open_ended = _UNFINISHED.search(first[-16:]) or first.count("(") > first.count(")")
            alone = len(above.entries) == 1
            if not first.endswith(":") and (alone or len(row.entries) == 1) and (goes_on or open_ended):
                entries = [above.entries[0]._replace(text=_joined(first, second)), *above.entries[1:], *row.entries[1:]]
                joined[-1] = above._replace(entries=entries)
                continue
        joined.append(row)
    return joined


@dataclass
class _Section:
    label: Label
    indent: float
    inner: float | None = None  # the indent of its first row


def _read_lines(panel: Panel, context: Context, wraps: bool) -> None:
    sections: list[_Section] = []
    standing: dict[str, Label] = {}  # a period or a unit line between the rows holds until the next one
    group: list[tuple[Role, Label]] = []
    for entries, indent, number in _unwrapped(panel.body) if wraps else panel.body:
        values = [entry for entry in entries if entry.first and entry.last in panel.columns]
        keys = [
            (role, read_label(entry.text, context, True))
            for entry in entries
            if (role := panel.roles.get(entry.first, "reference")) != "reference" and entry not in values
        ]
        label = keys[0][1] if keys else Label("")
        if not values:
            if len(keys) == 1 and not label.words and (any(label.when) or label.units):
                standing["when" if any(label.when) else "units"] = label
                sections = [section for section in sections if section.inner is None]
            elif len(keys) == 1:
                _open(sections, _Section(read_label(label.text, context, not label.text.endswith(":")), indent))
            continue
        if not entries[0].first:
            group = keys[:1] if len(keys) > 1 else []
        elif keys and entries[0].first < min(panel.columns):  # a group's name is printed on its first row only
            keys = group + keys
        is_total = not keys or bool(_TOTAL.match(label.words))
        while keys and sections and _has_ended(sections[-1], label, indent, is_total):
            sections.pop()
        for section in sections:
            section.inner = indent if section.inner is None else section.inner
        panel.lines.append(Line(keys, (*standing.values(), *(section.label for section in sections)), values, number))
        if (
            is_total
            and sections
            and (sections[-1].inner or 0) <= max(sections[-1].indent, indent - 1 if keys else indent)
        ):
            sections.pop()


def _open(sections: list[_Section], new: _Section) -> None:
    """Add a section in place of those that it follows. One in capitals outranks its neighbours."""
    while sections and (last := sections[-1]).inner is not None and last.indent >= new.indent - 1:
        if last.indent <= new.indent + 1 and last.label.text.isupper() and not new.label.text.isupper():
            break
        sections.pop()
    sections.append(new)


def _has_ended(section: _Section, label: Label, indent: float, is_total: bool) -> bool:
    if section.inner is None:
        return False
    if is_total and section.label.words.lower() in label.words.lower():
        return False
    if section.inner > section.indent + 1 and indent <= section.indent + 1:
        return not (is_total and len(label.words) < 9)
    is_result = pattern("result").match(label.words) and not section.label.kind and section.label.is_measure
    return bool(is_result) and not has("result", section.label.words)
