# FORWARD
from benchmark.corpus.predictions.placing import match_mentions as match_mentions
