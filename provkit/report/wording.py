"""How a claim's figure, period, source and states are put into words, for the report and the panel alike."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from babel.numbers import get_currency_symbol, is_currency

from provkit.figures.units import convert
from provkit.records.columns import Row
from provkit.records.source import public_name

NO_PERIOD = "period not stated"
_SCALES = ((12, " trillion"), (9, " billion"), (6, " million"), (3, " thousand"))
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ISO_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?")
_QUOTE = {
    "found": ("quote found", "good"),
    "near_miss": ("quote differs", "bad"),
    "not_found": ("quote not found", "bad"),
    "unchecked": ("quote unchecked", "warn"),
}
_SUPPORT = {"supported": "good", "contradicted": "bad", "unproven": "warn"}
_REVIEW = {
    "pending": ("unreviewed", "plain"),
    "accepted": ("accepted", "good"),
    "rejected": ("rejected", "bad"),
    "stale": ("review stale", "warn"),
}
_READ_BY_CODE = {"provkit": "machine-read", "tool": "from a data tool", "fallback": "fallback, not a finding"}


class State(NamedTuple):
    label: str
    tone: str  # good, warn, bad or plain
    reason: str


def states(row: Row) -> tuple[State, State, State]:
    """Quote, support and review: three facts, never one."""
    quote = State(*_QUOTE.get(row.get("quote") or "", _QUOTE["unchecked"]), row.get("quote_reason") or "")
    verdict, reason = row.get("support") or "unproven", row.get("support_reason") or ""
    made_by, checked_by = row.get("made_by"), row.get("checked_by") or "code"
    if made_by == "fallback" or (verdict == "supported" and made_by in _READ_BY_CODE):
        # A parser cannot vouch for itself, so its own reading is never shown as "supported".
        label, tone = _READ_BY_CODE[row["made_by"]], "warn" if made_by == "fallback" else "plain"
    elif verdict == "supported" and quote.tone != "good":
        label, tone = "supported only by the excerpt given", "warn"
    else:
        label, tone = verdict, _SUPPORT.get(verdict, "warn")
    if checked_by != "code":
        label += " (measure named by a model)" if checked_by.startswith("code") else " (a model’s verdict)"
    support = State(label, tone, reason)
    why_stale = "The figure or its evidence changed after it was reviewed." * (row.get("review") == "stale")
    return quote, support, State(*_REVIEW.get(row.get("review") or "", _REVIEW["pending"]), why_stale)


def standing(row: Row) -> str:
    """The three states in a phrase, such as "machine-read, unreviewed"."""
    quote, *others = states(row)
    cut_by_code = row.get("made_by") in _READ_BY_CODE and quote.tone == "good"
    return ", ".join(state.label for state in (others if cut_by_code else (quote, *others)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def day(iso: str | None) -> str:
    """A date at the precision that it was given: "15 Jun 2024", "Jun 2024", "2024" or "undated"."""
    if not (match := _ISO_DATE.match(iso or "")):
        return iso or "undated"
    return f"{(match[3] or '').lstrip('0')} {_MONTHS[int(match[2]) - 1]} {match[1]}".strip()


def dated(row: Row) -> str:
    """When the source spoke."""
    if row.get("made_by") in ("tool", "fallback") and row.get("retrieved_at"):
        return f"retrieved {day(row['retrieved_at'])}"
    return f"published {day(row['publication_date'])}" if row.get("publication_date") else "undated"


def period(row: Row) -> str:
    return row.get("measurement_period") or days(row) or NO_PERIOD


def days(row: Row) -> str:
    return " to ".join(day(iso) for iso in dict.fromkeys((row.get("period_start"), row.get("period_end"))) if iso)


def measure(row: Row) -> str:
    if not row.get("metric"):
        return str(row.get("claim") or "")
    name = ": ".join(filter(None, (row.get("subject"), row["metric"])))
    name = name[0].upper() + name[1:] if name.partition(" ")[0].islower() else name  # but eBay stays eBay
    return f"{name} ({row['scope']})" if row.get("scope") else name


def details(row: Row) -> str:
    """The rest of a claim's row in one line: its figure as it was understood, any doubts, and who reviewed it."""
    parts = []
    if row.get("value") is not None:
        span = days(row) if row.get("measurement_period") else ""
        parts = [amount(row), row.get("metric") and measure(row), period(row) + f" ({span})" * bool(span)]
    labelled = {"citing": "attributed_to", "collected": "collection_date", "reviewer": "reviewer", "note:": "note"}
    parts += [f"{label} {row[name]}" for label, name in labelled.items() if row.get(name)]
    parts += [state.reason for state in states(row) if state.tone in ("warn", "bad")]
    return " · ".join(filter(None, (*parts, f"claim {row['claim_id']}")))


