"""Numbers, units, dates and periods out of text, and figures out of tables."""

from provkit.figures.prose import parse_figures

__all__ = ["parse_figures"]
