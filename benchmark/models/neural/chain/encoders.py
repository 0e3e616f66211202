# FORWARD
from benchmark.models.neural.chain.network import DILATIONS as DILATIONS
