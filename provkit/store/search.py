"""Search: first which documents a question is about, then which of their passages answer it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from provkit.figures.terms import name_key, plain_words
from provkit.records.errors import ProvkitError
from provkit.records.source import Passage, Source
from provkit.store.question import Question, read_question
from provkit.store.store import Store

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_QUARTERLY = re.compile(r"quarter|interim|half|\bQ[1-4]", re.I)
_STATEMENT = re.compile(r"\bstatements?\b|balance sheet|profit and loss", re.I)
_RELATED_WEIGHT = 0.5
_HEADING_WEIGHT = 4.0
_STATEMENT_BONUS = 0.6  # of the best score, for the very statement that holds the measure asked for
_MATCHES = (
    "SELECT id, sha256, start, end, page, -bm25(passage_words, ?, 1.0) FROM passage_words "
    "CROSS JOIN passages ON id = passage_words.rowid "
    "WHERE passage_words MATCH ? AND sha256 IN (SELECT value FROM json_each(?))"
)
_Place = tuple[int, str, int, int, int | None]


def add_synonyms(store: Store, words: Sequence[str]) -> None:
    if len(words) < 2 or not all(isinstance(word, str) and plain_words(word) for word in words):
        raise ProvkitError(f"Give two or more words or phrases that mean the same, not {words!r}.")
    with store.database.transaction():
        if list(words) not in (groups := store.recall("setting", "synonyms") or []):
            store.remember("setting", "synonyms", [*groups, list(words)])


def question_of(store: Store, text: str) -> Question:
    return read_question(text, store.sources(), store.recall("setting", "synonyms") or [])


def search(store: Store, query: str, k: int = 5, sources: Iterable[Source] | None = None) -> list[Passage]:
    if k < 1:
        raise ProvkitError(f"k is the number of passages to return, so it must be at least 1, not {k}.")
    return best_passages(store, question_of(store, query), k, sources)


def best_passages(store: Store, question: Question, k: int, sources: Iterable[Source] | None = None) -> list[Passage]:
    by_snapshot = {s.sha256: s for s in (store.sources() if sources is None else sources) if s.sha256}
    latest = max((_year(s) or 0 for s in by_snapshot.values() if _is_about(s, question)), default=0)
    weights = {sha256: _fit(source, question, latest) for sha256, source in by_snapshot.items()}
    # Another company's own report is searched only when the likelier documents hold too little.
    likely = [sha256 for sha256, s in by_snapshot.items() if not s.subject or _is_about(s, question)]
    ranked = _ranked(store, question, {sha256: weights[sha256] for sha256 in likely}, by_snapshot)
    if len(ranked) < k:
        ranked += _ranked(store, question, {s: w for s, w in weights.items() if s not in likely}, by_snapshot)
    return [
        Passage(by_snapshot[sha256], start, end, page, store.document(sha256).text[start:end].strip(), score)
        for (_, sha256, start, end, page), score in ranked[:k]
    ]


def _ranked(
    store: Store, question: Question, weights: dict[str, float], sources: dict[str, Source]
) -> list[tuple[_Place, float]]:
    def matches(phrases: Iterable[str], column: str = "") -> dict[_Place, float]:
        if not (wanted := _any_of(phrases)) or not weights:
            return {}
        found = store.database.query(_MATCHES, (_HEADING_WEIGHT, f"{column}({wanted})", json.dumps(list(weights))))
        return {row[:5]: row[5] for row in found}

    concepts = question.concepts
    asked = [wording for concept in concepts for wording in concept.wordings]
    loose = [word for concept in concepts if " " in concept.wordings[0] for word in concept.wordings[0].split()]
    related = [phrase for concept in concepts for phrase in concept.related]
    scores: dict[_Place, float] = defaultdict(float, matches(asked or (*question.subject_words, *question.periods)))
    for place, score in matches((*related, *loose)).items():
        scores[place] += _RELATED_WEIGHT * score
    best = max(scores.values(), default=0)
    statements = [phrase for phrase in asked if _STATEMENT.search(phrase)] or filter(_STATEMENT.search, related)
    for place in matches(statements, "headings:"):
        scores[place] += _STATEMENT_BONUS * best
    naming = matches(question.subject_words) if any(not _is_about(sources[s], question) for s in weights) else {}
    for place in scores:
        on_subject = place in naming or _is_about(sources[place[1]], question)
        scores[place] *= weights[place[1]] * (1 if on_subject else 0.4)
    return sorted(scores.items(), key=lambda item: (-item[1], item[0][1:3]))


def _any_of(phrases: Iterable[str]) -> str:
    """An FTS5 query in which the researcher's words can only ever be words."""
    spelled = (" ".join(re.findall(r"[^\W_]+", phrase.lower())) for phrase in phrases)
    return " OR ".join(f'"{phrase}"' for phrase in dict.fromkeys(spelled) if phrase not in ("", "and", "of"))


def _is_about(source: Source, question: Question) -> bool:
    return not question.subjects or name_key(source.subject or "") in question.subjects


def _year(source: Source) -> int | None:
    """The year that a source reports on, as far as its title or date tells."""
    years = _YEAR.findall(source.document_name if source.document_name != source.source_name else "")
    return int(max(years)) if years else int(source.publication_date[:4]) if source.publication_date else None


def _fit(source: Source, question: Question, latest: int) -> float:
    """How likely a source is to be the one meant, from its year and its kind."""
    year = _year(source)
    if not source.kind or year is None:
        return 0.85
    # A report repeats the year before, and can only forecast the year after.
    gap = year - (question.years[-1] if question.years else latest)
    weight = {0: 1.0, 1: 0.6, -1: 0.5}.get(gap, 0.35) if question.years else max(1 + 0.1 * gap, 0.6)
    if question.part_of_year:
        return weight * (1.0 if _QUARTERLY.search(f"{source.kind} {source.document_name}") else 0.6)
    return weight * (0.7 if source.kind == "quarterly report" else 1.0 if source.kind == "annual report" else 0.9)
