# FORWARD
from benchmark.corpus.reading.sentences import gc_paused as gc_paused
