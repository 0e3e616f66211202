"""One module for each format or tool. `opening.py` lists them, and says what each must have."""

from benchmark.corpus.corpora import read_pos as read_pos  # FORWARD
from benchmark.corpus.reading import pre_labels as pre_labels  # FORWARD
from benchmark.corpus.reading.schema import ReadOptions as ReadOptions  # FORWARD
from benchmark.corpus.tagging import stream_untagged as stream_untagged  # FORWARD
