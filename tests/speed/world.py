"""The `world` suite: `crf` beside sklearn-crfsuite, and a curve beside fine-tuning."""

import json
import shutil
import tempfile
from pathlib import Path
from statistics import fmean

import plain_crfsuite as plain
from measure import bench, middle, python, ratio
from with_encoder import CORES, fine_tuning

import benchmark
from benchmark.adapters.world import WORLD
from benchmark.corpus.download import cache_folder

ENCODER = "sentence-transformers/LaBSE"
FINE_TUNED = ("world:swa", "world:hin")


def crf():
    for language, dataset in WORLD.members.items():
        benchmark.export(f"world:{language}", out=f"suite/{dataset.unit}/{language}")

    def run():
        how = "--seeds", 1, "--out", tempfile.mkdtemp(dir=".")
        return bench("run", "-d", "world", *how, one_core=True)

    ours, theirs = middle(run), python(plain.__file__, "suite", "suite", one_core=True)
    ratio("crf on world, one seed, one core", ours.seconds, theirs.seconds, target=10)


def curve():
    """With the suite prepared, and nothing else in the cache."""
    benchmark.run("world", "lookup", dry_run=True)
    cache = Path("cache-world").resolve()
    shutil.copytree(cache_folder() / "excerpts", cache / "excerpts")
    system = "--model", "idcnn-crf", "--transfer-from", "world", "--encoder", ENCODER
    points = "--sizes", "0,100,500", "--seeds", 1, "--device", "cpu", "--json"
    ours = bench("curve", "-d", "world", *system, *points, BENCH_CACHE=str(cache))
    runs = json.loads(Path("output.txt").read_bytes())["runs"]
    for size in (0, 100, 500):
        f1 = fmean(run["f1"] for run in runs if run["train_sentences"] == size)
        print(f"Mean F1 with {size} sentences: {100 * f1:.2f}")
    theirs = fmean(map(fine_tuning, FINE_TUNED)) * len(WORLD.members)
    job = f"idcnn-crf's curve on world, against transformer, {CORES} cores"
    ratio(job, ours.seconds, theirs, f"{ours.megabytes:.0f} MB", target=50)
