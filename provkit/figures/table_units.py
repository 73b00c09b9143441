"""Which unit and scale apply to a cell: its own, its row's, its column's, its section's, or the table's."""

from functools import lru_cache
from typing import NamedTuple

from provkit.figures.table_cells import Amount, Units
from provkit.figures.table_labels import Kind, Label
from provkit.figures.table_words import has
from provkit.figures.terms import terms

_VAGUE, _SHARE = set(terms("data amounts figures information count number")), set(terms("share"))
_UNSCALED_DIGITS = 7  # a whole number this long is not in thousands or millions unless a line says so


class Setting(NamedTuple):
    """What holds for a whole table, or for a column with a unit line of its own."""

    line: Units
    currency: str | None  # from the unit line, or the one sign that the cells print
    cents_stand_out: bool  # two decimals are rare here, so they mark an amount that is not in millions
    scale_expected: bool  # the document scales its tables, so one without a unit line has lost it


def unit_of(amount: Amount, labels: tuple[Label, ...], mark: str | None, table: Setting) -> tuple[str | None, int]:
    """The unit and power of ten. `labels` run from nearest to farthest; `mark` is a sign printed higher up the column.

    Where the scale cannot be established, the unit is None and the number stays as printed.
    """
    line, money_above = table.line, mark if mark != "%" else None
    own = next((label.units for label in labels if label.units), None) or Units()
    whole_digits = len(amount.digits.lstrip("-")) - amount.decimals
    kind, noun = _kind(amount, whole_digits, labels, money_above, bool(line.power))
    currency = amount.currency or own.currency or money_above or table.currency
    per, power = own.per or (noun if kind == "per" else None), amount.power or own.power or 0
    if amount.unit:
        return f"{amount.unit}/{per}" if per and amount.unit in ("pence", "cents") else amount.unit, amount.power or 0
    if own.unit and not amount.currency:
        return f"{own.unit}/{per}" if per and own.unit != "%" else own.unit, power
    if per:
        priced = amount.currency or own.currency or money_above or per == "share"
        return (currency and f"{currency}/{per}") if priced else f"per {per}", power
    if kind == "percent" or (mark == "%" and not (amount.currency or any(own)) and kind in (None, "unscaled")):
        return "%", 0
    if kind == "shares":
        unknown = not power and line.power and line.share_power is None and whole_digits < _UNSCALED_DIGITS
        return None if unknown else "shares", power or line.share_power or 0
    if power:
        return (noun or None) if kind else currency, power
    spared = line.exceptions and not amount.currency and _is_spared(labels[:2], line.exceptions)
    if kind in ("counted", "headcount"):
        is_for_money = (
            line.currency or spared or (kind == "headcount" and table.currency) or noun in line.exceptions.split()
        )
        return noun or None, 0 if is_for_money else line.power or 0
    if kind == "unscaled" or spared:
        return line.unit if not line.power else None, 0
    if not line.power or (own.currency and amount.decimals > 1):
        unit = amount.currency or own.currency or line.unit or line.currency or (mark if _is_money(labels) else None)
        if table.scale_expected and not any(line) and not any(own) and amount.decimals < 2:
            return unit if whole_digits >= _UNSCALED_DIGITS else None, 0
        return f"{unit}/{line.per}" if unit and line.per else unit or (line.per and f"per {line.per}"), 0
    if amount.decimals > 1 and table.cents_stand_out:
        return f"{currency}/share" if currency and any(
            has("per_share_hint", label.words) for label in labels
        ) else None, 0
    return (None if amount.currency else line.unit) or currency, line.power


def _kind(
    amount: Amount, whole_digits: int, labels: tuple[Label, ...], money_above: str | None, scaled: bool
) -> tuple[Kind | None, str]:
    """The nearest kind that the cell's own look does not rule out. A section or title counts for less than a row."""
    for depth, label in enumerate(labels):
        near, is_money = depth < 2, amount.currency or (label.units and label.units.currency)
        match label.kind:
            case None:
                continue
            case "per":
                fits = (
                    amount.decimals > 1
                    or bool(amount.unit)
                    or any(one.units for one in labels[: depth + 1])
                    or (near and whole_digits < 5)
                )
            case _ if is_money:
                fits = False
            case "percent":
                fits = whole_digits < 5 and (near or not money_above)
            case "unscaled":
                fits = near and (not scaled or (whole_digits < 3 and bool(amount.decimals or not money_above)))
            case "shares":
                fits = True
            case _:
                fits = near or not money_above
        if fits:
            return label.kind, label.noun
    return None, ""


@lru_cache(maxsize=1024)
def _is_spared(labels: tuple[Label, ...], exceptions: str) -> bool:
    """Whether "except …" names this line."""
    words = {term for label in labels for term in terms(label.words)}
    items = (set(terms(item)) - _VAGUE for item in exceptions.replace(" and ", ",").split(","))
    return any(item and item <= words for item in items if not item & _SHARE)


def _is_money(labels: tuple[Label, ...]) -> bool:
    return any(has(key, label.words) for label in labels for key in ("flow", "balance", "price"))
