"""A picture of a PDF page, with a span of its text highlighted."""

import ctypes
import io
from typing import Any

import pypdfium2.raw as pdfium
from PIL import Image, ImageChops, ImageDraw
from rapidfuzz.distance import Indel

from provkit.records.document import Document
from provkit.records.errors import SourceError
from provkit.sources.pdf_blocks import parts_of
from provkit.sources.pdf_glyphs import RAISED, Box, Glyphs, opened

_PIXELS = 1400  # along the page's longer side
_HIGHLIGHT = (255, 226, 92)
_MARGIN, _HEADROOM = 70, 420  # pixels kept around a crop, and at most above a cell to show its headers


def page_image(content: bytes, document: Document, start: int, end: int, crop: bool) -> bytes:
    """A PNG of the page where the span starts, or of a strip around it. The same input gives the same bytes."""
    place = document.page_at(start)
    if document.format != "pdf" or place is None:
        raise SourceError("only a PDF has page images")
    text, block = document.text[place.start : place.end], document.block_at(start)
    context = block.start if block and block.kind == "table" else start
    with opened(content) as pdf:
        page = pdf[place.number - 1]
        bitmap = page.render(scale=_PIXELS / max(page.get_size()))
        image = bitmap.to_pil().convert("RGB").copy()
        with Glyphs(page.raw) as glyphs:
            indices = _character_indices(glyphs, text)
            marked, above = (
                _rectangles(
                    page, image.size, glyphs.boxes([index for at, index in indices if low <= place.start + at < high])
                )
                for low, high in ((start, end), (context, end))
            )
        bitmap.close()
    tint = Image.new("RGB", image.size, "white")
    for rectangle in marked:
        ImageDraw.Draw(tint).rectangle(rectangle, _HIGHLIGHT)
    image = ImageChops.multiply(image, tint)
    if crop and marked:
        top = max(min(box[1] for box in above), min(box[1] for box in marked) - _HEADROOM) - _MARGIN
        image = image.crop((0, max(top, 0), image.width, min(max(box[3] for box in marked) + _MARGIN, image.height)))
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


def _character_indices(glyphs: Glyphs, text: str) -> list[tuple[int, int]]:
    """Offsets in a page's text, each with its PDFium character. They differ in order, spaces, hyphens and furniture."""
    pieces = [piece for part in parts_of(glyphs) for line in part.lines for piece in line.pieces]
    drawn = [index for piece in pieces for index in range(piece.start, piece.end) if not glyphs.text[index].isspace()]
    read = [at for at, character in enumerate(text) if not character.isspace()]
    ours, theirs = "".join(text[at] for at in read), "".join(glyphs.text[index] for index in drawn)
    same = Indel.editops(ours.translate(RAISED), theirs.translate(RAISED)).as_matching_blocks()
    return [(read[run.a + step], drawn[run.b + step]) for run in same for step in range(run.size)]


def _rectangles(page: Any, size: tuple[int, int], boxes: list[Box]) -> list[Box]:
    """Characters' boxes in pixels, with neighbours on a line made one."""
    x, y = ctypes.c_int(), ctypes.c_int()

    def pixel(across: float, down: float) -> tuple[float, float]:
        pdfium.FPDF_PageToDevice(page, 0, 0, *size, 0, across, -down, x, y)
        return x.value, y.value

    rectangles: list[Box] = []
    for box in boxes:
        (left, right), (top, bottom) = map(sorted, zip(pixel(*box[:2]), pixel(*box[2:]), strict=True))
        if (
            rectangles
            and abs(rectangles[-1][3] - bottom) < 4
            and left - rectangles[-1][0] >= 0
            and left - rectangles[-1][2] < 2 * (bottom - top)
        ):
            left, top = rectangles[-1][0], min(top, rectangles.pop()[1])
        rectangles.append((left, top, right + 1, bottom))
    return rectangles
