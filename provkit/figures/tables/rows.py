"""The labels of each row of figures: its own, with wrapped lines joined, and those of the sections above it."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from provkit.figures.context import Context
from provkit.figures.tables.cells import Units
from provkit.figures.tables.headers import Entry, Panel, Role, Row
from provkit.figures.tables.labels import NO_LABEL, Label, read_label
from provkit.figures.tables.periods import NEVER
from provkit.figures.tables.words import either, has, is_a, joined, pattern

Key = tuple[Role, Label]


class Line(NamedTuple):
    keys: tuple[Key, ...]  # the labels beside the figures
    sections: tuple[Label, ...]  # outermost first
    values: list[Entry]
    number: int | None

    @property
    def label(self) -> Label:
        return self.keys[0][1] if self.keys else NO_LABEL


@dataclass
class _Section:
    label: Label
    indent: float
    inner: float | None = None  # the indent of its first row
    holds_balances: bool = False  # it began with a dated row, so the next one does not end it


_UNFINISHED = re.compile(rf"(?:{either('joining')}|[,/]|\w-)$", re.I)
_TOTAL = re.compile(r"(?:sub-?)?totals?\b|net cash\b", re.I)
_HANGS = re.compile(r"of which|thereof|(?:as (?:a )?)?(?:%|percent)", re.I)
_REMARK = re.compile(rf"(?i){either('no_section')}|[0-9],[0-9]{{3}}\b(?<!,000)|[:—–] ?[0-9][0-9,]*+(?: and [0-9,]++)?$")
_ERROR = re.compile(r"\(-?[0-9]{0,2}[.,][0-9]++\)\**")  # bracketed under an estimate: its spread, and not a negative
_NAMES_ITS_SIZE = re.compile(r"[$€£¥] ?[0-9]|[0-9] [mb]illion")  # two loans may have one name
_LONGEST_KEY, _DEEPEST = 60, 6
_SLACK = 1.0  # indents closer than this are the same


def is_total(label: Label) -> bool:
    return not label.text or bool(_TOTAL.match(label.words))


def lines_of(panel: Panel, wraps: bool, context: Context) -> list[Line]:
    lines: list[Line] = []
    sections: list[_Section] = []
    standing: dict[bool, Label] = {}  # a period or a unit line between the rows holds until the next one
    periods, usual = 0, set[str]()  # how many periods have headed rows, and the sections under the first
    rows = _unwrapped(panel.body) if wraps else panel.body
    group: dict[int, Key] = {}  # the names of the groups that the last row was in, by column
    inner = {row.entries[0].first for row in rows if row.has_values}  # columns in which some row has its first label
    for index, (entries, indent, number, has_values) in enumerate(rows):
        values = [entry for entry in entries if entry.first and entry.last in panel.columns]
        own = _keys(entries, panel, inner, context)
        keys = tuple(own.values())
        if len(entries) == 1 and values and not has_values and not any(map(str.isdecimal, values[0].text)):
            keys, values, indent = (("label", read_label(values[0].text, context, True)),), [], 0
        label = keys[0][1] if keys else NO_LABEL
        if not values:
            group = own if len(entries) > 1 and not entries[0].first else group
            if len(keys) == 1 and label.units and not label.words and sections and sections[-1].inner is None:
                above = sections[-1].label
                sections[-1].label = above._replace(text=f"{above.text} {label.text}", units=label.units)
            elif len(keys) == 1 and not label.words and (any(label.when) or label.units):
                standing[any(label.when)] = label
                periods += any(label.when)
                sections = [section for section in sections if section.inner is None]
            elif len(keys) == 1 and not (_REMARK.search(label.text) and not label.text.endswith(":")):
                if periods < 2:
                    usual.add(label.words)
                elif label.words not in usual and has("change", label.words):  # it compares the periods above it
                    standing.pop(True, None)
                dated = read_label(label.text, context)
                is_dated = dated.when.day or is_a("change", dated.words)
                _open(sections, _Section(dated._replace(kind=label.kind) if is_dated else label, indent))
            continue
        if not (keys or context.subject) and all(_ERROR.fullmatch(entry.text) for entry in values):
            continue
        if keys:  # a group's name is printed on its first row only
            own = {at: key for at, key in group.items() if at < entries[0].first} | own
            keys, group = tuple(own.values()), dict(list(own.items())[:-1])
        totals = is_total(label)
        in_cents = all(entry.amount.decimals > 1 for entry in values if entry.amount)
        while keys and sections and _has_ended(sections[-1], label, indent, in_cents):
            sections.pop()
        for section in sections:
            if section.inner is None:
                section.inner, section.holds_balances = indent, bool(label.when.day) or has("opening", label.words)
        if not has("identifier", label.words) or not all(
            entry.text.isdecimal() and len(entry.text) > 3 for entry in values
        ):
            lines.append(Line(keys, (*standing.values(), *(section.label for section in sections)), values, number))
        following = rows[index + 1] if index + 1 < len(rows) else None
        if not context.subject and label.words and following and following.indent > indent + _SLACK:
            # Statistics indent the parts under their total. Accounts indent the total itself.
            if not following.entries[0].first and not _TOTAL.match(following.entries[0].text):
                sections.append(_Section(label._replace(when=NEVER), indent))
        elif totals and sections and (not keys or indent + _SLACK >= (sections[-1].inner or 0)):
            sections.pop()
    return _with_parents(lines)


def _keys(entries: list[Entry], panel: Panel, inner: set[int], context: Context) -> dict[int, Key]:
    keys: dict[int, Key] = {}
    for entry in entries:
        if entry.first and entry.last in panel.columns:
            continue
        role, name = panel.roles.get(entry.first, ("reference", ""))
        # A company's further columns of words are remarks. In a data file they are further dimensions.
        is_remark = keys and role == "label" and (context.subject or len(entry.text) > _LONGEST_KEY)
        is_after = entry.first > min(panel.columns, default=0) and entry.first not in inner
        is_aside = is_after or len(entry.text) > _LONGEST_KEY or entry.text[0] in "$€£¥"
        if role == "reference" or (is_remark and is_aside):
            continue
        label = read_label(entry.text, context, True)
        if role == "period" and label.is_measure:  # the corner names the columns' periods, and not these rows
            role = "label"
        is_other_date = role != "period" and entry.first and any(label.when) and not label.words  # a launch, a maturity
        if role == "unit":
            label = label._replace(words="", units=label.units or Units(unit=entry.text))
        elif name and (
            is_other_date or (entry.amount and not any(label.when) and (role == "condition" or not entry.amount.unit))
        ):
            role, label = "condition", Label(entry.text, f"{name} {entry.text}")
        keys[entry.first] = "condition" if is_remark else role, label
    return keys


def _unwrapped(rows: list[Row]) -> list[Row]:
    whole: list[Row] = []
    for row in rows:
        above = whole[-1] if whole else None
        if (
            above
            and not (row.entries[0].first or above.entries[0].first)
            and 1 in (len(above.entries), len(row.entries))
        ):
            first, second = above.entries[0].text, row.entries[0].text
            goes_on = second[:2].islower() and second[:2].isalpha() and not _HANGS.match(second)
            open_ended = _UNFINISHED.search(first[-16:]) or first.count("(") > first.count(")")
            if not first.endswith(":") and (goes_on or open_ended) and len(first) < 400:
                label = above.entries[0]._replace(text=joined(first, second))
                whole[-1] = above._replace(entries=[label, *above.entries[1:], *row.entries[1:]])
                continue
        whole.append(row)
    return whole


def _open(sections: list[_Section], new: _Section) -> None:
    """Add a section in place of those that it follows. One in capitals outranks its neighbours."""
    while sections and (last := sections[-1]).inner is not None:
        outranks = last.label.text.isupper() and not new.label.text.isupper() and last.indent <= new.indent + _SLACK
        outranks = outranks or (
            last.label.kind == "per" and last.label.text.endswith(":") and not new.label.text.endswith(":")
        )
        if (outranks or last.indent < new.indent - _SLACK) and not _differ(last.label, new.label):
            break
        sections.pop()
    sections.append(new)
    del sections[:-_DEEPEST]  # a run of labels with no figures is a list, not a hierarchy


def _differ(section: Label, label: Label) -> bool:
    """Whether a label cannot be a part of an amount per share, or of a count of shares."""
    return section.kind in ("per", "shares") and label.kind not in (None, "per", section.kind)


def _has_ended(section: _Section, label: Label, indent: float, in_cents: bool) -> bool:
    if is_total(label) and section.label.words.lower() in label.words.lower():
        return False
    if section.inner is None:
        return label.is_measure and section.indent > indent + _SLACK and not section.label.text.endswith(":")
    if section.label.kind == "per" and in_cents and not label.kind:
        return False
    if label.when.day and not (section.holds_balances or section.label.vintage):
        return True
    if section.inner > section.indent + _SLACK >= indent and section.inner > indent + _SLACK / 2:
        return not (is_total(label) and len(label.words.split()) == 1)
    is_result = pattern("result").match(label.words) and section.label.is_measure and not section.label.kind
    is_result = is_result and not section.holds_balances  # a profit is one of the movements in a reserve
    return (bool(is_result) and not has("result", section.label.words)) or _differ(section.label, label)


def _with_parents(lines: list[Line]) -> list[Line]:
    """A label that repeats, or that reads like "% of sales", is about the last row that did neither."""
    places = [(*[label.text for label in line.sections], "", *[key[1].text for key in line.keys]) for line in lines]
    repeats = Counter(places)
    rolls_forward = any(label.when.day for line in lines for _, label in line.keys)
    parent: tuple[Label, ...] = ()
    for index, line in enumerate(lines):
        label = line.label
        repeated = line.keys and repeats[places[index]] > 1 and not rolls_forward
        if _HANGS.match(label.words) or (repeated and not _NAMES_ITS_SIZE.search(label.text)):
            lines[index] = line._replace(sections=(*line.sections, *parent))
        elif label.words:
            parent = (Label(label.text, label.words),)
    return lines
