# FORWARD
from benchmark.api.compare import compare as compare
from benchmark.api.errors import errors as errors
