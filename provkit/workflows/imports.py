"""Claims from elsewhere, checked against the study's own sources. No address that a claim names is ever opened."""

import math

import pandas as pd

from provkit.agents.citing import checked, cite, cite_record
from provkit.evidence.support import check_claim
from provkit.figures.prose import figures_in
from provkit.mapping import Claims, claim_records, claim_rows
from provkit.records import columns as col
from provkit.records.columns import Row
from provkit.records.source import Source, public_name
from provkit.store import Store
from provkit.store.snapshots import find_source, source_columns

# What a file says of itself earns nothing: these are always worked out again.
_NOT_TRUSTED = (
    "claim_id", "quote", "quote_reason", "support", "support_reason", "review", "checked_by", "made_by", "run_id",
    "snapshot", "excerpt_start", "excerpt_end", "figure_start", "figure_end", "source_note", "source_note_locator",
    "source_name", "retrieved_at", "measure_id", "comparison_id", "relation", "conflict_detected", "stated_cause",
    "stated_cause_locator", "possible_explanation", "origins",
)  # fmt: skip
_MEANING = ("value", "value_high", "unit", "period_start", "period_end", "subject", "metric", "scope")


def import_claims(store: Store, claims: Claims) -> pd.DataFrame:
    """Check and store every claim, or none if a record is malformed. Returns their rows in the order given."""
    sources = store.sources()
    rows = []
    for record in claim_records(claims):
        found = check_record(store, _cited(sources, record), record)
        # A claim that was first imported before its source keeps the id that it was given then.
        earlier = store.claim_rows([row["claim_id"] for row in claim_rows(_trusted(record))])
        if [row["source_url"] for row in earlier] == [row["source_url"] for row in found]:
            found = [row | {"claim_id": old["claim_id"]} for row, old in zip(found, earlier, strict=True)]
        rows += found
    with store.database.transaction():
        stored = store.claim_rows([row["claim_id"] for row in rows])
        researched = {row["claim_id"] for row in stored if row["made_by"] != "import"}
        store.save_claims(row for row in rows if row["claim_id"] not in researched)
    return store.claims([row["claim_id"] for row in rows])


def check_waiting_claims(store: Store) -> None:
    """Check the claims that were imported before their source was added. They keep their ids."""
    waiting = store.claim_rows(store.claim_ids(None))
    sources = store.sources() if waiting else []
    for row in waiting:
        if (source := _cited(sources, row)) and source.sha256:
            store.save_claims([recheck(store, source, row)])


def recheck(store: Store, source: Source, row: Row) -> Row:
    """A stored claim in someone's own words, against its source as that now stands."""
    again = check_record(store, source, row)[0]
    return again | {name: row.get(name) for name in ("claim_id", "made_by", "run_id", "focus")}


def _cited(sources: list[Source], record: Row) -> Source | None:
    address = record["source_url"]
    source = find_source(sources, address)
    if source is None and not address.lower().startswith(("http:", "https:")):
        source = find_source(sources, public_name(address))  # the same file, on someone else's machine
    return source or next((s for s in sources if s.sha256 and s.sha256 == record.get("snapshot")), None)


def _trusted(record: Row) -> Row:
    return {name: value for name, value in record.items() if name not in _NOT_TRUSTED and value is not None}


