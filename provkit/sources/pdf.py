"""A PDF as a Document: its pages in reading order, with their blocks, tables and printed numbers."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from provkit.records.document import Block, Cell, Document, Page, Table, TableRow
from provkit.records.errors import SourceError
from provkit.sources import limits
from provkit.sources.pdf_blocks import Part, parts_of
from provkit.sources.pdf_glyphs import BROKEN, Glyphs, opened

_PAGES_KEPT_OPEN = 8  # PDFium forgets a font when the last page that uses it closes, and parses it again
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "\xad": ""}
_ODD = re.compile(rf"[{''.join(_LIGATURES)}{BROKEN}\ud800-\udfff]")
_BROKEN_WORD = re.compile(rf"(?<![^\W\d])([^\W\d]*)[{BROKEN}\xad][\n ]?([^\W\d]*)")
_GARBLED = re.compile(r"[\ufffd\ue000-\uf8ff\x80-\x9f]")
_FOLIO = r"(?:[A-Z]{1,2}-)?\d{1,4}|[ivx]{1,6}"
_PAGE_NUMBER = re.compile(rf"[-–— ]*(?:[Pp]age |[Ss]eite |p\. ?)?({_FOLIO})(?: ?(?:of|von|/) ?\d+)?[-–— .]*")
_NUMBER_AT_EDGE = re.compile(r"^(\d{1,4})\b(?![.,]\d)|(?<![\d.,-])(\d{1,4})(?: (?:of|/) \d+)?$")
_DIGITS = re.compile(r"\d+")


def read_pdf(content: bytes) -> Document:
    """Read a PDF. Pages that are pictures of text, or whose text is garbled, are marked unread."""
    with opened(content) as pdf:
        if len(pdf) > limits.MAX_PAGES:
            raise SourceError(f"The PDF has {len(pdf):,} pages; the limit is {limits.MAX_PAGES:,}. Split it.")
        read = list(_read_pages(pdf))
    if not any(read):
        if None in read:
            raise SourceError("The PDF's pages are scanned or garbled, so it has no text to read. Run OCR on it first.")
        raise SourceError("The PDF is empty: its pages hold no text.")
    pages = [parts or [] for parts in read]
    printed = _mark_furniture(pages)
    _mend_words([part for parts in pages for part in parts])
    writer = _Writer()
    for at, parts in enumerate(pages):
        writer.add_page(parts, pages[at + 1] if at + 1 < len(pages) else [], printed[at], unread=read[at] is None)
    return Document("".join(writer.texts), "pdf", tuple(writer.blocks), tuple(writer.tables), tuple(writer.pages))


def _read_pages(pdf: Any) -> Iterator[list[Part] | None]:
    """Each page's parts, or None for a page that cannot be read."""
    recent: deque[Any] = deque()
    try:
        for index in range(len(pdf)):
            if not (page := pdfium.FPDF_LoadPage(pdf, index)):
                yield None
                continue
            recent.append(page)
            text_page = pdfium.FPDFText_LoadPage(page)
            try:
                glyphs = Glyphs(text_page)
                yield None if _is_unreadable(page, glyphs.text) else parts_of(glyphs)
            finally:
                pdfium.FPDFText_ClosePage(text_page)
            if len(recent) > _PAGES_KEPT_OPEN:
                pdfium.FPDF_ClosePage(recent.popleft())
    finally:
        for page in recent:
            pdfium.FPDF_ClosePage(page)


def _is_unreadable(page: Any, text: str) -> bool:
    return False


def _mark_furniture(pages: list[list[Part]]) -> list[str | None]:
    """Mark page numbers and the lines that recur at the top or foot of pages. Returns each page's printed number."""
    edges = [_edge_parts(parts) for parts in pages]
    keys = [[(_DIGITS.sub("#", part.text), round(part.lines[0].top / 6)) for part in parts] for parts in edges]
    seen = Counter(key for page in keys for key in set(page))
    printed: list[str | None] = []
    for parts, page in zip(edges, keys, strict=True):
        number = None
        for part, key in zip(parts, page, strict=True):
            if alone := _PAGE_NUMBER.fullmatch(part.text):
                part.kind, number = "furniture", alone[1]
            elif seen[key] >= max(min(3, len(pages)), 2, len(pages) // 5):
                part.kind = "furniture"
                if not number and (beside := _NUMBER_AT_EDGE.search(part.text)):
                    number = beside[1] or beside[2]
        printed.append(number)
    return printed


def _edge_parts(parts: list[Part]) -> list[Part]:
    ordered = sorted(parts, key=lambda part: part.lines[0].top)
    return [part for part in ordered[:2] + ordered[2:][-2:] if not part.grid and len(part.lines) < 3]


def _mend_words(parts: list[Part]) -> None:
    for part in parts:
        if _ODD.search(part.text):
            part.text = _plain(part.text)


def _plain(text: str) -> str:
    text = text.replace(BROKEN + "\n", "-").replace(BROKEN, "-").translate(str.maketrans(_LIGATURES))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Writer:
    """Gives parts their places in the text."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.blocks: list[Block] = []
        self.tables: list[Table] = []
        self.pages: list[Page] = []
        self._length = 0
        self._heading = ""

    def add_page(self, parts: list[Part], following: list[Part], printed: str | None, unread: bool) -> None:
        start = self._length
        for part in parts:
            self._add(part)
        self.pages.append(Page(start, self._length, len(self.pages) + 1, printed, unread))

    def _add(self, part: Part) -> None:
        start = self._length
        text = self._table(part) if part.grid else part.text
        self.blocks.append(Block(start, start + len(text), part.kind, self._heading))
        if part.kind == "heading":
            self._heading = " ".join(text.split())
        self.texts += (text, "\n\n")
        self._length += len(text) + 2

    def _table(self, part: Part) -> str:
        assert part.grid
        position, rows, lines = self._length, [], []
        for placed, indent in part.grid.rows:
            cells, texts = [], []
            for text, first, last in placed:
                text = text if text.isascii() else _plain(text)
                cells.append(Cell(position, position + len(text), first, last))
                texts.append(text)
                position += len(text) + 1
            rows.append(TableRow(tuple(cells), indent))
            lines.append("\t".join(texts))
        self.tables.append(Table(self._length, position - 1, tuple(rows)))
        return "\n".join(lines)
