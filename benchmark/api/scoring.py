# FORWARD
from benchmark.api.score import score as score
