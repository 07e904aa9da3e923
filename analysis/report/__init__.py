"""The report: one offline HTML file, with the same in Markdown and its tables as CSV."""

from wordtrial.analysis.report.writing import Report, write_report

__all__ = ["Report", "write_report"]
