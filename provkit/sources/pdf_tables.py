"""Which lines of a column are tables, and the grid of each, from where the text stands."""

import re
from itertools import pairwise
from typing import NamedTuple

from provkit.sources.pdf_glyphs import Piece
from provkit.sources.pdf_lines import Line

_CURRENCY = r"[A-Z]{0,3}[$€£¥₹₩]"
_DASH = r"[-–—−]"
_MARKS = r"[*†‡⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾]"
_NUMBER = rf"[-–−+±<>≤≥~(\s]{{0,3}}(?:{_CURRENCY})?[-−(\s]{{0,3}}[.,]?\d[\d.,'’ ]{{0,24}}"
_AFTER = r"[)%\s]{0,4}(?:[^\W\d]{1,4}\.?|[€°]\w?)?\)?"
_VALUE = re.compile(
    rf"(?:{_NUMBER}{_AFTER}(?:(?:{_DASH}|to ){_NUMBER}{_AFTER})?|(?:{_CURRENCY})? ?{_DASH}{{1,3}} ?%?|[nN][/.]?[aAmM]\.?)"
    rf"[ ,]?{_MARKS}{{0,9}}"
)
_YEAR = rf"(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?(?: ?[A-Za-z]| ?{_MARKS}+| ?\(\w\))?"
_HEADER_NUMBER = re.compile(rf"{_YEAR}|\d\d?[./]\d\d?[./]\d{{2,4}}|\d ?[QH]|\d\d? [A-Z][a-z]{{2,3}}")
_PERIOD = re.compile(r"(?:19|20)\d\d|\b(?:[QH][1-4]|FY|ended|ending|as of|as at|months|quarter|years?)\b", re.I)
_OPENER = re.compile(rf"{_CURRENCY} ?\(?|\(")
_CLOSER = re.compile(rf"(?:\) ?%?|% ?\)?|\)? ?(?:pts?|bps|pp)\.?){_MARKS}*|{_MARKS}+")
_SIGN_INSIDE = re.compile(rf"(?<=[\d)%—–]) (?={_CURRENCY}(?: |$))")
_LOOSE = re.compile(r"(?<=[$€£¥₹₩(]) +| +(?=[)%])")
_MOST_LINES_BETWEEN_ROWS = 7
_MOST_COLUMNS = 60


class Placed(NamedTuple):
    text: str
    first: int
    last: int


class Grid(NamedTuple):
    """Rows of cells, each row with its indent, and the lines that they were made from."""

    rows: list[tuple[list[Placed], float]]
    lines: list[Line]


class _Row:
    """A line as cells. It is `body` if it has a figure set apart from what comes before."""

    __slots__ = ("body", "cells", "line", "spans")

    def __init__(self, line: Line) -> None:
        self.line, self.cells, self.body = line, line.pieces, False
        self.spans: list[tuple[int, int]] = []
        if len(line.pieces) > 1:
            self.cells = cells = _cells(line)
            apart = len(cells) > 2 or cells[-1].left - cells[0].right > 0.9 * line.height
            values = [cell for cell in cells[1:] if _VALUE.fullmatch(cell.text)] if apart else []
            if values and any(after.left - before.right > 0.7 * line.height for before, after in pairwise(cells)):
                self.body = not all(_HEADER_NUMBER.fullmatch(cell.text) for cell in values)


def _cells(line: Line) -> list[Piece]:
    """The pieces, with signs and brackets joined to their numbers, and the words of a spaced-out label to each other."""
    cells: list[Piece] = []
    for piece in line.pieces:
        for part in _parted_at_signs(piece) if " " in piece.text else (piece,):
            before = cells[-1] if cells else None
            if before and (
                (len(before.text) < 6 and _OPENER.fullmatch(before.text) and _VALUE.fullmatch(part.text))
                or (
                    _CLOSER.fullmatch(part.text)
                    and part.left - before.right < 2 * line.height
                    and _VALUE.fullmatch(before.text)
                )
            ):
                cells[-1] = _joined(before, part, "")
            elif (
                before and len(cells) == 1 and part.left - before.right < 0.75 * line.height and part.text[0].islower()
            ):
                cells[-1] = _joined(before, part, " ")
            else:
                cells.append(part)
    return cells


