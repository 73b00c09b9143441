"""Figures out of running text, each with its own subject, metric, scope and period."""

import re
from dataclasses import dataclass
from datetime import date

from provkit.figures.context import Context, published_text
from provkit.figures.measures import Measure, measures
from provkit.figures.numbers import uses_decimal_comma
from provkit.figures.periods import Mention, mentions
from provkit.figures.quantities import Quantity, quantities
from provkit.figures.sentences import sentence_spans
from provkit.figures.tagging import WORDS, Tagged, tag
from provkit.figures.terms import name_key
from provkit.figures.timing import Timing, shifted, timings
from provkit.figures.vocabulary import lowered, spaced
from provkit.records.figure import SCOPES, Figure, Period


@dataclass(slots=True)
class Setting:
    """What a paragraph's heading and earlier sentences lend to a sentence that leaves it unsaid."""

    period: Period | None = None
    subject: str | None = None
    scope: str | None = None


def parse_figures(text: str, published: str | date | None = None) -> list[Figure]:
    """The figures that a text states, in order. `published` dates words such as "last year" and "in June".

    >>> figure = parse_figures("Harbor's revenue was $412m last year.", published="2025-03")[0]
    >>> figure.value, figure.unit, figure.subject, figure.metric, figure.period.end.isoformat()
    (412000000.0, 'USD', 'Harbor', 'revenue', '2024-12-31')
    """
    if not isinstance(text, str):
        raise TypeError(f"parse_figures reads a string, not {type(text).__name__}")
    return figures_in(text, Context(published_text(published), decimal_comma=uses_decimal_comma(text)))


def figures_in(text: str, context: Context) -> list[Figure]:
    """What `parse_figures` gives, with a document's date, calendar, currency and subject."""
    figures: list[Figure] = []
    setting, position = Setting(), 0
    for start, end in sentence_spans(text):
        if "\n" in text[position:start]:
            setting = Setting()
        figures += sentence_figures(text[start:end], start, context, setting)
        position = end
    return figures


_AHEAD = spaced(r"will |expect|forecast|project(?:ed|s)|outlook|guidance|plans? to|set to|scheduled")
_FIRST_PRINT = spaced(
    r"(?:previously|originally|initially|first|earlier|initial) (?:report|estimat|stat|publish|announc)\w*+(?: [a-z]++){0,2} ?\(?\Z"
)
_FIRST_PRINT_AFTER = spaced(r" (?:as )?(?:previously|originally|initially|first) (?:report|estimat|stat|publish)")
_LOSS = ("loss", "losses")


def sentence_figures(text: str, offset: int, context: Context, setting: Setting) -> list[Figure]:
    """The figures of one sentence that begins at `offset`. Leaves in `setting` what the next sentence may borrow."""
    lower = lowered(text)
    periods = mentions(text, lower, context)
    amounts = quantities(text, lower, periods, context)
    if not amounts:
        setting.period = None if periods else setting.period
        return []
    spans = [(amount.outer_start, amount.outer_end, "F") for amount in amounts]
    if periods:
        spans = sorted(spans + [(mention.start, mention.end, "T") for mention in periods])
    sentence = tag(text, spans)
    if periods and context.published and "f" in sentence.tags:
        periods = _looking_ahead(text, lower, context, periods)
    times, collected = timings(sentence, periods, revises="R" in sentence.tags)
    found = measures(sentence, amounts, times)
    _borrow_periods(sentence, times, found, periods, setting)
    figures = [
        _figure(text, offset, amount, timing, measure, context, setting, collected)
        for amount, timing, measure in zip(amounts, times, found, strict=True)
    ]
    if "report" in lower or "estimat" in lower or "stated" in lower:
        figures = _first_prints(figures, lower, offset)
    setting.subject = figures[0].subject
    return figures


def _looking_ahead(text: str, lower: str, context: Context, periods: list[Mention]) -> list[Mention]:
    """After "expects", a month or quarter with no year is the coming one."""
    if not (cue := _AHEAD.search(lower)) or len(coming := mentions(text, lower, context, ahead=True)) != len(periods):
        return periods
    past = lower[max(cue.start() - 5, 0) : cue.start()].strip() in ("had", "than", "was", "were", "been")
    return [new if old.start > cue.start() and not past else old for old, new in zip(periods, coming, strict=True)]


