"""Word lists, read from the data files in `words/`, and the helpers that build patterns from them."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    """The contents of `words/<name>.toml`."""
    return tomllib.loads((Path(__file__).parent / "words" / f"{name}.toml").read_text("utf-8"))


def listed(entries: str) -> list[str]:
    """The entries of a list written with commas or line breaks between them."""
    return [entry.strip() for entry in re.split("[,\n]", entries) if entry.strip()]


def word_set(name: str, key: str) -> frozenset[str]:
    return frozenset(listed(load(name)[key]))


def word_lists(name: str) -> dict[str, frozenset[str]]:
    """Every list of a file's `[lists]` table."""
    return {key: frozenset(listed(entries)) for key, entries in load(name)["lists"].items()}


def meanings(name: str, table: str) -> dict[str, str]:
    """Each spelling in a table of `meaning = "spelling, spelling"` lines, with its meaning."""
    return {spelling: meaning for meaning, entries in load(name)[table].items() for spelling in listed(entries)}


def any_of(entries: Iterable[str]) -> str:
    """A pattern for the longest entry that fits. Shared beginnings are tested once, which keeps long lists quick."""
    ordered = sorted(set(entries))
    branches = [
        (first if first == " " else re.escape(first)) + any_of(entry[1:] for entry in group)
        for first, group in groupby(filter(None, ordered), key=lambda entry: entry[0])
    ]
    if "" in ordered:
        return f"(?:{'|'.join(branches)})?" if branches else ""
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def spaced(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compile a pattern in which " " is any short run of white space and " ?" is an optional one."""
    return re.compile(pattern.replace(" ?", r"\s{0,12}+").replace(" ", r"\s{1,12}+"), flags)


def lowered(text: str) -> str:
    """The text in lower case, with every offset unchanged."""
    return text.replace("İ", "I").lower()
