"""The vocabulary in words.toml, in the forms that comparing needs."""

import re
import tomllib
from importlib.resources import files

from provkit.figures.terms import terms

_WORDS = tomllib.loads(files("provkit.conflicts").joinpath("words.toml").read_text("utf-8"))


def _terms(name: str) -> frozenset[str]:
    return frozenset(term for phrase in _WORDS[name].split() for term in terms(phrase))


def _any_of(alternatives: str) -> re.Pattern[str]:
    return re.compile(r"\b(?:{})\b".format("|".join(alternatives.split()).replace("_", r"\s")), re.I)


NEUTRAL = _any_of(_WORDS["neutral"])
QUALIFIERS, GENERIC, OUTLAYS, TWO_WAY, TITLE_FILLER = map(
    _terms, ("qualifiers", "generic", "outlays", "two_way", "title_filler")
)
PLATFORMS = frozenset(_WORDS["platforms"].split())
CUES = {name: _any_of(alternatives) for name, alternatives in _WORDS["cues"].items()}
