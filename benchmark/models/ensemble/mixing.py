# FORWARD
from benchmark.models.ensemble.model import Mix as Mix
