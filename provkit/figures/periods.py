"""Periods out of words: days, months, quarters, years, spans that end on a day, and words relative to a date.

A rule reads a period's shape ("third quarter") and, where it is printed, its year. Neighbours in a list then lend
each other what they lack, and the document's date and calendar supply the rest.
"""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from provkit.figures.context import Context
from provkit.figures.dates import DAY, DAY_OF_YEAR, MONTH, MONTHS, NUMERIC_DATE, YEAR, add_months, day_in, numeric_date
from provkit.figures.fiscal import ONE_DAY, FiscalCalendar
from provkit.figures.numbers import CURRENCY_NAME, NUMBER_WORDS, SCALE
from provkit.figures.units import UNIT
from provkit.figures.vocabulary import any_of, lowered, meanings, spaced, word_lists
from provkit.records.figure import NESTING, Period

Days = tuple[date, date] | None


class Mention(NamedTuple):
    """A period in a text. "A year earlier" has no days of its own: it lies `back` months before another period."""

    start: int
    end: int
    period: Period
    back: int = 0


class _Shape(NamedTuple):
    kind: Literal["day", "month", "ended", "part", "year", "earlier", "fixed"]
    words: str  # as printed, without the year
    day: str = ""  # a day or month of the year
    months: int = 12
    after: int = 0  # months of the year that come before a part
    weeks: int = 0
    days: Days = None
    label: str = ""  # where the label is not all of the words


class _Reading(NamedTuple):
    start: int
    end: int
    shape: _Shape
    year: str | None  # as printed: "2024", "FY24", "2023-24", "last year"
    whole: bool = True  # whether start and end cover all the words of the label
    edge: str = ""  # "end" in "the end of 2024"


_ORDINALS = {word: int(number) for word, number in meanings("periods", "ordinals").items()}
_LISTS = word_lists("periods")
_ORDINAL, _DASH = any_of(_ORDINALS), "[-–—‑]"
_COUNT = rf"(?:[1-9][0-9]?|{any_of(NUMBER_WORDS)}(?:-{any_of(NUMBER_WORDS)})?)"
_SPLIT = rf"(?:(?:{_DASH}|/)(?:{YEAR}|[0-9]{{2}}(?![0-9%]|[-/.,][0-9])))?"
_MARKED_YEAR = (
    rf"(?:(?:fiscal|financial|calendar|full)(?:(?: |-)years?)? {YEAR}{_SPLIT}"
    rf"|(?:fy|cy|fiscal)(?: ?|-)['’]?(?:{YEAR}|[0-9]{{2}}(?![0-9])){_SPLIT}"
    rf"|{YEAR}{_SPLIT} (?:fiscal|financial|full)(?: |-)year)"
)
_RELATIVE_YEAR = r"(?:last|this|next) (?:fiscal |financial )?year\b"
_ANY_YEAR = rf"(?:{_MARKED_YEAR}|{YEAR}{_SPLIT}|{_RELATIVE_YEAR})"
_OF_YEAR = rf"(?:(?:,? (?:of )?(?:the )?|[-/]|,)(?P<year>{_ANY_YEAR}))?"
_IN_YEAR = rf"(?:\.?(?: ?, ?| of | |-)(?P<year>{YEAR}|{_RELATIVE_YEAR}))?"
_SHORT_YEAR = rf"(?:(?:,? of | ?|[-/])(?P<year>{_ANY_YEAR})|(?:\s?['’]|-)?(?P<short>[0-9]{{2}})\b)?"
_LENGTH = (
    rf"(?:(?:first )?{_COUNT}(?:-? ?(?:fiscal )?(?:month|week|year)s?|-?(?= and {_COUNT}(?: |-)(?:month|week)))"
    rf"|(?:{_ORDINAL}(?: |-))?(?:fiscal |financial |full(?: |-))?(?:half(?:(?: |-)year)?|quarter(?:s|ly)?|years?))"
)
_ENDED = r"(?: periods?)?,? (?:end(?:ed|ing)(?: on)?|to|through)"
_AND = r"(?:,? and|,| ?&) (?:the )?"

