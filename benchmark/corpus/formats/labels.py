# FORWARD
from benchmark.corpus.reading.tags import labels_as_text as labels_as_text
