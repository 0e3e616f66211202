"""Corpora and predictions from files as people save them.

A format (see `catalogue`) opens a file as rows of tokens or as an entry for each sentence.
`detection`, with `gold` or `prediction`, turns a sample of those into a `Schema`. `token_rows` or
`records` reads by it, and `sentences` checks the result.
"""

from benchmark.corpus.formats.corpora import read_corpus as read_corpus
from benchmark.corpus.formats.corpora import read_pos as read_pos
from benchmark.corpus.formats.corpora import read_splits as read_splits
from benchmark.corpus.formats.schema import ReadOptions as ReadOptions
from benchmark.corpus.formats.untagged import stream_untagged as stream_untagged