_Rule = Callable[[re.Match[str], str], list[_Shape]]
_RULES: list[tuple[re.Pattern[str], _Rule]] = []


def _rule(*patterns: str) -> Callable[[_Rule], _Rule]:
    """Register a reader of shapes for these patterns. The first pattern that matches wins."""

    def register(read: _Rule) -> _Rule:
        _RULES.extend((spaced(pattern), read) for pattern in patterns)
        return read

    return register


def _printed(match: re.Match[str], text: str, group: str | int = "words") -> str:
    return " ".join(text[match.start(group) : match.end(group)].split())


def _count(words: str) -> int:
    return sum(int(w) if w.isdigit() else NUMBER_WORDS.get(w, 0) for w in re.findall(r"\b[0-9]+\b|[a-z]+", words))


@_rule(
    rf"(?P<words>(?:(?P<quarter>q[1-4]|{_ORDINAL} quarter)(?: of)? ?)?{_MARKED_YEAR}),? "
    r"(?P<open>\()?(?:which |(?:the )?year )?"
    rf"end(?:ed|ing|s)(?: on| in)? (?P<day>{DAY_OF_YEAR}|{MONTH})\.?,? (?P<year>{YEAR})(?(open)\)?)"
)
def _label_with_its_end(match: re.Match[str], text: str) -> list[_Shape]:
    return [_Shape("ended", "", match["day"], 3 if match["quarter"] else 12, label=_printed(match, text))]


@_rule(rf"(?P<one>{_LENGTH})(?:{_AND}(?P<two>{_LENGTH}))?(?P<words>{_ENDED} (?P<day>{DAY_OF_YEAR}|{MONTH})){_IN_YEAR}")
def _ended(match: re.Match[str], text: str) -> list[_Shape]:
    shapes = []
    for group in filter(match.group, ("one", "two")):
        words, count = _printed(match, text, group), _count(match[group])
        if match[group].rstrip("-").endswith((*NUMBER_WORDS, *"0123456789")):  # "three and six months"
            words = words.rstrip("-") + (" weeks" if "week" in (match["two"] or "") else " months")
        unit = words.lower()
        months = 3 if "quarter" in unit else 6 if "half" in unit else 12 * (count or 1) if "year" in unit else count
        label = f"{words} {_printed(match, text)}"
        shapes.append(_Shape("ended", label, match["day"], months, weeks=count if "week" in unit else 0))
    return shapes


@_rule(
    rf"(?P<words>first (?P<count>{_COUNT}) (?:fiscal )?(?P<unit>months|quarters)){_OF_YEAR}",
    rf"(?P<words>(?P<count>[369])(?P<unit>m))(?= ?(?:fy|20[0-9]{{2}}\b)|[0-9]{{2}}\b){_SHORT_YEAR}",
)
def _year_so_far(match: re.Match[str], text: str) -> list[_Shape]:
    months = _count(match["count"]) * (3 if match["unit"] == "quarters" else 1)
    return [_Shape("part", _printed(match, text), months=months)] if 0 < months <= 12 else []


_PART = rf"(?:fiscal )?(?P<n>{_ORDINAL})(?: |-)(?:fiscal(?: |-))?(?P<unit>quarter|half(?:(?: |-)year)?)\b"


