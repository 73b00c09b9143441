"""Figures out of running text."""

from datetime import date

from provkit.figures.context import Context, published_text
from provkit.figures.numbers import uses_decimal_comma
from provkit.figures.periods import mentions
from provkit.figures.quantities import quantities
from provkit.figures.sentences import sentence_spans
from provkit.figures.vocabulary import lowered
from provkit.records.figure import Figure


def parse_figures(text: str, published: str | date | None = None) -> list[Figure]:
    return figures_in(text, Context(published_text(published), decimal_comma=uses_decimal_comma(text)))


def figures_in(text: str, context: Context) -> list[Figure]:
    return [f for start, end in sentence_spans(text) for f in sentence_figures(text[start:end], start, context)]


def sentence_figures(text: str, offset: int, context: Context) -> list[Figure]:
    lower = lowered(text)
    periods = mentions(text, lower, context)
    period = periods[0].period if len(periods) == 1 else None
    return [
        Figure(
            q.scaled(q.number),
            q.unit or q.counted,
            offset + q.start,
            offset + q.end,
            text[q.start : q.end],
            q.scaled(q.step),
            q.high,
            q.bound,
            period,
            context.subject,
        )
        for q in quantities(text, lower, [mention[:2] for mention in periods], context)
    ]
