"""One subagent's view of the study: numbered sentences and cells out, checked claims back."""

from typing import Annotated, Any

from pydantic import Field

from provkit.agents.citing import citable, cite
from provkit.agents.interface import Finding, Result
from provkit.agents.wording import addresses_a_model, addresses_in, invention
from provkit.figures.prose import figures_in
from provkit.figures.terms import terms
from provkit.records.columns import Row
from provkit.records.figure import Statement
from provkit.records.source import Source
from provkit.store import Store
from provkit.store.search import search

_PASSAGES = 6
_CHARACTERS = 9000  # of evidence from one passage, or one part of a source
_DESCRIBING = (
    "subject", "metric", "scope", "unit", "attributed_to", "measurement_period", "period_start", "period_end",
    "document_name", "publisher", "publication_date",
)  # fmt: skip


class Desk:
    """The numbers belong to one subagent, so that they do not depend on what the others are doing."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.addresses: set[str] = set()  # that sources or searches have shown
        self.withheld: set[str] = set()  # sources with passages that speak to a model
        self._numbers: dict[tuple[str, int], int] = {}
        self._evidence: dict[int, tuple[Source, Statement]] = {}

    def search(self, query: Annotated[str, Field(min_length=1, max_length=500)]) -> Result:
        """Find the passages of the study's sources that best match a few words."""
        found = search(self.store, query, _PASSAGES)
        passages = [self._show(passage.source, passage.start, passage.end, query) for passage in found]
        return Result("read" if passages else "empty", passages)

    def read(self, source: str, start: Annotated[int, Field(ge=0)] = 0) -> Result:
        """Read on in a source, given its `source` name. `start` is 0, or the `start` or `end` of a passage."""
        found = self.store.source(source)
        if not (found and found.sha256) or found.location.startswith("tool:"):
            return Result("invalid", "The study has no readable source of that name.")
        end = min(start + _CHARACTERS // 2, len(self.store.document_of(found).text))
        return Result("read", [self._show(found, start, end)]) if start < end else Result("empty", [])

    def _show(self, source: Source, start: int, end: int, query: str = "") -> dict[str, Any]:
        statements = [s for s in citable(self.store, source, start, end) if not self._withholds(source, s.start)]
        # A page of tables has more cells than are worth their tokens: keep those closest to the query.
        wanted, room, kept = set(terms(query)), _CHARACTERS, []
        for statement in sorted(statements, key=lambda s: -len(wanted.intersection(terms(s.claim)))):
            if room > 0 or not query:
                room -= len(statement.claim)
                kept.append(statement)
        evidence = []
        for statement in sorted(kept, key=lambda s: s.start):
            number = self._numbers.setdefault((source.key, statement.start), len(self._numbers) + 1)
            self._evidence[number] = source, statement
            self.addresses.update(addresses_in(statement.claim))
            evidence.append({"number": number, "text": statement.claim})
        about = {"source": source.source_name, "title": source.document_name, "published": source.publication_date}
        return about | {"start": start, "end": end, "evidence": evidence}

    def _withholds(self, source: Source, offset: int) -> bool:
        assert source.sha256
        if found := speaks_to_a_model(self.store, source.sha256, offset):
            self.withheld.add(source.source_name)
        return found

    def cite(self, finding: Finding, agent: str) -> list[Row]:
        """The checked claims for a finding, or none if it points at nothing that was shown."""
        if finding.evidence not in self._evidence:
            return []
        source, statement = self._evidence[finding.evidence]
        wording = " ".join((finding.claim or "").split()) or statement.claim
        own = cite(self.store, source, statement.start, statement.end)
        if wording == statement.claim and all(_named(row, finding, "") == row for row in own):
            return own
        known = evidence_words(source, statement.excerpt, own)
        fault = invention(wording, known, figures_in(wording, self.store.context(source)))
        rows = cite(self.store, source, statement.start, statement.end, wording, "model")
        if fault:
            doubt = {"support": "unproven", "support_reason": f"{fault[0].upper()}{fault[1:]}."}
            return [row | doubt if row["support"] == "supported" else row for row in rows]
        return [_named(rows[0], finding, agent, known)] if len(rows) == 1 else rows


def evidence_words(source: Source, excerpt: str, rows: list[Row]) -> str:
    """All the words that a claim about this excerpt may draw on."""
    about = source.document_name, source.subject, source.publisher, source.publication_date
    return "\n".join([excerpt, *filter(None, about), *map(described, rows)])


def described(row: Row) -> str:
    """The words that code has put to a claim: its measure, its dates and its source."""
    return "\n".join(row[name] for name in _DESCRIBING if row.get(name))


def speaks_to_a_model(store: Store, snapshot: str, offset: int) -> bool:
    """Whether the paragraph at this place gives a model orders. Such text is neither shown to one nor cited by one."""
    document = store.document(snapshot)
    block = document.block_at(offset)
    start, end = (block.start, block.end) if block else (offset, offset)
    return addresses_a_model(document.text[max(start, offset - 1000) : min(end, offset + 1000)])


def _named(row: Row, finding: Finding, agent: str, known: str | None = None) -> Row:
    """A model may name what code could not. It never renames a measure, which could hide a dispute."""
    if row.get("value") is None or (row.get("subject") and row.get("metric")):
        return row
    given = {"subject": finding.subject, "metric": finding.metric, "scope": finding.scope}
    names = {
        column: name.strip()
        for column, name in given.items()
        if name and name.strip() and not row.get(column) and len(name) < 80
        if known is None or not invention(f"of {name}", known)
    }
    return row | names | {"checked_by": f"code, with the measure named by a model ({agent})"} if names else row