@_rule(
    rf"(?P<words>{_PART})s?{_OF_YEAR}",
    rf"(?P<words>(?P<n>{_ORDINAL}))(?=(?:, {_ORDINAL})?{_AND}{_ORDINAL} (?P<unit>quarter))",
    rf"(?P<words>(?P<n>last) (?P<unit>quarter|half))(?= of (?:the )?{_ANY_YEAR}){_OF_YEAR}",
    rf"(?P<words>(?P<unit>[qh])(?P<n>[1-4]))(?:(?![a-z0-9])|(?=fy|[0-9]{{2}})){_SHORT_YEAR}",
    rf"(?P<words>(?P<n>[1-4])(?P<unit>q|h(?= ?(?:fy|20[0-9]{{2}}\b)|['’]?[0-9]{{2}}\b)))"
    rf"(?:\b|(?=fy|[0-9])){_SHORT_YEAR}",
    rf"(?P<year>{_MARKED_YEAR}|{YEAR})(?: ?|[-/:])(?P<words>(?P<unit>[qh])(?P<n>[1-4]))\b(?! (?:of )?{_ANY_YEAR})",
    rf"(?P<year>{_ANY_YEAR})(?:['’]s)? (?P<words>{_PART})(?! (?:of )?{_ANY_YEAR})",
)
def _part(match: re.Match[str], text: str) -> list[_Shape]:
    months = 3 if match["unit"][0] == "q" else 6
    last = match["n"] in ("last", "final")
    after = 12 - months if last else (int(_ORDINALS.get(match["n"]) or match["n"]) - 1) * months
    words = _printed(match, text) + (" quarter" if match["words"] in _ORDINALS else "")
    return [_Shape("part", words, months=months, after=after)] if after < 12 else []


@_rule(
    rf"(?P<number>{YEAR})(?: ?m(?P<month>0[1-9]|1[0-2])|-?w[0-5][0-9])\b",
    rf"\A(?P<month>0?[1-9]|1[0-2])/(?P<number>{YEAR})\Z",  # in a sentence, 3/2025 may number a law
)
def _coded(match: re.Match[str], text: str) -> list[_Shape]:
    days = _CALENDAR_YEAR.days(int(match["number"]), int(match["month"]) - 1, 1) if match["month"] else None
    return [_Shape("fixed", _printed(match, text, 0), days=days)]


@_rule(NUMERIC_DATE)
def _numeric_day(match: re.Match[str], text: str) -> list[_Shape]:
    day = numeric_date(match[0])
    return [_Shape("fixed", match[0], days=(day, day) if day else None)]


@_rule(
    rf"(?P<words>{DAY_OF_YEAR}){_IN_YEAR}", rf"(?P<words>{DAY})(?=(?: ?{_DASH} ?| to | and ){DAY} (?P<month>{MONTH}))"
)
def _day(match: re.Match[str], text: str) -> list[_Shape]:
    words = _printed(match, text) + (f" {_printed(match, text, 'month')}" if "month" in match.re.groupindex else "")
    is_verb = "may" in words and not match.groupdict().get("year")
    return [] if is_verb else [_Shape("day", words, words.lower())]


_BEFORE_MONTH = spaced(rf"\b{any_of(_LISTS['before_month'])}(?: |-)$|{MONTH}(?:, | ?{_DASH} ?)$|\($")
_BESIDE_MONTH = spaced(rf"\.?(?: ?{_DASH} ?| to | and |, ){MONTH}| ?$")
_SURNAME = spaced(r" [A-Z][a-z]")


@_rule(rf"(?P<words>(?P<month>{MONTH}))(?:[-'’](?P<short>[0-9]{{2}})\b(?![-/])|{_IN_YEAR})")
def _month(match: re.Match[str], text: str) -> list[_Shape]:
    start, end = match.span()
    if not (match["year"] or match["short"]):
        introduced = _BEFORE_MONTH.search(match.string, max(start - 12, 0), start)
        plain = len(match["month"]) > 3 and not _SURNAME.match(text, end)
        if text[start].islower() or not (introduced or plain or _BESIDE_MONTH.match(match.string, end)):
            return []
    return [_Shape("month", _printed(match, text), match["month"])]


_SPAN = r"(?:period|quarter|month|half|year)s?"


