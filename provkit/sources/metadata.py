"""A web page's own statement of its title, publisher and publication date."""

from collections.abc import Iterable


def first_date(values: Iterable[str | None]) -> str | None:
    return next((value[:10] for value in values if value), None)
