"""Scoring and resampling, beside seqeval."""

import random
import time
from dataclasses import replace
from pathlib import Path

from corpora import million_tokens, sentences
from measure import HERE, bench, middle, python, ratio
from seqeval.metrics import f1_score

import benchmark
from benchmark.corpus.schemes import encode
from benchmark.corpus.writers import render
from benchmark.evaluation.significance import resample
from benchmark.store.results import Store


def score():
    gold, chance = million_tokens(), random.Random(0)
    found = [replace(s, spans=tuple(e for e in s.spans if chance.random() < 0.8)) for s in gold]
    for name, side in [("gold.conll", gold), ("found.conll", found)]:
        Path(name).write_text(render(side, "conll"), "utf-8")
    ours = middle(lambda: bench("score", "gold.conll", "found.conll"))
    theirs = middle(lambda: python(HERE / "plain_seqeval.py", "gold.conll", "found.conll"))
    ratio("bench score, a million tokens", ours.seconds, theirs.seconds, target=8)


def bootstrap():
    benchmark.run("masakhaner2:yor", seeds=1, out="bootstrap")
    store, gold = Store("bootstrap"), sentences("masakhaner2:yor", "test")
    (record,) = store.records()
    started = time.perf_counter()
    resample([[store.evaluations(record)["test"]]], 10_000)
    ours = time.perf_counter() - started
    found = store.predictions(record)["test"].spans
    pairs = [(encode(s.spans, len(s)), encode(f, len(s))) for s, f in zip(gold, found, strict=True)]
    started = time.perf_counter()
    for _ in range(10):
        f1_score(*zip(*random.choices(pairs, k=len(pairs)), strict=True))
    ratio(
        "10,000 resamples, against seqeval (10, scaled)",
        ours,
        1000 * (time.perf_counter() - started),
    )
