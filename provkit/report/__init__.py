"""The report: what goes in it, its tables and charts, and its exports."""
