# FORWARD
from benchmark.api.available import available as available
