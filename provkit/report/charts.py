"""A measure through time, by measurement period."""

import io
import warnings
from collections.abc import Iterable
from datetime import date
from itertools import cycle
from math import ceil
from typing import NamedTuple

from provkit.figures.writing import amounts, in_unit
from provkit.records.columns import DISPUTED, Row
from provkit.records.groups import by_column, grouped
from provkit.report import wording as say
from provkit.report.tables import by_measure, months_in

_FEWEST_PERIODS = 3
_MOST_LABELS = 8
_SCALES = ("million", "billion", "trillion")
_COLOURS = ("#17566e", "#b0601a", "#5c7f3a", "#7a4f8f", "#a33b4e", "#66707a")
_CLEAR = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
_STYLE = {
    "font.family": "sans-serif", "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8.5, "text.parse_math": False, "text.color": "#1d2733", "xtick.color": "#5b6673",
    "axes.edgecolor": "#b9c0c8", "axes.spines.top": False, "axes.spines.right": False, "axes.spines.left": False,
    "svg.fonttype": "none", "svg.hashsalt": "provkit",
}  # fmt: skip


class Point(NamedTuple):
    day: int
    value: float
    label: str
    origin: str
    disputed: bool


def series_in(rows: Iterable[Row]) -> list[list[Row]]:
    """Each measure with three or more periods of one length: a quarter is never drawn beside a year."""
    found = []
    for measure in by_measure(row for row in rows if row.get("value") is not None and row.get("period_end")):
        lengths = grouped(measure, months_in)
        found += [same for same in lengths.values() if len(by_column(same, "comparison_id")) >= _FEWEST_PERIODS]
    return found


def _day(iso: str) -> int:
    return date.fromisoformat(iso[:10]).toordinal()


def points_of(series: list[Row]) -> list[Point]:
    days = {row["comparison_id"]: _day(row["period_end"]) for row in series}
    values = [in_unit(row["value"], row["unit"], series[0]["unit"]) for row in series]
    points = (
        Point(days[row["comparison_id"]], value, label, say.origin(row), row["relation"] in DISPUTED)
        for row, value, label in zip(series, values, amounts(series), strict=True)
    )
    return sorted(set(points))


def strokes(points: list[Point], origin: str) -> list[list[Point]]:
    """One publisher's undisputed points, in stretches that break at each period whose value is in dispute."""
    found: list[list[Point]] = [[]]
    for point in points:
        if point.origin == origin and point.disputed:
            found.append([])
        elif point.origin == origin:
            found[-1].append(point)
    return [stroke for stroke in found if stroke]


def chart(series: list[Row]) -> bytes:
    """The series as SVG, the same bytes every time."""
    from matplotlib import style  # most reports have no series, and need not pay for the import
    from matplotlib.figure import Figure

    points = points_of(series)
    periods = {_day(row["period_end"]): say.period(row) for row in {r["comparison_id"]: r for r in series}.values()}
    ticks = sorted(periods)[:: -(-len(periods) // _MOST_LABELS)]
    scale = next((word for word in _SCALES if all(point.label.endswith(word) for point in points)), None)
    with style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore"):  # glyphs are the browser's job
        figure = Figure(figsize=(4.6, 2.7))
        axes = figure.subplots()
        marks = {}
        for origin, colour in zip(dict.fromkeys(point.origin for point in points), cycle(_COLOURS)):
            name = origin if len(origin) <= 28 else origin[:27] + "…"
            for stroke in strokes(points, origin):
                (marks[name],) = axes.plot(*zip(*(p[:2] for p in stroke), strict=True), "o-", color=colour, ms=4.5)
            if disputed := [point[:2] for point in points if point.origin == origin and point.disputed]:
                (marks[f"{name} (disputed)"],) = axes.plot(*zip(*disputed, strict=True), "D", color=colour, mfc="w")
        axes.vlines([p.day for p in points], 0, [p.value for p in points], color="#dde1e6", linewidth=1, zorder=0)
        for tick in ticks:
            here = sorted((point for point in points if point.day == tick), key=lambda point: point.value)
            disputed_low = here[:1] if here[0].disputed or here[-1].disputed else []
            for point, rise in zip([here[-1], *disputed_low], (7, -15), strict=False):
                label = point.label.replace(f" {scale}", "") if scale else point.label
                axes.annotate(label, point[:2], (0, rise), textcoords="offset points", ha="center", bbox=_CLEAR)
        short = max(map(len, periods.values())) <= 12
        axes.set_xticks(ticks, [periods[tick] if short else _ending(tick) for tick in ticks])
        axes.set_yticks([])
        axes.margins(x=0.14, y=0.14)
        axes.set_ylim(bottom=0 if min(point.value for point in points) >= 0 else None)
        axes.set_title(f"in {scale}s" if scale else "", loc="left", fontsize=7.5, color="#5b6673", pad=2)
        figure.legend(list(marks.values()), list(marks), loc="lower left", frameon=False, fontsize=7.5, ncols=2)
        figure.subplots_adjust(0.02, min(0.17 + 0.06 * ceil(len(marks) / 2), 0.6), 0.98, 0.94)
        saved = io.BytesIO()
        figure.savefig(saved, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return saved.getvalue()


def _ending(last_day: int) -> str:
    return "to " + say.day(date.fromordinal(last_day).isoformat()[:7]).replace(" ", "\n")
