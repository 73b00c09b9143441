"""Every figure that a document states, each with its sentence or cell."""

import re
from collections.abc import Iterator
from operator import attrgetter

from provkit.figures.amounts import MULTIPLIERS
from provkit.figures.content import content_type
from provkit.figures.context import Context, context_of
from provkit.figures.notes import with_notes
from provkit.figures.numbers import NUMBER_WORDS
from provkit.figures.periods import find_periods
from provkit.figures.prose import Setting, sentence_figures
from provkit.figures.sentences import sentence_spans
from provkit.figures.tables import table_statements
from provkit.figures.tagging import WORDS, is_common
from provkit.figures.vocabulary import spaced
from provkit.records.document import Document
from provkit.records.figure import Figure, Statement

_DIGIT = re.compile("[0-9]")
# "One" is left out: alone it is seldom a figure, and nearly every page has it.
_NUMBER_WORDS = frozenset((*NUMBER_WORDS, *MULTIPLIERS, "half", "third", "thirds", "fifth", "percent")) - {"one"}
_COMPARISON = spaced(r"(?i) ?(?:(?:as )?compared (?:with|to)|versus|vs\.?) (?:the )?")
_WORD = re.compile(r"[^\W\d_]+")


def read_document(document: Document) -> list[Statement]:
    """A Statement for each figure of the prose and the tables, in the order of the text."""
    context = context_of(document)
    statements = sorted([*table_statements(document, context), *_prose(document, context)], key=attrgetter("start"))
    return with_notes(statements, document, context)


def sentence_statement(document: Document, start: int, end: int, figure: Figure | None = None) -> Statement:
    """The sentence at this span, as the evidence for one of its figures or, with none, for itself."""
    sentence, place = " ".join(document.text[start:end].split()), figure.start if figure else start
    page, kind = document.page_at(place), content_type(sentence, figure)
    return Statement(
        sentence, sentence, start, end, page.number if page else None, document.locate(place), kind, figure
    )


def _prose(document: Document, context: Context) -> Iterator[Statement]:
    text, section = document.text, Setting()
    for block in document.blocks:
        if block.kind in ("table", "furniture"):
            continue
        if block.kind == "heading":
            section = _under(text[block.start : block.end], section, context)
        if not _has_number(text[block.start : block.end]):
            continue
        setting = Setting() if block.kind == "heading" else Setting(section.period, None, section.scope)
        for start, end in sentence_spans(text, block.start, block.end):
            if _has_number(sentence := text[start:end]):
                for figure in sentence_figures(sentence, start, context, setting):
                    yield sentence_statement(document, start, end, figure)


def _has_number(text: str) -> bool:
    if _DIGIT.search(text):
        return True
    lower = text.lower()
    return "a quarter of" in lower or not _NUMBER_WORDS.isdisjoint(lower.replace("-", " ").split())


def _under(heading: str, above: Setting, context: Context) -> Setting:
    """The period that a heading sets, and the part of a company's business that it names."""
    if len(heading) > 160:
        return Setting()
    found = find_periods(heading, context) if _DIGIT.search(heading) else []
    compares = len(found) == 2 and _COMPARISON.fullmatch(heading, found[0][1], found[1][0])
    period = found[0][2] if len(found) == 1 or compares else None
    if period and period.start and period.start == period.end:  # a dateline, more often than a balance date
        period = None
    words = _WORD.findall(heading.lower())
    company = _WORD.findall((context.subject or "").lower())
    specific = [word for word in words if word not in WORDS["plain_headings"] and word not in company]
    within_segment = "segment" in (above.scope or "").lower() and "segment" not in words
    if found or (within_segment and specific and all(map(is_common, specific))):
        return Setting(period, None, above.scope if within_segment or compares else None)
    return Setting(scope=" ".join(heading.split()) if specific and words[0] not in ("note", "item") else None)
