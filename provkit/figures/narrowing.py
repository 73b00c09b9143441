"""Numbers and asides that say which of several things a sentence is about. Patterns read the tags of `tagging.py`."""

import re

from provkit.figures.amounts import Quantity
from provkit.figures.tagging import WORDS, Tagged, Words, tag_of
from provkit.figures.units import is_physical
from provkit.figures.vocabulary import any_of, spaced

_SIZE = spaced(r"\w{1,9}(?:\.[0-9])?-[A-Za-z]++ (?P<noun>[A-Za-z]++)")
_WHICH = spaced(r"(?:\b[Tt]he|[a-z]{2}s(?<!comes)(?<!ships) with an?) \Z")
_NOUN = spaced(r" (?P<noun>[a-z]++)")
_NUMBER_IN_SUBJECT = r"(?:(?<=[dswn])(F)(?=n)|(?<=n)i?([FT]))"
_VERB_AND_FIGURE = r"[ehbaUD]{1,3}+[dnoitB]{0,6}+F"
_SUBJECT = re.compile(rf"(?:i?d?T,)?[dwnNso]{{0,12}}?{_NUMBER_IN_SUBJECT}[dnNsoiT]{{0,12}}+{_VERB_AND_FIGURE}")
_EXCLUDING = r"j[dnNc]{1,6}"
_ASIDE = re.compile(rf",({_EXCLUDING}),[ehbUD]|\(({_EXCLUDING}|(?<=n\()N{{1,3}})\)|(?P<last>kn)$")
_SINCE = re.compile(r"nqT[ehb]{1,3}F")
_PASSIVE_CLAUSE = re.compile(r"eK?[ahn]")  # a cheap sign that `_CONDITION` is worth a search
_CONDITION = spaced(
    rf"(?:[Ww]hen|[Ii]f|[Oo]nce|[Aa]fter) (?:[a-z-]++ ){{1,5}}?(?:is|are|was|were) (?:not )?"
    rf"{any_of(WORDS['set_aside'])}(?=[,.;)]|\Z)"
)


def naming_sizes(amounts: list[Quantity], text: str) -> list[Quantity]:
    """The figures that are part of another's name, as in "the 10-year yield was 4%" or "the 500 W motor cost $90"."""
    if len(amounts) < 2:
        return []
    sizes = [one for one in amounts if one.unit not in (None, "%", "pp", "fraction") and _is_size(one, text)]
    return sizes if len(sizes) < len(amounts) else []


def _is_size(amount: Quantity, text: str) -> bool:
    size = _SIZE.match(text, amount.start) if "-" in text else None
    if not size and is_physical(amount.unit) and _WHICH.search(text, amount.start - 24, amount.start):
        size = _NOUN.match(text, amount.end)
    return size is not None and tag_of(size["noun"]) in "nN"


def as_single_words(sizes: list[Quantity], text: str) -> str:
    """The text with each size hyphenated, so that "500 W" is one word of a name. No offset changes."""
    characters = list(text)
    for size in sizes:
        characters[size.start : size.end] = ("-" if mark.isspace() else mark for mark in text[size.start : size.end])
    return "".join(characters)


def narrowing(sentence: Tagged, spans: list[tuple[int, int, str]], text: str) -> Words:
    """The words that narrow all of a sentence's figures. `spans` has the place of each figure and period."""
    words, tags = sentence
    found = []
    if subject := _SUBJECT.match(tags):  # "the top 10 banks", "range at 90 km/h", "notes due 2031"
        place = subject.start(subject.lastindex or 0)
        if tags[place] == "F" or not WORDS["falling_due"].isdisjoint(words[:place]):
            found.append(_printed(place, tags, spans, text))
    if "qT" in tags and (since := _SINCE.search(tags)) and words[since.start() + 1] == "since":  # a running total
        found.append(f"since {_printed(since.start() + 2, tags, spans, text)}")
    if _PASSIVE_CLAUSE.search(tags):
        found += [" ".join(condition.lower().split()) for condition in _CONDITION.findall(text)]
    if aside := _ASIDE.search(tags):  # "(Europe)", ", excluding grants," or "after refunds", but not "(GDP)"
        said = words[slice(*aside.span(aside.lastindex or 0))]
        if said[0] in ("before", "after") if aside["last"] else not said[0].isupper():
            found.append(" ".join(said))
    return tuple(found)


def _printed(place: int, tags: str, spans: list[tuple[int, int, str]], text: str) -> str:
    start, end, _ = spans[tags.count("F", 0, place) + tags.count("T", 0, place)]
    return text[start:end]
