"""What depends on a writing system: marks, sameness, tokens and the ends of sentences."""
