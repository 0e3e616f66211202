"""A frozen encoder beside fine-tuning the same one."""

import os
from pathlib import Path

from measure import HERE, bench, python, ratio

ENCODER = "FacebookAI/xlm-roberta-base"
CORES = len(os.sched_getaffinity(0))


def fine_tuning(dataset):
    share_of_an_epoch = os.environ.get("BENCH_EPOCH_SHARE", 1)  # One takes 20 minutes on yoruba.
    return float(python(HERE / "fine_tuning.py", dataset, share_of_an_epoch, CORES).output)


def with_encoder(dataset, *options, seeds=1):
    """On all cores, as the peer is, with a cache that starts empty for each dataset."""
    how = "--encoder", ENCODER, "--threads", CORES, "--device", "cpu", "--seeds", seeds
    cache = Path(f"cache-{dataset.replace(':', '-')}").resolve()
    done = bench("run", "-d", dataset, *options, *how, BENCH_CACHE=str(cache))
    return done.seconds, f"{done.megabytes:.0f} MB"


def encoder():
    ours, memory = with_encoder("masakhaner:luo", "--model", "idcnn-crf")
    theirs = fine_tuning("masakhaner:luo")
    ratio("idcnn-crf with an encoder, against transformer", ours, theirs, memory)


def ensemble():
    options = "--model", "ensemble", "--transfer-from", "masakhaner:all,masakhaner2:all"
    first, further = (with_encoder("yoruba", *options, seeds=seeds) for seeds in (1, 2))
    theirs = fine_tuning("yoruba")
    ratio("ensemble, first run, against transformer", first[0], theirs, first[1])
    ratio("ensemble, a further seed", further[0], theirs, further[1])
