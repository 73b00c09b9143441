"""Which lines of a column are tables, and the grid of each, from where the text stands."""

import re
from collections import Counter
from functools import reduce
from itertools import pairwise, takewhile
from typing import NamedTuple

from provkit.sources.pdf_glyphs import Piece
from provkit.sources.pdf_lines import Line

_CURRENCY = r"[A-Z]{0,3}[$€£¥₹₩]"
_DASH = r"[-–—−]"
_MARKS = r"[*†‡⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁻]"
_BEFORE = rf"[-–−+±<>≤≥~(\s]{{0,3}}(?:{_CURRENCY}|(?:EUR|USD|GBP|CHF|JPY|CNY|[A-Z]{{2}}[KDR]) )?[-−(\s]{{0,3}}"
_NUMBER = rf"{_BEFORE}[.,]?\d[\d.,'’ ]{{0,24}}+[)%\s]{{0,4}}+(?:[a-z]{{1,3}}illion|[^\W\d]{{1,4}}(?:/\w{{1,4}})?\.?|[€°]\w?)?\)?"
_NIL = rf"(?:{_CURRENCY})? ?{_DASH}{{1,3}} ?%?|[nN][/.]?[aAmM]\.?"
_SPREAD = rf"(?: ?(?:{_DASH}|to |±) ?{_NUMBER})?(?: ?[(\[][-−–\d.,%to ]{{1,24}}[)\]])?"
_VALUE = re.compile(rf"(?:{_NUMBER}{_SPREAD}|{_NIL})(?:[ ,]?{_MARKS}){{0,9}}(?: ?\([a-z]\))?")
_YEAR = rf"(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?(?: ?[A-Za-z]| ?{_MARKS}+| ?\(\w\))?"
_HEADER_NUMBER = re.compile(
    rf"{_YEAR}(?:(?: to | ?{_DASH} ?){_YEAR})?|\d\d?[./]\d\d?[./]\d{{2,4}}|\d ?[QH]|\d\d?(?:,| [A-Z][a-z]{{2,3}}| year)"
    rf"|\(?(?:{_CURRENCY})? ?000s?\)?|\d{{4}} (?:[QH]\d|YTD)"
)
_PERIOD = re.compile(r"(?:19|20)\d\d|\b(?:[QH][1-4]|FY|ended|ending|as of|as at|months|quarter|years?)\b", re.I)
_OPENER = re.compile(rf"{_CURRENCY} ?\(?|\(")
_CLOSER = re.compile(rf"(?:\) ?%?|% ?\)?|\)? ?(?:pts?|bps|pp)\.?){_MARKS}*|{_MARKS}+")
_SIGN_INSIDE = re.compile(rf"(?<=[\d)%—–]) (?={_CURRENCY}(?: |$))")
_LOOSE = re.compile(r"(?<=[$€£¥₹₩(]) +| +(?=[)%])")
_MOST_LINES_BETWEEN_ROWS = 7
_MOST_COLUMNS = 60

Span = tuple[int, int]  # the first and last column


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

    __slots__ = ("body", "cells", "line", "lines", "spans")

    def __init__(self, line: Line) -> None:
        self.line, self.cells, self.body = line, line.pieces, False
        self.lines = [line]
        self.spans: list[Span] = []
        if len(line.pieces) > 1:
            self.cells = cells = _cells(line)
            gaps = [after.left - before.right for before, after in pairwise(line.pieces)]
            if len(line.pieces[0].text) < 3 < len(line.pieces[1].text) and not _VALUE.fullmatch(line.pieces[1].text):
                del gaps[0]  # after a bullet
            if max(gaps, default=0) > (0.7 if len(cells) > 2 else 0.9) * line.height:
                self.body = any(
                    _VALUE.fullmatch(cell.text) and not _HEADER_NUMBER.fullmatch(cell.text) for cell in cells[1:]
                )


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
    rows = _with_labels_gathered([_Row(line) for line in lines])
    bodies = _bodies(rows)
    parts: list[Grid | list[Line]] = []
    done = 0
    for body, following in zip(bodies, [*bodies[1:], [len(rows) + 4]], strict=False):
        first, last = _header_start(rows, done, body, _values_edge([rows[at] for at in body])), body[-1] + 1
        while last < following[0] - 4 and _lines_up(rows[last], rows[last - 1]):
            last += 1
        if last - first > 1 or len(rows[first].cells) > 2:
            parts += [_lines(rows[done:first]), Grid(_grid(rows[first:last]), _lines(rows[first:last]))]
            done = last
    return [part for part in (*parts, _lines(rows[done:])) if part]


