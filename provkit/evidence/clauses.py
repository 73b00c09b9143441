"""A sentence taken apart into what it asserts: each figure with the words that are its own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from provkit.evidence.amounts import unit_kind
from provkit.evidence.vocabulary import WORDS, kinds
from provkit.figures.context import Context
from provkit.figures.periods import find_periods
from provkit.figures.tagging import tag
from provkit.figures.terms import plain_words, terms
from provkit.figures.vocabulary import any_of, lowered, meanings, spaced
from provkit.records.figure import Figure, Period

MOODS, DIRECTIONS = kinds("moods"), kinds("directions")
_OPENERS = kinds("openers") | dict.fromkeys(",():—–", "comma")
_BOUND = spaced(rf"(?<![a-z]){any_of(meanings('numbers', 'bounds'))} ?\Z")
_TRAILING_BOUND = spaced(r" or (?:more|higher|above|greater|over|less|fewer|lower|below)\b")
_VERBS = "ebhaUDfyR"
_SIDES = ("cause", "contrast", "part", "aside", "break", "base")


class Token(NamedTuple):
    word: str  # in lower case
    tag: str
    figure: Figure | None = None
    period: Period | None = None


def content(tokens: Iterable[Token]) -> set[str]:
    """The terms that carry meaning, apart from moods and directions."""
    plain = (t.word for t in tokens if t.tag not in "FT" and not (t.word in WORDS["light"] or _is_operator(t.word)))
    return set(terms(" ".join(plain)))


def _is_operator(word: str) -> bool:
    return word in MOODS or word in DIRECTIONS or word.endswith("n't") or _OPENERS.get(word, "limit") != "limit"


def moods(tokens: Iterable[Token]) -> set[str]:
    return {"negation" if t.word.endswith("n't") else MOODS.get(t.word, "") for t in tokens if t.tag != "N"} - {""}


@dataclass
class Phrase:
    """The words from one comma or conjunction to the next."""

    opener: str
    role: str  # main, limit, or one of _SIDES
    tokens: list[Token] = field(default_factory=list)

    @property
    def words(self) -> set[str]:
        return content(self.tokens) | {DIRECTIONS[t.word] for t in self.tokens if t.word in DIRECTIONS}


@dataclass
class Clause:
    """One assertion. Another text makes the same one if each has all of the other's `own` words."""

    text: str  # of the whole sentence or cell
    figures: list[Figure]
    own: set[str]
    lent: set[str] = field(default_factory=set)  # words from elsewhere that are also true of it
    moods: set[str] = field(default_factory=set)
    direction: str | None = None
    role: str = "main"
    periods: list[Period] = field(default_factory=list)
    sides: list[Phrase] = field(default_factory=list)  # causes, contrasts and asides, which a claim may leave out
    tokens: list[Token] = field(default_factory=list)  # of the whole sentence; none for a cell
    chain: int = 0  # shared by the clauses that give a level, its change and what it changed from
    origin: int = 0  # which of the excerpts it comes from

    def word_before(self, figure: Figure) -> str:
        return next((a.word for a, b in pairwise(self.tokens) if b.figure is figure), "")

    def is_base(self, figure: Figure) -> bool:
        """Whether the figure is only what another is compared with."""
        return self.role == "base" or self.word_before(figure) == "from"


def tokens_of(text: str, figures: Sequence[Figure], context: Context) -> list[Token]:
    """The sentence's words, with each figure (and the words of its bound) and each period as one token."""
    lower, spans = lowered(text), dict[int, tuple[int, Token]]()
    for start, end, period in find_periods(text, context):
        spans.setdefault(start, (end, Token(" ".join(plain_words(text[start:end])), "T", period=period)))
    for figure in figures:
        before = figure.bound and _BOUND.search(lower, max(figure.start - 24, 0), figure.start)
        after = figure.bound and _TRAILING_BOUND.match(lower, figure.end)
        start, end = before.start() if before else figure.start, after.end() if after else figure.end
        spans[start] = end, Token("#", "F", figure)
    ordered = sorted(spans.items())
    special = (token for _, (_, token) in ordered)
    words, tags = tag(text.replace("n’t", "n't"), [(start, end, token.tag) for start, (end, token) in ordered])
    return [
        next(special) if not word else Token(_spelling(word), mark) for word, mark in zip(words, tags, strict=True)
    ]


def _spelling(word: str) -> str:
    return "usa" if word == "US" else re.sub(r"(?<=-)\s", "", " ".join(word.lower().replace("’", "'").split()))


def _phrases(tokens: list[Token]) -> list[Phrase]:
    phrases, has_verb = [Phrase("", "main")], False
    for token, following in pairwise([*tokens, Token("", "")]):
        opener, last = _OPENERS.get(token.word), phrases[-1]
        if token.word == "as" and (following.tag in "FTd" or following.word == "adjusted" or not has_verb):
            opener = None
        if opener is None:
            if not last.tokens and last.opener == "comma" and last.role == "aside":
                last.role = "limit" if token.word in WORDS["narrowing"] else "main" if token.tag in "ebh" else "aside"
            last.tokens.append(token)
            has_verb = has_verb or (last.role == "main" and token.tag in _VERBS + "F")
            continue
        if opener not in ("and", "comma"):
            role = "main" if opener == "break" else opener
        elif opener == "comma" and not has_verb:
            role = "main"  # an opening phrase or a relative clause has ended
        else:
            role = "aside" if opener == "comma" and last.role in ("main", "limit") else last.role
        if opener == "and" and last.opener == "comma" and not last.tokens:
            opener, role = "comma and", "main" if last.role == "aside" else last.role
        if not last.tokens and last.opener in ("comma", ""):
            phrases.pop()
        phrases.append(Phrase(opener, role, [token] if opener == "limit" else []))
    return phrases


