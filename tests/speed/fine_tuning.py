"""Prints the seconds that `transformer` needs at its defaults: DATASET SHARE_OF_AN_EPOCH THREADS.

It trains for that share of an epoch, whose batches come in random order, and scales. Loading,
the first batch and all predictions are left out, in its favour.
"""

import sys
import time

from benchmark.models.protocol import Context
from benchmark.options import Options
from benchmark.registry.datasets import find_source
from benchmark.registry.models import find_model

dataset, share, threads = sys.argv[1], float(sys.argv[2]), int(sys.argv[3])
entry, splits = find_model("transformer"), find_source(dataset, Options()).corpus.splits
marks = []


class Timed(Exception):
    pass


def note(done):
    marks.append((done, time.perf_counter()))
    if done * entry.info.settings["epochs"] >= share - 1e-9:
        raise Timed


try:
    context = Context(device="cpu", threads=threads, progress=note)
    entry.code.build(entry.info.settings).fit(splits["train"], splits["dev"], context)
except Timed:
    (first, started), (last, ended) = marks[0], marks[-1]
    print((ended - started) / (last - first))