@_rule(
    r"(?:a|one) (?P<unit>year|quarter|month) (?:earlier|ago|before|previously)\b",
    rf"(?:same|corresponding|comparable) (?:prior(?: |-)year {_SPAN}|(?:[a-z-]++ )??{_SPAN} (?:of |in )?(?:the )?"
    r"(?:(?:last|prior|previous) (?:fiscal |financial )?year|a year (?:earlier|ago)))",
    rf"(?:prior|previous|preceding)(?: |-)(?:fiscal |financial )?(?P<unit>year|quarter|month)\b(?:(?: |-){_SPAN})?",
    rf"year(?: |-)(?:ago|earlier|before)\b(?: {_SPAN})?",
)
def _earlier(match: re.Match[str], text: str) -> list[_Shape]:
    months = {"quarter": 3, "month": 1}.get(match.groupdict().get("unit", ""), 12)
    return [_Shape("earlier", _printed(match, text, 0), months=months)]


@_rule(r"(?:last|this|next) (?:month|quarter)\b|yesterday|full(?: |-)year\b(?! [0-9f])|year(?: |-)to(?: |-)date|ytd\b")
def _near_publication(match: re.Match[str], text: str) -> list[_Shape]:
    return [_Shape("fixed", _printed(match, text, 0))]


_BEFORE_AMOUNT = spaced(r"(?:[$€£¥₹#]|\b(?:about|than|nearly|almost|some|least|approximately|roughly|totall?ed)) ?$")
_AFTER_AMOUNT = spaced(rf" ?(?:{UNIT}(?![-‑]|\s(?:end|on|over|to)\b)|{SCALE}|{CURRENCY_NAME})")
_COUNTED = spaced(rf" {any_of(word_lists('numbers')['counted'])}\b")
_BEFORE_YEAR = spaced(r"(?:\b(?:in|of|for|the|its|our|their|during|since|by|and|year)|['’]s?|^) ?$")
_IN_NAME = spaced(rf" (?=[A-Z])(?:[A-Z][\w-]*+ ){{0,3}}(?i:{any_of(_LISTS['named_by_year'])})\b(?<![\s][a-z]{{3}})")


@_rule(rf"(?P<year>{_MARKED_YEAR}|{_RELATIVE_YEAR})", rf"years? (?:ended )?(?P<year>{YEAR}{_SPLIT})")
def _marked_year(match: re.Match[str], text: str) -> list[_Shape]:
    return [_Shape("year", "")]


@_rule(rf"(?P<year>{YEAR}{_SPLIT})[aefp]?(?![a-z])")
def _bare_year(match: re.Match[str], text: str) -> list[_Shape]:
    start, end = match.span()
    window = max(start - 16, 0), start
    if _BEFORE_AMOUNT.search(match.string, *window) or _IN_NAME.match(text, end):
        return []
    counts = _AFTER_AMOUNT.match(text, end) or _COUNTED.match(text, end)
    return [] if counts and not _BEFORE_YEAR.search(match.string, *window) else [_Shape("year", "")]


_EDGE = spaced(
    r"(?:(?:fiscal |financial )?(?:year|quarter)(?: |-)(?=end))?"
    r"(?:(?P<edge>end|close|start|beginning) of (?:the )?|end(?: |-))"
)
_YEAR_END = spaced(r" (?:fiscal )?year(?: |-)end\b")
# Most numbers and ordinals open no period. One look at what follows them spares trying every rule.
# It starts at the character before, because a search skips ahead quickly only to a set of characters.
_OPENER = spaced(
    rf"\W(?:(?=[0-9])(?<![0-9][.,])(?:(?P<year>{YEAR})"
    rf"|[0-9]{{1,2}}(?=[qh]|m ?[f0-9]|st|nd|rd|th|[-–/.][0-9]++(?:[-/.\s]|\Z)|\.?(?: |-){MONTH}))"
    rf"|{_COUNT}(?=-?(?: ?(?:month|week|year|fiscal|quarter)| and | to [0-9]))"
    rf"|[qh][1-4]|[fc]y|a(?= [yqm])|{any_of([*_LISTS['openers'], *MONTHS, *_ORDINALS])}\b)"
)
_YEAR_FIRST = (_label_with_its_end, _part, _coded, _numeric_day, _marked_year, _bare_year)
_YEAR_RULES, _MONTH_RULES = ([rule for rule in _RULES if rule[1] in fit] for fit in (_YEAR_FIRST, (_day, _month)))
_JOIN = spaced(rf"{_AND}(?:in |for )?(?:the )?| or | (?:compared (?:to|with)|versus|vs\.?) (?:the )?")
_THROUGH = spaced(rf" ?{_DASH} ?| (?:to|through|until|till) ")
_BETWEEN, _COMBINED = spaced(r"\bbetween $"), spaced(r" (?:combined|together)\b")


