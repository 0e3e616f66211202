"""A system's output, lined up with gold."""
