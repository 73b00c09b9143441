"""A source's own words on why a figure changed or how it was made, linked to the figures that they concern."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple

from provkit.figures.context import Context
from provkit.figures.periods import find_periods
from provkit.figures.sentences import sentence_spans
from provkit.figures.terms import terms
from provkit.figures.vocabulary import listed, load, lowered, spaced, word_set
from provkit.records.document import Block, Document
from provkit.records.figure import WEEK, Figure, Period, Statement

_RESTATES, _REASON, _EARLIER, _WHOLE, _UNREAL, _DEFINES, _METHOD = (
    spaced(load("notes")[name]) for name in ("restates", "reason", "earlier", "whole", "unreal", "defines", "method")
)
_CUES, _PARTS = listed(load("notes")["cues"]), listed(load("notes")["parts"])
_EVERYTHING = word_set("notes", "everything")
_LONGEST, _MOST = 700, 200  # characters in a note, and notes in a document


class _Note(NamedTuple):
    kind: Literal["restatement", "definition", "method"]
    text: str
    start: int
    block: Block
    topic: frozenset[str]
    whole: bool = False  # it concerns every measure
    part: str = ""
    periods: tuple[Period, ...] = ()
    earlier: bool = False  # it concerns every period before the document's own
    weight: int = 0


def with_notes(statements: Sequence[Statement], document: Document, context: Context) -> list[Statement]:
    """The statements, each with the note that best explains its figure, if the document has one."""
    notes = sorted(_notes(document, context), key=lambda note: -note.weight)[:_MOST]
    if not notes:
        return list(statements)
    latest, chosen = _latest(statements), dict[object, _Note | None]()
    beside = {note.block: note for note in reversed(notes) if note.kind != "definition"}
    parts = {note.part for note in notes if note.part}
    locators = {note.start: document.locate(note.start) for note in notes}
    noted = []
    for statement in statements:
        note = None
        if (figure := statement.figure) and not statement.source_note:
            heading = statement.excerpt.lower() if parts else ""
            under = tuple([part for part in parts if part in heading])
            key = figure.metric, figure.scope, figure.period, figure.unit, under
            if key not in chosen:
                chosen[key] = _best(notes, figure, under, latest)
            note = chosen[key]
            if (figure.vintage or not note) and (near := beside.get(document.block_at(statement.start))):  # type: ignore[arg-type]
                note = near if figure.vintage or (near.kind == "method" and not context.subject) else note
        if note:
            statement = statement._replace(source_note=note.text, source_note_locator=locators[note.start])
        noted.append(statement)
    return noted


def _notes(document: Document, context: Context) -> Iterator[_Note]:
    text, lower = document.text, lowered(document.text)
    blocks: set[Block] = set()
    for cue in _CUES:
        position = 0
        while (position := lower.find(cue, position)) >= 0:
            if (block := document.block_at(position)) and block.kind in ("paragraph", "item"):
                blocks.add(block)
            position = max(position + 1, block.end if block else 0)
    for block in sorted(blocks):
        for start, end in sentence_spans(text, block.start, block.end):
            sentence = lower[start:end]
            if end - start <= _LONGEST and any(cue in sentence for cue in _CUES):
                if note := _read(" ".join(text[start:end].split()), start, block, context):
                    yield note


def _read(sentence: str, start: int, block: Block, context: Context) -> _Note | None:
    lower = lowered(sentence)
    if _RESTATES.search(lower):
        if _UNREAL.search(lower):
            return None
        periods = tuple(period for _, _, period in find_periods(sentence, context))
        earlier, explained = bool(_EARLIER.search(lower)), bool(_REASON.search(lower))
        part = next((part for part in _PARTS if part in lower), "")
        # Reclassifying moves amounts between some lines, so says nothing about a line that it does not name.
        whole = bool(_WHOLE.search(lower)) and "reclassif" not in lower
        weight = 1 + 2 * explained + ("restat" in lower or "recast" in lower)
        return _Note(
            "restatement", sentence, start, block, frozenset(terms(sentence)), whole, part, periods, earlier, weight
        )
    if match := _DEFINES.search(lower):
        return _Note("definition", sentence, start, block, frozenset(terms(match["after"] or match["before"])))
    if match := _METHOD.search(lower):
        topic = [word for word in match["topic"].split() if word not in _EVERYTHING]
        return _Note(
            "method", sentence, start, block, frozenset(terms(" ".join(topic))), not (topic or context.subject)
        )
    return None


def _latest(statements: Sequence[Statement]) -> date | None:
    """The end of the period that the document reports on: the latest that a fair share of its figures have."""
    ends = Counter(s.figure.period.end for s in statements if s.figure and s.figure.period and s.figure.period.end)
    return max((end for end, count in ends.items() if count * 10 >= ends.total()), default=None)


def _best(notes: list[_Note], figure: Figure, under: tuple[str, ...], latest: date | None) -> _Note | None:
    metric = frozenset(terms(figure.metric or ""))
    general = None
    for note in notes:
        if note.kind == "restatement":
            if (note.part and note.part not in under) or not _covers(note, figure.period, latest):
                continue
            named = bool(metric) and metric <= note.topic
        else:
            named = bool(metric) and metric <= note.topic <= metric.union(
                terms(f"{figure.scope or ''} {figure.subject or ''}")
            )
        if named and not (general and general.weight > note.weight):
            return note
        general = general or (note if note.whole else None)
    return general


def _covers(note: _Note, period: Period | None, latest: date | None) -> bool:
    if not period:
        return False
    if not period.end:
        return any(period.label.lower() == named.label.lower() for named in note.periods)
    # "In 2018 we restated prior periods" names the year of the change, which was not itself restated.
    restated = [
        p for p in note.periods if p.start and p.end and not (note.earlier and latest and p.end >= latest - WEEK)
    ]
    if any(
        p.start and p.end and p.start - WEEK <= period.end <= p.end + WEEK
        for p in restated
        if p.start != p.end or not note.earlier
    ):
        return True
    return (
        note.earlier
        and latest is not None
        and period.end < latest - WEEK
        and (not note.periods or not restated or any(p.start == p.end for p in restated))
    )
