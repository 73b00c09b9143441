"""Which unit and scale apply to a cell: its own, its row's, its column's, its section's, or the table's."""

from typing import NamedTuple

from provkit.figures.table_cells import Amount, Units
from provkit.figures.table_labels import Label
from provkit.figures.table_words import has
from provkit.figures.terms import terms


class Setting(NamedTuple):
    """What holds for a whole table."""

    line: Units
    currency: str | None  # from the unit line, or the one sign that the cells print
    finely_printed: bool  # most cells have two or more decimals, so these do not mark an amount per share
    scale_expected: bool  # the document scales its tables, so one without a unit line may have lost it


_WHOLE_SHARES = 6  # digits: a count this long is not in thousands or millions unless a line says so


def unit_of(amount: Amount, labels: tuple[Label, ...], mark: str | None, table: Setting) -> tuple[str | None, int]:
    """The unit and power of ten. `labels` run from nearest to farthest; `mark` is a sign printed higher up the column.

    Where the scale cannot be established, the unit is None and the number stays as printed.
    """
    if amount.unit:
        return amount.unit, amount.power or 0
    stated = [label.units for label in labels if label.units]
    own = Units(*(next((v for v in values if v), None) for values in zip(*stated, strict=True)))  # type: ignore[arg-type]
    line = table.line
    currency = amount.currency or own.currency or (mark if mark != "%" else None) or table.currency
    kind, noun = _kind(amount, labels)
    power = amount.power or own.power
    if own.unit and not amount.currency:
        per = own.per or (noun if kind == "per" else None)
        return f"{own.unit}/{per}" if per else own.unit, 0 if own.unit == "%" else power or 0
    if kind == "per" or own.per:
        priced = amount.currency or own.currency or noun == "share" or (mark and mark != "%")
        per = own.per or noun
        return (f"{currency}/{per}" if currency else None) if priced else f"per {per}", power or 0
    if kind == "percent" or (mark == "%" and not (amount.currency or any(own)) and kind in (None, "unscaled")):
        return "%", 0
    if kind == "shares":
        known = power or line.share_power
        if known is None and line.power and len(amount.digits) < _WHOLE_SHARES:
            return None, 0
        return "shares", known or 0
    if power:
        return (noun or None) if kind else currency, power
    spared = line.exceptions and not amount.currency and _is_spared(labels, line.exceptions)
    if kind in ("counted", "headcount"):
        is_money_line = line.currency or spared or (kind == "headcount" and table.currency)
        return noun or None, 0 if is_money_line else line.power or 0
    if kind == "unscaled" or spared:
        return line.unit if line.unit == "%" else None, 0
    if own.currency and not (line.power and amount.decimals < 2):
        return currency, 0
    if not line.power:
        unit = line.unit or amount.currency or line.currency or (mark if _is_money(labels) else None)
        if unit and not any(line) and table.scale_expected and len(amount.digits) < _WHOLE_SHARES + amount.decimals + 1:
            return None, 0
        return f"{unit}/{line.per}" if unit and line.per else unit or (line.per and f"per {line.per}"), 0
    if amount.decimals > 1 and not table.finely_printed:
        per_share = currency and any(
            "share" in label.words.lower() or "dilut" in label.words.lower() for label in labels
        )
        return f"{currency}/share" if per_share else None, 0
    return (None if amount.currency else line.unit) or currency, line.power


def _kind(amount: Amount, labels: tuple[Label, ...]) -> tuple[str | None, str]:
    """The nearest kind that the cell's own look does not rule out."""
    for depth, label in enumerate(labels):
        if label.kind == "per":
            if amount.decimals > 1 or label.units or (depth < 2 and len(amount.digits) < 5):
                return label.kind, label.noun
        elif label.kind and not amount.currency and not (label.units and label.units.currency):
            if label.kind != "percent" or len(amount.digits) - amount.decimals < 5:
                return label.kind, label.noun
    return None, ""


def _is_spared(labels: tuple[Label, ...], exceptions: str) -> bool:
    """Whether "except …" names this line."""
    words = {term for label in labels[:2] for term in terms(label.words)}
    items = (set(terms(item)) - _VAGUE for item in exceptions.replace(" and ", ",").split(","))
    return any(item and item <= words for item in items if not item & _SHARE)


def _is_money(labels: tuple[Label, ...]) -> bool:
    return any(has("flow", label.words) or has("balance", label.words) or has("price", label.words) for label in labels)


_VAGUE, _SHARE = set(terms("data amounts figures information count number")), set(terms("share"))
