"""Every figure of one source, with its id, kept in columns so that it is quick to store, scan and frame."""

import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, count
from typing import Any, Self

import msgspec

from provkit.figures.statements import read_document
from provkit.records.columns import FIGURE_COLUMNS, Row, claim_id, figure_of, figure_place, figure_values, first_digit
from provkit.records.document import Document
from provkit.records.figure import Statement

# Raise this when the same document would give other figures: studies then read their snapshots again.
ENGINE_VERSION = 2

_NAMES = (
    "claim", "relevant_excerpt", "excerpt_start", "excerpt_end", "page", "locator", "content_type",
    "source_note", "source_note_locator", "figure_start", "figure_end", *FIGURE_COLUMNS,
)  # fmt: skip
_LONG = ("claim", "relevant_excerpt", "locator")
_BLOCK = 32  # rows


def _values(statement: Statement) -> tuple[Any, ...]:
    figure = statement.figure
    span = (figure.start, figure.end) if figure else (None, None)
    return (*statement[:7], statement.source_note, statement.source_note_locator, *span, *figure_values(figure))


def statement_row(statement: Statement) -> Row:
    return dict(zip(_NAMES, _values(statement), strict=True))


@dataclass(frozen=True, repr=False)
class Ledger:
    """Rows in the order of the text."""

    columns: Mapping[str, Sequence[Any]]

    @classmethod
    def read(cls, document: Document, source_key: str) -> Self:
        return cls.of(read_document(document), document, source_key)

    @classmethod
    def of(cls, statements: list[Statement], document: Document, source_key: str) -> Self:
        statements = sorted(statements, key=lambda statement: statement.start)
        repeats: dict[tuple[str, int], int] = {}
        rows = []
        for statement in statements:
            place = figure_place(document.text, statement.figure, statement.start) if statement.figure else 0
            repeat = repeats.get((statement.excerpt, place), 0)
            repeats[statement.excerpt, place] = repeat + 1
            rows.append((claim_id(source_key, statement.excerpt, place, repeat=repeat), *_values(statement)))
        names = ("claim_id", *_NAMES)
        columns = zip(*rows, strict=True) if rows else [()] * len(names)
        return cls(dict(zip(names, map(list, columns), strict=True)))

    def with_ids_of(self, earlier: "Ledger", text: str) -> Self:
        """The same rows, each under the id that an earlier reading of the text gave to the figure in its place."""
        known = dict(zip(earlier._places(text), earlier.columns["claim_id"], strict=True))
        taken, ids = set(known.values()), []
        for place, own in zip(self._places(text), self.columns["claim_id"], strict=True):
            ids.append(known.pop(place, None) or (claim_id(own, "") if own in taken else own))
        return type(self)({**self.columns, "claim_id": ids})

    def _places(self, text: str) -> list[int]:
        spans = zip(self.columns["figure_start"], self.columns["figure_end"], strict=True)
        return [first_digit(text, start, end) for start, end in spans]

    def __len__(self) -> int:
        return len(self.columns["claim_id"])

    def row(self, index: int) -> Row:
        return {name: column[index] for name, column in self.columns.items()}

    def statement(self, index: int) -> Statement:
        row = self.row(index)
        return Statement._make((*(row[name] for name in _NAMES[:7]), figure_of(row), row[_NAMES[7]], row[_NAMES[8]]))

    def within(self, start: int, end: int) -> range:
        """The rows whose sentence or cell starts in this span."""
        starts = self.columns["excerpt_start"]
        return range(bisect_left(starts, start), bisect_left(starts, end))

    def to_bytes(self) -> bytes:
        """Short columns as their distinct values and an index into them; then the long ones, in blocks of rows."""
        coded = {}
        for name in (name for name in self.columns if name not in _LONG):
            codes: dict[Any, int] = defaultdict(count().__next__)
            indices = list(map(codes.__getitem__, self.columns[name]))
            coded[name] = (list(codes), indices)
        long = [list(self.columns[name]) for name in _LONG]
        blocks = [_packed([column[at : at + _BLOCK] for column in long]) for at in range(0, len(self), _BLOCK)]
        return b"".join([_packed(coded | {"blocks": list(map(len, blocks))}), *blocks])

    @classmethod
    def from_bytes(cls, saved: bytes) -> Self:
        head = zlib.decompressobj()
        coded = msgspec.json.decode(head.decompress(saved))
        edges, rest = [0, *accumulate(coded.pop("blocks", ()))], head.unused_data
        block = cache(lambda number: msgspec.json.decode(zlib.decompress(rest[edges[number] : edges[number + 1]])))
        short = {name: list(map(values.__getitem__, codes)) for name, (values, codes) in coded.items()}
        # A tool's ledger is never read again, so one saved without blocks keeps its long columns among the short.
        return cls({name: _Texts(block, place, len(short["claim_id"])) for place, name in enumerate(_LONG)} | short)


def _packed(values: object) -> bytes:
    return zlib.compress(msgspec.json.encode(values), 1)


class _Texts(Sequence[Any]):
    """A long column, unpacked a block at a time. These are most of a ledger, and a question needs few of their rows."""

    def __init__(self, block: Callable[[int], list[list[str]]], place: int, length: int) -> None:
        self._block, self._place, self._length = block, place, length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._block(index // _BLOCK)[self._place][index % _BLOCK]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._block(at // _BLOCK)[self._place] for at in range(0, self._length, _BLOCK))
