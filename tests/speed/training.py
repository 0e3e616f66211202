"""Training `crf`, alone and as a command, beside sklearn-crfsuite."""

import json
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import plain_crfsuite as plain
from corpora import sentences
from measure import bench, middle, python, ratio

from benchmark.corpus.writers import render

SOURCES = "masakhaner:all,masakhaner2:bam+bbj+fon+hau+ibo+kin+lug+luo+nya+pcm+swa+wol+xho+yor"


def peer_training(folder, trainer):
    train, test = (plain.read(f"{folder}/{split}.conll") for split in ("train", "test"))
    templates = plain.templates_for("CF", "token", plain.WITH_POS)
    started = time.perf_counter()
    crf = plain.fit(train, templates, trainer)
    return time.perf_counter() - started, plain.f1(crf, test, templates)


def training():
    done = bench("run", "-d", "yoruba", "--jobs", 1, "--force", "--json", one_core=True)
    runs = json.loads(done.output)["runs"]
    seconds, f1 = (sum(run[key] for run in runs) / 3 for key in ("train_seconds", "f1"))
    for trainer in plain.TRAINERS:
        theirs, their_f1 = middle(lambda trainer=trainer: peer_training("yoruba", trainer))
        note = f"F1 {100 * f1:.2f} against {100 * their_f1:.2f}; {done.megabytes:.0f} MB"
        ratio(f"crf training, against {trainer}", seconds, theirs, note)


@cache
def peer_command():
    return middle(lambda: python(plain.__file__, "run", "yoruba", one_core=True)).seconds


def command():
    def run():
        out = tempfile.mkdtemp(dir=".")
        return bench("run", "-d", "yoruba", "--out", out, "--seeds", 1, one_core=True)

    ratio("bench run, one seed, one core", middle(run).seconds, peer_command(), target=10)


def first_command():
    def run():
        out = tempfile.mkdtemp(dir=".")
        caches = {"BENCH_CACHE": f"{out}/cache", "NUMBA_CACHE_DIR": f"{out}/numba"}
        return bench("run", "-d", "yoruba", "--out", out, **caches)

    ratio("bench run, very first, 3 seeds against one run", middle(run).seconds, peer_command())


def curve():
    arguments = "curve", "-d", "yoruba", "-f", "WIF,WEF,CF", "--out"
    ours = middle(lambda: bench(*arguments, tempfile.mkdtemp(dir="."))).seconds
    ratio("bench curve, 72 runs", ours, python(plain.__file__, "curve", "yoruba").seconds)


def transfer():
    def run():
        options = "--transfer-from", SOURCES, "--seeds", 1, "--force"
        return bench("run", "-d", "yoruba", *options, one_core=True, BENCH_CACHE="transfer-cache")

    theirs, first = peer_training("yoruba", "lbfgs")[0], run()
    job, note = "transfer, first run, against lbfgs on the target", f"{first.megabytes:.0f} MB"
    ratio(job, first.seconds, theirs, note, target=1.2)
    ratio("transfer, later runs", run().seconds, theirs)


def scale():
    """Ten times masakhaner2:yor. Each copy's words are made its own, so features grow too."""
    for times in (1, 10):
        Path(f"x{times}").mkdir()
        for split in ("train", "test"):
            copies = [
                replace(s, tokens=tuple(token + "bdfgjklmnp"[copy] for token in s.tokens))
                for s in sentences("masakhaner2:yor", split)
                for copy in range(times)
            ]
            Path(f"x{times}/{split}.txt").write_text(render(copies, "conll"), "utf-8")
    small, large = (
        bench("run", "-d", name, "--seeds", 1, "--out", "scale") for name in ("x1", "x10")
    )
    print(
        f"Ten times the data: {large.seconds:.1f} s against {small.seconds:.1f} s, "
        f"{large.seconds / small.seconds:.1f} times as long, in {large.megabytes:.0f} MB"
    )


def sweep():
    def run(seeds, jobs):
        Path("plan.toml").write_text(f'datasets = "masakhaner:hau+ibo+swa+yor"\nseeds = {seeds}')
        return bench("sweep", "plan.toml", "--jobs", jobs, "--out", tempfile.mkdtemp(dir="."))

    few, one, two = run(4, 2), run(24, 1), run(24, 2)
    note = f"{two.megabytes:.0f} MB; {few.megabytes:.0f} MB for 16 runs"
    ratio("a sweep of 96 runs, two jobs against one", two.seconds, one.seconds, note)
