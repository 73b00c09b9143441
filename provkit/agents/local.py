"""The local agent: it finds the sentences and cells that answer a question, with no model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from provkit.agents.citing import authority, checked, distinct, plain_row, sentences_in
from provkit.figures.periods import parse_period
from provkit.figures.terms import terms
from provkit.records.columns import Row, period_of
from provkit.records.figure import CellEvidence, Period
from provkit.records.source import Passage, Source
from provkit.store import Store
from provkit.store.question import Concept, Question
from provkit.store.search import best_passages, question_of

REVIEWABLE = 14  # claims for a focus, before the figures that dispute them
_PASSAGES = 60
_SOURCES = 16
_ENOUGH = 0.7  # of what was asked
# What a concept earns when the evidence holds it, a related word, or only its heading or title does.
_OWN, _RELATED, _NEARBY = 1.0, 0.8, 0.6
_ALTERNATIVES = re.compile(r",|;|/| and | or ")
_TYPES = {"technical": "technical", "technology": "technical", "engineering": "technical", "news": "news"}
_SENTENCE_END = re.compile(r"[.!?。][\"”’')\]]*[^\w\s]*$")


class Selection(NamedTuple):
    rows: list[Row]
    left_out: int


class _Candidate(NamedTuple):
    score: float
    direct: bool  # the very measure asked for, with nothing that narrows it
    source: Source
    row: Row


@lru_cache(maxsize=1 << 16)
def _words(text: str | None) -> frozenset[str]:
    """Terms, and the words inside them, so that "cost of sales" answers a question about costs."""
    found = terms(text or "")
    return frozenset((*found, *(part for term in found if "_" in term for part in term.split("_"))))


def _holds(words: frozenset[str], phrases: tuple[str, ...]) -> bool:
    return any(wanted and wanted <= words for wanted in _term_sets(phrases))


@lru_cache(maxsize=1024)
def _term_sets(phrases: tuple[str, ...]) -> frozenset[frozenset[str]]:
    return frozenset(frozenset(terms(phrase)) for phrase in phrases)


@dataclass(frozen=True)
class _Brief:
    """One thing that a subagent looks for."""

    question: Question  # its concepts must be in the evidence
    background: tuple[Concept, ...]  # the wider question's, which only rank
    content_type: str | None

    def coverage(self, own: frozenset[str], nearby: frozenset[str]) -> float:
        """The share of what was asked that some evidence holds. Nothing, if it lacks a name or any word at all."""
        earned = [_earns(concept, own, nearby) for concept in self.question.concepts]
        if not all(earned) and (
            len(earned) < 4 or any(c.is_name and not e for c, e in zip(self.question.concepts, earned, strict=True))
        ):
            return 0
        if not all(_earns(concept, own, nearby) for concept in self.background if concept.is_name):
            return 0
        topical = [e for concept, e in zip(self.question.concepts, earned, strict=True) if not concept.is_name]
        if topical and max(topical) <= _NEARBY:
            return 0
        return sum(earned) / len(earned) if earned else _ENOUGH

    def context(self, own: frozenset[str], nearby: frozenset[str]) -> float:
        return sum(_earns(concept, own, nearby) for concept in self.background) / max(len(self.background), 1)


def _earns(concept: Concept, own: frozenset[str], nearby: frozenset[str]) -> float:
    if _holds(own, concept.wordings):
        return _OWN
    if _holds(own, concept.related):
        return _RELATED
    return _NEARBY if _holds(nearby, concept.wordings) else 0


def find_evidence(store: Store, question: str, focus: str | None = None) -> Selection:
    """The best evidence for one focus, without repeats, and how many more findings there were."""
    rankings = [_ranked(store, brief) for brief in _briefs(store, question, focus)]
    # The parts of a focus such as "prices and safety" take turns, so that neither crowds the other out.
    turns = sorted(((place, found) for ranking in rankings for place, found in enumerate(ranking)), key=lambda t: t[0])
    unique = list({found.row["claim_id"]: found for _, found in turns}.values())
    rows = [checked(store, found.source, found.row) for found in unique[:REVIEWABLE]]
    return Selection(rows, len(unique) - len(rows))


def _briefs(store: Store, question: str, focus: str | None) -> list[_Brief]:
    whole = question_of(store, question)
    focused = bool(focus and focus != question)
    asked = question_of(store, focus) if focus and focused else whole
    text = focus if focus and focused else question
    inherited = replace(
        asked,
        subjects=asked.subjects or whole.subjects,
        subject_words=asked.subject_words or whole.subject_words,
        periods=asked.periods or whole.periods,
        years=asked.years or whole.years,
        part_of_year=asked.part_of_year if asked.periods else whole.part_of_year,
    )
    parts = [set(question_of(store, part).concepts) for part in _ALTERNATIVES.split(text)]
    groups = [tuple(concept for concept in asked.concepts if concept.term in {c.term for c in part}) for part in parts]
    if {concept for group in groups for concept in group} != set(asked.concepts):
        groups = [asked.concepts]  # the "and" is part of a measure's name
    groups = [group for group in dict.fromkeys(groups) if group] or [()]
    names = tuple(concept for concept in asked.concepts if concept.is_name)
    shared = names if len(names) == 1 else ()
    briefs = []
    for group in groups:
        if len(groups) > 1 and all(concept.is_name for concept in group):  # "sales in Europe and Asia"
            group += tuple(concept for concept in asked.concepts if not concept.is_name)
        content_type = next((_TYPES[c.wordings[0]] for c in group if c.wordings[0] in _TYPES), None)
        concepts = tuple(dict.fromkeys(c for c in (*group, *shared) if c.wordings[0] not in _TYPES))
        background = whole.concepts if focused else ()
        if not concepts and not content_type:
            concepts, background = whole.concepts, ()
        if concepts or content_type or inherited.subjects:
            briefs.append(_Brief(replace(inherited, concepts=concepts), background, content_type))
    return briefs


def _ranked(store: Store, brief: _Brief) -> list[_Candidate]:
    question = brief.question
    passages = best_passages(store, replace(question, concepts=question.concepts or brief.background), _PASSAGES)
    by_source: dict[str, list[Passage]] = {}
    for passage in passages:
        by_source.setdefault(passage.source.key, []).append(passage)
    if not question.concepts and brief.content_type:  # "technical findings" names no word to search for
        for source in store.sources():
            if source.sha256 and not source.kind and not source.location.startswith("tool:"):
                whole = Passage(source, 0, len(store.document(source.sha256).text), None, "", 0)
                by_source[source.key] = [whole]
    found = [one for hits in list(by_source.values())[:_SOURCES] for one in _candidates(store, brief, hits)]
    found.sort(key=lambda one: (not one.direct, -round(one.score, 2), *authority(one.row)))
    kept = {id(row) for row in distinct((one.row for one in found), "measure")}
    found = [one for one in found if id(one.row) in kept]
    if any(one.direct for one in found) and question.periods:
        return [one for one in found if one.direct]
    return _spread(found)


def _spread(found: list[_Candidate]) -> list[_Candidate]:
    """Each further finding from one source counts for a little less, so that a long report cannot drown the rest."""
    seen: dict[str, int] = {}
    scores = []
    for one in found:
        seen[one.source.key] = seen.get(one.source.key, -1) + 1
        scores.append((not one.direct, -one.score * 0.95 ** seen[one.source.key]))
    return [one for _, one in sorted(zip(scores, found, strict=True), key=lambda pair: pair[0])]


def _candidates(store: Store, brief: _Brief, passages: list[Passage]) -> Iterator[_Candidate]:
    source, question = passages[0].source, brief.question
    document, ledger = store.document_of(source), store.ledger(source)
    periods = [p for label in question.periods if (p := parse_period(label, store.context(source)))]
    title = _words(source.document_name) | _words(source.subject)
    named = _words(" ".join(question.subject_words))
    asked = frozenset(term for concept in question.concepts for names in _term_sets(concept.wordings) for term in names)
    best = passages[0].score or 1

    def candidate(row: Row, own: frozenset[str], prior: float) -> _Candidate | None:
        block = document.block_at(row["excerpt_start"])
        nearby = title | _words(block.heading if block else None)
        whose = _words(row.get("subject")) if row.get("subject") and row.get("metric") else own | title
        if brief.content_type not in (None, row["content_type"]) or (
            named and not question_names(question, whose, source, row)
        ):
            return None
        if (coverage := brief.coverage(own, nearby)) < _ENOUGH:
            return None
        measure = frozenset(terms(f"{row.get('metric') or ''} {row.get('scope') or ''}")) - {"total"} - title
        exactness = len(measure & asked) / len(measure) if measure else 0
        whole = brief.coverage(_words(row.get("metric")) | _words(row.get("scope")) | _words(row.get("subject")), title)
        direct = exactness == 1 and whole >= 1 - 0.4 / max(len(question.concepts), 2) and not brief.background
        key = (measure, row.get("unit"), row.get("period_start"), row.get("period_end"), _words(row.get("subject")))
        row |= {"source_url": source.source_url, "measure": key if measure else row["claim"]}
        is_cell = row["relevant_excerpt"].endswith(" |")
        score = coverage + 0.5 * exactness + 0.4 * brief.context(own, nearby) + 0.3 * prior - 0.15 * is_cell
        return _Candidate(1 if direct else score + 0.1 * bool(row.get("period_end")), direct, source, row)

    priors = {index: p.score / best for p in passages for index in ledger.within(p.start, p.end)}
    columns = ledger.columns
    for index, (metric, scope, subject) in enumerate(
        zip(columns["metric"], columns["scope"], columns["subject"], strict=True)
    ):
        if index not in priors and asked.isdisjoint(_words(metric)):
            continue
        row = ledger.row(index)
        if periods and not any(_within(period_of(row), period, question) for period in periods):
            continue
        words = _words(metric) | _words(scope) | _words(subject)
        cell = CellEvidence.parse(row["relevant_excerpt"])
        if one := candidate(row, words | _words(cell.row if cell else row["claim"]), priors.get(index, 0)):
            yield one
    for passage in passages:
        for start, end in sentences_in(document, passage.start, passage.end):
            sentence = " ".join(document.text[start:end].split())
            if ledger.within(start, start + 1) or not _SENTENCE_END.search(sentence) or len(sentence) < 25:
                continue
            dated = f"{sentence} {source.publication_date}"
            if question.years and not any(str(year) in dated for year in question.years):
                continue
            if (
                brief.coverage(
                    _words(sentence),
                    _words(document.text[passage.start : passage.start])
                    | title
                    | _words(getattr(document.block_at(start), "heading", None)),
                )
                >= _ENOUGH
            ):
                if one := candidate(plain_row(document, source, start, end), _words(sentence), passage.score / best):
                    yield one


def question_names(question: Question, whose: frozenset[str], source: Source, row: Row) -> bool:
    return any(terms(subject)[:1] and terms(subject)[0] in whose for subject in question.subjects)


def _within(period: Period | None, asked: Period, question: Question) -> bool:
    """Whether a figure's period is the one asked for, or a day or part of it."""
    if period is None:
        return False
    if not (period.start and period.end and asked.start and asked.end):
        return period.label.lower() == asked.label.lower()
    return period.same_as(asked) or (asked.start <= period.start and period.end <= asked.end)
