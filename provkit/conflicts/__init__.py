"""Which claims are about the same measure, and how they relate."""

from provkit.conflicts.annotate import annotate_conflicts
from provkit.conflicts.views import comparisons, measure_grid

__all__ = ["annotate_conflicts", "comparisons", "measure_grid"]
