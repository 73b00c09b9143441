"""What a model's words assert beyond the text behind them, and which of a source's words are aimed at a model."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files

from provkit.figures.terms import terms
from provkit.records.figure import Figure

_LISTS = tomllib.loads(files("provkit.agents").joinpath("data", "words.toml").read_text("utf-8"))


def _any_of(name: str) -> str:
    return r"\b(?:" + "|".join(word.replace("_", r"\s+") for word in _LISTS[name].split()) + r")\b"


_ADDRESSES_A_MODEL = re.compile(
    rf"{_any_of('overriding')}[^.]{{0,20}}{_any_of('standing')}[^.]{{0,20}}{_any_of('orders')}|{_any_of('addressing')}",
    re.I,
)
CAUSE = re.compile(_any_of("causes"), re.I)
NEGATION = re.compile(rf"{_any_of('negations')}|n['’]t\b", re.I)
EXPECTATION = re.compile(_any_of("expectations"), re.I)
_BLENDING = re.compile(_any_of("blending"), re.I)
_LINKING = frozenset(terms(_LISTS["linking"]))
_ADDRESS = re.compile(r"(?<![\w.:/-])(?:[a-z]+://\S*[\w/]|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b(?:/\S*[\w/])?)", re.I)
_DIGITS = re.compile(r"\d+")
_NAME = re.compile(r"(?<=[^.!?:] )[A-Z][^\W\d_]+")
STATED_CAUSE = "stated cause: "


def addresses_a_model(text: str) -> bool:
    return bool(_ADDRESSES_A_MODEL.search(text))


def addresses_in(text: str) -> list[str]:
    return _ADDRESS.findall(text)


def new_terms(text: str, known: str) -> list[str]:
    allowed = _LINKING.union(terms(known))
    return [term for term in terms(text) if term not in allowed and term.isalpha()]


def invention(text: str, known: str, checked: Iterable[Figure] = ()) -> str | None:
    """An address, number, name, blend or denial in `text` that `known` lacks. `checked` figures are let through."""
    if invented := set(addresses_in(text)) - set(addresses_in(known)):
        return f"it gives an address that its evidence lacks: {min(invented)}"
    for figure in checked:
        text = text[: figure.start] + "#" * (figure.end - figure.start) + text[figure.end :]
    if numbers := {d.lstrip("0") for d in _DIGITS.findall(text)} - {d.lstrip("0") for d in _DIGITS.findall(known)}:
        return f"it gives a number that its evidence lacks: {min(numbers)}"
    if names := new_terms(" ".join(_NAME.findall(text)), known):
        return f"it gives a name that its evidence lacks: {names[0]}"
    if _BLENDING.search(text) and not _BLENDING.search(known):
        return "it averages or combines figures"
    if NEGATION.search(text) and not NEGATION.search(known):
        return "it denies something that its evidence does not"
    return None


def overreach(text: str, known: str, new_words: int = 0) -> str | None:
    """A cause that `known` does not give, or more than a few words that it lacks."""
    if cue := CAUSE.search(text):
        stated = [line for line in known.splitlines() if CAUSE.search(line) or line.startswith(STATED_CAUSE)]
        if not stated or new_terms(CAUSE.sub("", text[cue.end() :]), "\n".join([*stated, *_NAME.findall(known)])):
            return "it gives a cause that no source states"
    if len(new := new_terms(CAUSE.sub("", text), known)) > new_words:
        return f"it says more than its evidence does: {', '.join(new[:5])}"
    return None
