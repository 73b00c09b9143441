"""Does an excerpt support a claim?"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from provkit.figures.context import Context
from provkit.figures.prose import figures_in
from provkit.records.figure import CellEvidence, Figure

_NO_CONTEXT = Context()


@dataclass(frozen=True)
class Check:
    """A verdict, why, and the excerpt's figure behind each figure of the claim."""

    support: Literal["supported", "contradicted", "unproven"]
    reason: str
    matches: tuple[Figure | None, ...] = field(default=(), repr=False)


def check_claim(claim: str, excerpt: str) -> Check:
    """Check a claim against an excerpt, with no study and no model."""
    return check_against(claim, excerpt)


def check_against(
    claim: str, excerpt: str, figures: Sequence[Figure] | None = None, context: Context = _NO_CONTEXT, around: str = ""
) -> Check:
    """The same check, where the excerpt's figures and its document are known."""
    known = figures_in(excerpt, context) if figures is None else figures
    if claim.split() == excerpt.split():
        return Check("supported", "The excerpt says this in the same words.", tuple(known))
    matches = tuple(next((g for g in known if g.value == f.value), None) for f in figures_in(claim, context))
    if CellEvidence.parse(excerpt) and any(matches):
        return Check("supported", "The cell holds this figure.", matches)
    return Check("unproven", "The claim is not in the excerpt's words.", matches)
