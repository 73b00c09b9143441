"""Items gathered by a key, in the order that they came."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from provkit.records.columns import Row

Item = TypeVar("Item")
Key = TypeVar("Key")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_column(rows: Iterable[Row], column: str) -> dict[str, list[Row]]:
    """Rows that lack the column are under the empty string."""
    return grouped(rows, lambda row: row.get(column) or "")
