"""What the lines above a table say about it: its title, topic, period and unit line."""

import re
from bisect import bisect_left
from typing import NamedTuple

from provkit.figures.context import Context
from provkit.figures.periods import find_periods
from provkit.figures.sentences import sentence_spans
from provkit.figures.table_labels import Label, read_label
from provkit.figures.table_periods import NEVER, When, split_when
from provkit.figures.table_words import either, has, is_a, pattern, trimmed
from provkit.figures.vocabulary import spaced
from provkit.records.document import Block, Document, Table


class Caption(NamedTuple):
    title: str = ""  # as printed
    topic: str = ""  # the title without its period, units and introducing words
    heading: str = ""  # the topic of the section that the table is in
    whens: tuple[When, ...] = ()
    unit_line: Label | None = None
    is_statement: bool = False


_NUMBERING = spaced(
    r"(?i)^(?:(?:table|exhibit|figure|note|item|schedule) [a-z]?-?[0-9]++[a-z]?(?:[.-][0-9]++)*+|[0-9]{1,2}[.)]|\(?[a-z]\))[\s.:–—-]*+"
)
_INTRODUCES = re.compile(r"(?i):$|\b(?:follow(?:s|ing)|below|table)\b")
_STANDING = spaced(
    r"(?i)\btabular\b|\b(?:all|dollar) (?:amounts|figures)\b|\bin (?:the )?tables\b|\bunless otherwise\b"
)
_NOTE = re.compile(r"(?i)(?:notes?|units?|source)\b")
_DANGLING = spaced(rf"(?i)^(?:{either('joining')},? )++|(?:,? {either('joining')}){{1,6}}$")
_LONGEST_TITLE, _MOST_LINES, _LONGEST_TOPIC = 160, 6, 14


def blocks_above(document: Document, table: Table, starts: list[int]) -> list[Block]:
    """The blocks between a table and the one before it, nearest first, without running heads."""
    index, found = bisect_left(starts, table.start), []
    for block in reversed(document.blocks[max(index - _MOST_LINES - 4, 0) : index]):
        if block.kind == "table":
            break
        if block.kind != "furniture":
            found.append(block)
    return found[:_MOST_LINES]


def caption_of(document: Document, table: Table, above: list[Block], corner: list[Label], context: Context) -> Caption:
    """Read upwards from the table's own corner as far as a title or the sentence that introduces it."""
    labels = list(corner)
    for block in above:
        text = document.text[block.start : block.end]
        if block.kind == "heading" or (len(text) <= _LONGEST_TITLE and not text.endswith((".", ":"))):
            lines = text.splitlines() if block.kind == "heading" and has("statement", text) else [text]
            labels += [read_label(_flat(line), context) for line in reversed(lines)]
            if block.kind == "heading" and labels[-1].words:
                break
            continue
        start, end = sentence_spans(document.text, block.start, block.end)[-1]
        sentence = read_label(_flat(document.text[start:end]), context)
        is_short = len(text) <= _LONGEST_TITLE
        if (
            _INTRODUCES.search(sentence.text)
            or (sentence.units and sentence.unit_words[0] in "([")
            or not sentence.words
        ):
            labels.append(sentence)
        elif is_short and (_NUMBERING.match(text) or _NOTE.match(text)):
            labels.append(read_label(_flat(text), context))
        if sentence.words or not is_short:
            break
    unit_line = next((label for label in labels if label.units and label.units.power), None)
    unit_line = unit_line or next((label for label in labels if label.units), None)
    titles = [label for label in labels if label.words and (label not in corner or not _names_a_column(label.words))]
    titles = [label for label in titles if label.words.lower() != (context.subject or "").lower()]
    statement = next((label for label in titles if _is_statement(label.words)), None)
    title = statement or next((label for label in titles if label not in corner), titles[0] if titles else None)
    block = document.block_at(table.start)
    heading = read_label(_flat(block.heading if block else ""), context)
    if not title and table.sheet:
        title = read_label(table.sheet, context)
        labels.append(title)
    whens = next((found for label in labels if label not in corner and (found := _whens(label, context))), ())
    if not title:
        return Caption(heading.text, "", topic_of(heading.words), whens, unit_line)
    if statement:
        return Caption(title.text, topic_of(title.words), "", whens, unit_line, not has("part_of_company", title.words))
    return Caption(title.text, topic_of(title.words), topic_of(heading.words), whens, unit_line)


def _flat(text: str) -> str:
    return " ".join(text.replace("|", "/").split())


def _names_a_column(words: str) -> bool:
    return any(is_a(f"{role}_column", words) for role in ("reference", "period", "metric", "entity", "plain"))


def _is_statement(words: str) -> bool:
    named = pattern("statement").search(words)
    return bool(
        named and len(words[: named.start()].split()) < 8 and len(words.split()) < 16 and not _INTRODUCES.search(words)
    )


def _whens(label: Label, context: Context) -> tuple[When, ...]:
    """Each period that a title names, in pieces."""
    if not any(label.when):
        return ()
    found = dict.fromkeys(split_when(period.label, context)[1] for *_, period in find_periods(label.text, context))
    return tuple(found) if len(found) > 1 else (label.when,)


def lent(caption: Caption, own: When) -> When:
    """The pieces of the caption's periods that complete a cell's own, where they leave no choice."""
    fitting = [when for when in caption.whens if own.year and own.year[-4:] in when.year] or caption.whens
    fitting = [when for when in fitting if own.length.lower()[:4] in when.length.lower() or not when.length]
    if not fitting:
        return NEVER
    shared = When(*(pieces[0] if len(set(pieces)) == 1 else "" for pieces in zip(*fitting, strict=True)))
    if not any(own):
        return shared if len(fitting) == 1 else NEVER
    names_other_year = own.year and shared.year and own.year[-4:] not in shared.year
    return NEVER if names_other_year and _INTRODUCES.search(caption.title) else shared


def topic_of(words: str) -> str:
    """What a title or introduction is about, in words that stay the same from one report to the next."""
    words = pattern("introducing").sub(" ", _NUMBERING.sub("", words))
    kept = [word for word in words.split() if not word.strip("$(").replace(",", "").rstrip(".%):").isdigit()]
    topic = trimmed(_DANGLING.sub("", trimmed(" ".join(kept[:_LONGEST_TOPIC]))))
    return "" if is_a("summary", topic.rstrip("0123456789")) or _names_a_column(topic) else topic


def standing_units(document: Document, context: Context) -> list[tuple[int, Label | None]]:
    """Where a unit line is declared for all the tables that follow, and where a new part of the document ends that."""
    found: list[tuple[int, Label | None]] = []
    for index, block in enumerate(document.blocks):
        text = document.text[block.start : min(block.end, block.start + 400)]
        if block.kind == "heading" and text[:5].lower() in ("item ", "part "):
            found.append((block.start, None))
        if block.kind == "table" or not ("illions" in text or "housands" in text):
            continue
        label = read_label(_flat(text), context)
        before_prose = all(later.kind != "table" for later in document.blocks[index + 1 : index + 3])
        if label.units and label.units.power and (_STANDING.search(text) or (not label.words and before_prose)):
            found.append((block.start, label))
    return found
