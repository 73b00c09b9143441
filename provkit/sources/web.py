from provkit.records.document import Document
from provkit.sources.html import parse_html, read_tree


def read_page(text: str, url: str | None, whole_page: bool) -> Document:
    return read_tree(parse_html(text), "html")
