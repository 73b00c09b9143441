"""Tell apart the measures that hide behind one label.

A report prints "Net sales" for the group, for each segment and for a business that it sold, and often only the table's
title says which. So readings start as series (a table's row, or a sentence), and series join only on evidence.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Self

from provkit.conflicts.measures import Measure, content
from provkit.conflicts.readings import Reading, grouped
from provkit.conflicts.timing import assign_periods
from provkit.conflicts.words import TITLE_FILLER
from provkit.figures.terms import name_key

_NEIGHBOURS = 4  # in order of value, those among which a rounded figure looks for its original
_LEAST_OF_THE_WORLD = 0.6
_WRITTEN_TO_STAND_ALONE = ("", "import", "tool")  # values of made_by
_SPARE_WORDS = 2
_TELLING = 200  # a value this many times its rounding is not shared by chance


class _Series:
    """Readings taken to be of one measure. A document gives it one value a period."""

    def __init__(self, readings: Iterable[Reading] = ()) -> None:
        self.readings: list[Reading] = []
        self.printed: dict[Hashable, Reading] = {}
        self.by_period: dict[Hashable, Reading] = {}
        self.has_cell = False
        self.joined: Self | None = None
        self.add(readings)

    def add(self, readings: Iterable[Reading]) -> None:
        for reading in readings:
            self.readings.append(reading)
            self.has_cell |= bool(reading.cell)
            if reading.period:
                for known, key in ((self.printed, _printing(reading)), (self.by_period, reading.period)):
                    if key not in known or reading.slack < known[key].slack:
                        known[key] = reading

    @property
    def whole(self) -> Self:
        return self.joined.whole if self.joined else self

    def clashes(self, other: Self) -> bool:
        """Whether one document gives the two different values for one period."""
        few, many = sorted((self.printed, other.printed), key=len)
        return any(key in many and reading.disagrees(many[key]) for key, reading in few.items())

    def differs(self, other: Self) -> bool:
        few, many = sorted((self.by_period, other.by_period), key=len)
        return any(period in many and reading.disagrees(many[period]) for period, reading in few.items())

    def join(self, other: Self, despite_clash: bool = False) -> None:
        small, large = sorted((self.whole, other.whole), key=lambda series: len(series.readings))
        if small is not large and (despite_clash or not small.clashes(large)):
            large.add(small.readings)
            small.joined = large


def _printing(reading: Reading) -> Hashable:
    return reading.row.source_url, reading.origin, reading.row.vintage == "replaced", reading.period


def measures_of(readings: Sequence[Reading]) -> list[list[Reading]]:
    """The readings of each measure, in the order given, with their periods assigned."""
    measures: list[Sequence[Reading]] = []
    for labelled in grouped(readings, lambda reading: reading.measure).values():
        assign_periods(labelled)
        if len(labelled) == 1 or labelled[0].row.measure_override.strip():
            measures.append(labelled)
        else:
            measures += (measure for part in _by_reach(labelled) for measure in _by_series(part))
    number = {reading: number for number, measure in enumerate(measures) for reading in measure}
    whole = _join_across_headings(readings, measures, number)
    joined = list(grouped(readings, lambda reading: whole.get(number[reading], number[reading])).values())
    for measure in joined:
        if number[measure[0]] in whole:
            assign_periods(measure)
    return joined


def _join_across_headings(
    readings: Sequence[Reading], measures: Sequence[Sequence[Reading]], number: dict[Reading, int]
) -> dict[int, _Series]:
    """A heading may narrow a label ("Marine division") or not ("Results"). An equal value shows that it does not."""
    series: dict[int, _Series] = {}
    for alike in grouped(readings, _own_label).values():
        if len({reading.measure for reading in alike}) > 1:
            for at in {number[reading] for reading in alike} - series.keys():
                series[at] = _Series(measures[at])
            _join_equal_values(alike, {reading: series[number[reading]] for reading in alike}, only_telling=True)
    return {at: part.whole for at, part in series.items()}


def _own_label(reading: Reading) -> Measure:
    """The measure, less the scope that a title or heading gave it."""
    if not reading.meaning.narrowing or reading.row.made_by in _WRITTEN_TO_STAND_ALONE:
        return reading.measure
    cell = reading.cell
    own = (*content(cell.row), *content(cell.column)) if cell else content(reading.row.relevant_excerpt)
    inherited = reading.meaning.narrowing.difference(own, ["forecast"])
    return reading.measure._replace(words=reading.measure.words - inherited)


def _by_reach(readings: Sequence[Reading]) -> Iterable[Sequence[Reading]]:
    """A source that names no region means the world, unless its figure is too small for that to be likely."""
    world = {r.period: abs(r.value) for r in readings if r.meaning.worldwide and r.period}
    if not world:
        return [readings]
    unstated = [r for r in readings if not r.meaning.worldwide]
    local = {r.row.source_url for r in unstated if abs(r.value) < world.get(r.period, 0) * _LEAST_OF_THE_WORLD}
    return grouped(readings, lambda r: not r.meaning.worldwide and r.row.source_url in local).values()


def _by_series(readings: Sequence[Reading]) -> list[Sequence[Reading]]:
    repeats = Counter((reading.row.claim, _printing(reading)) for reading in readings)
    if len(repeats) == len(readings) and all(map(_names_it_in_full, readings)):
        return [readings]

    named, at_place, series_of = _Series(), defaultdict(list), dict[Reading, _Series]()
    rows: dict[Hashable, _Series] = {}
    seen = Counter[Hashable]()
    for reading in readings:
        # Two values in one sentence are two things, whatever was made of its words.
        if _names_it_in_full(reading) and (reading.row.made_by == "tool" or _is_alone(reading, repeats)):
            series = named
        else:
            place = _place(reading)
            line = (reading.row.source_url, str(reading.row.page), place)
            seen[line, _printing(reading)] += 1
            if (key := (line, seen[line, _printing(reading)])) not in rows:
                rows[key] = _Series()
                at_place[place].append(rows[key])
            series = rows[key]
        series.add([reading])
        series_of[reading] = series

    for alike in at_place.values():
        if not _any_clash(alike):
            for series in alike:
                alike[0].join(series)
    _join_equal_values(readings, series_of)
    _join_the_rest(list(dict.fromkeys(series.whole for series in series_of.values())), named.whole)
    return list(grouped(readings, lambda reading: series_of[reading].whole).values())


def _is_alone(reading: Reading, repeats: Counter[tuple[str, Hashable]]) -> bool:
    return repeats[reading.row.claim, _printing(reading)] == 1 or not reading.row.claim


def _names_it_in_full(reading: Reading) -> bool:
    """Someone wrote the claim to stand alone, or its sentence says whose figure it is."""
    row = reading.row
    if reading.cell:
        return False
    return row.made_by in _WRITTEN_TO_STAND_ALONE or bool(row.subject and name_key(row.subject) in row.claim.casefold())


def _place(reading: Reading) -> Hashable:
    if cell := reading.cell:
        return _title(cell.title) - reading.measure.words, content(cell.row), "total" in cell.row.lower()
    return _title(reading.row.claim)


@lru_cache(maxsize=1 << 12)
def _title(text: str) -> frozenset[str]:
    return frozenset(term for term in content(text) if not term[0].isdigit()) - TITLE_FILLER


def _any_clash(group: Iterable[_Series]) -> bool:
    first: dict[Hashable, Reading] = {}
    printed = (item for series in group for item in series.printed.items())
    return any(first.setdefault(key, reading).disagrees(reading) for key, reading in printed)


def _join_equal_values(
    readings: Sequence[Reading], series_of: dict[Reading, _Series], only_telling: bool = False
) -> None:
    ranked = sorted((reading for reading in readings if reading.period), key=lambda r: (r.period, r.value))
    pairs = [
        (one, other)
        for index, one in enumerate(ranked)
        for other in ranked[index + 1 : index + 1 + _NEIGHBOURS]
        if one.period == other.period and not one.disagrees(other)
    ]
    for one, other in sorted(pairs, key=lambda pair: abs(pair[0].value - pair[1].value)):
        left, right = series_of[one].whole, series_of[other].whole
        telling = abs(one.value) >= _TELLING * max(one.slack, other.slack) > 0
        if left is not right and (telling or not (only_telling or left.differs(right))):
            left.join(right)


def _join_the_rest(group: list[_Series], named: _Series) -> None:
    """With no equal value to go by, a label is trusted where no document uses it for two things."""
    if len(group) == 1:
        return
    if not _any_clash(group):
        for series in group[1:]:
            main = group[0].whole
            if (
                main.readings[0].origin != series.readings[0].origin
                or not main.differs(series)
                or _one_thing(main, series)
            ):
                main.join(series)
    elif len(group) == 2 and _contradict(*group):
        group[0].join(group[1], despite_clash=True)
    elif named.readings and not named.has_cell:
        first, *others = sorted((s for s in group if s is not named), key=lambda series: -len(series.readings))
        if not others or len(first.readings) > len(others[0].readings):
            named.join(first)


def _one_thing(one: _Series, other: _Series) -> bool:
    """Whether one originator's differing figures in two documents are of one thing, and not of two tables or topics."""
    if one.has_cell and other.has_cell:
        return False
    return all(s.has_cell or s.readings[0].meaning.detail > 2 or any(map(_is_plain, s.readings)) for s in (one, other))


def _contradict(one: _Series, other: _Series) -> bool:
    """Whether one document names the same measure in full twice: plainly, and under a label particular to it."""
    sentences = [series.readings[0] for series in (one, other) if not series.has_cell]
    return (
        bool(sentences)
        and _place(one.readings[0]) != _place(other.readings[0])  # sections in parallel repeat their wording
        and all(
            _is_plain(reading) and (reading.meaning.detail > 1 or _names_it_in_full(reading)) for reading in sentences
        )
    )


def _is_plain(reading: Reading) -> bool:
    """Whether a sentence says little but its label, so that no scope can hide in its other words."""
    return bool(reading.row.vintage) or len(_title(reading.row.claim) - reading.measure.words) <= _SPARE_WORDS
