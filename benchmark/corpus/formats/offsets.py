# FORWARD
from benchmark.corpus.reading.offsets import OffsetRule as Way  # noqa: F401