def _parted_at_signs(piece: Piece) -> list[Piece]:
    """A currency sign at the left of its column can be a mere space away from the figure before it."""
    texts = _SIGN_INSIDE.split(piece.text)
    if len(texts) == 1 or not _VALUE.fullmatch(texts[0]) or (texts[-1] == "€" and len(texts) == 2):
        return [piece]
    step, left, parts = (piece.right - piece.left) / len(piece.text), piece.left, []
    for text in texts:
        parts.append(Piece(text, left, piece.top, left + step * len(text), piece.bottom, piece.start, piece.end))
        left += step * (len(text) + 1)
    return parts


def _joined(first: Piece, second: Piece, space: str) -> Piece:
    left, right = min(first.left, second.left), max(first.right, second.right)
    return Piece(first.text + space + second.text, left, second.top, right, second.bottom, first.start, second.end)


def split_tables(lines: list[Line]) -> list[Grid | list[Line]]:
    """The lines in order, as tables and the runs of text between them."""
    if all(len(line.pieces) == 1 for line in lines):
        return [lines]
    rows = [_Row(line) for line in lines]
    parts: list[Grid | list[Line]] = []
    done = 0
    for body in _bodies(rows):
        edge = _values_edge([rows[at] for at in body])
        first, last = _header_start(rows, done, body[0], edge), body[-1] + 1
        if last < len(rows) and _hangs_from(rows[last - 1], rows[last], edge):
            last += 1
        if last - first > 1 or len(rows[first].cells) > 2:
            parts += [lines[done:first], Grid(_grid(rows[first:last], edge), lines[first:last])]
            done = last
    return [part for part in (*parts, lines[done:]) if part]


def _values_edge(body: list[_Row]) -> float:
    """Where the figures begin."""
    return min(next(cell.left for cell in row.cells[1:] if _VALUE.fullmatch(cell.text)) for row in body)


def _is_prose(row: _Row, edge: float) -> bool:
    """Whether a line runs from the labels far into the figures."""
    cell, height = row.cells[0], row.line.height
    if len(row.cells) == 2 and len(cell.text) < 5:  # a bullet or a note's number
        cell = row.cells[1]
    elif len(row.cells) > 1:
        return False
    return cell.left < edge - 8 * height and cell.right > edge + 2 * height and len(cell.text) > 45


def _bodies(rows: list[_Row]) -> list[list[int]]:
    """The rows of figures, grouped by table. A new header starts a new table unless the columns stay as they were."""
    groups: list[list[int]] = []
    for at, row in enumerate(rows):
        if not row.body:
            continue
        if groups and _continues(rows[groups[-1][-1] : at + 1]):
            groups[-1].append(at)
        else:
            groups.append([at])
    return groups


def _continues(rows: list[_Row]) -> bool:
    """Whether the first and last of these rows, which hold figures, are in one table."""
    if any(below.line.top - above.line.bottom > 3.2 * above.line.height for above, below in pairwise(rows)):
        return False
    if len(rows) == 2:
        return True
    edge = _values_edge([rows[0], rows[-1]])
    between = rows[1:-1]
    if len(between) > _MOST_LINES_BETWEEN_ROWS:
        return False
    for row, following in pairwise(rows[1:]):
        if _is_prose(row, edge) and (
            row.cells[-1].text.endswith(".") or _is_prose(following, edge) or len(between) > 2
        ):
            return False
    if not any(row.cells[-1].left > edge - 2 * row.line.height for row in between):
        return True
    above, below = rows[0].cells[1:], rows[-1].cells[1:]
    return len(above) == len(below) and all(abs(a.right - b.right) < 6 for a, b in zip(above, below, strict=True))


def _header_start(rows: list[_Row], limit: int, body: int, edge: float) -> int:
    """The first row of the headers above a table's first figures."""
    start, margin = body, rows[body].line.left
    for at in range(body - 1, max(limit, body - 16) - 1, -1):
        row, height = rows[at], rows[at].line.height
        if _is_prose(row, edge) or rows[at + 1].line.top - row.line.bottom > 2.6 * height:
            break
        cell = row.cells[-1]
        over_figures = cell.right > edge and cell.left > min(edge - 6 * height, (margin + edge) / 2)
        if over_figures or (len(row.cells) > 1 and cell.left > margin + 6 * height):
            start = at
        elif start - at > (1 if start < body else 4) or (start < body and cell.text.endswith((".", ":"))):
            break
    if start == body and body > limit and _hangs_from(rows[body], rows[body - 1], edge):
        return body - 1
    return start


