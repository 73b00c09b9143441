"""A run's progress as it happens: a live list in JupyterLab, and a bar in a terminal."""

import sys
import time
from html import escape
from typing import Any

from tqdm import tqdm

from provkit.agents.interface import Event

_QUIET = 1.0  # seconds: a quicker run shows nothing


class Progress:
    """A listener for `on_event`. It clears itself when the run is done."""

    def __init__(self, quiet: float = _QUIET) -> None:
        self._show_from = time.monotonic() + quiet
        self._states: dict[str, str] = {}
        self._finished = 0
        self._view: Any = None

    def __call__(self, event: Event) -> None:
        count = f"{len(event.claim_ids)} claim{'s' * (len(event.claim_ids) != 1)}"
        states = {
            "planned": "waiting",
            "focus_start": "working",
            "tool_start": f"calling {event.name}",
            "tool_complete": f"working; {event.name}: {event.status}",
            "focus_complete": f"{event.status}, {count}",
        }
        if event.focus and event.kind in states:
            self._states[event.focus] = states[event.kind]
        self._finished += event.kind == "focus_complete"
        if event.kind == "done":
            if self._view is not None:
                self._view.close()
        elif self._view is not None or time.monotonic() >= self._show_from:
            self._draw(event)

    def _draw(self, event: Event) -> None:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if hasattr(shell, "kernel"):
            if self._view is None:
                import ipywidgets
                from IPython.display import display

                self._view = ipywidgets.HTML()
                display(self._view)  # type: ignore[no-untyped-call]
            self._view.value = self.html()
        else:
            if self._view is None:
                self._view = tqdm(desc="Researching", unit="focus", leave=False, disable=None)
            self._view.total, self._view.n = len(self._states), self._finished
            self._view.set_postfix_str("".join(filter(str.isprintable, event.name or event.focus or ""))[:50])

    def html(self) -> str:
        lines = "".join(f"<li><b>{escape(focus)}</b>: {escape(state)}</li>" for focus, state in self._states.items())
        bar = f'<progress aria-label="Focuses finished" value="{self._finished}" max="{len(self._states)}"></progress>'
        hint = "Interrupt the kernel to stop and keep what is finished."
        return f'<div class="tex2jax_ignore mathjax_ignore" role="status">{bar} {hint}<ul>{lines}</ul></div>'
