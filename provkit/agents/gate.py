"""The check that every written sentence must pass, whoever wrote it."""

import re

from provkit.agents.desk import described
from provkit.agents.dossier import Dossier, source_of
from provkit.agents.wording import COMPARING, invention
from provkit.evidence.support import check_against
from provkit.figures.context import Context
from provkit.figures.prose import figures_in
from provkit.figures.terms import terms
from provkit.records.columns import Row, figure_of
from provkit.records.figure import CellEvidence
from provkit.records.synthesis import CitedSentence

_CREDITING = r"(?:, |\b)(?:according to|as reported by|per) (?:the )?"
_DATED = r"(?:published |dated )?(?:{}|undated)"
_EMPTY_BRACKETS = re.compile(r" ?\([ ,;]{0,20}\)")


def fault_of(sentence: CitedSentence, dossier: Dossier) -> str | None:
    """Why a sentence cannot go into a report, in words that let its writer mend it."""
    if not sentence.claim_ids or not sentence.text.strip():
        return "It cites no claim."
    if not set(sentence.claim_ids) <= set(dossier.rows):
        return "It cites a claim that is unknown or was rejected."
    if dossier.is_own_words(sentence):
        return None
    ids = dict.fromkeys(sibling for claim in sentence.claim_ids for sibling in dossier.siblings(claim))
    rows = sorted((dossier.rows[claim] for claim in ids), key=lambda row: (row["claim"], row.get("figure_start") or 0))
    figures = {row["claim_id"]: figure for row in rows if (figure := figure_of(row))}
    causes = [row["stated_cause"] for row in rows if row.get("stated_cause")]
    evidence = "\n\n".join(dict.fromkeys([*map(_evidence, rows), *causes]))
    text = _without_credits(sentence.text, rows)
    if any(claim in dossier.rivals for claim in ids):
        text = COMPARING.sub("", text)
    check = check_against(text, evidence, list(figures.values()), around="\n".join(map(source_of, rows)))
    if check.support != "supported":
        return check.reason
    stated = figures_in(text, Context())
    places = {
        claim: place
        for claim, figure in figures.items()
        for place, match in enumerate(check.matches)
        if match is figure
    }
    quoted = {figure.value_text for cause in causes for figure in figures_in(cause, Context())}
    for place, figure in enumerate(stated):
        if (
            not any(match is own for match in check.matches[place : place + 1] for own in figures.values())
            and figure.value_text not in quoted
        ):
            return f"None of its claims gives {figure.value_text}."
    known = "\n".join([evidence, *map(described, rows)])
    return (
        _one_sided(sentence, dossier, places)
        or _misattributed(sentence.text, dossier, places)
        or invention(text, known, stated)
    )


def _evidence(row: Row) -> str:
    """A cell with its labels, where the claim only reads one out, and otherwise the claim."""
    excerpt = row.get("relevant_excerpt") or ""
    return excerpt if row.get("made_by") in ("provkit", "tool") and CellEvidence.parse(excerpt) else str(row["claim"])


def _without_credits(text: str, rows: list[Row]) -> str:
    """A source's name and date assert nothing, and must not be read as a figure or a period."""
    names = {name for row in rows for name in (source_of(row), row.get("document_name"), row.get("publisher")) if name}
    name = f"(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})"
    dated = _DATED.format("|".join(re.escape(row.get("publication_date") or "undated") for row in rows))
    text = re.sub(rf"(?:\(|; ){name}(?:, {dated})?(?=[);])", lambda found: found[0][0], text)
    return _EMPTY_BRACKETS.sub("", re.sub(rf" ?{_CREDITING}{name}(?: \({dated}\))?", "", text))


def _one_sided(sentence: CitedSentence, dossier: Dossier, places: dict[str, int]) -> str | None:
    said = set(terms(sentence.text))
    for claim in dict.fromkeys([*sentence.claim_ids, *places]):
        for rival in dossier.rivals.get(claim, ()):
            if reading := dossier.readings.get(rival):
                alike = [
                    other
                    for other in places
                    if other in dossier.readings
                    and dossier.rows[other]["comparison_id"] == dossier.rows[rival]["comparison_id"]
                ]
                told = any(
                    not dossier.readings[other].disagrees(reading)
                    for other in alike
                    if other in sentence.claim_ids and other in dossier.rivals[claim]
                )
            else:
                own = set(terms(dossier.rows[rival]["claim"])) - set(terms(dossier.rows[claim]["claim"]))
                told = rival in sentence.claim_ids and (not own or bool(own & said))
            if not told:
                return f"It gives one side of a dispute, and must also cite and state {rival}."
    return None


def _misattributed(text: str, dossier: Dossier, places: dict[str, int]) -> str | None:
    """Figures and the names of their sources must come in the same order."""
    names = {claim: {source_of(row := dossier.rows[claim]), row.get("publisher") or ""} - {""} for claim in places}

    def named_at(claim: str, other: str) -> int | None:
        return next((text.index(name) for name in sorted(names[claim] - names[other]) if text.count(name) == 1), None)

    for first, second in ((a, b) for a in places for b in places if places[a] < places[b]):
        own, other = named_at(first, second), named_at(second, first)
        if own is not None and other is not None and own > other:
            return "It credits a figure to the wrong source."
    return None
