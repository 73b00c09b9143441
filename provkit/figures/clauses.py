"""The words around each figure: its clause's subject and verb, the label before it and the phrase after it.

The patterns read the tags of `tagging.py`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from provkit.figures.phrases import NO_PHRASE, Phrase, read_phrase
from provkit.figures.tagging import WORDS, Tagged, without
from provkit.figures.timing import REACH, Timing


class Clause(NamedTuple):
    subject: Phrase = NO_PHRASE
    verbs: str = ""  # the tags of its last run of verbs
    verb: str = ""  # the last of those words
    speaker: str | None = None  # "IDC" in "IDC expects…"
    opening: Phrase = NO_PHRASE  # "In Germany,"
    forecast: bool = False
    doubted: bool = False  # negated or conditional


class Site(NamedTuple):
    """In "Acme had sales of $5m in Asia", the label is "sales", the link "o" and the phrase after it "in Asia"."""

    clause: Clause
    label: Phrase
    link: str
    after: Phrase
    new_subject: bool
    new_verb: bool


_PERIODS = r"d?T(?:[,c]{0,2}i?d?T){0,12}"
_TIME = re.compile(
    rf"(?:^|(?<=[,ckr]))[iBm]{_PERIODS},?|(?:qi?|[imBot])?{_PERIODS}(?![nNsFT:])|{_PERIODS}[s:]?|i?d?Q(?:n(?![nN]))?"
)
_ASIDES = re.compile(r",(?:(?<=[nNs],)[^,F]{1,30},(?=[ehbaUDfy])|(?=,))|\([^()F]{0,12}\)|Yd?[nNso]{1,8},?")
_OPENING = re.compile(r"[ijB][dwznNsoic]{1,12}?(?:,|(?<=[nN])(?=[dw]))")
_VERBS = re.compile(r"[ehbaUDfyR](?:t?[ehbaUDfyR])*")
_IN_PHRASE, _LINKS = "dwznNsGLoimBtcj", "oitBm:(,qdcjkr"
_FINITE_VERB_FOLLOWS = re.compile(r"(?:\(F\))?[dwnNsoi]{0,12}+r?[ehbafy]")
_TAIL = re.compile(r"(?:[dwznNsGLoimBta]|e(?![UDbf])|c(?=[dw]?[nN]))*+")
_PREDICATE = re.compile(r"(?:[dwznNsGLoimBtaehbyUDfr]|c(?=[dw]?[nN]))*+")
_EXCLUDING = re.compile(r",?j[dwnNsoic]{1,12}+(?=,|$)")
_MEMBER = re.compile(r"[dw]?[nNs]++")
_NOUN_LIST = re.compile(rf"{_MEMBER.pattern}(?:,{_MEMBER.pattern}){{0,10}},?c{_MEMBER.pattern}")


def sites(sentence: Tagged, timings: Sequence[Timing]) -> Iterator[tuple[Site, bool]]:
    """A Site for each figure, and whether words of its own were found for it in a list of figures."""
    timeless = without(sentence, _TIME) if "T" in sentence.tags or "Q" in sentence.tags else sentence
    words, tags = without(timeless, _ASIDES)
    clause, start, last = Clause(), 0, -1
    if opening := _OPENING.match(tags):
        clause, start = Clause(opening=read_phrase(words[: opening.end()], opening[0])), opening.end()
    if (colon := tags.find(":", 0, 6)) > 0 and words[colon - 1].lower() in WORDS["forecasts"]:  # "Outlook:"
        clause = Clause(forecast=True)
    for timing in timings:
        position, length = timing.listed
        if position:
            continue
        first = last = tags.index("F", last + 1)
        for _ in range(length - 1):
            last = tags.index("F", last + 1)
        start = max(start, first - REACH)
        lead = Tagged(words[start:first], tags[start:first])
        opens_clause = lead.tags.rstrip("d")[-1:] in ",ckry" and not timing.compared
        is_subject = opens_clause and _FINITE_VERB_FOLLOWS.match(tags, last + 1) is not None
        start = _tail_end(tags, last + 1, is_subject)
        tail = Tagged(words[last + 1 : start], tags[last + 1 : start])
        members = _each_member(lead, tail, length) if length > 1 and not timing.paired else None
        for member in members or [(lead, tail)] * length:
            site = _site(clause, *member, is_subject, timing.compared)
            yield site, members is not None
        clause = site.clause


def _tail_end(tags: str, start: int, is_subject: bool) -> int:
    """Where the words that follow a figure and describe it end."""
    match = (_PREDICATE if is_subject else _TAIL).match(tags, start, start + REACH)
    tail = match[0] if match else ""
    end = start + len(tail)
    following = tags[end : end + 1] or "$"
    if "c" in tail and following in "FehbUDfyR(:":  # it ran into the next clause
        return start + tail.rindex("c")
    if following == "F":
        verbs = _VERBS.search(tail)
        cut = max(tail.rfind("i"), 0) if tail.endswith("o") else verbs.start() if verbs and not is_subject else None
        return start + len(tail[:cut].rstrip("dimBt"))
    excluding = _EXCLUDING.match(tags, end)
    return excluding.end() if excluding else end


def _each_member(lead: Tagged, tail: Tagged, length: int) -> list[tuple[Tagged, Tagged]] | None:
    """For "sales in Europe and Asia were X and Y", the words as they would read for each figure alone."""
    for side in (lead, tail):
        words, tags = side
        for match in reversed(list(_NOUN_LIST.finditer(tags))):
            members = [range(*member.span()) for member in _MEMBER.finditer(tags, *match.span())]
            if len(members) != length:
                continue
            # "Acme's sales and profit" shares its first words, and "basic and diluted earnings" its last.
            first, last = members[0], members[-1]
            shared_start = range(first.start, tags.rfind("s", first.start, first.stop) + 1)
            shared_end = last[1:] if len(first) == 1 and tags[last[-1]] == "n" and words[first[0]][-1] != "s" else ()
            alone = []
            for member in members:
                kept = {*range(match.start()), *shared_start, *member, *shared_end, *range(match.end(), len(tags))}
                alone.append(Tagged([words[i] for i in sorted(kept)], "".join(tags[i] for i in sorted(kept))))
            return [(reading, tail) if side is lead else (lead, reading) for reading in alone]
    return None


def _phrase_before(lead: Tagged, floor: int, end: int) -> Phrase:
    """The noun phrase that ends at `end`, without the links that lead into it."""
    words, tags = lead
    within = tags[floor:end]
    start = end - len(within[len(within.rstrip(_IN_PHRASE)) :].lstrip("oimBtcdj"))
    return read_phrase(words[start:end], tags[start:end]) if start < end else NO_PHRASE


def _site(clause: Clause, lead: Tagged, tail: Tagged, is_subject: bool, compared: bool) -> Site:
    words, tags = lead
    subject, verbs, verb, speaker, opening, forecast, doubted = clause
    position = 0
    if "K" in tags or "k" in tags:
        doubted = tags.rfind("K") > tags.rfind("k")
    for run in _VERBS.finditer(tags):
        gap = tags[position : run.start()]
        named = (
            NO_PHRASE if gap.endswith(("c", ",")) else _phrase_before(lead, position, position + len(gap.rstrip("tr")))
        )
        if named is not NO_PHRASE:
            reports = bool(position) and verbs[-1] in "yf" and "e" not in verbs
            speaker = (subject.names[0] if subject.names else None) if reports else speaker
            forecast = forecast and bool(position)
            if named.own and not named.head and subject is not NO_PHRASE:  # "it" is whoever was last named
                named = named._replace(names=subject.names[:1]) if position else subject._replace(head=(), direction=0)
            subject = named
        verbs, position = run[0], run.end()
        verb, forecast = words[position - 1].lower(), forecast or "f" in verbs

    body = max(len(tags.rstrip(_LINKS)), position)
    label_start = position
    if position and tags.endswith("o") and "with" in words[position:body]:  # "led the market with a share of X"
        label_start = words.index("with", position)
        context = _phrase_before(lead, position, label_start)
        opening = opening._replace(names=(*opening.names, *context.names), about=(*opening.about, context.head))
    label, link = (
        _phrase_before(lead, label_start, body) if body > position else NO_PHRASE,
        tags[body:].replace("d", ""),
    )
    after = read_phrase(*tail) if tail.tags else NO_PHRASE
    estimates = position and label.head and (verbs == "y" or verb in ("put", "puts", "valued", "values", "pegged"))
    if estimates or (is_subject and verbs[-1:] == "y"):  # "IDC puts the market at X", "police said X people came"
        speaker = subject.names[0] if subject.names else None
    describes = (
        tags.endswith(("od", "id")) and words[-2] != "with" and tail.tags[:1] in ("n", "N") and not after.changes
    )
    if describes:  # in "the issue of the 5% notes", the figure belongs to the notes and not to the issue
        after, label = after._replace(about=(*after.about, label.head, *label.about)), NO_PHRASE
    breaks = is_subject or describes or "k" in tags[position:] or "j" in tags[position:]
    if estimates:
        subject, label, verbs = label, NO_PHRASE, "b"
    elif breaks:
        subject, label, verbs, verb = NO_PHRASE, NO_PHRASE if is_subject else label, "", ""
    elif label.head and not position and not link and after.head and label.head[-1].endswith("s"):
        subject, label, verbs = (
            label._replace(head=label.head[:-1]),
            NO_PHRASE,
            "h",
        )  # an unlisted verb: "Acme boasts X"
    if label.head and not (position or compared or label.changes or verbs[-1:] in ("h", "a")):
        subject, label = label, NO_PHRASE  # "sales rose 4% and profit 2%", "Operating range: X"
        verbs, verb = ("", "") if link else (verbs, verb)
    now = Clause(subject, verbs, verb, speaker, opening, forecast, doubted)
    return Site(now, label, link, after, breaks or subject is not clause.subject, bool(position))


_SOURCE = re.compile(
    r"Y(?P<cited>[dTnNsoBm]{1,12})|,d?(?:n{1,2}[io]d?)?(?P<before>N+)n?y[iT]*(?:$|,)|,yd?(?P<after>N+)[iT]*$"
)


def cited_source(sentence: Tagged) -> str | None:
    """Whom a whole sentence credits: "according to IDC", or a closing ", IDC said"."""
    words, tags = sentence
    if ("Y" in tags or "y" in tags) and (match := _SOURCE.search(tags)):
        start, end = match.span(match.lastgroup or 0)
        return next(iter(read_phrase(words[start:end], tags[start:end]).names), None)
    return None
