"""Research in which every figure leads back to the words or table cell behind it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from provkit.conflicts import annotate_conflicts as annotate_conflicts
    from provkit.evidence import check_claim as check_claim
    from provkit.figures import parse_figures as parse_figures
    from provkit.mapping import claims_frame as claims_frame
    from provkit.records.claim import Claim as Claim
    from provkit.records.errors import ProvkitError as ProvkitError
    from provkit.report import financial_table as financial_table
    from provkit.study import Study as Study

# Names load on first use, so that the processes which read documents never import pandas or pydantic.
_HOMES = {
    "Claim": "records.claim",
    "ProvkitError": "records.errors",
    "Study": "study",
    "annotate_conflicts": "conflicts",
    "check_claim": "evidence",
    "claims_frame": "mapping",
    "financial_table": "report",
    "parse_figures": "figures",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'provkit' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"provkit.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
