"""What a researcher watches and works in, inside a notebook: the review panel and a run's progress."""

from provkit.review.panel import ReviewPanel

__all__ = ["ReviewPanel"]
