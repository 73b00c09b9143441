"""A tool's rows as a document, with a statement for each value. Nothing here is guessed: the tool declares it."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from itertools import islice
from typing import Any

import pandas as pd

from provkit.agents.dossier import read_out
from provkit.agents.secrets import holds_secret, shown
from provkit.agents.sql import MOST_ROWS
from provkit.agents.tools import Tool
from provkit.figures.content import content_type
from provkit.figures.context import Context
from provkit.figures.periods import parse_period
from provkit.figures.prose import parse_figures
from provkit.records.columns import FIGURE_COLUMNS, figure_values
from provkit.records.document import Block, Cell, Document, Table, TableRow
from provkit.records.errors import SourceError
from provkit.records.figure import NESTING, SCOPES, CellEvidence, Figure, Period, Statement
from provkit.records.frames import rows_of

Cells = dict[str, str]  # a row as text, in which a missing value is empty


def tidy(tool: Tool, returned: Any) -> list[Cells]:
    """The declared columns, and any others that are needed to tell two rows apart. The rest may hold anything."""
    if isinstance(returned, pd.DataFrame):
        returned = rows_of(returned.reset_index() if any(returned.index.names) else returned)
    elif returned is None or isinstance(returned, Mapping):
        returned = [returned] if returned else []
    rows = list(islice(returned, MOST_ROWS + 1)) if isinstance(returned, Iterable) else [returned]
    if not all(isinstance(row, Mapping) for row in rows):
        raise SourceError("it must return rows: a list of dicts, or a dataframe")
    if len(rows) > MOST_ROWS:
        raise SourceError(f"it returned more than {MOST_ROWS:,} rows; narrow or aggregate them")
    columns = dict.fromkeys(name for row in rows for name in row)
    labels = [tool.subject, *filter(None, [tool.period])]
    if rows and (absent := [name for name in (*labels, *tool.values) if name not in columns]):
        raise SourceError(f"its rows have no column {absent[0]!r}, only {', '.join(map(repr, columns))}")
    if len({tuple(str(row.get(name)) for name in labels) for row in rows}) < len(rows):
        labels += [name for name in columns if name not in (*labels, *tool.values) and _names_rows(name, rows)]
    return [
        {name: _label(name, row.get(name)) for name in labels}
        | {name: _number(name, row.get(name)) for name in tool.values}
        for row in rows
    ]


def _names_rows(name: str, rows: list[Mapping[str, Any]]) -> bool:
    return not any(isinstance(row.get(name), float | Decimal) or holds_secret(name, row.get(name)) for row in rows)


def _missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and (bool(pd.isna(value)) or value == "")


def _label(column: str, value: Any) -> str:
    if _missing(value):
        return ""
    if isinstance(value, date):
        # Databases give a month, quarter or year as its first day.
        wider = {"month": f"{value:%Y-%m}", "quarter": f"{value.year}-Q{(value.month + 2) // 3}", "year": f"{value:%Y}"}
        return wider.get(column.lower().rpartition("_")[2], f"{value:%Y-%m-%d}")
    return _one_line(_number(column, value).replace(",", "") if isinstance(value, float) else str(shown("", value)))


def _one_line(text: str) -> str:
    return " ".join(text.replace("|", "¦").encode(errors="replace").decode().split())


def _number(column: str, value: Any) -> str:
    if _missing(value):
        return ""
    try:
        number = Decimal(f"{value:.15g}" if isinstance(value, float) else str(value))
        if number.is_finite() and abs(number.adjusted()) < 100:
            return f"{number:,f}"
    except InvalidOperation:
        pass
    raise SourceError(f"its column {column!r} holds something that is not a plain number")


def document_of(
    tool: Tool, title: str, rows: list[Cells], arguments: Mapping[str, Any]
) -> tuple[Document, list[Statement]]:
    """The rows as a table under the call that gave them."""
    title = _one_line(title)
    headers = {
        name: _one_line(f"{name} ({tool.values[name]})" if tool.values.get(name, name) != name else name)
        for name in rows[0]
    }
    units = {name: _unit(unit) for name, unit in tool.values.items()}
    lines, table, statements = [f"{title}\n\n"], [], []
    offset = top = len(lines[0])
    for number, row in enumerate([headers, *rows]):
        cells = []
        for index, (name, text) in enumerate(row.items()):
            start, offset = offset + 2, offset + len(text) + 3
            cells += [Cell(start, start + len(text), index, index)] if text else []
            if number and text and name in units:
                figure = _figure(tool, row, name, start, units[name], arguments)
                labels = NESTING.join(label for key, label in row.items() if label and key not in units)
                excerpt = CellEvidence(title, "", headers[name], labels, text).text
                claim = _claim(figure, units[name][0])
                place = f"{title}, row {number}, column {name}"
                statements.append(
                    Statement(
                        claim, excerpt, figure.start, figure.end, None, place, content_type(claim, figure), figure
                    )
                )
        lines.append(f"| {' | '.join(row.values())} |\n")
        offset += 2
        table.append(TableRow(tuple(cells)))
    blocks = Block(0, len(title), "heading"), Block(top, offset, "table", title)
    return Document("".join(lines), "json", blocks, (Table(top, offset, tuple(table)),), title=title), statements


def _unit(declared: str) -> tuple[int, str | None]:
    """The scale and unit that "EUR thousands" or "visits" stands for."""
    code, _, scale = declared.partition(" ")
    for wording in (f"7 {declared.removesuffix('s')}", f"{code} 7 {scale.removesuffix('s')}"):
        for figure in parse_figures(wording)[:1]:
            if figure.value > 7 and figure.unit:
                return round(figure.value / 7), figure.unit
    return 1, declared or None


def _figure(
    tool: Tool, row: Cells, column: str, start: int, unit: tuple[int, str | None], arguments: Mapping[str, Any]
) -> Figure:
    text, subject, label = row[column], row[tool.subject], row.get(tool.period or "")
    number = Decimal(text.replace(",", ""))
    # Whatever else was asked for narrows the figure: two regions' sales are not rival values.
    asked = [
        value
        for name, value in arguments.items()
        if isinstance(value, str) and name not in row and not holds_secret(name, value)
        if value.casefold() not in subject.casefold() and not parse_period(value, Context())
    ]
    scope = [cell for name, cell in row.items() if cell and name not in (tool.subject, tool.period, *tool.values)]
    return Figure(
        value=float(number * unit[0]),
        unit=unit[1],
        start=start,
        end=start + len(text),
        value_text=text,
        precision=unit[0] / 10 ** len(text.partition(".")[2]),
        period=(parse_period(label, Context()) or Period(label)) if label else None,
        subject=subject or None,
        metric=column.replace("_", " "),
        scope=SCOPES.join(scope + asked) or None,
    )


def _claim(figure: Figure, scale: int) -> str:
    number = figure.value_text if scale == 1 else _number("", figure.value)
    unit = "" if figure.unit in (None, figure.metric) else "%" if figure.unit == "%" else f" {figure.unit}"
    return read_out(dict(zip(FIGURE_COLUMNS, figure_values(figure), strict=True)), number + unit)