def _hangs_from(row: _Row, label: _Row, edge: float) -> bool:
    """Whether a line is part of a label that is wrapped around a row of figures centred beside it."""
    return label.line.right < edge and abs(label.line.top - row.line.top) < 0.85 * row.line.height


def _grid(rows: list[_Row], edge: float) -> list[tuple[list[Placed], float]]:
    rows = _with_labels_gathered(rows, edge)
    columns = _columns(rows)
    below: _Row | None = None
    for row in reversed(rows):
        row.spans = [_covered(cell, columns) for cell in row.cells]
        if row.body or len(columns) > _MOST_COLUMNS:
            row.spans = [
                span if span[0] == span[1] else _one_column(cell, span, columns)
                for cell, span in zip(row.cells, row.spans, strict=True)
            ]
            below = None
        elif row.spans[-1][0] == 0:
            row.spans = [(0, 0)] * len(row.cells)
        else:
            _spread_headers(row, below, columns)
            below = _stacked(row, below)
    margin = min(row.cells[0].left for row in rows)
    return [(_placed(row), round(row.cells[0].left - margin, 1)) for row in rows]


def _with_labels_gathered(rows: list[_Row], edge: float) -> list[_Row]:
    """Figures centred beside a label of two lines have a line to themselves: give them the label."""
    gathered: list[_Row] = []
    at = 0
    while at < len(rows):
        row = rows[at]
        if row.body and gathered and at + 1 < len(rows):
            above, below = gathered[-1], rows[at + 1]
            if (
                len(above.cells) == len(below.cells) == 1
                and _hangs_from(row, above, edge)
                and _hangs_from(row, below, edge)
            ):
                row.cells = [_joined(gathered.pop().cells[0], below.cells[0], " "), *row.cells]
                at += 1
        gathered.append(row)
        at += 1
    return gathered


def _columns(rows: list[_Row]) -> list[list[float]]:
    """The left and right edge of each column, from the rows of figures, the fullest first."""
    columns: list[list[float]] = []
    for row in sorted((row for row in rows if row.body), key=lambda row: -len(row.cells)):
        for cell in row.cells:
            left, right = cell.left, cell.right
            touched = [column for column in columns if column[0] < right and left < column[1]]
            if not touched:
                columns.append([left, right])
            elif len(touched) == 1:
                column = touched[0]
                column[:] = min(column[0], left), max(column[1], right)
    columns.sort()
    # Centred dashes and figures set to the right can miss each other, yet no row has both.
    if len(columns) > max(len(row.cells) for row in rows):
        used = [{_covered(cell, columns)[0] for cell in row.cells} for row in rows if len(row.cells) > 1]
        for at in range(len(columns) - 1, 0, -1):
            close = columns[at][0] - columns[at - 1][1] < 3 * rows[0].line.height
            if close and not any(at in row and at - 1 in row for row in used):
                columns[at - 1][1] = columns.pop(at)[1]
                used = [{min(index, at - 1) if index == at else index for index in row} for row in used]
    if all(_VALUE.fullmatch(row.cells[0].text) for row in rows if row.body):
        margin = min(row.line.left for row in rows)
        if any(row.cells[0].right < columns[0][0] - 4 * row.line.height for row in rows):  # labels on their own lines
            columns.insert(0, [margin, margin + 1])
    return columns


def _covered(cell: Piece, columns: list[list[float]]) -> tuple[int, int]:
    """The first and last column that a cell stands over, or else the nearest."""
    left, right = cell.left, cell.right
    touched = [at for at, (start, end) in enumerate(columns) if start < right - 1 and left + 1 < end]
    if touched:
        return touched[0], touched[-1]
    # Figures keep to the right of their column, so a header between two belongs to the second more often.
    nearest = min(range(len(columns)), key=lambda at: max(columns[at][0] - right, 2 * (left - columns[at][1])))
    return nearest, nearest


def _one_column(cell: Piece, span: tuple[int, int], columns: list[list[float]]) -> tuple[int, int]:
    column = span[1] if _VALUE.fullmatch(cell.text) else span[0]
    return column, column


