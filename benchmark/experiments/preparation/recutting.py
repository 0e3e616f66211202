# FORWARD
from benchmark.corpus.text.recutting import recut as recut
