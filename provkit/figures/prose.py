"""Figures out of running text, each with its own subject, metric, scope and period."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from provkit.figures.amounts import Bound, Quantity
from provkit.figures.clauses import cited_source
from provkit.figures.context import Context, published_text
from provkit.figures.fiscal import fiscal_calendar
from provkit.figures.measures import Measure, measures
from provkit.figures.numbers import uses_decimal_comma
from provkit.figures.periods import Mention, mentions
from provkit.figures.quantities import quantities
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
    company: str | None = None  # whom a story that is not a company's own report calls "the company"
    market: tuple[str, ...] | None = None  # the scope of the market that "it" would mean
    topic: frozenset[str] | None = None  # what a sentence must go on about to borrow the period; None for anything


def parse_figures(text: str, published: str | date | None = None) -> list[Figure]:
    """The figures that a text states, in order. `published` dates words such as "last year" and "in June".

    >>> figure = parse_figures("Harbor's revenue was $412m last year.", published="2025-03")[0]
    >>> figure.value, figure.unit, figure.subject, figure.metric, figure.period.end.isoformat()
    (412000000.0, 'USD', 'Harbor', 'revenue', '2024-12-31')
    """
    if not isinstance(text, str):
        raise TypeError(f"parse_figures reads a string, not {type(text).__name__}")
    fiscal = fiscal_calendar(lowered(text), own_report=False) if _FISCAL.search(text) else None
    return figures_in(text, _context(published_text(published), fiscal, "USD", uses_decimal_comma(text)))


_FISCAL = re.compile(r"year,? (?:end|to|which|that)")
_context = lru_cache(maxsize=256)(Context)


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
    r"(?:previously|originally|initially|first|earlier|initial) (?:report|estimat|stat|publish|announc)\w*+"
    r"(?: [a-z]++){0,2} ?\(?\Z"
)
_FIRST_PRINT_AFTER = spaced(r" (?:as )?(?:previously|originally|initially|first) (?:report|estimat|stat|publish)")
_LOSS_FOLLOWS = spaced(r" (?:net |operating |pre-?tax )?loss(?:[.,;]|\Z| (?:in|for|to|a|last|from)\b)")
_LOSS = ("loss", "losses")


def sentence_figures(text: str, offset: int, context: Context, setting: Setting) -> list[Figure]:
    """The figures of one sentence that begins at `offset`. Leaves in `setting` what the next sentence may borrow."""
    lower = lowered(text)
    periods = mentions(text, lower, context)
    amounts = quantities(text, lower, periods, context)
    if not amounts:
        setting.period = None if periods else setting.period
        return []
    spans = [(*amount.outer, "F") for amount in amounts]
    if periods:
        spans = sorted(spans + [(mention.start, mention.end, "T") for mention in periods])
    sentence = tag(text, spans)
    if periods and context.published and "f" in sentence.tags:
        periods = _looking_ahead(text, lower, context, periods)
    times, collected = timings(sentence, periods, [amount.unit for amount in amounts], "respective" in lower)
    found = measures(sentence, amounts, times)
    _borrow_periods(sentence, times, found, periods, setting, bool(context.subject))
    if "the company" in lower:
        setting.subject = setting.subject or setting.company
    source = cited_source(sentence)
    figures = [
        _figure(text, offset, amount, timing, measure, context, setting, source, collected)
        for amount, timing, measure in zip(amounts, times, found, strict=True)
    ]
    if "report" in lower or "estimat" in lower or "stated" in lower:
        figures = _first_prints(figures, lower, offset)
    setting.subject = figures[0].subject
    setting.market = (*found[0].names, *found[0].qualifiers) if found[0].metric[-1:] == ("market",) else None
    if found[0].names and found[0].metric and WORDS["company_measures"].issuperset(found[0].metric):
        setting.company = setting.subject
    return figures


def _looking_ahead(text: str, lower: str, context: Context, periods: list[Mention]) -> list[Mention]:
    """After "expects", a month or quarter with no year is the coming one."""
    if not (cue := _AHEAD.search(lower)) or len(coming := mentions(text, lower, context, ahead=True)) != len(periods):
        return periods
    past = lower[max(cue.start() - 5, 0) : cue.start()].strip() in ("had", "than", "was", "were", "been")
    return [new if old.start > cue.start() and not past else old for old, new in zip(periods, coming, strict=True)]


def _borrow_periods(
    sentence: Tagged, times: list[Timing], found: list[Measure], periods: list[Mention], setting: Setting,
    own_report: bool,
) -> None:  # fmt: skip
    """Date a growth rate by its base and forecast years, and a past-tense sentence with no period by its setting."""
    for timing, measure in zip(times, found, strict=True):
        if "CAGR" in measure.qualifiers and _length(timing.period) < 400:
            years = sorted({t.period for t in times[:12] if t.period and t.period.end}, key=lambda year: str(year.end))[
                -2:
            ]
            label = " to ".join(year.label for year in years)
            timing.period = Period(label, years[0].start, years[1].end) if len(years) == 2 else None
    dated = {timing.period for timing in times if timing.period and not timing.compared}
    if dated or any(timing.settled and not timing.compared for timing in times):
        setting.period = dated.pop() if len(dated) == 1 and not found[0].forecast else None
        setting.topic = frozenset().union(*map(_topic, found))
        return
    if not setting.period or not WORDS["present"].isdisjoint(sentence.words) or not _PAST.search(sentence.tags):
        return
    if sum(not mention.back for mention in periods) > sum(bool(t.baseline or t.period) for t in times):
        return  # it names a period that went to none of its figures
    if not WORDS["other_times"].isdisjoint(sentence.words):
        return
    if not _carries_on(sentence, found[0], setting, own_report):
        setting.period = None
        return
    opens_earlier = periods and periods[0].back and "T" in sentence.tags[:3]  # "In the prior year, we had X and Y"
    for timing, measure in zip(times, found, strict=True):
        if opens_earlier:
            timing.period = shifted(setting.period, periods[0]) if timing.back or not timing.compared else None
        elif timing.back:
            timing.period = shifted(setting.period, timing.back)
        elif measure.metric and not (timing.compared or measure.forecast):
            timing.period = setting.period


_PAST = re.compile("[ebhaUD]")
_SPANS = {"month": range(27, 32), "quarter": range(80, 120)}


def _carries_on(sentence: Tagged, measure: Measure, setting: Setting, own_report: bool) -> bool:
    """Whether a sentence goes on about the same span, and the same party or measure, as the one before."""
    for word, days in _SPANS.items():
        if word in sentence.words and _length(setting.period):
            return _length(setting.period) in days  # "during the quarter" is not the half year just named
    if setting.topic is None or not setting.topic.isdisjoint(_topic(measure)):
        return True
    is_accounts = measure.metric and not measure.names and WORDS["company_measures"].issuperset(measure.metric)
    if own_report:  # the party is always the company, but a balance's day does not date its results
        return bool(_length(setting.period)) or not (measure.change or is_accounts)
    return bool(is_accounts or (measure.own and "wn" not in sentence.tags[:2]))


def _topic(measure: Measure) -> set[str]:
    return {*measure.metric, *measure.names} - {"of", "and"}


def _length(period: Period | None) -> int:
    return (period.end - period.start).days if period and period.start and period.end else 0


def _figure(
    text: str, offset: int, amount: Quantity, timing: Timing, measure: Measure, context: Context, setting: Setting,
    source: str | None, collected: str | None,
) -> Figure:  # fmt: skip
    start, end = amount.start, amount.end
    subject, metric, scope = _named(measure, context, setting)
    value, high, bound, period = amount.scaled(amount.number), amount.high, amount.bound, timing.period
    is_loss = amount.money and (_is_loss(measure.metric) or _LOSS_FOLLOWS.match(text, end))
    falls = measure.direction < 0 if measure.change else is_loss
    if falls and value and not amount.signed:
        value, high = (-value, None) if high is None else (-high, -value)
        bound = _OPPOSITE.get(bound, bound)
    if metric:
        per_share = amount.unit and amount.unit.endswith("/share") and "per share" not in metric and "eps" not in metric
        metric += " per share" * bool(per_share) + " tolerance" * (text[start] == "±") + " change" * measure.change
    usual = timing.baseline == "year on year" and _length(period) > 350
    if timing.baseline and not usual and (measure.change or (timing.since and not period)):
        scope.append(timing.baseline)
    day, published = period and (period.end if "estimate" in text else period.start), context.published
    if measure.forecast or (day and published and str(day)[: len(published)] > published):
        scope.append("forecast")
    source = source or measure.speaker
    return Figure(
        value, amount.unit or amount.counted, offset + start, offset + end, text[start:end],
        amount.scaled(amount.step), high, bound, period, subject, metric or None,
        SCOPES.join(dict.fromkeys(scope)) or None, measure.vintage, source if source != subject else None, collected,
    )  # fmt: skip


_OPPOSITE: dict[Bound, Bound] = {"at least": "at most", "at most": "at least"}


def _named(measure: Measure, context: Context, setting: Setting) -> tuple[str | None, str, list[str]]:
    """The subject, the metric and the parts of the scope. In a company's own report the subject is the company."""
    subject, metric, names = context.subject, " ".join(measure.metric), list(measure.names)
    if measure.metric[-1:] == ("market",):
        subject, metric = (metric if metric != "market" else setting.subject), "market size"
    elif subject:
        names = [name for name in names if not _same_company(name, subject)]
        if setting.scope and setting.scope.lower() not in metric:
            names.append(setting.scope)
    elif (measure.own and not measure.speaker) or (
        metric and not names and WORDS["company_measures"].issuperset(measure.metric)
    ):
        subject = setting.subject
        if not metric and setting.market is not None:
            metric, names = "market size", [*setting.market, *names]
    elif names:
        subject = names.pop(0)
    return subject, metric, [*names, *measure.qualifiers, *measure.about]


@lru_cache(maxsize=1024)
def _is_loss(metric: tuple[str, ...]) -> bool:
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
