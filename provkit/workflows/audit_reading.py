"""Someone's report, as the sentences and table rows that it asserts and the references that each one cites."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from provkit.figures.context import Context
from provkit.figures.periods import find_periods
from provkit.figures.prose import figures_in
from provkit.figures.sentences import sentence_spans
from provkit.figures.tables import table_statements
from provkit.records.document import Block, Document, Link, Table
from provkit.records.figure import CellEvidence, Statement

NO_PERIOD = "period not stated"
_LONGEST_RANGE = 50
_URL = re.compile(r"(?:https?://|file:/)[^\s<>\"“”]*[^\s<>\"“”.,;:!?)\]]")
_NUMBERS = r"\d{1,5}(?:\s?[,;–—-]\s?\d{1,5}){0,20}"
_YEARS = re.compile(r"(?:19|20)\d\d(?:\D{1,3}\d+)?")
_MARK = re.compile(
    rf"\[\^?(?P<numbers>{_NUMBERS})\](?!\(file:)(?:\s?[–-]\s?\[(?P<last>\d{{1,5}})\])?|【(?P<named>\d{{1,3}})[^】]{{0,60}}】"
    r"|(?P<raised>(?<![\s\w/][ck]m)(?<![\s\d/]m)(?<!\sft)(?<![×\s]10)⁽?[⁰¹²³⁴-⁹]{1,3}(?:[,⁻][⁰¹²³⁴-⁹]{1,3}){0,20}⁾?)"
)
_ONLY_A_MARK = re.compile(rf"\W{{0,2}}(?:{_NUMBERS}|[⁰¹²³⁴-⁹]+|[a-z]|sources?|link|ref)?\W{{0,2}}", re.IGNORECASE)
_ENTRY = re.compile(
    r"^(?:[•-] )?(?:\[\^?(?P<marked>[\w-]{1,40})\]:?|(?P<raised>[⁰¹²³⁴-⁹]{1,3})"
    r"|(?P<plain>\d{1,3}|\d{4,5}(?=\. ))[.)]?(?=\s))",
    re.M,
)
_LIST_HEADING = re.compile(
    r"(?:\d+\.? )?(?:references?|sources?|(?:foot|end)?notes|bibliography|citations|works cited)(?: (?:and|&) \w+)?:?",
    re.I,
)
_SOURCE_LINE = re.compile(r"\W{0,2}sources?\s?:", re.IGNORECASE)
_LEFT_BY_MARKS = re.compile(r"\s*\([ ,;]{0,200}\)|(?:[ ,;] ){1,200}(?=[.,;:!?]|$)| (?=[.,;:!?](?: |$))")
_VALUE_COLUMN, _PERIOD_COLUMN = ("value", "figure", "amount"), ("period", "year", "date")
_ABOUT_THE_ROW = ("source", "sources", "checks", "ref", "reference", "citation")
_SHORTEST_ASSERTION = 3  # words


class Reference(NamedTuple):
    """What a marker or link leads to. One that leads nowhere has only its label."""

    label: str
    text: str = ""
    addresses: tuple[str, ...] = ()


class Mark(NamedTuple):
    start: int
    end: int  # the same as start, after a link whose words belong to the sentence
    references: tuple[Reference, ...]


class Assertion(NamedTuple):
    """A sentence or table row. `cites` gives each reference with the number of characters of claim before it."""

    start: int
    end: int
    claims: tuple[str, ...]  # without markers: one for a sentence, and one for each figure of a row
    cites: tuple[tuple[int, Reference], ...]
    title: str = ""  # of a row's table
    credits: tuple[str, ...] = ()  # for each claim, the source that the sentence names for it
    cited_next: tuple[Reference, ...] = ()  # by the next sentence of the paragraph that has a marker


def assertions_of(document: Document) -> list[Assertion]:
    """In the order of the text. Headings without a figure, questions and the list of references assert nothing."""
    entries, listed = _reference_list(document)
    marks = _marks(document, entries)
    letters = list(document.text)
    for mark in marks:
        letters[mark.start : mark.end] = " " * (mark.end - mark.start)
    bare = replace(document, text="".join(letters), subject=None, kind=None)
    cells = sorted(table_statements(bare, Context()), key=lambda cell: cell.start)
    listed |= {note for link in document.links if (note := _note_of(document, link))}
    found = [
        row
        for table in document.tables
        if document.block_at(table.start) not in listed
        for row in _rows(bare, table, marks, cells)
    ]
    for block in document.blocks:
        if (
            block.kind not in ("table", "furniture")
            and block not in listed
            and not _SOURCE_LINE.match(bare.text, block.start)
        ):
            cited_next: tuple[Reference, ...] = ()
            for sentence in reversed(list(_sentences(bare.text, block, marks))):
                found.append(sentence._replace(cited_next=cited_next))
                cited_next = tuple(reference for _, reference in sentence.cites) or cited_next
    return sorted(found)


def _note_of(document: Document, link: Link) -> Block | None:
    """The note that a footnote's mark leads to. A link to a heading, or back from a note, leads to none."""
    is_mark = link.target.startswith("#note-") or _ONLY_A_MARK.fullmatch(document.text, link.start, link.end)
    return document.block_at(link.note) if is_mark and link.note and link.note > link.start else None


