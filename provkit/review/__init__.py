"""What a researcher watches and works in, inside a notebook: the review panel and a run's progress."""
