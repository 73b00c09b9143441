"""Add to each claim how it relates to the others."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import pandas as pd

from provkit.conflicts.explanations import explanation, shown, stated_cause
from provkit.conflicts.origins import independent
from provkit.conflicts.readings import Reading, readings_of
from provkit.conflicts.relations import relate
from provkit.conflicts.series import separate
from provkit.conflicts.timing import assign_periods, known_apart
from provkit.records.columns import DISPUTED
from provkit.records.errors import ClaimError


class _Notes(NamedTuple):
    """The columns added to a row."""

    measure_id: str | None = None
    comparison_id: str | None = None
    relation: str = "standalone"
    conflict_detected: bool = False
    stated_cause: str | None = None
    stated_cause_locator: str | None = None
    possible_explanation: str | None = None
    origins: int | None = None


_DTYPES = dict.fromkeys(_Notes._fields, "str") | {"conflict_detected": "bool", "origins": "Int64"}


def annotate_conflicts(claims: pd.DataFrame) -> pd.DataFrame:
    """The same rows in the same order, with columns that say how each relates to the others.

    Rows with the same text in an optional `measure_override` column are one measure, and apart from all other rows.
    """
    if not isinstance(claims, pd.DataFrame) or "value" not in claims:
        raise ClaimError(
            "Only a mapping dataframe, with its value column, can be compared. Make one with claims_frame."
        )
    notes = [_Notes()] * len(claims)
    alone = []
    scopes: dict[Hashable, dict[str, Reading]] = defaultdict(dict)
    for label, labelled in grouped(readings_of(claims), lambda reading: reading.measure).items():
        assign_periods(labelled)
        for number, readings in enumerate(separate(labelled)):
            measure_id = _id(*sorted(label.words), label.unit, label.owner, str(number))
            periods = grouped(readings, lambda reading: reading.period)
            known = sorted(filter(None, periods), key=lambda period: period[-10:])
            for reading in periods.get("", ()):
                other = periods[known[-1]][0] if known else readings[reading is readings[0] :][:1]
                alone.append((reading, measure_id, "period_unknown", other))
            for index, period in enumerate(known):
                same = periods[period]
                for core in {core for reading in same for core in reading.meaning.cores}:
                    scopes[core, period].setdefault(measure_id, same[0])
                if len(same) > 1:
                    for reading, note in _compared(same, measure_id):
                        notes[reading.position] = note
                    continue
                near = [p for p in known[max(index - 2, 0) : index + 3] if p != period]
                apart = [periods[p][-1] for p in near if known_apart(p, period)]
                unsure = [periods[p][0] for p in (*near, "") if p in periods]
                alone.append((same[0], measure_id, "different_period" if apart else "period_unknown", apart or unsure))
    for reading, measure_id, relation, partners in alone:
        partners = [partners] if isinstance(partners, Reading) else partners
        for core in reading.meaning.cores if reading.period else ():
            if other := next((r for key, r in scopes[core, reading.period].items() if key != measure_id), None):
                relation, partners = "different_scope", [other]
        text = explanation(relation, [reading, *partners]) if partners else None
        comparison_id = _id(measure_id, reading.period) if reading.period else None
        notes[reading.position] = _Notes(
            measure_id, comparison_id, relation if partners else "standalone", possible_explanation=text, origins=1
        )
    added = {name: pd.array([note[at] for note in notes], _DTYPES[name]) for at, name in enumerate(_Notes._fields)}
    return claims.assign(**added)


def _compared(readings: Sequence[Reading], measure_id: str) -> Iterable[tuple[Reading, _Notes]]:
    relations, revisions = relate(readings)
    kinds = set(relations.values())
    kind = next(kind for kind in (*DISPUTED, "agreement") if kind in kinds)
    cause = stated_cause(readings, [new for _, new in revisions], kind == "conflict") if kind in DISPUTED else None
    in_order = sorted(readings, key=lambda reading: (reading.row.publication_date, reading.row.vintage != "replaced"))
    text = explanation(kind, *shown(in_order), cause)
    origins = independent([(reading.origin, reading.row.relevant_excerpt) for reading in readings])
    comparison_id = _id(measure_id, readings[0].period)
    notes = {
        kind: _Notes(measure_id, comparison_id, kind, kind in DISPUTED, *(cause or (None, None)), text, origins)
        for kind in kinds
    }
    return ((reading, notes[relation]) for reading, relation in relations.items())


def grouped(readings: Iterable[Reading], key: Callable[[Reading], Any]) -> dict[Any, list[Reading]]:
    groups: dict[Any, list[Reading]] = {}
    for reading in readings:
        groups.setdefault(key(reading), []).append(reading)
    return groups


def _id(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=6).hexdigest()
