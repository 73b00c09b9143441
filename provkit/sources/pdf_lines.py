"""Pieces of a page into printed lines, and lines into columns in reading order."""

import re
from itertools import pairwise
from operator import attrgetter

from provkit.sources.pdf_glyphs import RAISED, Piece, is_raised

_LEFT = attrgetter("left")
_MARK = re.compile(r"[\d(),\s*†‡a-z®™⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾−–-]{1,9}")
_WORD = re.compile(r"[^\W\d]{3}")
_MOST_COLUMNS = 6


class Line:
    """The pieces that share a baseline, from left to right."""

    __slots__ = ("bottom", "height", "left", "pieces", "right", "top")

    def __init__(self, pieces: list[Piece]) -> None:
        main = pieces[0]
        if len(pieces) > 1:
            main = max(pieces, key=lambda piece: piece.right - piece.left)
            pieces = _with_marks_attached(sorted(pieces, key=_LEFT), main)
            if len(pieces) > 2 and _is_justified(pieces, main.bottom - main.top):
                text, first, last = " ".join([piece.text for piece in pieces]), pieces[0], pieces[-1]
                pieces = [Piece(text, first.left, main.top, last.right, main.bottom, first.start, last.end)]
        self.pieces, self.top, self.bottom = pieces, main.top, main.bottom
        self.left, self.right, self.height = pieces[0].left, pieces[-1].right, max(main.bottom - main.top, 1.0)

    @property
    def text(self) -> str:
        return " ".join([piece.text for piece in self.pieces])


def _is_justified(pieces: list[Piece], height: float) -> bool:
    """Whether these are the words of a sentence, spread out to fill the line."""
    if pieces[-1].left - pieces[-2].right > 2.5 * height or 3 * sum(p.text[0].islower() for p in pieces) < len(pieces):
        return False
    gaps = sorted(after.left - before.right for before, after in pairwise(pieces))
    return gaps[-2] - gaps[0] < 0.25 * height and gaps[-1] < 2.5 * height and gaps[-1] < 2.5 * gaps[0]


def _with_marks_attached(pieces: list[Piece], main: Piece) -> list[Piece]:
    """Join what PDFium parted only because of a change of baseline or of drawing order."""
    joined: list[Piece] = []
    height = main.bottom - main.top
    for piece in pieces:
        raised = piece.bottom < main.bottom - 1 and is_raised(piece.top, piece.bottom, main.top, main.bottom)
        raised = raised and bool(_MARK.fullmatch(piece.text))
        if raised:
            piece.text = piece.text.translate(RAISED)
        gap = piece.left - joined[-1].right if joined else height * 9
        if gap < (1.5 if raised else 0.3) * height and (raised or gap > -0.3 * height):
            before = joined[-1]
            text = before.text + (" " if gap > 0.12 * height else "") + piece.text
            right = before.right if raised and gap > 0.3 * height else max(before.right, piece.right)
            joined[-1] = Piece(text, before.left, main.top, right, main.bottom, before.start, before.end)
        elif not (joined and piece.text == joined[-1].text and piece.left - joined[-1].left < 1):  # overprinted
            joined.append(piece)
    return joined


def rows_of(pieces: list[Piece]) -> list[list[Piece]]:
    """The pieces grouped by their height on the page, from the top."""
    rows: list[list[Piece]] = []
    middle = height = 0.0
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        its_middle, its_height = (piece.top + piece.bottom) / 2, piece.bottom - piece.top
        reach = 0.55 if height < 0.85 * its_height else 0.35  # what came first may be a raised mark
        if rows and its_middle - middle < reach * min(max(height, its_height), 1.6 * min(height, its_height)):
            rows[-1].append(piece)
            if its_height < 1.1 * height:
                continue
        else:
            rows.append([piece])
        middle, height = its_middle, its_height
    return rows


def columns_of(pieces: list[Piece], depth: int = 0) -> list[list[Line]]:
    """The page as runs of lines in reading order: one run, unless prose is set beside something else."""
    rows = rows_of(pieces)
    if depth < _MOST_COLUMNS and (found := _gutter(rows)):
        first, last, gutter = found
        beside = [piece for row in rows[first:last] for piece in row]
        parts = (
            [piece for row in rows[:first] for piece in row],
            [piece for piece in beside if piece.left < gutter],
            [piece for piece in beside if piece.left >= gutter],
            [piece for row in rows[last:] for piece in row],
        )
        return [column for part in parts if part for column in columns_of(part, depth + 1)]
    return [[Line(row) for row in rows]]


def _gutter(rows: list[list[Piece]]) -> tuple[int, int, float] | None:
    """A run of rows and the place of a white strip through it that parts two columns."""
    worded = [piece for row in rows for piece in row if len(piece.text) > 20]
    if len(worded) < 4:
        return None
    first_end = min(piece.right for piece in worded)
    starts = sorted(piece.left for piece in worded if piece.left > first_end)
    tried = -1e9
    for edge, third in zip(starts, starts[2:], strict=False):
        if third - edge > 2 or edge - tried < 4:
            continue
        tried, gutter = edge, edge - 3
        crossing = [at for at, row in enumerate(rows) if any(piece.left < gutter < piece.right for piece in row)]
        for above, last in zip([-1, *crossing], [*crossing, len(rows)], strict=True):
            first = above + 1
            if last - first < 3:
                continue
            # A short last line of the text above, or a title below, stands clear of the columns.
            while first < last - 1 and _stands_clear(rows[first], rows[first + 1], gutter):
                first += 1
            while first < last - 1 and _stands_clear(rows[last - 1], rows[last - 2], gutter):
                last -= 1
            left = [side for row in rows[first:last] if (side := [piece for piece in row if piece.left < gutter])]
            right = [side for row in rows[first:last] if (side := [piece for piece in row if piece.left >= gutter])]
            if _are_columns(left, right):
                return first, last, gutter
    return None


def _stands_clear(row: list[Piece], inner: list[Piece], gutter: float) -> bool:
    one_side = len({piece.left < gutter for piece in row}) == 1
    return one_side and abs(row[0].top - inner[0].top) > 2.6 * (row[0].bottom - row[0].top)


def _are_columns(left: list[list[Piece]], right: list[list[Piece]]) -> bool:
    """Prose beside prose or a whole table, and not a table's labels beside its figures or descriptions."""
    if len(left) < 3 or len(right) < 3:
        return False
    if _flows(left):
        return sum(bool(_WORD.search(min(row, key=_LEFT).text)) for row in right) > 0.6 * len(right)
    return _flows(right) and len(left) > 0.5 * len(right) and _width(left) > 0.7 * _width(right)


def _width(rows: list[list[Piece]]) -> float:
    return max(piece.right for row in rows for piece in row) - min(piece.left for row in rows for piece in row)


def _flows(rows: list[list[Piece]]) -> bool:
    """Whether many of the lines fill the column and run on into the next."""
    width, running = _width(rows), 0
    for row, following in pairwise(rows):
        opening = min(following, key=_LEFT).text[0]
        filled = sum(piece.right - piece.left for piece in row) > 0.7 * width
        running += filled and opening.isalpha() and not opening.isupper()
    return running >= max(2, min(0.3 * len(rows), 8))