def _reference(document: Document, label: str, start: int, end: int) -> Reference:
    linked = (link.target for link in document.links[_links_from(document, start) : _links_from(document, end)])
    addresses = [target for target in linked if target[:1] not in "#"] + _URL.findall(document.text[start:end])
    return Reference(label, " ".join(document.text[start:end].split()), tuple(dict.fromkeys(addresses)))


def _links_from(document: Document, offset: int) -> int:
    return bisect_left(document.links, offset, key=lambda link: link.start)


def _reference_list(document: Document) -> tuple[dict[str, Reference], set[Block]]:
    """The numbered references, and the blocks that hold them."""
    entries, listed, in_list = dict[str, Reference](), set[Block](), False
    for block in document.blocks:
        text = document.text[block.start : block.end]
        if _LIST_HEADING.fullmatch(text.partition("\n")[0].strip()):
            in_list = True
        elif block.kind == "heading" and not _ENTRY.match(text):
            in_list = False
        starts = [entry for entry in _ENTRY.finditer(text) if in_list or not entry["plain"]]
        if starts and (in_list or starts[0].start() == 0):
            starts = [entry for entry in starts if entry.lastgroup == starts[0].lastgroup]
            for entry, end in zip(starts, [*(entry.start() for entry in starts[1:]), len(text)], strict=True):
                label = unicodedata.normalize("NFKC", entry[entry.lastgroup or 0])
                entries.setdefault(label, _reference(document, label, block.start + entry.end(), block.start + end))
            listed.add(block)
        elif in_list and (_reference(document, "", block.start, block.end).addresses or not _has_figure(text)):
            listed.add(block)
    return entries, listed


def _has_figure(text: str) -> bool:
    """Whether there is a figure with digits and a unit, other than a length of time or an age."""
    figures = (figure for figure in figures_in(text, Context()) if any(map(str.isdigit, figure.value_text)))
    return any(figure.unit not in (None, "years", "months", "weeks", "days") for figure in figures)


def _labels(marker: str) -> Iterator[str]:
    """ "1, 3-5" is 1, 3, 4 and 5. A range that makes no sense stays whole, and so cites nothing."""
    for part in re.split(r"[,;]", unicodedata.normalize("NFKC", marker).strip("()[]^ ")):
        ends = re.fullmatch(r"\s?(\d+)\s?[–—−-]\s?(\d+)", part)
        if ends and 0 < int(ends[2]) - int(ends[1]) <= _LONGEST_RANGE:
            yield from map(str, range(int(ends[1]), int(ends[2]) + 1))
        else:
            yield part.strip()


def _marks(document: Document, entries: dict[str, Reference]) -> list[Mark]:
    def numbered(marker: str) -> tuple[Reference, ...]:
        return tuple(entries.get(label, Reference(label)) for label in _labels(marker))

    text, marks = document.text, list[Mark]()
    for link in document.links:
        is_bracketed = text[link.start - 1 : link.start] + text[link.end : link.end + 1] in ("[]", "()")
        start, end, words = link.start - is_bracketed, link.end + is_bracketed, text[link.start : link.end]
        if note := _note_of(document, link):
            # The number that a reader sees counts for more than where its link goes.
            seen = numbered(words)
            is_listed = all(reference.text for reference in seen) or (entries and words.startswith("["))
            marks.append(Mark(start, end, seen if is_listed else (_reference(document, seen[0].label, *note[:2]),)))
        elif link.target.startswith("#note-"):
            marks.append(Mark(start, end, numbered(words)))
        elif link.target[:1] not in "#":
            is_last = text[max(start - 2, 0) : start] == ". " and text[end : end + 1] in ("", "\n")
            is_mark = is_bracketed or is_last or _ONLY_A_MARK.fullmatch(words) or _URL.fullmatch(words)
            marks.append(Mark(start if is_mark else end, end, (Reference(words, "", (link.target,)),)))
    marks.sort()
    spelled = [Mark(*url.span(), (Reference(url[0], "", (url[0],)),)) for url in _URL.finditer(text)]
    for match in _MARK.finditer(text):
        marker = match["named"] or match["raised"] or match["numbers"] + (f"-{match['last']}" if match["last"] else "")
        if marker in entries or not _YEARS.fullmatch(marker):
            spelled.append(Mark(*match.span(), numbered(marker)))
    linked = {offset for mark in marks for offset in range(mark.start, mark.end)}
    return sorted(marks + [mark for mark in spelled if not linked.issuperset(range(mark.start, mark.end))])


