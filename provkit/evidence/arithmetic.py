"""Growth rates, differences and shares, recomputed from the other figures of their own sentence."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from provkit.evidence.amounts import unit_kind
from provkit.evidence.clauses import Clause
from provkit.figures.terms import terms
from provkit.figures.units import convert
from provkit.records.figure import Figure

_YEARLY = frozenset(terms("CAGR, compound, annual, annually, annualized, yearly, year"))


class Sum(NamedTuple):
    """A stated figure, the two that it should follow from, and what they give."""

    stated: Figure
    parts: tuple[Figure, Figure]
    result: float
    holds: bool

    def __str__(self) -> str:
        result = f"{self.result:,.1f}{self.stated.unit}" if self.stated.unit in ("%", "pp") else f"{self.result:,.6g}"
        return f"{self.parts[0].value_text} and {self.parts[1].value_text} give {result}"


def is_change(figure: Figure) -> bool:
    return (figure.metric or "").endswith("change")


def chains(sentence: Sequence[Clause]) -> Iterator[list[tuple[Figure, Clause]]]:
    for chain in dict.fromkeys(clause.chain for clause in sentence):
        yield [(figure, clause) for clause in sentence if clause.chain == chain for figure in clause.figures]


def old_and_new(chain: Sequence[tuple[Figure, Clause]]) -> tuple[Figure, Figure] | None:
    """The two levels of one measure that a chain compares."""
    levels = [(figure, clause) for figure, clause in chain if not is_change(figure)]
    if len(levels) != 2 or len({unit_kind(figure) for figure, _ in levels}) != 1:
        return None
    old, new = sorted(levels, key=lambda level: not level[1].is_base(level[0]))
    is_pair = old[1].is_base(old[0]) and not new[1].is_base(new[0]) and old[1].own == new[1].own
    return (old[0], new[0]) if is_pair and old[0].value_high is None and new[0].value_high is None else None


def sums(sentence: Sequence[Clause]) -> Iterator[Sum]:
    """Each figure that the sentence's own numbers should give."""
    for chain in chains(sentence):
        changes = [(figure, clause) for figure, clause in chain if is_change(figure)]
        if (pair := old_and_new(chain)) and len({unit_kind(figure) for figure, _ in changes}) == len(changes):
            yield from filter(None, (_change(figure, *pair, clause) for figure, clause in changes))
    figures = [(figure, clause) for clause in sentence for figure in clause.figures]
    if len(figures) == 3 and not any(is_change(figure) or clause.is_base(figure) for figure, clause in figures):
        share, part, whole = sorted(figures, key=lambda pair: (pair[0].unit != "%", abs(pair[0].value)))
        words = " ".join(token.word for token in share[1].tokens)
        is_share = share[0].unit == "%" != part[0].unit and whole[1].word_before(whole[0]) in ("of", "the", "total")
        if is_share and unit_kind(part[0]) == unit_kind(whole[0]) and ("or # of" in words or "( # )" in words or "or #" in words):
            yield _recomputed(share[0], part[0], whole[0], lambda a, b: 100 * a / b)


def _change(stated: Figure, old: Figure, new: Figure, clause: Clause) -> Sum | None:
    if stated.unit == "pp" or (unit_kind(stated) == unit_kind(old) != "%"):
        return _recomputed(stated, old, new, lambda a, b: b - a)
    if stated.unit != "%" or old.unit == "%" or min(old.value - old.precision / 2, new.value - new.precision / 2) <= 0:
        return None
    years = 1.0
    if clause.own & _YEARLY or "/" in (stated.unit or ""):
        if not (old.period and old.period.end and new.period and new.period.end):
            return None
        years = max(round((new.period.end - old.period.end).days / 365.25), 1)
    return _recomputed(stated, old, new, lambda a, b: 100 * ((b / a) ** (1 / years) - 1))


def _recomputed(stated: Figure, first: Figure, second: Figure, formula: Callable[[float, float], float]) -> Sum:
    """Every figure is rounded, so the sum holds if any values that round to them satisfy it."""

    def spread(figure: Figure) -> list[float]:
        return [convert(figure.value + side * figure.precision / 2, figure.unit)[0] for side in (-1, 0, 1)]

    results = [formula(a, b) for a, b in product(spread(first), spread(second)) if b]
    low, _, high = spread(stated)
    low, high = (-1e300 if stated.bound == "at most" else low), (1e300 if stated.bound == "at least" else high)
    return Sum(stated, (first, second), results[len(results) // 2], low <= max(results) and min(results) <= high)
