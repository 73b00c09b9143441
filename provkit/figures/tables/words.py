"""The vocabulary of tables, as patterns over lower-case text."""

import re
from functools import cache, lru_cache

from provkit.figures.vocabulary import any_of, lowered, word_set

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳ˒*†‡§"
_EDGES = " ,;:.-–—/|&"
_WORD_OR_MARK = re.compile(r"[^\W_]+|\S")
_EMPTY_BRACKETS = re.compile(r"[(\[][ ,;/]*+[)\]]")


def either(key: str) -> str:
    """A pattern for any entry of a list in `words/tables.toml`, singular or plural."""
    return rf"(?<![^\W_]){any_of(word_set('tables', key))}s?(?![^\W_])"


@cache
def pattern(key: str) -> re.Pattern[str]:
    return re.compile(either(key), re.IGNORECASE)


@cache
def _spellings(key: str) -> frozenset[str]:
    return frozenset(entry + ending for entry in word_set("tables", key) for ending in ("", "s"))


@cache
def _first_words(key: str) -> frozenset[str]:
    return frozenset(_WORD_OR_MARK.findall(entry)[0] for entry in _spellings(key))


@lru_cache(maxsize=1 << 13)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD_OR_MARK.findall(lowered(text)))


def may_have(key: str, text: str) -> bool:
    """Whether the text has the first word of some entry: a test many times quicker than a search."""
    return not _first_words(key).isdisjoint(_words(text))


@lru_cache(maxsize=1 << 15)
def has(key: str, text: str) -> bool:
    return may_have(key, text) and pattern(key).search(text) is not None


def is_a(key: str, text: str) -> bool:
    return lowered(text.strip(" .:")) in _spellings(key)


def trimmed(text: str) -> str:
    """What is left of a label once parts of it have been cut out."""
    return " ".join(_EMPTY_BRACKETS.sub(" ", text).split()).strip(_EDGES).replace(" ,", ",")


def flat(text: str) -> str:
    """Text on one line and without bars, as an excerpt needs it."""
    return " ".join(text.replace("|", "/").split())


def joined(above: str, below: str) -> str:
    """Two lines of one wrapped label."""
    return above + below if above.endswith("-") and above[-2:-1].isalpha() else f"{above} {below}"
