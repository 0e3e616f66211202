# FORWARD
from benchmark.corpus.types import Place as Place
from benchmark.corpus.types import place_of as place_of
