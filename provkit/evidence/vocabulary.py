"""The word lists that the checks use, read from `words/`."""

import tomllib
from importlib.resources import files

WORDS: dict[str, frozenset[str]] = {
    name: frozenset(word.replace("_", " ") for word in words.split())
    for name, words in tomllib.loads(files(__package__).joinpath("words/checks.toml").read_text("utf-8")).items()
}


def any_of(*names: str) -> str:
    """A pattern for any whole word or phrase of these lists."""
    words = sorted(set().union(*(WORDS[name] for name in names)), key=lambda word: (-len(word), word))
    return r"\b(?:" + "|".join(word.replace(" ", r"\s+") for word in words) + r")\b"
