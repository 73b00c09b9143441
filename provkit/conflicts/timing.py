"""Which readings of a measure describe the same period."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from provkit.conflicts.readings import Reading
from provkit.records.errors import ClaimError
from provkit.records.figure import WEEK, Period

_ORDINALS = {"first": "1", "1st": "1", "second": "2", "2nd": "2", "third": "3", "3rd": "3", "fourth": "4", "4th": "4"}
_PART = re.compile(rf"({'|'.join(_ORDINALS)})[ -](?:fiscal )?(q|h)(?:uarter|alf)|(?<!\d)([1-4])(q|h)(?![a-z])")
_YEAR = re.compile(r"(?:(?:19|20)|(?<=fy)|(?<=fy )|(?<=fy')|(?<=\d{4}[-/–])|(?<=[qh]\d[ ']))(\d\d)(?!\d)")
_FILLER = re.compile(r"\b(?:fy|fiscal|financial|full|year|the|of|in|for)\b")
_Span = tuple[str, str]


def assign_periods(readings: Sequence[Reading]) -> None:
    """Give one `period` to the same days, or to the same label where a source gives no basis for days."""
    spans = {(reading.row.period_start, reading.row.period_end) for reading in readings if reading.row.period_end}
    names = _same_spans(tuple(sorted(spans, key=lambda span: span[::-1])))
    undated = []
    for reading in readings:
        if reading.row.period_end:
            reading.period = names[reading.row.period_start, reading.row.period_end]
        elif reading.row.measurement_period:
            undated.append(reading)
    if undated:
        dated: dict[str, set[str]] = {}
        for reading in readings:
            if reading.period and "f" in reading.row.measurement_period.lower():
                dated.setdefault(_label_key(reading.row.measurement_period), set()).add(reading.period)
        for reading in undated:
            if key := _label_key(reading.row.measurement_period):
                reading.period = min(dated[key]) if len(dated.get(key, ())) == 1 else key


def known_apart(one: str, other: str) -> bool:
    """Whether two periods are surely different. A fiscal label without days may be any dated period near it."""
    if ("/" in one) == ("/" in other):
        return one != other
    dated, labelled = (one, other) if "/" in one else (other, one)
    return abs(int(dated[-10:-6]) % 100 - int(labelled[:2])) > 1


@lru_cache(maxsize=1 << 12)
def _same_spans(spans: tuple[_Span, ...]) -> dict[_Span, str]:
    names, recent = {}, list[Period]()
    for start, end in spans:
        try:
            period = Period(f"{start}/{end}", date.fromisoformat(start or end), date.fromisoformat(end))
        except ValueError:
            raise ClaimError(f"The period from {start!r} to {end!r} needs days written like 2024-06-15.") from None
        recent = [other for other in recent if other.end and period.end and period.end - other.end <= WEEK]
        if not (same := next((other for other in recent if other.same_as(period)), None)):
            recent.append(period)
        names[start, end] = (same or period).label
    return names


@lru_cache(maxsize=1 << 12)
def _label_key(label: str) -> str:
    """The same for "Q3 FY24" and "the third quarter of fiscal 2024"; empty for a label that names no year."""
    label = _PART.sub(lambda part: f"{part[2] or part[4]}{_ORDINALS.get(part[1], part[3])} ", label.lower())
    years = _YEAR.findall(label)
    rest = re.findall(r"\w+", _FILLER.sub(" ", _YEAR.sub(" ", label)))
    return " ".join([years[-1], *sorted(rest)]) if years else ""