def _lines(rows: list[_Row]) -> list[Line]:
    return [line for row in rows for line in row.lines]


def _with_labels_gathered(rows: list[_Row]) -> list[_Row]:
    """Give figures their whole label where they stand at its top or middle. Its lines were drawn just before them."""
    gathered: list[_Row] = []
    at = 0
    while at < len(rows):
        row, at = rows[at], at + 1
        below = list(takewhile(lambda label: len(label.cells) == 1, rows[at : at + 5])) if row.body else []
        labelled = bool(below) and row.cells[0].start < below[0].cells[0].start
        figures = row.cells[labelled:]
        below = [
            label for label in below if label.cells[0].start < figures[0].start and label.line.right < figures[0].left
        ]
        if below and figures[0].start - below[-1].cells[0].end < 4 and below[0] is rows[at]:
            at += len(below)
            label, above = row.cells[:labelled], []
            while (
                gathered
                and len(gathered[-1].cells) == 1
                and len(above) < len(below)
                and (not label or label[0].text[0].islower())
            ):
                above.insert(0, gathered.pop())
                label.insert(0, above[0].cells[0])
            label += [line.cells[0] for line in below]
            row.cells = [reduce(lambda first, second: _joined(first, second, " "), label), *figures]
            row.lines = _lines([*above, row, *below])
        gathered.append(row)
    return gathered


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
        if groups and _continues(rows[groups[-1][-1] : at + 1], [rows[body] for body in groups[-1][-12:]]):
            groups[-1].append(at)
        else:
            groups.append([at])
    return groups


def _continues(rows: list[_Row], earlier: list[_Row]) -> bool:
    """Whether the first and last of these rows, which hold figures, are in one table."""
    gap = max((below.lines[0].top - above.lines[-1].bottom) / above.line.height for above, below in pairwise(rows))
    between = rows[1:-1]
    if not between and gap < 3.2:
        return True
    if len(between) > _MOST_LINES_BETWEEN_ROWS or gap > 6:
        return False
    edge = _values_edge([rows[0], rows[-1]])
    for row, following in pairwise(rows[1:]):
        if _is_prose(row, edge) and (row.line.text.endswith(".") or _is_prose(following, edge) or len(between) > 2):
            return False
    headed = any(row.cells[-1].left > edge - 2 * row.line.height for row in between)
    if gap < 3.2 and not headed:
        cells = (cell for row in earlier for cell in row.cells[1:])
        return (
            gap < 0.8
            or len(earlier) < 2
            or any(a.left < b.right and b.left < a.right for a in cells for b in rows[-1].cells[1:])
        )
    fewer, more = sorted((rows[0].cells[1:], rows[-1].cells[1:]), key=len)
    return _aligned(fewer, more) and (not headed or (gap < 3.2 and len(fewer) == len(more)))


def _header_start(rows: list[_Row], limit: int, body: list[int], edge: float) -> int:
    """The first row of the headers above a table's first figures."""
    start = first = body[0]
    margin, right = min(rows[at].line.left for at in body), max(rows[at].line.right for at in body)
    for at in range(first - 1, max(limit, first - 16) - 1, -1):
        row, height = rows[at], rows[at].line.height
        cell, alone = row.cells[-1], len(row.cells) == 1
        title = (
            alone and len(cell.text) > 12 and abs(cell.left + cell.right - margin - right) < 2 * height < edge - margin
        )
        if title or _is_prose(row, edge) or rows[at + 1].line.top - row.line.bottom > 2.6 * height:
            break
        over_figures = cell.right > edge and cell.left > min(edge - 6 * height, (margin + edge) / 2)
        if over_figures or (not alone and cell.left > margin + 6 * height):
            start = at
        elif start - at > (1 if start < first else 4) or (start < first and cell.text.endswith((".", ":"))):
            break
    return start


