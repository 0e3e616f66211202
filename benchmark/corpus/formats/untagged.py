# FORWARD
from benchmark.corpus.tagging import Untagged as Untagged