def document(row: Row) -> str:
    return public_name(row.get("document_name") or "") or address(row)


def address(row: Row) -> str:
    """A file's name within the folder added, or a URL without its secrets."""
    return public_name(row.get("source_name") or row.get("source_url") or "")


def link(row: Row) -> str | None:
    url = (row.get("source_url") or "").strip()
    return public_name(url) if url.lower().startswith(("http://", "https://")) else None


def origin(row: Row) -> str:
    """Whose figure it is."""
    return row.get("attributed_to") or row.get("publisher") or document(row)


def in_unit(value: float, unit: str | None, wanted: str | None) -> float:
    """A value in another unit of the same kind."""
    if unit == wanted:
        return value
    zero, one = convert(0.0, wanted)[0], convert(1.0, wanted)[0]
    return (convert(value, unit)[0] - zero) / (one - zero)


def amounts(rows: Sequence[Row]) -> list[str]:
    """The figures of one measure in one unit and scale, each with the digits that its source printed."""
    unit = rows[0].get("unit")
    if any(row.get("unit") != unit and convert(1, row.get("unit"))[1] != convert(1, unit)[1] for row in rows):
        return [amount(row) for row in rows]
    figures = [_digits(row, unit) for row in rows]
    power, word = _scale(figures, unit)
    if power == 3:  # $412,500 thousand reads better as $412.5 million, and $467 million must not gain zeros
        trimmed = [[number.normalize() for number in numbers] for numbers in figures]
        if _scale(trimmed, unit)[0] >= 6 or len({row.get("precision") for row in rows}) > 1:
            figures, (power, word) = trimmed, (6, " million")
    return [
        " ".join(filter(None, (row.get("bound"), " to ".join(_written(n.scaleb(-power), word, unit) for n in numbers))))
        for row, numbers in zip(rows, figures, strict=True)
    ]


def amount(row: Row) -> str:
    return amounts([row])[0] if row.get("value") is not None else ""


def _scale(figures: list[list[Decimal]], unit: str | None) -> tuple[int, str]:
    """The largest scale that shows every significant digit within two decimals."""
    finest = min(int(number.as_tuple().exponent) for numbers in figures for number in numbers)
    largest = max(number.adjusted() for numbers in figures for number in numbers)
    scales = [(power, word) for power, word in _SCALES if largest >= max(power, 6) and finest >= power - 2]
    return scales[0] if scales and (_symbol(unit) or scales[0][0] > 3) else (0, "")


def _digits(row: Row, unit: str | None) -> list[Decimal]:
    """The value, and the top of its range, with an exponent that says which digit is the last significant one."""
    numbers = []
    for value in (row["value"], row.get("value_high")):
        if value is not None:
            number = Decimal(f"{in_unit(value, row.get('unit'), unit):.15g}").normalize()
            if row.get("precision") and row.get("unit") == unit and number.is_finite():
                last = Decimal(f"{row['precision']:.3g}").adjusted()
                if number.adjusted() - 15 < last < int(number.as_tuple().exponent):
                    number = number.quantize(Decimal(1).scaleb(last))
            numbers.append(number)
    return numbers


def _written(number: Decimal, scale: str, unit: str | None) -> str:
    sign, digits = "-" * (number < 0), f"{abs(number):,f}{scale}"
    if unit and (symbol := _symbol(unit)):
        per = unit.partition("/")[2]
        return f"{sign}{symbol}{digits}" + (f" per {per}" if per else "")
    return f"{sign}{digits}{unit if unit == '%' else f' {unit}' if unit else ''}"


@cache
def _symbol(unit: str | None) -> str:
    code = (unit or "").partition("/")[0]
    if not (len(code) == 3 and code.isupper() and is_currency(code)):
        return ""
    symbol = get_currency_symbol(code, "en_US")
    return symbol if len(symbol) == 1 and code != "JPY" else f"{code} "  # a bare ¥ could be yen or yuan
