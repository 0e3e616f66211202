"""Span scores, intervals, paired tests, forecasts and error analysis."""
