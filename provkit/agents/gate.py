"""The check that every written sentence must pass, whoever wrote it."""

import re

from provkit.agents.desk import described
from provkit.agents.dossier import Dossier, source_of
from provkit.agents.wording import EXPECTATION, NEGATION, STATED_CAUSE, invention, overreach
from provkit.evidence.support import check_against
from provkit.figures.context import Context
from provkit.figures.prose import figures_in
from provkit.figures.terms import terms
from provkit.records.columns import Row, figure_of
from provkit.records.synthesis import CitedSentence


def fault_of(sentence: CitedSentence, dossier: Dossier) -> str | None:
    """Why a sentence cannot go into a report, in words that let its writer mend it."""
    if not sentence.claim_ids or not sentence.text.strip():
        return "it cites no claim"
    if not set(sentence.claim_ids) <= set(dossier.rows):
        return "it cites a claim that is unknown or was rejected"
    if dossier.is_own_words(sentence):
        return None
    ids = dict.fromkeys(sibling for claim in sentence.claim_ids for sibling in dossier.siblings(claim))
    rows, text = [dossier.rows[claim] for claim in ids], sentence.text
    for row in rows:  # a title or a publication date is no figure, and no period
        dated = rf"(?:,? \(?{re.escape(row['publication_date'])})?" if row.get("publication_date") else ""
        for name in filter(None, (row.get("document_name"), row.get("publisher"))):
            if dated and name == row.get("subject"):
                continue
            text = re.sub(re.escape(name) + dated, lambda found: re.sub(r"\d", "_", found[0]), text)
    figures = figures_in(text, Context())
    backed = {row["claim_id"]: _backed_by(row, text) for row in rows}
    if unbacked := set(range(len(figures))).difference(*backed.values()):
        return f"its claims do not give {figures[min(unbacked)].value_text} for that subject and period"
    known = words_of(rows)
    return (
        _one_sided(sentence, dossier, backed)
        or _misattributed(sentence.text, dossier, {claim: figures[min(at)].start for claim, at in backed.items() if at})
        or _stripped(text, [row for row in rows if backed[row["claim_id"]] or row.get("value") is None])
        or invention(text, known, figures)
        or overreach(text, known)
    )


def words_of(rows: list[Row]) -> str:
    """All that a sentence about these claims may draw on."""
    causes = [STATED_CAUSE + row["stated_cause"] for row in rows if row.get("stated_cause")]
    return "\n".join([*(f"{row['claim']}\n{described(row)}" for row in rows), *causes])


def _backed_by(row: Row, text: str) -> set[int]:
    """The places, among the text's figures, of those that this claim's figure backs."""
    if not (figure := figure_of(row)):
        return set()
    matches = check_against(text, row.get("relevant_excerpt") or row["claim"], [figure], around=described(row)).matches
    return {place for place, match in enumerate(matches) if match and match.value == figure.value}


def _one_sided(sentence: CitedSentence, dossier: Dossier, backed: dict[str, set[int]]) -> str | None:
    def stands_for(claim: str, rival: str) -> bool:
        return claim == rival or (
            claim in dossier.readings
            and rival in dossier.readings
            and not dossier.readings[claim].disagrees(dossier.readings[rival])
        )

    said = set(terms(sentence.text))
    for claim in (claim for claim, places in backed.items() if places or claim in sentence.claim_ids):
        for rival in dossier.rivals.get(claim, ()):
            if rival in dossier.readings:
                told = any(stands_for(other, rival) and backed[other] - backed[claim] for other in sentence.claim_ids)
            else:
                own = set(terms(dossier.rows[rival]["claim"])) - set(terms(dossier.rows[claim]["claim"]))
                told = rival in sentence.claim_ids and (not own or bool(own & said))
            if not told:
                return f"it gives one side of a dispute: it must also cite and state {rival}"
    return None


def _misattributed(text: str, dossier: Dossier, places: dict[str, int]) -> str | None:
    """Rival figures and the names of their sources must come in the same order."""

    def named_at(claim: str, rival: str) -> int | None:
        names = [{source_of(dossier.rows[c]), dossier.rows[c].get("publisher") or ""} - {""} for c in (claim, rival)]
        return next((text.index(name) for name in sorted(names[0] - names[1]) if text.count(name) == 1), None)

    for claim, place in places.items():
        for rival in set(dossier.rivals.get(claim, ())) & set(places):
            own, other = named_at(claim, rival), named_at(rival, claim)
            if own is not None and other is not None and (own < other) != (place < places[rival]):
                return "it credits a figure to the wrong source"
    return None


def _stripped(text: str, rows: list[Row]) -> str | None:
    for row in rows:
        plain = row.get("value") is None
        if NEGATION.search(row["claim"]) and plain and not NEGATION.search(text):
            return "it drops a claim's denial"
        if (
            "forecast" in (row.get("scope") or "") or (plain and EXPECTATION.search(row["claim"]))
        ) and not EXPECTATION.search(text):
            return "it states a forecast or plan as a fact"
    claims = " ".join(row["claim"] for row in rows if row.get("value") is None)
    if claims and len(rows) == 1 and (check := check_against(text, claims)).support == "contradicted":
        return check.reason
    return None
