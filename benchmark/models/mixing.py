# FORWARD
from benchmark.models.ensemble.mixing import Mix as Mix
from benchmark.models.opinions import Opinion as Opinion
from benchmark.models.opinions import opinion_of as opinion_of
