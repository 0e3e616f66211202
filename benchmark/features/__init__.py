"""Feature groups and their parts, defined once for every model."""

VERSION = "1"
"""Saved with each model. Raise it when a part gives a word another value than it did."""
