"""A noun phrase taken apart: whose it is, what it names, and what narrows it."""

import re
from dataclasses import dataclass, field

from provkit.figures.tagging import WORDS, is_common

_PART = re.compile(r"([imBtj]|o(?=d?N++(?![ns]))|^)((?:[^imBtjo]|o(?!d?N++(?![ns])))*+)")
_RUN = re.compile(r"(?P<name>N+)(?P<owns>s)?|[^N]")
_CONTENT = frozenset("naehbfyRUDGL")


@dataclass(slots=True)
class Phrase:
    head: list[str] = field(default_factory=list)  # ordinary words, in lower case
    names: list[str] = field(default_factory=list)  # the likeliest owner first
    scope: list[str] = field(default_factory=list)
    about: list[list[str]] = field(default_factory=list)  # the ordinary words of each "in…", "for…" that follows
    direction: int = 0  # 1 or -1 for "an increase in…" or "a decline in…"
    own: bool = False  # "our", "it", "the company"
    points_back: bool = False  # "this amount"


def read_phrase(words: list[str], tags: str) -> Phrase:
    phrase = Phrase(own="w" in tags, points_back=tags[:1] == "z")
    places: list[str] = []
    for part in _PART.finditer(tags):
        start, end = part.span(2)
        if start == end:
            continue
        plain: list[str] = []
        names: list[str] = []
        for run in _RUN.finditer(tags, start, end):
            index = run.start()
            if run["name"]:
                name = " ".join(words[index : run.end("name")])
                lower = name.lower().split()
                if not run["owns"] and (lower[-1] in WORDS["markets"] or all(map(is_common, lower))):
                    plain += lower
                elif run["owns"]:
                    phrase.names.insert(0, name)
                else:
                    names.append(name)
            elif (kind := tags[index]) in "GL" and not part[1]:
                phrase.direction = 1 if kind == "G" else -1
            elif (kind in _CONTENT and kind != "e") or (kind in "oc" and plain):
                word = words[index]
                plain.append(word if word[1:2].isupper() else word.lower())
        phrase.scope += [word for word in plain if word.lower() in WORDS["qualifiers"]]
        plain = [word for word in plain if word.lower() not in _SET_ASIDE]
        while plain and plain[-1] in _LINKS:
            plain.pop()
        while plain and plain[0] in _LINKS:
            plain.pop(0)
        preposition = words[part.start()].lower() if part[1] else ""
        if part[1] == "j" or preposition in ("without", "outside"):
            phrase.scope.append(" ".join((preposition, *names, *plain)))
        elif not part[1]:
            phrase.head = plain
            phrase.names += names
        elif names and plain and preposition not in ("at", "by"):
            phrase.about.append(plain)
            places += names
        else:
            (places if preposition in ("in", "from", "to", "across") else phrase.names).extend(names)
            if plain:
                phrase.about.append(plain)
    phrase.names += places
    return phrase


_SET_ASIDE = WORDS["qualifiers"] | WORDS["empty"]
_LINKS = ("of", "and", "or", "&")