def _read(text: str, lower: str) -> Iterator[_Reading]:
    position, padded = 0, f" {lower}"
    while opener := _OPENER.search(padded, position):
        start, position = opener.start(), opener.end() - 1
        edge = _EDGE.match(lower, start)
        inner = edge.end() if edge else start
        for pattern, read in _YEAR_RULES if opener["year"] else _MONTH_RULES if opener[0][1:] in MONTHS else _RULES:
            if (match := pattern.match(lower, inner)) and (shapes := read(match, text)):
                parts = match.groupdict()
                year = _printed(match, text, "year") if parts.get("year") else parts.get("short")
                side, position = (edge["edge"] or "end") if edge else "", match.end()
                if shapes[0].kind == "year" and (year_end := _YEAR_END.match(lower, position)):
                    side, position = "end", year_end.end()
                whole = len(shapes) == 1 and shapes[0].words.lower() in " ".join(lower[start:position].split())
                for shape in shapes:
                    yield _Reading(start, position, shape, year, whole, side)
                break


def _lend(readings: list[_Reading], lower: str) -> list[_Reading]:
    """Complete lists: "May and June 2024" shares a year, and "year ended 30 June 2024 and 2023" shares a shape."""
    for index in range(len(readings) - 2, -1, -1):
        this, following = readings[index : index + 2]
        if this.year or not following.year or this.shape.kind in ("earlier", "fixed"):
            continue
        gap = this.end, following.start
        if this.start == following.start or _JOIN.fullmatch(lower, *gap) or _THROUGH.fullmatch(lower, *gap):
            readings[index] = this._replace(year=following.year, whole=False)
    opening = readings[0]
    if opening.start < 8 and opening.shape.kind == "year":  # "In 2019, sales peaked in August"
        readings = [
            r if r.year or r.shape.kind in ("earlier", "fixed") else r._replace(year=opening.year, whole=False)
            for r in readings
        ]
    completed = readings[:1]
    for this in readings[1:]:
        last = completed[-1]
        if this.year and last.year and _JOIN.fullmatch(lower, last.end, this.start):
            bare = this.shape.kind == "year" and (this.year.isdigit() or last.shape.kind == "part") and not this.edge
            if bare and (last.shape.kind in ("part", "year") or last.shape.day) and "full" not in this.year.lower():
                year = re.sub("[0-9]{4}", this.year, last.year) if this.year.isdigit() else this.year
                year = year if this.year in year else this.year
                shapes = [reading.shape for reading in completed[-2:] if reading.start == last.start]
                completed += [_Reading(this.start, this.end, shape, year, False, last.edge) for shape in shapes]
                continue
            if this.shape.kind == "day" and last.shape.kind == "ended":
                words = last.shape.words[: -len(last.shape.day)] + this.shape.words
                this = this._replace(shape=last.shape._replace(words=words, day=this.shape.day), whole=False)
        completed.append(this)
    return completed


_CALENDAR_YEAR = FiscalCalendar()
_STEPS = {"last": -1, "this": 0, "next": 1}


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else int(digits) + (2000 if int(digits) < 70 else 1900)


def _today(context: Context) -> date | None:
    """The publication day, or the middle of a publication month: only ever used to tell which month it is."""
    return date.fromisoformat(f"{context.published}-15"[:10]) if len(context.published or "") > 4 else None