def check_record(store: Store, source: Source | None, given: Row) -> list[Row]:
    record = _trusted(given)
    if not (excerpt := record.get("relevant_excerpt")):
        return _unanchored(record, source, "unchecked", "The claim gives no excerpt to look for.")
    if not (source and source.sha256):
        reason = (
            f"could not be read: {source.reason}" if source else "is not in this study. Add it to have this checked"
        )
        return _unanchored(record, None, "unchecked", f"Its source {reason}.")
    if (own := _as_provkit_read_it(store, source, record)) is not None:
        return [record | own]
    quote = store.quote_finder(source.sha256).find(excerpt, record["claim"], record.get("page"))
    if quote.status != "found" or quote.start is None or quote.end is None:
        rows = _unanchored(record, source, quote.status, quote.reason)
        if quote.start is not None:
            document = store.document(source.sha256)
            page = document.page_at(quote.start)
            near = {"excerpt_start": quote.start, "excerpt_end": quote.end, "locator": document.locate(quote.start)}
            rows = [row | near | {"page": page and page.number} for row in rows]
        return rows
    if "value" not in record and record["claim"] == excerpt:
        plain = cite(store, source, quote.start, quote.end)
        if len(plain) == 1 and plain[0]["claim"] == excerpt and plain[0]["value"] is None:
            return [record | plain[0] | {"quote_reason": quote.reason}]  # the same claim as an agent's, not a second
    rows = [row | {"quote_reason": quote.reason} for row in cite_record(store, source, quote.start, quote.end, record)]
    if len(rows) == 1 and rows[0]["support"] == "supported":
        rows[0] |= _verdict_on_columns(store, source, rows[0], record)
    if quote.ambiguous:
        rows = [row | {"locator": f"{row['locator']} (also printed elsewhere)"} for row in rows]
    return rows


def _as_provkit_read_it(store: Store, source: Source, record: Row) -> Row | None:
    """The study's own row, when the record is an unaltered export of it."""
    ledger = store.ledger(source)
    excerpt = record["relevant_excerpt"].replace("\r\n", "\n").strip()
    if "value" not in record:
        return None
    rows = [ledger.row(i) for i, text in enumerate(ledger.columns["relevant_excerpt"]) if text.strip() == excerpt]
    rows = [row for row in rows if all(_same(row[name], record.get(name)) for name in ("claim", *_MEANING))]
    rows.sort(key=lambda row: row["locator"] != record.get("locator"))
    return checked(store, source, rows[0]) if rows else None


def _same(one: object, other: object) -> bool:
    if isinstance(one, float | int) and isinstance(other, float | int):
        return math.isclose(one, other, rel_tol=1e-12)
    return (one or None) == (other or None)


def _unanchored(record: Row, source: Source | None, quote: str, reason: str) -> list[Row]:
    """Rows for a claim whose excerpt is not known to be its source's words."""
    verdict: Row = {"quote": quote, "quote_reason": reason, "checked_by": "code", "support": "unproven"}
    verdict["support_reason"] = "The excerpt is not confirmed as the source's words."
    if excerpt := record.get("relevant_excerpt"):
        check = check_claim(record["claim"], excerpt)
        if check.support == "contradicted" or quote == "unchecked":
            verdict |= {"support": check.support, "support_reason": check.reason}
    rows = [row | verdict for row in claim_rows(record)]
    if source and source.sha256:
        rows = [row | source_columns(source) for row in rows]
        rows = [row | {"claim_id": col.claim_id(source.key, row["claim_id"])} for row in rows]
    return rows


def _verdict_on_columns(store: Store, source: Source, row: Row, record: Row) -> Row:
    """A record's own value, unit and period columns reach tables and charts, so they must be the source's too."""
    figure, ledger = col.figure_of(row), store.ledger(source)
    if figure is None:
        return {}
    worded = [other for other in figures_in(row["claim"], store.context(source)) if _same(other.value, figure.value)]
    if not any(other.unit == figure.unit and other.value_high == figure.value_high for other in worded):
        reason = f"Its value and unit columns ({figure.value:,.12g} {figure.unit or ''}) are not a figure of the claim."
        return {
            "support": "contradicted" if "value" in record or "unit" in record else "unproven",
            "support_reason": reason,
        }
    if not (figure.period and ("measurement_period" in record or "period_end" in record)):
        return {}
    starts = ledger.columns["figure_start"]
    printed = (
        col.period_of(ledger.row(starts.index(row["figure_start"]))) if row.get("figure_start") in starts else None
    )
    if printed and (printed.same_as(figure.period) or printed == figure.period):
        return {}
    differs = bool(printed and printed.end and figure.period.end and printed.end != figure.period.end)
    says = f"gives it for {printed.label}" if printed else "gives no period for it"
    reason = f"The record dates the figure to {figure.period.label or figure.period.end}, but the source {says}."
    return {"support": "contradicted" if differs else "unproven", "support_reason": reason}
