"""Everything that a study keeps, in one SQLite file."""

from provkit.store.store import Store

__all__ = ["Store"]
