"""Every figure that a document states, each with its sentence or cell."""

from operator import attrgetter

from provkit.figures.content import content_type
from provkit.figures.context import context_of
from provkit.figures.prose import Setting, sentence_figures
from provkit.figures.sentences import sentence_spans
from provkit.figures.tables import table_statements
from provkit.records.document import Document
from provkit.records.figure import Figure, Statement


def read_document(document: Document) -> list[Statement]:
    context, text = context_of(document), document.text
    statements = table_statements(document, context) + [
        sentence_statement(document, start, end, figure)
        for block in document.blocks
        if block.kind not in ("table", "furniture")
        for start, end in sentence_spans(text, block.start, block.end)
        for figure in sentence_figures(text[start:end], start, context, Setting())
    ]
    return sorted(statements, key=attrgetter("start"))


def sentence_statement(document: Document, start: int, end: int, figure: Figure | None = None) -> Statement:
    sentence, place = " ".join(document.text[start:end].split()), figure.start if figure else start
    page = document.page_at(place)
    kind = content_type(sentence, figure)
    return Statement(
        sentence, sentence, start, end, page.number if page else None, document.locate(place), kind, figure
    )
