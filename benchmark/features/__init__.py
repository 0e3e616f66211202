"""Feature groups and their parts, defined once for every model."""
