"""What to label next, and what to label again."""
