"""The script that a researcher would write on sklearn-crfsuite, with nerbench's features.

It reads the files of `bench export`, so its POS tags come free. It uses one core.

    plain_crfsuite.py run FOLDER | suite FOLDER | curve FOLDER | save FOLDER MODEL | tag MODEL FILE
"""

import json
import pickle
import random
import sys
from pathlib import Path

import sklearn_crfsuite
from seqeval.metrics import f1_score

from benchmark.corpus.types import Sentence
from benchmark.features.groups import templates_for
from benchmark.features.parts import NGRAMS, WordParts

TRAINERS = {
    "lbfgs": {"algorithm": "lbfgs", "c1": 0.1, "c2": 0.1, "max_iterations": 100},
    "pa": {"algorithm": "pa", "max_iterations": 15},
}
WITH_POS = Sentence(("",), pos=("",))


def read(path):
    blocks = Path(path).read_text("utf-8").strip().split("\n\n")
    return [[line.split("\t") for line in b.split("\n") if "\t" in line] for b in blocks]


def features(rows, templates):
    parts = WordParts(row[0] for row in rows)
    tokens = [[] for _ in rows]
    for number, template in enumerate(templates):
        if template[0][0] == NGRAMS:
            for token, grams in zip(tokens, parts[NGRAMS], strict=True):
                token += [f"{number}={gram}" for gram in grams]
            continue
        columns = []
        for part, offset in template:
            values = [row[1] for row in rows] if part == "pos" else parts[part]
            columns.append(["<s>", "<s>", *values, "<s>", "<s>"][2 + offset :])
        for token, values in zip(tokens, zip(*columns, strict=False), strict=False):
            token.append(f"{number}={'|'.join(values)}")
    return tokens


def tags(sentences):
    return [[row[-1] for row in rows] for rows in sentences]


def fit(train, templates, trainer="lbfgs"):
    crf = sklearn_crfsuite.CRF(**TRAINERS[trainer], all_possible_transitions=True)
    return crf.fit([features(rows, templates) for rows in train], tags(train))


def f1(crf, test, templates):
    return f1_score(tags(test), [crf.predict_single(features(rows, templates)) for rows in test])


def run(folder):
    templates = templates_for("CF", "token", WITH_POS)
    crf = fit(read(f"{folder}/train.conll"), templates)
    print(f1(crf, read(f"{folder}/test.conll"), templates))


def suite(folder):
    """A folder for each unit, and in that one for each language."""
    for language in sorted(Path(folder).glob("*/*")):
        templates = templates_for("CF", language.parent.name, Sentence(()))
        crf = fit(read(language / "train.conll"), templates)
        print(language.name, f1(crf, read(language / "test.conll"), templates))


def curve(folder):
    train, test = read(f"{folder}/train.conll"), read(f"{folder}/test.conll")
    for group in ("WIF", "WEF", "CF"):
        templates = templates_for(group, "token", WITH_POS)
        for seed in range(3):
            shuffled = random.Random(seed).sample(train, len(train))
            for tenths in range(3, 11):
                crf = fit(shuffled[: len(train) * tenths // 10], templates)
                print(group, seed, tenths, f1(crf, test, templates))


def save(folder, model):
    crf = fit(read(f"{folder}/train.conll"), templates_for("CF", "token", Sentence(())), "pa")
    Path(model).write_bytes(pickle.dumps(crf))


def tag(model, file):
    crf, templates = (
        pickle.loads(Path(model).read_bytes()),
        templates_for("CF", "token", Sentence(())),
    )
    with Path(file).open(encoding="utf-8") as lines:
        for line in lines:
            print(json.dumps(crf.predict_single(features([[w] for w in line.split()], templates))))


if __name__ == "__main__":
    jobs = {"run": run, "suite": suite, "curve": curve, "save": save, "tag": tag}
    jobs[sys.argv[1]](*sys.argv[2:])
