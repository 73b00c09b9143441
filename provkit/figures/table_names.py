"""A cell's subject, metric and scope, from the labels around it."""

import re
from functools import lru_cache
from typing import NamedTuple

from provkit.figures.table_captions import Caption
from provkit.figures.table_labels import Label
from provkit.figures.table_layout import Role
from provkit.figures.table_words import either, has, is_a, pattern, trimmed
from provkit.figures.terms import terms
from provkit.records.figure import SCOPES


class Names(NamedTuple):
    subject: str | None
    metric: str | None
    scope: str | None


_BY_ENTITY = re.compile(rf"(?i),? \b(?:by|per|for each|of selected) (?:{either('entity_column')}|countries|companies)")
_BY_ANYTHING = re.compile(r"(?i),? \bby [a-z ,]{3,40}$")
_LESS = re.compile(r"(?i)^(?:less|add|plus|add back|of which|thereof)\b:? ?")
_ONLY_CHANGE = re.compile(rf"(?i)(?:(?:{either('change')}|percent(?:age)?|amount|total|from|in|[%$/()\s.,-]))*+")


def is_change(label: Label) -> bool:
    """Whether a column holds movements between its neighbours, and not a measure of its own."""
    return (
        has("change", label.words)
        and len(label.words) < 40
        and not has("measure", pattern("change").sub("", label.words))
    )


@lru_cache(maxsize=1 << 12)
def names_of(
    keys: tuple[tuple[Role, str], ...], sections: tuple[str, ...], column: tuple[str, ...], change: bool,
    caption: Caption, subject: str | None,
) -> Names:  # fmt: skip
    """The metric is the nearest label that names a measure, and the other labels narrow it."""
    topic, entities = _BY_ENTITY.subn("", caption.topic)
    row = [_LESS.sub("", words) or words for role, words in keys if role in ("metric", "label") and words]
    if entity := next((words for role, words in keys if role == "entity"), None):
        subject, row = (subject, [*row, entity]) if subject else (entity, row)
    elif entities and not subject and row:
        subject = row.pop()
    named = [words for role, words in keys if role == "metric" and words in row and has("measure", words)]
    column = tuple(
        words for words in column if not is_a("plain_column", words) and not (change and _ONLY_CHANGE.fullmatch(words))
    )
    if row and row[-1].lower() in ("total", "totals") and (sections or column or topic):
        row.pop()
    title = [] if caption.is_statement and not has("equity_statement", topic) else [_BY_ANYTHING.sub("", topic)]
    nearest = list(filter(None, (*named, *reversed(row), *reversed(column), *reversed(sections), *title)))
    if not nearest:
        return Names(subject, None, None)
    metric = next((words for words in nearest if has("measure", words)), None)
    if not metric or (
        metric in title and row and (sections or caption.heading or not caption.title) and subject and not entity
    ):
        metric = nearest[0]
    scope, said = [], set(terms(metric))
    for words in filter(None, (*reversed(row), *column, *reversed(sections), *title, caption.heading)):
        if words != metric and not (own := set(terms(words))) <= said or (words != metric and not own and words in row):
            scope.append(words)
            said |= own
    return Names(subject, trimmed(metric) + (" change" if change else ""), SCOPES.join(scope) or None)
