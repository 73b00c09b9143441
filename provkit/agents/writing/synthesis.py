"""Claims into prose in which every sentence carries its ids."""

from typing import Any

import pandas as pd

from provkit.agents.writing.dossier import Dossier
from provkit.agents.writing.summary import local_summary, with_coverage
from provkit.records.errors import ProvkitError
from provkit.records.synthesis import Synthesis
from provkit.store import Store

_LEADING = 20  # claims of each focus, from which the local writer chooses


def synthesize(store: Store, question: str, claims: pd.DataFrame, agent: Any = "local") -> Synthesis:
    """A summary of annotated, reportable claims that are given best first. Claude also writes sections."""
    if agent != "local":
        from provkit.agents.claude.agent import Claude, agent_named  # a local report need not pay for these imports
        from provkit.agents.writing.writer import Writer

        if not isinstance(claude := agent_named(agent), Claude):
            raise ProvkitError('A report is written by "local", "claude" or pk.Claude(...).')
        if (dossier := Dossier(store, claims)).rows:
            return Writer(claude, store, question, dossier).write()
    leading = set(claims.groupby("focus", dropna=False).head(_LEADING)["claim_id"])
    dossier = Dossier(store, claims, leading)
    return with_coverage(Synthesis(local_summary(dossier, leading)), dossier)
