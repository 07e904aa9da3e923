"""The default analysis."""