def _borrow_periods(
    sentence: Tagged, times: list[Timing], found: list[Measure], periods: list[Mention], setting: Setting
) -> None:
    """Date a growth rate by its base and forecast years, and a past-tense sentence with no period by its setting."""
    for timing, measure in zip(times, found, strict=True):
        if "CAGR" in measure.scope:
            years = [t.period for t in times[:12] if t.period and t.period.start and t.period.end]
            first, last = min(years, key=_start, default=None), max(years, key=_start, default=None)
            own = timing.period
            if not (own and own.start and own.end and (own.end - own.start).days > 400):
                spans = first and last and first != last
                timing.period = (
                    Period(f"{first.label} to {last.label}", first.start, last.end)
                    if first and last and spans
                    else None
                )
    dated = {timing.period for timing in times if timing.period and not timing.compared}
    if dated or any(timing.settled and not timing.compared for timing in times):
        setting.period = dated.pop() if len(dated) == 1 and not found[0].forecast else None
        return
    if not setting.period or not WORDS["present"].isdisjoint(sentence.words) or not _PAST.search(sentence.tags):
        return
    if sum(not mention.back for mention in periods) > sum(bool(t.baseline or t.period) for t in times):
        return  # it names a period that went to none of its figures
    for timing, measure in zip(times, found, strict=True):
        if timing.back and timing.back.back:
            timing.period = shifted(setting.period, timing.back)
        elif not (timing.compared or measure.forecast):
            timing.period = setting.period


_PAST = re.compile("[ebhaUD]")


def _start(period: Period) -> date:
    return period.start or date.min


def _figure(
    text: str, offset: int, amount: Quantity, timing: Timing, measure: Measure, context: Context, setting: Setting,
    collected: str | None,
) -> Figure:  # fmt: skip
    metric, names, scope, period = measure.metric, measure.names, list(measure.scope), timing.period
    subject = context.subject
    if measure.market and metric:
        subject, metric = " ".join(metric) if len(metric) > 1 else None, ["market size"]
    elif subject:
        names = [name for name in names if not _same_company(name, subject)]
        if setting.scope and not names:
            scope.append(setting.scope)
    elif measure.own and setting.subject and not measure.attributed_to:
        subject = setting.subject
    elif names:
        subject, names = names[0], names[1:]

    value, high = amount.scaled(amount.number), amount.high
    is_loss = not measure.change and amount.unit != "%" and not amount.counted and _is_loss(metric)
    bound = amount.bound
    if (is_loss or (measure.change and measure.direction < 0)) and not amount.signed and value:
        value, high = (-value, None) if high is None else (-high, -value)
        bound = {"at least": "at most", "at most": "at least"}.get(bound, bound)

    name = " ".join(metric)
    if name and amount.unit and amount.unit.endswith("/share") and "per share" not in name and "EPS" not in name:
        name += " per share"
    if name and text[amount.start] == "±":
        name += " tolerance"
    if name and measure.change:
        name += " change"
    whole_year = period and period.start and period.end and (period.end - period.start).days > 350
    if measure.change and timing.baseline and not (whole_year and timing.baseline == "year on year"):
        scope.append(timing.baseline)
    published = context.published
    if measure.forecast or (
        published and period and period.start and period.start.isoformat()[: len(published)] > published
    ):
        scope.append("forecast")
    source = measure.attributed_to
    return Figure(
        value, amount.unit or amount.counted, offset + amount.start, offset + amount.end, text[amount.start : amount.end],
        amount.scaled(amount.step), high, bound, period, subject, name or None,
        SCOPES.join(dict.fromkeys((*names, *scope))) or None, measure.vintage,
        source if source != subject else None, collected,
    )  # fmt: skip


def _is_loss(metric: list[str]) -> bool:
    """Whether a measure is itself a loss, unlike "loss carryforwards" or "income (loss)"."""
    head = [word for word in metric if word not in ("per share", "before tax", "after tax")]
    head = head[: head.index("of")] if "of" in head else head
    return bool(head) and head[-1] in _LOSS and "credit" not in head and "and" not in head and "or" not in head


def _same_company(name: str, subject: str) -> bool:
    key = name_key(name)
    return key == "company" or f"{name_key(subject)} ".startswith(f"{key} ")


def _first_prints(figures: list[Figure], lower: str, offset: int) -> list[Figure]:
    """Mark X as replaced in "Y, against X previously reported", and give it the period of Y."""
    for index, figure in enumerate(figures):
        start, end = figure.start - offset, figure.end - offset
        if _FIRST_PRINT.search(lower, max(start - 50, 0), start) or _FIRST_PRINT_AFTER.match(lower, end):
            figures[index] = figure._replace(vintage="replaced")
            if index and (other := figures[index - 1]).unit == figure.unit and figure.period in (None, other.period):
                figures[index - 1] = other._replace(vintage="revised")
                figures[index] = figures[index]._replace(period=other.period, metric=other.metric, scope=other.scope)
    return figures
