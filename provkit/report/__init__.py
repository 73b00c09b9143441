"""The report: what goes in it, its tables and charts, and its exports."""

from provkit.report.briefing import Report, build_comparison, build_report
from provkit.report.tables import financial_table

__all__ = ["Report", "build_comparison", "build_report", "financial_table"]
