"""A one-character tag for each word, so that a sentence's shape is a string that patterns can read.

    n noun or adjective   N name         s possessive    d determiner    w we, its, the company   z this, he
    e be                  b reached      h had, posted   a other verb    U rose     D fell        R revised
    f expects, will       y said         Y according to  K if, not       x adverb   Q year on year
    o of    i in, at, for     t to       m from          B by            q compared with          j including
    c and   k clause break    r which    , ( ) :         F figure        T period

"Sales at Acme rose 4% in 2024" is `niNUFiT`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from provkit.figures.vocabulary import any_of, listed, load, meanings, spaced

WORDS = {key: frozenset(listed(entries)) for key, entries in load("grammar")["lists"].items()}
ACTIONS = meanings("grammar", "actions")
_TAGS = (
    dict.fromkeys(WORDS["qualifiers"], "n")
    | dict.fromkeys(ACTIONS, "a")
    | meanings("grammar", "tags")
    | {"reported": "h", "'s": "s", "’s": "s", "'": "s", "’": "s", "[": "(", "]": ")"}
    | {mark: mark for mark in ",():"}
)
_PLURALS = frozenset(listed(load("numbers")["lists"]["irregular_plurals"]))
_PHRASES = [phrase for phrase in _TAGS if " " in phrase]
_PHRASE = any_of(
    [*_PHRASES, *(phrase.capitalize() for phrase in _PHRASES), "the Company", "The Company", "the Group", "The Group"]
)
_TOKEN = spaced(
    rf"{_PHRASE}(?![\w-])|[^\W_](?:[^\W¹²³⁰-⁹]++|[-‑&./]\s?(?<![./&]\s)(?=\w)|['’](?!s\b)(?=\w))*+"
    r"|(?<=[\w.])['’]s\b|(?<=s)['’]|^['’]s\b|[,;:()\[\]=&—–]|--"
)
_COMMON_ENDING = re.compile(
    r"(?:[ts]ions?|ments?|ity|ing|ed|ness|[ae]nc[ey]|ic|ical|ial|ual|ive|ism|ure|ship|ogy|[^s]s)$|-[a-z]"
)


class Tagged(NamedTuple):
    words: list[str]  # "" for a figure or a period
    tags: str


def is_plural(word: str) -> bool:
    return (len(word) > 2 and word[-1] == "s" and word[-2] not in "sui") or word in _PLURALS


def singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return (
        word[:-1] if is_plural(word) and word.endswith("s") and not word.endswith(("ics", "goods", "sales")) else word
    )


@lru_cache(maxsize=65536)
def tag_of(word: str) -> str:
    """A word's tag out of context. Capitalised verbs and nouns are names here, and `tag` mends a sentence's first word."""
    lower = " ".join(word.lower().split())
    known = _TAGS.get(lower)
    if word.islower() or not word[0].isalpha():
        return known or ("x" if lower.endswith("ly") and not _is_common(lower) else "a" if _is_past(lower) else "n")
    if word.isupper() and len(word) > 1 and known not in ("n", "Q"):
        return "N"
    if known:
        return known if known not in "abhUDfy" and lower not in ("may", "united", "limited") else "N"
    return "N"


def _is_past(word: str) -> bool:
    return (word.endswith("ed") and "-" not in word and len(word) > 4) or word.endswith("n't")


def _is_common(word: str) -> bool:
    return word in WORDS["common"] or word in WORDS["vague"] or singular(word) in WORDS["common"]


def _opening_tag(word: str, following: str) -> str:
    """Whether a first word's capital marks a name. `following` holds the tags after it."""
    lower = word.lower()
    if word[1:] != lower[1:] or following[:1] == "s" or not word.replace("-", "").isalpha():
        return "N"
    as_common = tag_of(lower)
    if following[:1] == "N" or following[:2] == "cN":
        return as_common if as_common in "xUDf" or lower in ("total", "annual") else "N"
    if as_common != "n" or _is_common(lower) or _COMMON_ENDING.search(lower):
        return "N" if as_common == "n" and following[:1] in "hfy" and not _is_common(lower) else as_common
    return "n" if _OWNED_LATER.match(following) else "N"


_OWNED_LATER = re.compile(r"[nT]*+(?:o|[imB]d?n*N)")
# A verb form that describes the noun after it: "the installed base", "of projected sales".
_PARTICIPLE = re.compile(
    r"(?:^|(?<=[dsoiF])|(?<=[dsoi]T)|(?<=^[iT]T,))[abhfyR](?=[nN])|(?<=[ds])[fy]|(?<=n)[fy](?=[oie])"
)
_OWN = ("our", "its", "their")


def tag(text: str, spans: Sequence[tuple[int, int, str]]) -> Tagged:
    """The words and tags of a sentence, in which each of the ordered spans is one item with the tag given."""
    words: list[str] = []
    tags: list[str] = []
    position = 0
    for start, end, mark in (*spans, (len(text), len(text), "")):
        between = _TOKEN.findall(text[position:start])
        words += between
        tags += map(tag_of, between)
        if mark:
            words.append("")
            tags.append(mark)
        position = max(position, end)
    if tags and tags[0] == "N":
        tags[0] = _opening_tag(words[0], "".join(tags[1:12]))
    shape = "".join(tags)
    for match in _PARTICIPLE.finditer(shape):
        tags[match.start()] = "n"
    for index in (match.start() for match in re.finditer("(?<=w)[abhfyR]", shape)):
        if words[index - 1].lower() in _OWN:
            tags[index] = "n"
    return Tagged(words, "".join(tags))
