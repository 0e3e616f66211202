"""Sentences, spans and corpora, and how they are read."""

# Its forwards import modules that import it, so it must load first.  # FORWARD
from benchmark.corpus import formats as formats  # FORWARD
