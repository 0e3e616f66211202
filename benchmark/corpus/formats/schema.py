# FORWARD
from benchmark.corpus.reading.schema import DEFAULTS as DEFAULTS
from benchmark.corpus.reading.schema import Counting as Counting
