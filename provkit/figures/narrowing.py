"""Numbers and asides that say which of several things a sentence is about. Patterns read the tags of `tagging.py`."""

import re

from provkit.figures.amounts import Quantity
from provkit.figures.tagging import WORDS, Tagged, Words, tag_of
from provkit.figures.vocabulary import spaced

_SIZE = spaced(r"\w{1,9}(?:\.[0-9])?-[A-Za-z]++ (?P<noun>[A-Za-z]++)")
_NUMBER_IN_SUBJECT = r"(?:(?<=[dswn])(F)(?=n)|(?<=n)i?([FT]))"
_VERB_AND_FIGURE = r"[ehbaUD]{1,3}+[dnoitB]{0,6}+F"
_SUBJECT = re.compile(rf"(?:i?d?T,)?[dwnNso]{{0,12}}?{_NUMBER_IN_SUBJECT}[dnNsoiT]{{0,12}}+{_VERB_AND_FIGURE}")
_EXCLUDING = r"j[dnNc]{1,6}"
_ASIDE = re.compile(rf",({_EXCLUDING}),[ehbUD]|\(({_EXCLUDING}|(?<=n\()N{{1,3}})\)|(?P<last>kn)$")


def naming_sizes(amounts: list[Quantity], text: str) -> list[Quantity]:
    """The figures that are part of another's name, as in "the 10-year yield was 4%"."""
    if len(amounts) < 2 or "-" not in text:
        return []
    measured = (amount for amount in amounts if amount.unit not in (None, "%", "pp", "fraction"))
    sizes = [one for one in measured if (size := _SIZE.match(text, one.start)) and tag_of(size["noun"]) in "nN"]
    return sizes if len(sizes) < len(amounts) else []


def narrowing(sentence: Tagged, spans: list[tuple[int, int, str]], text: str) -> Words:
    """The words that narrow all of a sentence's figures. `spans` has the place of each figure and period."""
    words, tags = sentence
    found = []
    if subject := _SUBJECT.match(tags):  # "the top 10 banks", "range at 90 km/h", "notes due 2031"
        place = subject.start(subject.lastindex or 0)
        if tags[place] == "F" or not WORDS["falling_due"].isdisjoint(words[:place]):
            start, end, _ = spans[tags.count("F", 0, place) + tags.count("T", 0, place)]
            found.append(text[start:end])
    if aside := _ASIDE.search(tags):  # "(Europe)", ", excluding grants," or "after refunds", but not "(GDP)"
        said = words[slice(*aside.span(aside.lastindex or 0))]
        if said[0] in ("before", "after") if aside["last"] else not said[0].isupper():
            found.append(" ".join(said))
    return tuple(found)
