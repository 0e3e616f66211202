# FORWARD
from benchmark.corpus.reading.mentions import Mention as Mention
from benchmark.corpus.reading.mentions import parse_mentions as parse_mentions