def _figures(phrases: Iterable[Phrase]) -> list[Figure]:
    return [token.figure for phrase in phrases for token in phrase.tokens if token.figure]


def _groups(phrases: list[Phrase]) -> list[list[Phrase]]:
    """The phrases of each clause. Between two figures, the strongest break wins, and then the one that leaves the first
    figure nothing, or else the last."""
    strength = {"break": 4, "comma and": 3, "comma": 1, "and": 1}
    holders = [index for index, phrase in enumerate(phrases) if _figures([phrase])]
    cuts = {index for index, phrase in enumerate(phrases) if phrase.opener == "break"} | {0, len(phrases)}
    for previous, holder in pairwise(holders):
        is_bare = phrases[previous].tokens[-1].tag in "FT"
        between = range(previous + 1, holder + 1)
        cuts.add(max(between, key=lambda i: (strength.get(phrases[i].opener, 2), is_bare and i == previous + 1, i)))
    # A conjunction with a verb of its own after the last figure starts another assertion.
    for index in range(holders[-1] + 1 if holders else len(phrases), len(phrases)):
        if "and" in phrases[index].opener and any(t.tag in "ebha" for t in phrases[index].tokens):
            cuts.add(index)
    return [phrases[start:end] for start, end in pairwise(sorted(cuts))]


def clauses_of(text: str, tokens: list[Token]) -> list[Clause]:
    """The sentence's clauses, each completed with the words that it leaves to be understood from the others."""
    clauses: list[Clause] = []
    everywhere = moods(tokens) & {"condition", "doubt"}
    opening, subject, head, tail, names = set[str](), set[str](), set[str](), set[str](), set[str]()
    for group in _groups(_phrases(tokens)):
        holder = next((phrase for phrase in group if _figures([phrase])), None)
        role = holder.role if holder else "main"
        last = group.index(holder) if holder else -1
        is_core = [p.role in ("main", "limit") or (p.role == role and i <= last) for i, p in enumerate(group)]
        core = [t for phrase, keep in zip(group, is_core, strict=True) if keep for t in phrase.tokens]
        at = next((index for index, token in enumerate(core) if token.figure), len(core))
        verb = next((index for index, token in enumerate(core[:at]) if token.tag in _VERBS), None)
        sides = [phrase for phrase, keep in zip(group, is_core, strict=True) if not keep]
        remarks = [token for side in sides if side.opener == "comma" or side.role == "aside" for token in side.tokens]
        clause = Clause(text, _figures(group), content(core), set(), moods(core) | everywhere, None, role)
        clause.moods |= moods(remarks) - {"negation"}
        clause.direction = next((DIRECTIONS[t.word] for t in core if t.word in DIRECTIONS), None)
        clause.periods, clause.sides, clause.tokens = [t.period for t in core if t.period], sides, tokens
        clause.chain = len(clauses)
        own_head, own_tail, own_names = content(core[:at]), content(core[at:]), content(t for t in core if t.tag == "N")
        previous = clauses[-1] if clauses else None
        if not previous:
            opening = content(group[0].tokens) if len(group) > 1 and group[1].opener == "comma" and last else set()
        elif not own_head and role not in ("cause", "contrast", "part", "limit"):
            _continue(previous, clause, group[0].opener, head, tail, own_tail)
        else:
            is_own_sentence = verb is not None and bool(content(core[:verb]))
            clause.own |= opening | (set() if is_own_sentence or role != "main" else subject)
            clause.lent |= (set() if is_own_sentence or subject else head) - names | (set() if own_names else names)
            if "limit" in (role, previous.role):
                previous.own = clause.own = previous.own | clause.own
        if previous and not (group[0].opener == "break" and verb is not None):
            clause.moods |= previous.moods
        if own_head and role in ("main", "aside"):
            has_object = verb is not None and bool(content(core[verb:at]))
            subject = content(core[:verb]) or subject if has_object else set() if verb is not None else subject
            head, tail, names = clause.own - own_tail | own_head, own_tail, own_names or names
        clauses.append(clause)
    return clauses


def _continue(previous: Clause, clause: Clause, opener: str, head: set[str], tail: set[str], own_tail: set[str]) -> None:
    """Complete a clause with no subject, such as "and 9% in Asia", "up 4%" or "compared with $3 million"."""
    restates = bool(clause.figures and previous.figures) and unit_kind(clause.figures[0]) != unit_kind(previous.figures[-1])
    if "and" not in opener or restates:
        clause.chain = previous.chain
        previous.direction = previous.direction or clause.direction
    elif not tail:
        previous.own |= own_tail if "respectively" in {token.word for token in clause.tokens} else set()
    clause.own |= previous.own if not own_tail or restates else head
    clause.lent |= previous.lent
    clause.direction = clause.direction or previous.direction
    if clause.role == "aside":
        clause.role = previous.role
