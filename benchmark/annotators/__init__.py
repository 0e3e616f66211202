"""Annotators learn from something other than the target's labels, and add it to sentences."""