def _stacked(row: _Row, below: _Row | None) -> _Row:
    """The finest header row so far."""
    return row if below is None or len(row.cells) > len(below.cells) else below


def _spread_headers(row: _Row, below: _Row | None, columns: list[list[float]]) -> None:
    """Widen each header of a row to the columns that it is centred over."""
    skip = sum(first == 0 for first, _ in row.spans)
    row.spans[:skip] = [(0, 0)] * skip
    cells, spans = row.cells[skip:], row.spans[skip:]
    if len(cells) == len(columns) - 1:
        spans = [(at, at) for at in range(1, len(columns))]
    elif groups := below and _repeating_groups(below, spans):
        spans = groups
    else:
        spans = _centred(cells, spans, below, columns)
    row.spans[skip:] = spans
    for cell, (first, last) in zip(cells, spans, strict=True):
        if (
            first == last
            and columns[first - 1][1] < cell.left
            and (last + 1 == len(columns) or cell.right < columns[last + 1][0])
        ):
            columns[first][:] = min(columns[first][0], cell.left), max(columns[first][1], cell.right)


def _repeating_groups(below: _Row, spans: list[tuple[int, int]]) -> list[tuple[int, int]] | None:
    """Headers that repeat (2024, 2023, 2024, 2023) show the groups, however the headers above are aligned."""
    leaves = [(cell.text, span) for cell, span in zip(below.cells, below.spans, strict=True) if span[0]]
    starts = [at for at, (text, _) in enumerate(leaves) if text == leaves[0][0]]
    if len(starts) != len(spans) or len(spans) < 2 or len(leaves) != len(starts) * starts[1]:
        return None
    groups = [(leaves[at][1][0], leaves[at + starts[1] - 1][1][1]) for at in starts]
    return groups if all(g[0] <= s[1] and s[0] <= g[1] for g, s in zip(groups, spans, strict=True)) else None


def _centred(
    cells: list[Piece], spans: list[tuple[int, int]], below: _Row | None, columns: list[list[float]]
) -> list[tuple[int, int]]:
    """The spans, side by side, that centre the headers best and leave the fewest columns without one."""
    pitch = max((columns[-1][1] - columns[1][0]) / (len(columns) - 1), 1)
    best: dict[int, tuple[float, list[tuple[int, int]]]] = {0: (0.0, [])}  # by the last column used
    for at, (cell, (first, last)) in enumerate(zip(cells, spans, strict=True)):
        middle = (cell.left + cell.right) / 2
        lowest = spans[at - 1][0] + 1 if at else 1
        highest = spans[at + 1][1] - 1 if at + 1 < len(cells) else len(columns) - 1
        reward = 0.06 if _may_span(cell, first, last, below) else -0.15
        options: dict[int, tuple[float, list[tuple[int, int]]]] = {}
        for start in range(lowest, last + 1):
            earlier = min((option for end, option in best.items() if end < start), default=None)
            for end in range(max(start, first), highest + 1) if earlier else ():
                off = abs((columns[start][0] + columns[end][1]) / 2 - middle) / pitch
                cost = earlier[0] + 2 * off * off - reward * (end - start) + 0.3 * ((start > first) + (end < last))
                if end not in options or cost < options[end][0]:
                    options[end] = cost, [*earlier[1], (start, end)]
        if not options:
            return spans
        best = options
    return min(best.values())[1]


def _may_span(cell: Piece, first: int, last: int, below: _Row | None) -> bool:
    """False for what looks like the upper line of one column's header."""
    if last > first:
        return True
    if below is None:
        return False
    under = next(
        (leaf for leaf, span in zip(below.cells, below.spans, strict=True) if span[0] <= first <= span[1]), None
    )
    if under is None or 0 <= under.start - cell.end <= 3:
        return False
    return bool(_PERIOD.search(cell.text) or _PERIOD.search(under.text))


def _placed(row: _Row) -> list[Placed]:
    placed: list[Placed] = []
    for cell, (first, last) in zip(row.cells, row.spans, strict=True):
        text = _LOOSE.sub("", cell.text) if " " in cell.text and _VALUE.fullmatch(cell.text) else cell.text
        if placed and first <= placed[-1].last:
            placed[-1] = Placed(f"{placed[-1].text} {text}", placed[-1].first, max(last, placed[-1].last))
        else:
            placed.append(Placed(text, first, last))
    return placed
