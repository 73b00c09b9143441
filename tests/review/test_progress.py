import sys
from types import SimpleNamespace

import IPython.display

from provkit.agents.interface import Event
from provkit.review.progress import Progress

EVENTS = [
    Event("planned", "<b>prices</b>"),
    Event("planned", "safety"),
    Event("tool_start", "<b>prices</b>", "search(query='$5 to $9')"),
    Event("focus_complete", "safety", None, "finished", ("a", "b")),
]


def test_a_notebook_gets_one_live_view_in_which_text_stays_text(monkeypatch):
    shown = []
    monkeypatch.setattr(IPython, "get_ipython", lambda: SimpleNamespace(kernel=None))
    monkeypatch.setattr(IPython.display, "display", shown.append)
    progress = Progress(quiet=0)
    for event in EVENTS:
        progress(event)
    (view,) = shown
    assert "&lt;b&gt;prices" in view.value and "finished, 2 claims" in view.value and 'value="1" max="2"' in view.value
    progress(Event("done"))
    assert view.comm is None


def test_a_terminal_gets_a_bar_unless_the_run_is_quick(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    for quiet, expected in ((3600, False), (0, True)):
        progress = Progress(quiet)
        for event in (*EVENTS, Event("done")):
            progress(event)
        assert ("1/2" in capsys.readouterr().err) is expected
