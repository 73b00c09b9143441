"""What Claude is asked before and after the subagents: which focuses to take, and what code could not judge."""

import re
from typing import Any

from provkit.agents.budget import Meter
from provkit.agents.claude import Claude
from provkit.agents.desk import evidence_words
from provkit.agents.replies import Plan, Review
from provkit.agents.wording import addresses_a_model, invention, new_terms, speaks_to_a_model
from provkit.evidence.amounts import compare_amounts, same_period
from provkit.evidence.vocabulary import any_word
from provkit.figures.prose import figures_in
from provkit.records.columns import Row, figure_of
from provkit.records.figure import Figure
from provkit.store import Store

_FOCUSES = 4
_TITLES = 100
_LONGEST_FOCUS = 80
_PARAPHRASE = 3  # words of a claim that its excerpt may lack
_MOODS = [re.compile(any_word(*names), re.I) for names in (["negation"], ["forecast", "aim", "hedge"], ["doubt"])]
_ASSERTIONS = [re.compile(any_word(name), re.I) for name in ("cause", "up", "down")]
_NAME = re.compile(r"\b[A-Z]\w+")


def propose_focuses(claude: Claude, question: str, tools: list[str], meter: Meter, store: Store) -> list[str]:
    """Focuses become headings, so one that states a figure or an address of its own is dropped."""
    read = [source for source in store.sources() if source.sha256 and not source.location.startswith("tool:")]
    titles = [s.document_name for s in read if not (s.proposed or addresses_a_model(s.document_name))][:_TITLES]
    plan = claude.ask("coordinator", {"question": question, "sources": titles, "tools": tools}, Plan, meter, store)
    known = "\n".join([question, *titles])
    focuses = dict.fromkeys(" ".join(focus.split()) for focus in plan.focuses)
    return [f for f in focuses if 0 < len(f) <= _LONGEST_FOCUS and not invention(f, known)][:_FOCUSES]


def review(claude: Claude, rows: list[Row], meter: Meter, store: Store) -> tuple[list[Row], list[dict[str, Any]]]:
    """The claims that got a model's verdict, and the contradictions that hold no figure."""
    doubtful = {row["claim_id"]: row for row in rows if row["support"] == "unproven" and _open_to_judgement(row, store)}
    compared = {
        row["claim_id"]: row
        for row in rows
        if row.get("value") is None and (row["support"] == "supported" or row["claim_id"] in doubtful)
    }
    if not doubtful and len(compared) < 2:
        return [], []
    data = {
        "judge": [
            {"claim_id": key, "claim": row["claim"], "excerpt": row["relevant_excerpt"]}
            for key, row in doubtful.items()
        ],
        "compare": [
            {"claim_id": key, "claim": row["claim"], "published": row.get("publication_date")}
            for key, row in compared.items()
        ],
    }
    answer = claude.ask("reviewer", data, Review, meter, store)
    judge = f"model ({claude.name})"
    judged = [
        row
        | {
            "support": found.verdict,
            "checked_by": judge,
            "support_reason": f"A model's verdict. Code left it open: {row['support_reason']}",
        }
        for found in answer.verdicts
        if found.verdict != "unproven" and (row := doubtful.get(found.claim_id))
    ]
    sets = dict.fromkeys(tuple(sorted(set(found.claim_ids))) for found in answer.contradictions)
    return judged, [
        {"claim_ids": list(ids), "judged_by": judge} for ids in sets if len(ids) > 1 and set(ids) <= set(compared)
    ]


def _open_to_judgement(row: Row, store: Store) -> bool:
    """Only a few words are: the figures, names, causes, directions, denials and forecasts must be the excerpt's."""
    claim, excerpt, source = row["claim"], row["relevant_excerpt"], store.source(row["source_url"])
    if not source or any(bool(cue.search(claim)) != bool(cue.search(excerpt)) for cue in _MOODS):
        return False
    if speaks_to_a_model(store.document_of(source), row["excerpt_start"]):
        return False
    ledger = store.ledger(source)
    printed = [ledger.row(index) for index in ledger.within(row["excerpt_start"], row["excerpt_end"])]
    known, figures = evidence_words(source, excerpt, printed), figures_in(claim, store.context(source))
    remaining = filter(None, map(figure_of, printed))  # used up in order, so that figures cannot change places
    return (
        all(any(_is_same(figure, own) for own in remaining) for figure in figures)
        and not any(cue.search(claim) and not cue.search(excerpt) for cue in _ASSERTIONS)
        and not (invention(claim, known, figures) or new_terms(" ".join(_NAME.findall(claim)), known))
        and len(new_terms(claim, known)) <= _PARAPHRASE
    )


def _is_same(claimed: Figure, printed: Figure) -> bool:
    in_time = not claimed.period or bool(printed.period and same_period(claimed.period, printed.period))
    return in_time and compare_amounts(claimed, printed) == "same"