def _year(printed: str, context: Context, fiscal: bool) -> tuple[FiscalCalendar, int] | None:
    """The calendar that a year's label refers to, and the year in which that year ends."""
    marked = any(mark in printed for mark in ("fiscal", "financial", "fy"))
    own = context.fiscal if fiscal and not printed.startswith("c") else None
    calendar = own or _CALENDAR_YEAR
    if marked and not own:
        return None
    if not (digits := re.findall("[0-9]+", printed)):
        step, today = _STEPS[printed[:4]], _today(context)
        if calendar.month == 12 and not own and context.published:
            return calendar, int(context.published[:4]) + step
        # In a results release "this year" may be the year reported or the one just begun.
        return (calendar, calendar.year_of(today) + step) if today and step and not context.subject else None
    if len(digits) > 1:
        return (calendar, _full_year(digits[0]) + 1) if calendar.month != 12 else None
    return None if calendar.lag is None else (calendar, _full_year(digits[0]) + calendar.lag)


def _days_in(shape: _Shape, year: int, calendar: FiscalCalendar | None) -> Days:
    if shape.kind in ("part", "year"):
        return (calendar or _CALENDAR_YEAR).days(year, shape.after, shape.months)
    if not (end := day_in(year, shape.day)):
        return None
    if shape.kind != "ended":
        return (end.replace(day=1) if shape.kind == "month" else end), end
    if shape.weeks:
        return end - timedelta(weeks=shape.weeks) + ONE_DAY, end
    start = add_months(end, -shape.months) + ONE_DAY
    if calendar and calendar.ends:
        year = calendar.year_of(start + timedelta(days=20))
        openings = (calendar.days(year, after, 3)[0] for after in (0, 3, 6, 9))
        start = next((opening for opening in openings if abs(opening - start).days <= 10), start)
    return (start, end) if start <= end else None


