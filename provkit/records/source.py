"""A source that the researcher asked for, and a passage of one."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import unquote

_USER_INFO = re.compile(r"(?<=://)[^/?#]*@")
_PARAMETER = re.compile(r"(?<=[?&;#])([^=&;#?]+)=[^&;#]*")
_SECRET_NAME = re.compile(r"key|token|secret|pass|pwd|auth(?!or$)|sig|credential|session|jwt|^(?:code|sid)$", re.I)


def public_name(url: str) -> str:
    """A source's address as it may be shown: a file's bare name, or a URL without its secrets."""
    if url.lower().startswith("file:") or re.match(r"[/~\\]|[A-Za-z]:[/\\]", url):
        return re.split(r"[/\\]", unquote(url).rstrip("/"))[-1]
    url = _USER_INFO.sub("", url, count=1)
    return _PARAMETER.sub(lambda match: f"{match[1]}=hidden" if _SECRET_NAME.search(match[1]) else match[0], url)


@dataclass(frozen=True)
class Source:
    """One row of `study.sources`, with the researcher's overrides applied."""

    key: str  # permanent: it survives a move and a change of content
    location: str  # where it is read from: a file: URI, a URL, or a tool: call
    source_url: str
    source_name: str  # the name within the folder added, or the URL without secrets
    document_name: str
    status: Literal["read", "partial", "unavailable", "fallback"]
    reason: str | None = None
    publisher: str | None = None
    publication_date: str | None = None
    date_origin: str | None = None
    pages: int | None = None
    unread_pages: list[int] = field(default_factory=list)
    retrieved_at: str | None = None
    sha256: str | None = None  # the current snapshot
    subject: str | None = None
    kind: str | None = None
    overrides: dict[str, str] = field(default_factory=dict)
    proposed: bool = False  # a model or a document named it, so it is only ever fetched from a public address

    @property
    def is_tool(self) -> bool:
        """Whether it holds the rows of a tool's call, and not a document."""
        return self.location.startswith("tool:")


class Passage(NamedTuple):
    """A span of a source that a search found."""

    source: Source
    start: int
    end: int
    page: int | None
    text: str
    score: float
