# FORWARD
from benchmark.corpus.predictions.for_score import read_sides as read_sides