def _lines_up(row: _Row, above: _Row) -> bool:
    """Whether a line with no figure set apart (words, or a total with no label) is one more row of the table."""
    if row.line.top - above.lines[-1].bottom > 1.2 * row.line.height:
        return False
    if len(row.cells) == 1:
        return bool(_VALUE.fullmatch(row.cells[0].text)) and _aligned(row.cells, above.cells[1:])
    return len(row.cells[0].text) > 4 and _aligned(row.cells[1:], above.cells[1:])


def _aligned(cells: list[Piece], others: list[Piece]) -> bool:
    """Whether each cell shares its left edge, right edge or middle with one of the others."""
    return all(
        any(
            min(abs(a.left - b.left), abs(a.right - b.right), abs(a.left + a.right - b.left - b.right)) < 6
            for b in others
        )
        for a in cells
    )


def _grid(rows: list[_Row]) -> list[tuple[list[Placed], float]]:
    columns = _columns(rows)
    for row in rows:
        full = row.body and len(row.cells) == len(columns)
        row.spans = [(at, at) if full else _covered(cell, columns) for at, cell in enumerate(row.cells)]
    headers = [row for row in rows if not row.body and row.spans[-1][0] and len(columns) <= _MOST_COLUMNS]
    for row in headers:  # a header for every column shows how wide each is
        if sum(first > 0 for first, _ in row.spans) == len(columns) - 1:
            _widen(columns, [(cell, at) for at, cell in enumerate(row.cells[1 - len(columns) :], 1)])
    below: list[_Row] = []
    for row in reversed(rows):
        if row.body:
            below = []
            for at, (first, last) in enumerate(row.spans):
                if last > first:
                    row.spans[at] = (last, last) if _VALUE.fullmatch(row.cells[at].text) else (first, first)
        elif row in headers:
            _spread_headers(row, below[-4:], columns)
            below.append(row)
        elif len(columns) <= _MOST_COLUMNS:
            row.spans = [(0, 0)] * len(row.cells)
    margin = min(row.cells[0].left for row in rows)
    return [(_placed(row), round(row.cells[0].left - margin, 1)) for row in rows]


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


def _widen(columns: list[list[float]], headers: list[tuple[Piece, int]]) -> None:
    for cell, at in headers:
        if columns[at - 1][1] < cell.left and (at + 1 == len(columns) or cell.right < columns[at + 1][0]):
            columns[at][:] = min(columns[at][0], cell.left), max(columns[at][1], cell.right)


def _spread_headers(row: _Row, below: list[_Row], columns: list[list[float]]) -> None:
    """Give each header of a row the columns that it stands for. `below` holds the lower headers, the nearest last."""
    labels = sum(first == 0 for first, _ in row.spans)
    cells = row.cells[labels:]
    spans = [(max(first, 1), max(last, 1)) for first, last in (_covered(cell, columns) for cell in cells)]
    if len(cells) == len(columns) - 1:
        spans = [(at, at) for at in range(1, len(columns))]
    else:
        spans = _repeating_groups(cells, below, columns) or _centred(cells, spans, below, columns)
    row.spans = [(0, 0)] * labels + spans
    _widen(columns, [(cell, first) for cell, (first, last) in zip(cells, spans, strict=True) if first == last])