@lru_cache(maxsize=4096)
def _days(shape: _Shape, year: str | None, context: Context, ahead: bool) -> Days:
    today, words = _today(context), shape.words.lower()
    if shape.kind in ("fixed", "earlier"):
        if today and words == "yesterday" and len(context.published or "") == 10:
            return today - ONE_DAY, today - ONE_DAY
        if today and shape.kind == "fixed" and words[:4] in _STEPS and not context.subject:
            months = 1 if "month" in words else 3
            day = add_months(today, _STEPS[words[:4]] * months)
            return _CALENDAR_YEAR.days(day.year, (day.month - 1) // months * months, months)
        return shape.days
    if "fiscal" in words and shape.kind == "part" and not context.fiscal:
        return None
    if year:
        digits = re.findall("[0-9]+", year)
        first, last = (digits[0], digits[0][: -len(digits[-1])] + digits[-1]) if digits else ("", "")
        if len(digits) == 2 and _full_year(last) != _full_year(first) + 1 and last[-2:] != "00":  # 2024-2030
            marks = year[: year.index(first)]
            opening, closing = (_days(shape, marks + number, context, ahead) for number in (first, last))
            return (opening[0], closing[1]) if opening and closing and first < last else None
        found = _year(year.lower(), context, fiscal=not shape.day)
        return found and _days_in(shape, found[1], context.fiscal if shape.day else found[0])
    if not today:
        return None
    years = range(today.year - 1, today.year + 2)
    options = [days for number in years if (days := _days_in(shape, number, context.fiscal))]
    if ahead:
        return next((days for days in options if days[1] >= today), None)
    days = next((days for days in reversed(options) if days[shape.kind == "part"] <= today), None)
    # A quarter that ended long ago, or a month that has barely begun, is as likely to be another year's.
    doubtful = days and (
        (today - days[1]).days > 220 if shape.kind == "part" else shape.kind == "month" and (today - days[0]).days < 7
    )
    return None if doubtful else days


def _mention(reading: _Reading, text: str, context: Context, ahead: bool) -> Mention:
    start, end, shape, year, whole, edge = reading
    days = _days(shape, year, context, ahead)
    if days and edge:
        days = (days[1], days[1]) if edge in ("end", "close") else (days[0], days[0])
    words = text[start:end].split() if whole else filter(None, (edge and f"{edge} of", shape.words, year))
    period = Period(shape.label or " ".join(words), *days or ())
    return Mention(start, end, period, shape.months if shape.kind == "earlier" else 0)


def mentions(text: str, lower: str, context: Context, ahead: bool = False) -> list[Mention]:
    """The periods of a text, given also in lower case. With `ahead`, "in June" is the next June and not the last."""
    found: list[Mention] = []
    if not (readings := list(_read(text, lower))):
        return found
    previous: _Reading | None = None
    for reading in _lend(readings, lower) if len(readings) > 1 else readings:
        mention = _mention(reading, text, context, ahead)
        if previous and _is_range(previous, reading, lower):
            first, last = found[-1].period, mention.period
            if first.start and last.end and first.start > last.end and not previous.whole:  # November to March 2024
                first = first._replace(start=add_months(first.start, -12))
            if not (first.start and last.end and first.start > last.end):
                days = (first.start, last.end) if first.start and last.end else ()
                label = " ".join(text[previous.start : reading.end].split())
                found[-1], previous = Mention(previous.start, reading.end, Period(label, *days)), None
                continue
        found.append(mention)
        previous = reading
    return found


def _is_range(first: _Reading, last: _Reading, lower: str) -> bool:
    if first.shape.kind != last.shape.kind or first.shape.kind in ("ended", "earlier"):
        return False
    if lower[first.end : last.start].strip() == "and":
        return bool(_BETWEEN.search(lower, max(first.start - 12, 0), first.start) or _COMBINED.match(lower, last.end))
    return bool(_THROUGH.fullmatch(lower, first.end, last.start))


def find_periods(text: str, context: Context = Context()) -> list[tuple[int, int, Period]]:  # noqa: B008
    """Each period that the text names, with its span. "Three and six months ended…" is two periods with one span."""
    return [mention[:3] for mention in mentions(text, lowered(text), context)]


_ISO_MONTH = re.compile(rf"({YEAR})-(0[1-9]|1[0-2])")


@lru_cache(maxsize=8192)
def parse_period(label: str, context: Context = Context()) -> Period | None:  # noqa: B008
    """The one period that a header or label names, or None if it names none or several."""
    label = " ".join(label.split())
    if month := _ISO_MONTH.fullmatch(label):
        year, number = int(month[1]), int(month[2])
        is_also_split_year = number == (year + 1) % 100
        return Period(label) if is_also_split_year else Period(label, *_CALENDAR_YEAR.days(year, number - 1, 1))
    levels = label.split(NESTING)
    for text in dict.fromkeys((" ".join(levels), " ".join(reversed(levels)))):
        if len(found := find_periods(text, context)) == 1:
            return found[0][2]
    return None


@lru_cache(maxsize=8192)
def period_key(label: str) -> str:
    """One spelling for labels that have no days: "Q3 FY24" and "third quarter of fiscal 2024" share a key."""
    readings = list(_read(label, lowered(label)))
    if len(readings) != 1 or not (digits := re.findall("[0-9]+", readings[0].year or "")):
        return " ".join(label.lower().split())
    _, _, shape, year, _, edge = readings[0]
    # "2023-24" ends in 2024, as "FY24" usually does.
    closing = _full_year(digits[0]) + 1 if len(digits) > 1 else _full_year(digits[0])
    if len(digits) > 1 and closing % 100 != int(digits[1]) % 100:
        return " ".join(label.lower().split())
    fiscal = len(digits) > 1 or re.search("fiscal|financial|fy", f"{shape.words} {year}".lower())
    return f"{edge} {shape.day} {shape.after}+{shape.months} {'FY' if fiscal else ''}{closing}".strip()
