"""Research in which every figure leads back to the words or table cell behind it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from provkit.agents.budget import Budget as Budget
    from provkit.agents.claude.agent import Claude as Claude
    from provkit.agents.interface import Call as Call
    from provkit.agents.interface import Finding as Finding
    from provkit.agents.interface import Turn as Turn
    from provkit.agents.tools.declaring import Domain as Domain
    from provkit.agents.tools.declaring import tool as tool
    from provkit.agents.tools.sql import sql_tool as sql_tool
    from provkit.conflicts import annotate_conflicts as annotate_conflicts
    from provkit.conflicts import comparisons as comparisons
    from provkit.conflicts import measure_grid as measure_grid
    from provkit.evidence.support import check_claim as check_claim
    from provkit.figures import parse_figures as parse_figures
    from provkit.mapping import claims_frame as claims_frame
    from provkit.mapping import save_claims as save_claims
    from provkit.records.claim import Claim as Claim
    from provkit.records.errors import ProvkitError as ProvkitError
    from provkit.report.tables import financial_table as financial_table
    from provkit.study import Study as Study

# Names load on first use, so that the processes which read documents never import pandas or pydantic.
_HOMES = {
    "Budget": "agents.budget",
    "Call": "agents.interface",
    "Claim": "records.claim",
    "Claude": "agents.claude.agent",
    "Domain": "agents.tools.declaring",
    "Finding": "agents.interface",
    "ProvkitError": "records.errors",
    "Study": "study",
    "Turn": "agents.interface",
    "annotate_conflicts": "conflicts",
    "check_claim": "evidence.support",
    "claims_frame": "mapping",
    "comparisons": "conflicts",
    "measure_grid": "conflicts",
    "financial_table": "report.tables",
    "parse_figures": "figures",
    "save_claims": "mapping",
    "sql_tool": "agents.tools.sql",
    "tool": "agents.tools.declaring",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'provkit' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"provkit.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