def _between(marks: list[Mark], start: int, end: int) -> list[Mark]:
    return marks[bisect_left(marks, start, key=lambda m: m.start) : bisect_right(marks, end, key=lambda m: m.start)]


def _tidy(text: str) -> str:
    return _LEFT_BY_MARKS.sub("", " ".join(text.split())).strip()


def _sentences(text: str, block: Block, marks: list[Mark]) -> Iterator[Assertion]:
    number = _ENTRY.match(text[block.start : block.end]) if block.kind == "item" else None
    spans = [
        span
        for span in sentence_spans(text, block.start + (number.end() if number else 0), block.end)
        if any(map(str.isalnum, text[slice(*span)]))
    ]
    for index, (start, end) in enumerate(spans):
        own = _between(
            marks, start if index else block.start, spans[index + 1][0] - 1 if index + 1 < len(spans) else block.end
        )
        claim = _tidy(text[start:end])
        is_title = block.kind == "heading" or claim.endswith(":") or not claim.endswith((".", "!", "。", "”", '"', ")"))
        if own or (
            not claim.endswith("?")
            and (_has_figure(claim) or not (is_title or len(claim.split()) < _SHORTEST_ASSERTION))
        ):
            cites = tuple((len(_tidy(text[start : mark.start])), cited) for mark in own for cited in mark.references)
            yield Assertion(start, max([end, *(mark.end for mark in own)]), (claim,), cites)


def _rows(document: Document, table: Table, marks: list[Mark], cells: list[Statement]) -> Iterator[Assertion]:
    """A row with no marker of its own is cited by those in the header, the caption and a "Source:" line below."""
    text, rows = document.text, [row for row in table.rows if row.cells]
    ends = [*(row.cells[0].start - 1 for row in rows[1:]), table.end]
    headers = {cell.first: _tidy(text[cell.start : cell.end]).lower() for cell in rows[0].cells} if rows else {}
    above, below = document.block_at(table.start - 2), document.block_at(table.end + 2)
    shared = _between(marks, table.start, ends[0])
    if above and not text[above.start : above.end].rstrip().endswith("."):
        shared += _between(marks, above.start, above.end)
    if below and (_SOURCE_LINE.match(text, below.start) or not text[below.start : below.end].strip()):
        shared += _between(marks, below.start, below.end)
    for row, end in list(zip(rows, ends, strict=True))[1:]:
        start, own = row.cells[0].start, _between(marks, row.cells[0].start, end)
        columns = defaultdict(
            str, {headers.get(cell.first) or str(cell.first): _tidy(text[cell.start : cell.end]) for cell in row.cells}
        )
        read = cells[bisect_left(cells, start, key=lambda c: c.start) : bisect_left(cells, end, key=lambda c: c.start)]
        claims = _record(columns) or tuple(map(_cell_claim, read))
        said = [words for name, words in columns.items() if name not in _ABOUT_THE_ROW and words]
        worded = tuple(
            words
            for words in said
            if len(words.split()) > 4 and _has_figure(words) and not any(words.rstrip(".") in claim for claim in claims)
        )
        if not (claims or worded) and (own or _has_figure(" ".join(said))) and "no data" not in said:
            worded = (": ".join(said),)
        if claims or worded:
            title = evidence.title if read and (evidence := CellEvidence.parse(read[0].excerpt)) else ""
            cites = tuple((0, cited) for mark in own or shared for cited in mark.references)
            yield Assertion(start, row.cells[-1].end, claims + worded, cites, title)


def _record(columns: dict[str, str]) -> tuple[str, ...]:
    """The sentence for a row that has a measure, a period and a value in columns of their own."""
    value, period = (next(filter(None, map(columns.get, names)), "") for names in (_VALUE_COLUMN, _PERIOD_COLUMN))
    labels = [
        words for name, words in columns.items() if name not in (*_VALUE_COLUMN, *_PERIOD_COLUMN, *_ABOUT_THE_ROW)
    ]
    if not (period and any(map(str.isdigit, value))):
        return ()
    return (f"{', '.join(filter(None, labels))} was {value}{'' if period == NO_PERIOD else f' ({period})'}.",)


def _cell_claim(statement: Statement) -> str:
    cell = CellEvidence.parse(statement.excerpt)
    labels = re.sub(r"\([^()]{0,12}[$€£%][^()]{0,12}\)", "", f"{cell.row}, {cell.column}" if cell else "")
    for start, end, _ in reversed(find_periods(labels)):
        labels = labels[:start] + labels[end:]
    return f"{labels.replace(' › ', ', ').strip(' ,')} was {statement.claim.rpartition(' was ')[2]}"
