# FORWARD
from benchmark.corpus.pairing import read_annotations as read_annotations