def _repeating_groups(cells: list[Piece], below: list[_Row], columns: list[list[float]]) -> list[Span] | None:
    """Lower headers that repeat (2024, 2023, 2024, 2023) show the groups, however the headers above are aligned."""
    for row in below if len({cell.text for cell in cells}) == len(cells) else ():
        leaves = [(cell.text, span) for cell, span in zip(row.cells, row.spans, strict=True) if span[0]]
        counts = Counter(text for text, _ in leaves)
        kept = [at for at, (text, _) in enumerate(leaves) if counts[text] > 1 or _HEADER_NUMBER.fullmatch(text)]
        groups: list[Span] = []
        seen: set[str] = set()
        for text, (first, last) in leaves[kept[0] : kept[-1] + 1] if len(kept) > 1 else ():
            if not groups or text in seen:
                groups, seen = [*groups, (first, last)], set()
            groups[-1] = groups[-1][0], last
            seen.add(text)
        alone = len(cells) == 1 and not (_PERIOD.search(cells[0].text) and len(leaves) == len(columns) - 1 == len(kept))
        if (
            len(groups) == len(cells)
            and not alone
            and all(
                columns[first - 1][1] < (cell.left + cell.right) / 2 < columns[last][1]
                for cell, (first, last) in zip(cells, groups, strict=True)
            )
        ):
            return groups
    return None


def _centred(cells: list[Piece], spans: list[Span], below: list[_Row], columns: list[list[float]]) -> list[Span]:
    """The spans, side by side, that centre the headers best, leave fewest columns bare and split no lower header."""
    pitch = max((columns[-1][1] - columns[1][0]) / (len(columns) - 1), 1)
    lower = [
        (cell, span) for row in reversed(below) for cell, span in zip(row.cells, row.spans, strict=True) if span[0]
    ]
    inside = {at for cell, (first, last) in lower if cell.text[0] != "(" for at in range(first, last)}
    best: dict[int, tuple[float, list[Span]]] = {0: (0.0, [])}  # the cheapest so far, by the last column it uses
    for at, (cell, (first, last)) in enumerate(zip(cells, spans, strict=True)):
        middle = (cell.left + cell.right) / 2
        lowest = spans[at - 1][0] + 1 if at else 1
        highest = spans[at + 1][1] - 1 if at + 1 < len(cells) else len(columns) - 1
        under = next((leaf for leaf, span in lower if span[0] <= first <= span[1]), None)
        reward = 0.06 if last > first or (under and _heads_a_group(cell, under)) else -0.2
        options: dict[int, tuple[float, list[Span]]] = {}
        for start in range(lowest, last + 1):
            if not (earlier := min((option for end, option in best.items() if end < start), default=None)):
                continue
            for end in range(max(start, first), highest + 1):
                off_centre = ((columns[start][0] + columns[end][1]) / 2 - middle) / pitch
                cuts = (start > first) + (end < last) + (start - 1 in inside) + (end in inside)
                cost = earlier[0] + 2 * off_centre**2 - reward * (end - start) + 0.3 * cuts
                if end not in options or cost < options[end][0]:
                    options[end] = cost, [*earlier[1], (start, end)]
        if not options:
            return spans
        best = options
    return min(best.values())[1]


def _heads_a_group(cell: Piece, under: Piece) -> bool:
    """Whether a header that is no wider than one column is more than the upper line of that column's header."""
    if under.text[0].islower() or (0 <= under.start - cell.end <= 3 and under.top - cell.bottom < 1.5):
        return False
    ruled_off = under.top - cell.bottom > 0.3 * (cell.bottom - cell.top)
    return ruled_off or bool(_PERIOD.search(cell.text) or _PERIOD.search(under.text))


def _placed(row: _Row) -> list[Placed]:
    placed: list[Placed] = []
    for cell, (first, last) in zip(row.cells, row.spans, strict=True):
        text = _LOOSE.sub("", cell.text) if " " in cell.text and _VALUE.fullmatch(cell.text) else cell.text
        if placed and first <= placed[-1].last:
            placed[-1] = Placed(f"{placed[-1].text} {text}", placed[-1].first, max(last, placed[-1].last))
        else:
            placed.append(Placed(text, first, last))
    return placed
