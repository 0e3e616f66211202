"""Sentences, spans and corpora, and how they are read."""
