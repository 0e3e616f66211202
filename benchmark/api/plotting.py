# FORWARD
from benchmark.api.plot import plot as plot
