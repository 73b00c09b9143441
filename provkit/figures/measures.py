"""What each figure of a sentence measures: its subject, metric and scope. The patterns read the tags of `tagging.py`.

Words of a figure's clause that do not name its measure go to its scope. A scope that says too much only keeps two
figures apart, where a metric that says too little would set unrelated figures against each other.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from provkit.figures.phrases import Phrase, read_phrase
from provkit.figures.quantities import Quantity
from provkit.figures.tagging import ACTIONS, WORDS, Tagged, singular, without
from provkit.figures.timing import REACH, Timing


@dataclass(slots=True)
class Measure:
    metric: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # the subject, then names that narrow it
    scope: list[str] = field(default_factory=list)
    change: bool = False
    direction: int = 0
    forecast: bool = False
    own: bool = False  # its subject is "we", "it" or "the company"
    market: bool = False
    vintage: Literal["replaced", "revised"] | None = None
    attributed_to: str | None = None


@dataclass(slots=True)
class _Clause:
    subject: Phrase | None = None
    verbs: str = ""  # the tags of the last run of verbs
    verb: str = ""  # its last word
    speaker: str | None = None
    opening: Phrase | None = None  # "In Germany,"
    forecast: bool = False
    doubted: bool = False  # negated or conditional


_PERIODS = r"d?T(?:[,c]{0,2}i?d?T){0,12}"
_TIME = re.compile(
    rf"(?:^|(?<=[,ckr]))[iBm]{_PERIODS},?|(?:qi?|[imBot])?{_PERIODS}(?![nNsFT:])|{_PERIODS}[s:]?|i?d?Q(?:n(?![nN]))?"
)
_ASIDES = re.compile(r"(?<=[nNs]),[^,F]{1,30},(?=[ehbaUDfy])|\([^()F]{0,12}\)|(?<=,),|,?Yd?[nNso]{1,8}")
_SOURCE = re.compile(r"Y(?P<cited>[dTnNsoBm]{1,12})|,d?(?P<before>N+)n?y[iT]*(?:$|,)|,yd?(?P<after>N+)[iT]*$")
_VERBS = re.compile(r"[ehbaUDfyR](?:t?[ehbaUDfyR])*")
_IN_PHRASE = "dwznNsGLoimBtc"
_OPENING = re.compile(r"[ij][dwznNsoic]{1,12}?(?:,|(?<=[nN])(?=[dw]))")
_TAIL = re.compile(r"(?:[dwznNsGLoimBta]|e(?![UDbf])|c(?=[dw]?[nN]))*+")
_SUBJECT_TAIL = re.compile(r"(?:[dwznNsGLoimBtaehbyUDf]|c(?=[dw]?[nN])|r)*+")
_EXCLUDING = re.compile(r",?j[dwnNsoic]{1,12}+(?!F)")
_MEMBER = r"[dw]?[nNs]++"
_NOUN_LIST = re.compile(rf"{_MEMBER}(?:,{_MEMBER}){{0,10}},?c{_MEMBER}")


def measures(sentence: Tagged, amounts: Sequence[Quantity], timings: Sequence[Timing]) -> list[Measure]:
    """A Measure for each figure, in order."""
    source = _source(sentence)
    words, tags = without(without(sentence, _TIME), _ASIDES)
    clause, start = _Clause(), 0
    if opening := _OPENING.match(tags):
        clause.opening, start = read_phrase(words[: opening.end()], opening[0]), opening.end()
    found: list[Measure] = []
    place = -1
    for index, (amount, timing) in enumerate(zip(amounts, timings, strict=True)):
        place = tags.index("F", place + 1)
        start = max(start, place - REACH)
        position, length = timing.listed or (0, 1)
        if position:
            continue
        lead = Tagged(words[start:place], tags[start:place])
        last = place
        for _ in range(length - 1):
            last = tags.index("F", last + 1)
        is_subject = (
            not _VERBS.search(lead.tags) and lead.tags.rstrip("d")[-1:] in ("", ",", "k", "r") and not clause.verbs
        )
        start = _tail_end(tags, last + 1, is_subject or lead.tags.rstrip("d")[-1:] in ("r", "y"))
        tail = Tagged(words[last + 1 : start], tags[last + 1 : start])
        before = [
            (measure, other) for measure, other in zip(found[-6:], amounts[max(index - 6, 0) : index], strict=True)
        ]
        readings = _each_member(lead, tail, length) if length > 1 else None
        for number in range(length):
            frame = replace(clause) if number < length - 1 else clause
            member = amounts[index + number]
            measure = _measure(frame, *(readings[number] if readings else (lead, tail)), member, timing, before)
            if (
                length > 1
                and not readings
                and member.unit == amount.unit
                and not member.counted
                and timings[index + 1].listed
            ):
                measure.metric = []  # a list of figures with no list of measures or periods to match
            measure.attributed_to = source or frame.speaker
            found.append(measure)
    return found


def _source(sentence: Tagged) -> str | None:
    words, tags = sentence
    if ("Y" in tags or "y" in tags) and (match := _SOURCE.search(tags)):
        start, end = match.span(match.lastgroup or 0)
        names = read_phrase(words[start:end], tags[start:end]).names
        return names[0] if names else None
    return None


def _tail_end(tags: str, start: int, is_subject: bool) -> int:
    """Where the words that follow a figure and describe it end."""
    match = (_SUBJECT_TAIL if is_subject else _TAIL).match(tags, start, start + REACH)
    tail = match[0] if match else ""
    end = start + len(tail)
    following = tags[end : end + 1]
    if following == "F" or (following and following in "ehbUDfyR(:" and "c" in tail):  # it ran into the next clause
        if "c" in tail:
            return start + tail.rindex("c")
        if tail.endswith("o") or (verb := _VERBS.search(tail)):
            cut = max(tail.rfind("i"), 0) if tail.endswith("o") else verb.start() if verb else 0
            return start + len(tail[:cut].rstrip("t"))
        return start + len(tail.rstrip("dimBt"))
    if following and following in "bhUD":
        return start + len(tail.rstrip("te"))
    excluding = _EXCLUDING.match(tags, end)
    return excluding.end() if excluding and tags[excluding.end() : excluding.end() + 1] in ("", ",") else end


def _each_member(lead: Tagged, tail: Tagged, length: int) -> list[tuple[Tagged, Tagged]] | None:
    """For "sales in Europe and Asia were X and Y", the words as they would read for each figure alone."""
    for side in (lead, tail):
        for match in reversed(list(_NOUN_LIST.finditer(side.tags))):
            spans = [member.span() for member in re.compile(_MEMBER).finditer(side.tags, *match.span())]
            if len(spans) != length:
                continue
            (first_start, first_end), (last_start, last_end) = spans[0], spans[-1]
            # "Basic and diluted earnings" shares its last words, and "Acme's sales and profit" its first.
            shared_end = (
                range(last_start + 1, last_end)
                if first_end - first_start == 1
                and side.tags[last_end - 1] == "n"
                and side is lead
                and side.tags[first_start] == side.tags[last_start]
                else ()
            )
            shared_start = range(first_start, side.tags.rfind("s", first_start, first_end) + 1)
            readings = []
            for start, end in spans:
                member = dict.fromkeys((*shared_start, *range(start, end), *shared_end))
                kept = (*range(match.start()), *member, *range(match.end(), len(side.tags)))
                alone = Tagged([side.words[i] for i in kept], "".join(side.tags[i] for i in kept))
                readings.append((alone, tail) if side is lead else (lead, alone))
            return readings
    return None


def _phrase_before(lead: Tagged, end: int, floor: int = 0) -> Phrase | None:
    """The noun phrase that ends at `end`, without any links that lead into it."""
    words, tags = lead
    start = floor + len(tags[floor:end].rstrip(_IN_PHRASE))
    while start < end and tags[start] in "oimBtc":
        start += 1
    return read_phrase(words[start:end], tags[start:end]) if tags[start:end].strip("dc") else None


def _follow(clause: _Clause, lead: Tagged) -> int:
    """Bring the clause up to date with the verbs that lead to a figure. Returns where the last of them ends."""
    words, tags = lead
    position = 0
    if "K" in tags or "k" in tags:
        clause.doubted = tags.rfind("K") > tags.rfind("k")
    for verbs in _VERBS.finditer(tags):
        start = verbs.start()
        gap = tags[position:start]
        subject = None if gap.endswith(("c", ",")) else _phrase_before(lead, position + len(gap.rstrip("tr")), position)
        if subject:
            reported = position and clause.verbs[-1:] in ("y", "f", "b") and clause.subject
            if reported and clause.subject and clause.subject.names and "e" not in clause.verbs:
                clause.speaker = clause.subject.names[0]
            clause.forecast = bool(position) and clause.forecast
            if not (subject.own and not subject.head and clause.subject and not subject.about):
                clause.subject = subject
        clause.verbs, position = verbs[0], verbs.end()
        clause.verb = words[position - 1].lower()
        clause.forecast = clause.forecast or "f" in verbs[0]
    return position


def _measure(
    clause: _Clause,
    lead: Tagged,
    tail: Tagged,
    amount: Quantity,
    timing: Timing,
    before: list[tuple[Measure, Quantity]],
) -> Measure:
    earlier_subject = clause.subject
    position = _follow(clause, lead)
    words, tags = lead
    body = tags.rstrip("oitBm:(,qdcj")
    link = tags[max(len(body), position) :].replace("d", "")
    label = _phrase_before(lead, len(body), position) if len(body) > position else None
    after = read_phrase(*tail) if tail.tags else Phrase()
    if label and not position and not link and after.head and label.head[-1:] and label.head[-1].endswith("s"):
        label.head.pop()  # a verb that no list has: "Acme boasts 300 stores"
        clause.subject, clause.verbs, label = label, "h", None
    elif (
        label
        and not position
        and not (clause.subject and "h" in clause.verbs)
        and not timing.compared
        and label.head
        and not label.direction
        and not _is_growth(label)
    ):
        clause.subject, clause.verbs, clause.verb, label = (
            label,
            clause.verbs if not link else "",
            clause.verb if not link else "",
            None,
        )
    continues = (
        before
        and clause.subject is earlier_subject
        and not (position and clause.verbs[-1] in "ha" and (label or after.head))
    )

    direction = _direction(clause, amount, link) if position or not before or link in ("B", "") else 0
    change = (
        bool(direction)
        and link.strip(",(") in ("", "B")
        and not (after.head and not amount.unit and link != "B" and not before and not clause.subject)
    )
    for phrase in (label, after):
        if phrase and (phrase.direction or _is_growth(phrase)):
            change, direction = True, phrase.direction
            phrase.head = _without_growth(phrase)
    if (
        label
        and label.head
        and all(word in WORDS["vague"] or word in WORDS["forecasts"] for word in label.head)
        and before
    ):
        label.scope, label.head = label.scope + label.head, []

    if (
        continues
        and not (label and label.head)
        and not (after.head and _names_its_own(after, tail, amount, before[-1], link))
    ):
        measure = _continued(before, amount, label, after, tail, timing, link, change)
    else:
        measure = _fresh(clause, label, after, tail, amount)
    if change:
        measure.change, measure.direction = True, direction
    elif amount.signed and (amount.number > 0 or link == "("):
        measure.change = True
    if "R" in clause.verbs or tags.rstrip("d")[-1:] == "R":
        _revise(measure, link, timing, change)
    measure.forecast = measure.forecast or (clause.forecast and not (timing.compared and before))
    if clause.doubted:
        measure.metric = []
    return measure


def _direction(clause: _Clause, amount: Quantity, link: str) -> int:
    if clause.verbs[-1:] in ("U", "D"):
        return 1 if clause.verbs[-1] == "U" else -1
    if link == "B" or amount.unit in ("%", "pp", "points"):
        return (clause.verb in WORDS["raising"]) - (clause.verb in WORDS["cutting"])
    return 0


def _is_growth(phrase: Phrase) -> bool:
    head = phrase.head[:-1] if phrase.head[-1:] == ["rate"] else phrase.head
    return bool(head) and (head[-1].lower() in WORDS["growth"] or (head[0] in WORDS["growth"] and head[1:2] == ["of"]))


def _without_growth(phrase: Phrase) -> list[str]:
    """What grew, in "revenue growth", "growth in revenue" or "a CAGR"."""
    head = [word.lower() for word in phrase.head]
    if "cagr" in head or "compound" in head:
        phrase.scope.append("CAGR")
    kept = [word for word in phrase.head if word.lower() not in _GROWTH_WORDS]
    if (head[-2:-1] != ["growth"] and head[-1:] == ["rate"]) or ("growth" not in head and "rate" in head):
        kept = [word for word in phrase.head if word == "rate" or word in kept]
    kept = kept[1:] if kept[:1] == ["of"] else kept
    return kept or (phrase.about.pop(0) if phrase.about else [])


_GROWTH_WORDS = WORDS["growth"] | {"rate", "compound", "compounded", "annual"}


def _names_its_own(
    after: Phrase, tail: Tagged, amount: Quantity, previous: tuple[Measure, Quantity], link: str
) -> bool:
    """Whether the words after a figure name a new measure, as in "300 stores and 5,000 staff"."""
    if amount.counted and (amount.counted == previous[1].counted or link in ("t", "m")):
        return False
    return not (tail.tags[:1] == "o" and amount.unit == "%" and previous[1].unit != "%")


def _continued(
    before: list[tuple[Measure, Quantity]], amount: Quantity, label: Phrase | None, after: Phrase, tail: Tagged,
    timing: Timing, link: str, change: bool,
) -> Measure:  # fmt: skip
    """The measure of a figure that names none of its own: "up 4%", "to $5m", "compared with $4m", "or 3%"."""
    alike = next((measure for measure, other in reversed(before) if other.unit == amount.unit), None)
    source = alike if alike and (timing.compared or link in ("c", ",c", ",")) and not change else before[-1][0]
    measure = replace(source, names=source.names.copy(), scope=[s for s in source.scope if s != "CAGR"], vintage=None)
    restates = link.lstrip(",") in ("c", "(", "") or (timing.compared and alike is source and not _moved(before))
    if not restates and not source.metric[-1:] == ["change"]:
        measure.change, measure.direction = False, 0
    if timing.compared and link != "c":
        measure.direction, measure.forecast = 0, measure.forecast and "m" in link and source.vintage is not None
    if tail.tags[:1] == "o" and after.head and amount.unit == "%":
        measure.metric, measure.change = [*measure.metric, "of", *after.head], False
    for phrase in (label, after):
        if phrase and (phrase.names or phrase.about or phrase.scope):
            narrowed = [" ".join(words) for words in phrase.about]
            if (phrase.names or narrowed) and not change and link not in ("t", "m"):  # "$5m in Europe and $3m in Asia"
                measure.names = measure.names[: max(len(measure.names) - 1, 0) if phrase.names else None]
                measure.scope = measure.scope[: -1 if narrowed else None]
            measure.names += phrase.names
            measure.scope += phrase.scope + narrowed
    return measure


def _moved(before: list[tuple[Measure, Quantity]]) -> bool:
    """Whether the last figure is the amount of a move, so that "from" brings a level: "rose by 5, from 10 to 15"."""
    measure, amount = before[-1]
    return measure.change and amount.unit != "%"


def _fresh(clause: _Clause, label: Phrase | None, after: Phrase, tail: Tagged, amount: Quantity) -> Measure:
    """The measure of a figure, from whichever phrase of its clause names one."""
    subject = clause.subject or Phrase()
    subject = replace(subject, about=subject.about.copy(), scope=subject.scope.copy())
    measure, kind = Measure(), clause.verbs[-1:]
    action = (ACTIONS.get(clause.verb) or clause.verb) if kind == "a" else None
    is_money = bool(
        amount.unit and amount.unit[:3].isupper() and len(amount.unit) > 2 and amount.unit[3:4] in ("", "/")
    )
    if action and clause.verb in WORDS["having"] and (is_money or label) and (label or after.head or after.about):
        action = None
    if subject.direction or _is_growth(subject):
        measure.change, measure.direction = True, subject.direction
        subject.head = _without_growth(subject)
    passive = next((word for word, tag in zip(*tail, strict=True) if tag == "a" and word in ACTIONS), None)
    share = amount.unit in ("%", "fraction") and tail.tags[:1] == "o"
    if label and label.head:
        metric, spare = label.head, [subject.head, after.head if not amount.counted else []]
        if action and not _direction(clause, amount, "B") and action not in ("additions", "earnings"):
            spare.append([action])
    elif subject.head and kind not in ("h", "a") and not subject.points_back:
        metric, spare = subject.head, []
        if after.head and not (amount.counted and len(after.head) == 1):
            metric = [*metric, "of", *after.head] if share else metric
            spare = [] if share else [after.head]
    else:
        metric = after.head or (
            after.about.pop(0) if after.about and (is_money or not amount.counted) and kind in ("h", "a") else []
        )
        spare = [subject.head]
        if passive and passive in metric:
            metric, action = [word for word in metric if word != passive], ACTIONS[passive]
        if not metric and kind == "a" and "e" in clause.verbs:
            metric, spare = subject.head, []
        if action and not _direction(clause, amount, ""):
            metric = _acted(metric, action, clause.verb)
        elif action or (not metric and kind == "h" and not subject.names):
            metric, spare = subject.head, [metric]
        if share and metric:
            metric = [*metric, "share"] if metric[-1] in WORDS["markets"] else ["share", "of", *metric]
    phrases = [phrase for phrase in (subject, label, after, clause.opening) if phrase]
    about = [words for phrase in phrases for words in phrase.about]
    measure.metric = _market(metric, about, measure)
    measure.names = [name for phrase in phrases for name in phrase.names]
    measure.scope = [part for phrase in phrases for part in phrase.scope] + [" ".join(w) for w in (*spare, *about) if w]
    measure.own = subject.own or bool(label and label.own)
    if (
        clause.speaker
        and not measure.market
        and (measure.own or (not measure.names and WORDS["company_measures"].issuperset(measure.metric)))
    ):
        measure.names.insert(0, clause.speaker)
    if not WORDS["forecasts"].isdisjoint(measure.metric):
        measure.metric, measure.forecast = [w for w in measure.metric if w not in WORDS["forecasts"]], True
    if WORDS["vague"].issuperset(measure.metric) and not (about and measure.metric):
        measure.metric = []
    return measure


def _acted(things: list[str], action: str, verb: str) -> list[str]:
    """ "Tablet shipments" for tablets that were shipped."""
    if action == "employees" or (action == verb and verb.startswith(("includ", "consist", "compris"))):
        return things if action != "employees" or things not in ([], ["people"], ["staff"], ["workers"]) else [action]
    if action == verb:
        return [*things, verb] if things else []
    return [*things[:-1], *map(singular, things[-1:]), action]


def _market(metric: list[str], about: list[list[str]], measure: Measure) -> list[str]:
    """One wording for a market's size and for a share of it."""
    if metric[:2] == ["share", "of"] and metric[-1] in WORDS["markets"]:
        return [*metric[2:], "share"]
    named = (
        metric[2:]
        if metric[:2] in (["size", "of"], ["value", "of"])
        else metric[:-1]
        if metric[-1:] in (["size"], ["value"])
        else metric
    )
    if named[-1:] != ["market"]:
        return metric
    if len(named) == 1 and about:
        things = about.pop(0)
        named = [*things[:-1], singular(things[-1]), "market"]
    measure.market = True
    return named


def _revise(measure: Measure, link: str, timing: Timing, change: bool) -> None:
    if change:
        measure.scope = [*measure.scope, "revision"]
    elif timing.compared or "m" in link:
        measure.vintage = "replaced"
    else:
        measure.vintage = "revised"
