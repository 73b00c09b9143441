"""Which of a sentence's periods belongs to which of its figures. The patterns read the tags of `tagging.py`."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from provkit.figures.dates import add_months
from provkit.figures.periods import Mention
from provkit.figures.tagging import WORDS, Tagged
from provkit.records.figure import Period

REACH = 60  # tags: no pattern looks further, which keeps a sentence of any length linear
_DAY = timedelta(days=1)


@dataclass(slots=True)
class Timing:
    place: int  # in the tags
    compared: bool  # "up from X", "compared with X": the figure that another is set against
    period: Period | None = None
    back: Mention | None = None  # "a year earlier"
    baseline: str | None = None  # what a change is measured against
    settled: bool = False  # its own words decide its period, even if they leave it unknown
    listed: tuple[int, int] | None = None  # its index in a list of figures, and that list's length


_COMPARED = re.compile(
    r"(?:(?:q|(?<![nN])m)[dwTnNsyfRh]{0,7}[oi(]?|m|\(T[:,]?|qi?d?T,?(?:k[dwnN]{1,5}[ebh]{1,2}[dn]{0,4}o?)?)\Z"
)
_FIGURE_LIST = re.compile(r"F(?:,F){0,12},?cF")
_PERIOD_LIST = re.compile(r"T(?:(?:,|,?ci?d?)?T){1,12}")
_BASELINE = re.compile(r"(?:qi?|m)d?(?:n{1,3}[io]d?)?\Z")
_OWNS_NEXT = re.compile(r"s?n{0,4}[o:,]?F|,?k")
_SPAN = re.compile(r"\s(?:to|through|and|until)\s|[0-9a-z]\s?[-–—]\s?[0-9A-Z]")
_TAIL_END = re.compile(r"[,:(kKrqjcYy]|[UDR]|[mt]d?F|f|(?<![eF])[bha](?=[io]?d?T)(?<=[nN]{2}.)")
_TRAILING = re.compile(r"\)?(?:,[UD]?Q?,?)?[id]*T")
_CLAUSE_BREAK = re.compile(r"[kr]")


def timings(sentence: Tagged, periods: Sequence[Mention], revises: bool) -> tuple[list[Timing], str | None]:
    """A Timing for each figure, and the date on which the sentence says that its data was collected."""
    tags = sentence.tags
    figures = [
        Timing(place, _COMPARED.search(tags, max(place - 14, 0), place) is not None) for place in _places(tags, "F")
    ]
    for match in _FIGURE_LIST.finditer(tags) if len(figures) > 1 else ():
        first, length = bisect_left(figures, match.start(), key=lambda f: f.place), match[0].count("F")
        for index, figure in enumerate(figures[first : first + length]):
            figure.listed, figure.compared = (index, length), figures[first].compared
    if not periods and "Q" not in tags:
        return figures, None
    usable, collected = _sort_periods(sentence, periods, figures)
    lists = [[p for p in _places(tags, "T", *m.span()) if p in usable] for m in _PERIOD_LIST.finditer(tags)]
    in_list = {place: members for members in lists if len(members) > 1 for place in members}
    for index, figure in enumerate(figures):
        place = _own_period(tags, figures, index, usable)
        if place is not None:
            _take(figure, place, in_list.get(place), usable, sentence)
    _inherit(sentence, figures, revises)
    return figures, collected


def _places(tags: str, kind: str, start: int = 0, end: int | None = None) -> list[int]:
    found = []
    while (start := tags.find(kind, start, end) + 1) > 0:
        found.append(start - 1)
    return found


def _sort_periods(
    sentence: Tagged, periods: Sequence[Mention], figures: list[Timing]
) -> tuple[dict[int, Mention], str | None]:
    """Keep the periods that can date a figure. The others are baselines, or date an event or a survey."""
    words, tags = sentence
    usable: dict[int, Mention] = {}
    collected, previous, kept = None, -9, True
    for place in _places(tags, "Q"):
        _nearest(figures, place).baseline = {"y": "year on year", "m": "month on month"}.get(
            words[place][0].lower(), "quarter on quarter"
        )
    for place, mention in zip(_places(tags, "T"), periods, strict=True):
        if place - previous > 4 or not _PERIOD_LIST.fullmatch(tags, previous, place + 1):
            before = [word.lower() for word in words[max(place - 3, 0) : place]]
            after = words[place + 1].lower() if place + 1 < len(words) else ""
            figure, kept = _nearest(figures, place), False
            is_span = not mention.back and _SPAN.search(mention.period.label) and "since" not in before
            against = _BASELINE.search(tags, max(place - 7, 0), place) and not is_span
            against = against or (before[-1:] in (["on"], ["over"]) and mention.period.label.isdigit())
            if not WORDS["collecting"].isdisjoint(before) or (
                after in WORDS["studies"] and after in ("survey", "poll", "census")
            ):
                collected = _iso(mention.period)
            elif (
                not WORDS["events"].isdisjoint(before[-2:])
                or after in WORDS["studies"]
                or tags[max(place - 2, 0) : place] == "yi"
            ):
                pass
            elif (against and not _OWNS_NEXT.match(tags, place + 1)) or (
                mention.back and not _beside_compared(figures, place, tags)
            ):
                spans = {12: "year on year", 3: "quarter on quarter", 1: "month on month"}
                figure.baseline = spans.get(mention.back) or f"since {mention.period.label}"
                figure.back = figure.back or (mention if not mention.back else None)
            else:
                kept = True
        if kept:
            usable[place] = mention
        previous = place
    return usable, collected


def _nearest(figures: list[Timing], place: int) -> Timing:
    return figures[max(bisect_left(figures, place, key=lambda figure: figure.place) - 1, 0)]


def _beside_compared(figures: list[Timing], place: int, tags: str) -> bool:
    """Whether "a year earlier" dates a figure, as in "from 5% a year earlier" but not "up 5% on a year earlier"."""
    against = tags[max(place - 2, 0) : place].rstrip("d")[-1:] in ("m", "q")
    figure = _nearest(figures, place)
    return bool(_OWNS_NEXT.match(tags, place + 1)) or (
        not against and (figure.compared or tags[max(figure.place - 1, 0)] in "c(")
    )


def _iso(period: Period) -> str:
    """A period as ISO text where it is one day, month or year, and otherwise as printed."""
    if not (period.start and period.end):
        return period.label
    digits = {0: 10, 27: 7, 28: 7, 29: 7, 30: 7, 364: 4, 365: 4}.get((period.end - period.start).days)
    first, last = period.start.isoformat()[:digits], period.end.isoformat()[:digits]
    return first if first == last else period.label


def _own_period(tags: str, figures: list[Timing], index: int, usable: dict[int, Mention]) -> int | None:
    """The period that follows the figure within its phrase, or else the nearest one that leads up to it."""
    figure = figures[index]
    position, length = figure.listed or (0, 1)
    first, last = index - position, index - position + length - 1
    start = figures[last].place + 1
    for place in range(start, _tail_end(tags, start)):
        if place in usable:
            return place
    floor = _tail_end(tags, figures[first - 1].place + 1) if first else 0
    leading = range(figures[first].place - 1, max(floor, figures[first].place - REACH) - 1, -1)
    for place in leading:
        if place in usable:
            joined = (
                first and _PERIOD_LIST.fullmatch(tags, tags.rfind("T", 0, floor), place + 1)
                if "T" in tags[max(floor - 1, 0) : floor]
                else None
            )
            if joined or (figure.compared and not _OWNS_NEXT.match(tags, place + 1)):
                return None
            return place
    return None


def _tail_end(tags: str, start: int) -> int:
    """Where the words that belong to the figure before `start` end."""
    limit = min(start + REACH, len(tags))
    following = tags.find("F", start, limit)
    limit = following if following >= 0 else limit
    if (closing := _TRAILING.match(tags, start, limit)) and tags[closing.end() : closing.end() + 1] not in (
        "n",
        "N",
        "s",
        ":",
    ):
        return closing.end()
    if tags[start : start + 3] == "(T)":
        return start + 3
    start += tags[start : start + 1] in ("G", "L")
    stop = _TAIL_END.search(tags, start, min(limit + 1, len(tags)))
    return stop.start() if stop else limit


def _take(figure: Timing, place: int, members: list[int] | None, usable: dict[int, Mention], sentence: Tagged) -> None:
    figure.settled = True
    if members and figure.listed and figure.listed[1] == len(members):
        order = members
        if len(members) == 4 and usable[members[0]].start == usable[members[1]].start:
            return  # two lengths of two years can be listed in either order
        place, figure.listed = order[figure.listed[0]], None
    elif members:
        period = usable[members[0]].period
        each = {"each", "both"} & {word.lower() for word in sentence.words[max(members[0] - 4, 0) : members[0]]}
        if figure.listed or not (each or (period.start and period.start == period.end)):
            return
        place = members[0]
    if usable[place].back:
        figure.back = usable[place]
    else:
        figure.period = usable[place].period
    figure.compared = figure.compared or bool(usable[place].back)


def _inherit(sentence: Tagged, figures: list[Timing], revises: bool) -> None:
    """A figure with no period of its own shares its neighbour's, unless it is what the neighbour is compared with."""
    words, tags = sentence
    for run in (figures, figures[::-1]):
        giver: Timing | None = None
        for figure in run:
            if giver and not figure.settled and (revises or not figure.compared):
                low, high = sorted((giver.place, figure.place))
                forward = giver.place < figure.place
                near = high - low < REACH
                apart = near and ("f" in tags[low:high] or (not forward and _CLAUSE_BREAK.search(tags, low, high)))
                if (
                    near
                    and not apart
                    and (
                        WORDS["present"].isdisjoint(words[low:high])
                        or not WORDS["present"].isdisjoint(words[max(low - REACH, 0) : low])
                    )
                ):
                    figure.period, figure.settled = giver.period, True
            if figure.settled and (revises or not figure.compared):
                giver = figure
    main = next((figure.period for figure in figures if figure.period and not figure.compared), None)
    for figure in figures:
        if figure.back and figure.back.back:
            figure.period = shifted(main, figure.back)
        elif figure.back and figure.period and (base := figure.back.period).end:
            if figure.period.same_as(shifted(base, figure.back._replace(back=-12))):
                figure.baseline = "year on year"
        main = figure.period if figure.period and not figure.compared else main


def shifted(period: Period | None, earlier: Mention) -> Period:
    """The period that "a year earlier" means beside another."""
    label, months = earlier.period.label, earlier.back
    if not (period and period.start and period.end):
        return Period(f"{label} ({period.label})" if period else label)
    length = (period.end - period.start).days
    if length > 31 * abs(months) or (label.lower() in ("previous year", "prior year") and 0 < length < 20):
        return Period(label)
    end = add_months(period.end, -months)
    return Period(label, add_months(period.start - _DAY, -months) + _DAY if length else end, end)
