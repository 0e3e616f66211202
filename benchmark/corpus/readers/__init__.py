"""Corpora and predictions from files as people save them."""

from benchmark.corpus.readers.corpora import read_corpus, read_pos, read_splits
from benchmark.corpus.readers.options import ReadOptions

__all__ = ["ReadOptions", "read_corpus", "read_pos", "read_splits"]
