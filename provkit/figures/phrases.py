"""A noun phrase taken apart: whose it is, what it names, and what narrows it."""

import re
from functools import lru_cache
from typing import NamedTuple

from provkit.figures.tagging import ACTIONS, WORDS, is_common

Words = tuple[str, ...]


class Phrase(NamedTuple):
    head: Words = ()  # its ordinary words up to the first "in", "for" or the like, less qualifiers
    names: Words = ()  # the likeliest owner first
    qualifiers: Words = ()
    about: tuple[Words, ...] = ()  # the ordinary words after each "in" or "for"
    changes: bool = False  # "revenue growth", "an increase in revenue": the head is what changed
    direction: int = 0
    own: bool = False  # "our", "it", "the company"
    partitive: bool = False  # it opens with "of"


NO_PHRASE = Phrase()

_PART_START = re.compile(r"[imBtj]|o(?=d?N++(?![ns]))")
_NAME = re.compile(r"(N+)(s?)")
_CONTENT = frozenset("nahbfyRUDoc")
_SET_ASIDE = WORDS["qualifiers"] | WORDS["empty"]
_CONJUNCTIONS = ("of", "and", "or", "&")
_GROWTH_WORDS = WORDS["growth"] | {"compound", "compounded", "annual"}


def read_phrase(words: list[str], tags: str) -> Phrase:
    """Always a new object, since clauses tell a repeated subject from a carried one by identity."""
    return Phrase._make(_phrase(tuple(words), tags))


@lru_cache(maxsize=8192)
def _phrase(words: Words, tags: str) -> Phrase:
    if tags[0] == "z":  # "this amount" names nothing without the sentence before it
        return Phrase()
    if not tags.strip("N") and not is_common(words[-1].lower()):  # the commonest phrase of all
        return Phrase(names=(" ".join(words),))
    owners: list[str] = []
    places: list[str] = []
    qualifiers: list[str] = []
    about: list[Words] = []
    head: Words = ()
    cuts = [cut.start() for cut in _PART_START.finditer(tags)]
    for start, end in zip([-1, *cuts], [*cuts, len(tags)], strict=True):
        if start + 1 == end:
            continue
        plain, names, possessors = _split(words[start + 1 : end], tags[start + 1 : end])
        owners[:0] = possessors
        if not _SET_ASIDE.isdisjoint(plain):
            qualifiers += [word for word in plain if word in WORDS["qualifiers"]]
            plain = [word for word in plain if word not in _SET_ASIDE]
        kept = _trimmed(plain)
        preposition = words[start].lower() if start >= 0 else ""
        if not preposition:
            head = kept
            owners += names
        elif tags[start] == "j" or preposition in ("without", "outside"):
            qualifiers.append(" ".join((preposition, *names, *kept)))
        else:
            directed = [f"to {name}" for name in names] if preposition == "to" else []  # A to B is not B to A
            qualifiers += directed
            (owners if preposition in ("at", "by", "of") else places).extend(() if directed else names)
            about += [] if WORDS["time_words"].issuperset(kept) else [kept]
    opening = tags[: cuts[0]] if cuts else tags
    direction = ("G" in opening) - ("L" in opening)
    changes = bool(direction) or _is_growth(head)
    if changes:
        qualifiers += ["CAGR"] if "cagr" in head or "compound" in head else []
        head = _what_changed(head) or (about.pop(0) if about else ())
    return Phrase(
        head, (*owners, *places), tuple(qualifiers), tuple(about), changes, direction, "w" in tags, tags[0] == "o"
    )


def _split(words: Words, tags: str) -> tuple[list[str], list[str], list[str]]:
    """The ordinary words, the names and the possessors. Capitals alone don't make "Net Sales" a name."""
    names: list[str] = []
    possessors: list[str] = []
    for run in _NAME.finditer(tags) if "N" in tags else ():
        name = " ".join(words[run.start() : run.end(1)])
        lower = name.lower().split()
        if run[2]:
            possessors.append(name)
        elif (
            lower[-1] in WORDS["markets"]
            or all(map(is_common, lower))
            or (name.isupper() and words[-1] in WORDS["gauges"])
        ):
            tags = tags[: run.start()] + "n" * len(run[1]) + tags[run.end(1) :]
        else:
            names.append(name)
    if words[-1] not in ACTIONS:
        tags = tags.removesuffix("h")  # "gyms were operated" says no more than "gyms"
    return [word.lower() for word, kind in zip(words, tags, strict=False) if kind in _CONTENT], names, possessors


def _trimmed(words: list[str]) -> Words:
    while words and words[-1] in _CONJUNCTIONS:
        words.pop()
    while words and words[0] in _CONJUNCTIONS:
        words.pop(0)
    return tuple(words)


def _is_growth(head: Words) -> bool:
    if WORDS["growth"].isdisjoint(head):
        return False
    named = head[: head.index("of")] if "of" in head else head
    return not WORDS["growth"].isdisjoint(named[-2:] if named[-1] == "rate" else named[-1:])


def _what_changed(head: Words) -> Words:
    pairs = zip(("", *head), head, strict=False)
    return _trimmed([word for last, word in pairs if word not in _GROWTH_WORDS and (last, word) != ("growth", "rate")])
