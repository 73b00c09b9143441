"""What a figure measures, however its words were shared out between subject, metric, scope and unit."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple, Self

from provkit.conflicts import words as known
from provkit.figures.terms import name_key, plain_words, stem, terms
from provkit.figures.units import convert, unit_named

Terms = frozenset[str]
Label = tuple[str, str, str, str]  # subject, metric, scope and unit

_EITHER_WAY = re.compile(r"/?\((?:loss(?:es)?|deficit)\)/?|/loss\b|\bor\sloss\b", re.I)
_LOSS = re.compile(r"(?:(?<=\bnet\s)|(?<=\boperating\s)|(?<=tax\s)|^)loss(?:es)?\b(?!\s(?:on|of|ratio|rate))", re.I)
_DEFICIT = re.compile(r"\bdeficit\b", re.I)
_CASH_USED = re.compile(r"\bcash (?:flows? )?used (?:in|for) (?!.{0,40}provided)", re.I)
# A negation is joined to its term: a set of words would not show which one it denies, or that there are two.
_NEGATION = re.compile(r"\b(not|non?|without|exclud) ")
_SURPLUS = re.compile(r"\bsurplus\b", re.I)
_FOOTNOTE = re.compile(r"\((?:[a-z]|\d\d?|notes?\s\d\d?)\)|[⁰¹²³⁴-⁹⁽⁾ᵃ-ᶻ]", re.I)
_CURRENCY = re.compile(r"[A-Z]{3}(?=/|$)")
_PLURAL_NOUN = re.compile(r"[A-Za-z][A-Za-z -]+[a-z]")


class Measure(NamedTuple):
    """Equal for two figures of one measure."""

    words: Terms
    unit: str  # the base unit; empty for a count, whose noun is among the words
    owner: str = ""  # whose figure it is, where the words do not say


class Meaning(NamedTuple):
    measure: Measure
    cores: tuple[tuple[Terms, str], ...]  # the measure less what may narrow it: two that share one differ in scope
    scale: float  # from the printed unit to the base unit
    offset: float
    sign: Literal["printed", "ignored", "negative"]
    narrowing: Terms  # the words that only its scope gives
    detail: int  # how many of its words, the subject aside, are particular to it
    forecast: bool
    worldwide: bool  # said in so many words; a measure that names no region may be worldwide too

    def owned_by(self, owner: str) -> Self:
        cores = tuple((core, f"{kind} {owner}") for core, kind in self.cores)
        return self._replace(measure=self.measure._replace(owner=owner), cores=cores)


@lru_cache(maxsize=1 << 17)
def content(label: str) -> tuple[str, ...]:
    """The terms of a label, with a loss named as the profit that it is the negative of."""
    label = _EITHER_WAY.sub(" ", _FOOTNOTE.sub(" ", label))
    label = _SURPLUS.sub("deficit", _LOSS.sub("profit", " ".join(label.split())))
    said = " ".join(term for term in terms(known.FRAMING.sub(" ", label)) if term not in known.NEUTRAL)
    return tuple(_NEGATION.sub(r"\1", said).split())


@lru_cache(maxsize=1 << 16)
def meaning(subject: str, metric: str, scope: str, unit: str) -> Meaning:
    who, what, where = frozenset(content(name_key(subject))), content(metric), frozenset(content(scope))
    (zero, base), (one, _) = convert(0.0, unit), convert(1.0, unit)
    base = base or ""
    if _PLURAL_NOUN.fullmatch(unit) and base == unit and not unit_named(unit):
        named = set(map(stem, plain_words(f"{metric} {scope}")))
        what, base = (*(term for term in content(unit) if term not in named), *what), ""
    words = (who | where | frozenset(what)) - known.WORLDWIDE
    if base.startswith(("%", "pp", "1/")):
        words -= known.PERCENT_FILLER
    elif not base:
        # With no unit to show it, only this word tells an unemployment rate from the number unemployed.
        words = words - known.COUNT_FILLER | known.PERCENT_FILLER.intersection(map(stem, plain_words(metric)))
    core = words - known.QUALIFIERS
    narrowing = where.difference(what, who)
    cores = [core, core - narrowing]
    if "market" in what:
        cores.append(frozenset(what) - known.QUALIFIERS)  # a market's subject is its region
    elif who and what and what[-1] in known.DIVISIBLE:
        cores.append(who | {what[-1]})
    return Meaning(
        Measure(words, base),
        tuple((core, _CURRENCY.sub("money", base, count=1)) for core in dict.fromkeys(cores) if core),
        one - zero,
        0.0 if metric.endswith("change") else zero,
        _sign(metric, frozenset(what)),
        narrowing,
        len(words - who - known.GENERIC - known.QUALIFIERS),
        "forecast" in words,
        not known.WORLDWIDE.isdisjoint((*who, *what, *where)),
    )


def lookalikes(labels: Iterable[Label]) -> dict[Label, str]:
    """The labels that have another's words but not its subject, each with the subject that keeps it apart.

    Stemming makes Marin and Marine alike, and A's exports to B have the words of B's exports to A.
    """
    alike: dict[Hashable, dict[Label, str]] = defaultdict(dict)
    for label in labels:
        meant, name = meaning(*label), name_key(label[0]).split()
        if label[0].istitle():
            alike[meant.measure, *map(stem, name)][label] = " ".join(word.removesuffix("s") for word in name)
        if name and meant.narrowing and not known.FLOWS.isdisjoint(content(label[1])):
            alike[meant.measure][label] = " ".join(content(" ".join(name)))
    return {label: key for keys in alike.values() if len(set(keys.values())) > 1 for label, key in keys.items()}


def _sign(metric: str, what: Terms) -> Literal["printed", "ignored", "negative"]:
    if "change" in metric or _EITHER_WAY.search(metric):
        return "printed"
    if _LOSS.search(metric) or _CASH_USED.search(metric) or (_DEFICIT.search(metric) and not _SURPLUS.search(metric)):
        return "negative"
    return "ignored" if what & known.OUTLAYS and not what & known.TWO_WAY else "printed"
