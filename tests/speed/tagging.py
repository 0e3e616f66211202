"""`bench tag` beside sklearn-crfsuite, and training and tagging beside spaCy."""

import json
import os
import sys
from functools import cache, partial
from pathlib import Path

import plain_crfsuite as plain
from corpora import million_tokens, write_text
from measure import HERE, bench, python, ratio

# spaCy imports torch wherever it finds it, so it starts faster in an environment of its own.
SPACY_PYTHON = os.environ.get("BENCH_SPACY_PYTHON", sys.executable)


@cache
def prepare():
    write_text("million.txt", million_tokens())
    bench("run", "-d", "yoruba", "--pos", "none", "--seeds", 1, "--save", "model")


def bench_tag(file, **how):
    return bench("tag", "model", file, "--input", "tokens", "--format", "jsonl", **how)


def tag():
    prepare()
    Path("three.txt").write_bytes(Path("million.txt").read_bytes() * 3)
    python(plain.__file__, "save", "yoruba", "model.pickle")
    ours, larger = bench_tag("million.txt"), bench_tag("three.txt")
    note = f"{ours.megabytes:.0f} MB; {larger.megabytes:.0f} MB on three million"
    theirs = python(plain.__file__, "tag", "model.pickle", "million.txt").seconds
    ratio("bench tag, a million tokens", ours.seconds, theirs, note, target=8)


def spacy():
    """Whole processes on one core. Neither side has POS, and spaCy stops by its score on dev."""
    prepare()
    peer = partial(python, HERE / "plain_spacy.py", one_core=True, interpreter=SPACY_PYTHON)
    options = "--pos", "none", "--seeds", 1, "--out", "beside-spacy", "--json"
    ours = bench("run", "-d", "yoruba", *options, one_core=True)
    theirs = peer("train", "yoruba", "spacy")
    f1, their_f1 = json.loads(ours.output)["runs"][0]["f1"], float(theirs.output.split()[-1])
    note = f"F1 {100 * f1:.2f} against {100 * their_f1:.2f}"
    ratio("bench run, one seed, against spaCy", ours.seconds, theirs.seconds, note)
    ours, theirs = bench_tag("million.txt", one_core=True), peer("tag", "spacy", "million.txt")
    note = f"{ours.megabytes:.0f} MB against {theirs.megabytes:.0f} MB"
    ratio("bench tag, a million tokens, against spaCy", ours.seconds, theirs.seconds, note)
