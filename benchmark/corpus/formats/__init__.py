"""Corpora and predictions from files as people save them.

A file becomes a `Grid` of token rows or a stream of sentence `Record`s. Either is parsed into
`Tagged` columns, from which `sentences.build` makes checked sentences.
"""

from benchmark.corpus.formats.corpora import read_corpus, read_pos, read_splits
from benchmark.corpus.formats.options import ReadOptions
from benchmark.corpus.formats.scored import read_scored
from benchmark.corpus.formats.untagged import stream_untagged

__all__ = [
    "ReadOptions",
    "read_corpus",
    "read_pos",
    "read_scored",
    "read_splits",
    "stream_untagged",
]
