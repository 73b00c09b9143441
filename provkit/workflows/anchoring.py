"""Carrying claims over when their source changes: unchanged evidence is found again, and the rest is flagged."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from provkit.agents.citing import checked, cite
from provkit.figures.ledger import Ledger
from provkit.records.columns import Row
from provkit.records.source import Source
from provkit.sources.reading import basis
from provkit.store import Store
from provkit.store.snapshots import made_by
from provkit.workflows.imports import recheck

_MEASURE = ("subject", "metric", "scope", "unit", "measurement_period", "vintage")


def measure(row: Row) -> tuple[Any, ...]:
    return tuple(row.get(name) for name in _MEASURE)


def by_measure(ledger: Ledger) -> dict[tuple[Any, ...], list[Row]]:
    rows = defaultdict(list)
    for index in range(len(ledger)):
        if (row := ledger.row(index))["metric"]:
            rows[measure(row)].append(row)
    return rows


def follow_source(store: Store, earlier: Source, source: Source) -> None:
    if basis(earlier) == basis(source) or not (claims := store.claim_rows(store.claim_ids(source))):
        return
    ledger = store.ledger(source)
    places = {claim: index for index, claim in enumerate(ledger.columns["claim_id"])}
    measures = by_measure(ledger)
    rows: list[Row] = []
    successors: dict[str, Row] = {}
    for old in claims:
        made = {name: old.get(name) for name in ("made_by", "run_id", "focus")}
        if old["claim_id"] in places:
            rows.append(checked(store, source, ledger.row(places[old["claim_id"]])) | made)
            continue
        machine_read = old["made_by"] == made_by(earlier)
        if machine_read and old.get("value") is not None:
            new = None  # the same evidence would have had the same id
        elif not machine_read:
            new = recheck(store, source, old)
        else:
            new = _same_sentence(store, source, old)
        if new and (new["quote"] == "found" or old["quote"] != "found"):
            rows.append(new | made)
            continue
        now = measures.get(measure(old), [])[:1]
        says = f" It now gives {now[0]['value_text']} ({now[0]['locator']})." if now else ""
        # The claim keeps its own snapshot, so that what was once read can still be shown.
        rows.append(old | {"quote": "not_found", "quote_reason": f"The source has changed since this was cut.{says}"})
        if now and machine_read and old["quote"] == "found":
            successors[old["claim_id"]] = checked(store, source, now[0]) | made
    store.save_claims([*successors.values(), *rows])
    for run in store.runs() if successors else ():
        grown = {
            focus: list(dict.fromkeys([*ids, *(successors[claim]["claim_id"] for claim in ids if claim in successors)]))
            for focus, ids in run.claim_ids.items()
        }
        store.save_run(replace(run, claim_ids=grown))


def _same_sentence(store: Store, source: Source, old: Row) -> Row | None:
    quote = store.quote_finder(source.sha256).find(old["relevant_excerpt"], old.get("locator") or "")
    if quote.status != "found" or quote.start is None or quote.end is None:
        return None
    found = [row for row in cite(store, source, quote.start, quote.end) if row["claim"] == old["claim"]]
    return found[0] | {"claim_id": old["claim_id"]} if found else None
