"""From a document's grids of cells to figures, each with the labels that give it meaning.

One piece of text is read by `cells` (a number, or a unit line), `periods` (the pieces of a period) and `labels` (all
that a header or row label says), with the vocabulary in `words`. A table's layout is read by `headers` (what covers
each column), `rows` (what labels each row) and `captions` (what the lines around it say). From those, a cell gets its
unit and scale in `units`, its period in `dating`, and its subject, metric and scope in `names`.
`statements` joins them.
"""

from provkit.figures.tables.statements import table_statements

__all__ = ["table_statements"]
