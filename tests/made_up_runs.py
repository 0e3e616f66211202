"""Stored runs that nothing was trained for, so that a test of reports can have many."""

import random

from benchmark.corpus.types import digest
from benchmark.evaluation.scores import Evaluation, Score
from benchmark.store import records
from benchmark.store.results import Store

LANGUAGES = [f"masakhaner:{code}" for code in "amh hau ibo kin lug luo pcm swa wol yor".split()]  # noqa: SIM905
TRAIN_SENTENCES = 1500
SUITE = {"name": "world", "description": "The suite, version 1", "datasets": 53}


def store_runs(
    dataset, system, f1, fractions=(1.0,), seeds=3, published=(), lucky=None, script=None, **options
):
    """A system that finds about `f1` of 240 entities, and fewer with less of train.

    At the fraction `lucky`, it finds a few more than its curve would have it. With a `script`,
    the dataset is one of `SUITE`.
    """
    test_set = records.TestSet(dataset, "", digest(dataset), False)
    recipe = digest([dataset, system, f1])
    about = {"citations": ["a paper"], "published": list(published), "test_sentences": 120}
    about |= {"script": script, "suite": SUITE} if script else {}
    resources = [f"labels of {int(digest(dataset), 16) % 9999} sentences"] if script else []
    command = f"bench run --dataset {dataset} --model made-up --name '{system}'"
    for fraction in fractions:
        for seed in range(seeds):
            key = digest([recipe, fraction, seed])
            names = test_set, system, "made-up", None, fraction, seed, recipe, key, test_set.hash
            spec = records.Spec(*names, command, options=options, resources=resources, about=about)
            share = f1 + 0.1 - 0.1 / fraction**0.4 if fraction else f1 / 2
            share += 0.05 if fraction == lucky else 0
            counts = {"test": _counts(key, share), "dev": _counts(key, share - 0.05)}
            size = round(TRAIN_SENTENCES * fraction)
            facts = {"train_sentences": size, "train_tokens": 20 * size, "train_seconds": 9 * f1}
            scores = {split: found.by_type for split, found in counts.items()}
            record = records.Record(spec, scores, predictions_hash=key, **facts)
            Store("results").save(records.WholeRun(record, counts, {}))


def _counts(key, share):
    """Each sentence has a person and a place. All systems find much the same ones hard."""
    difficulty, chance = random.Random(0), random.Random(key)
    order = sorted(range(240), key=lambda _: difficulty.random() + chance.gauss(0, 0.05))
    found = set(order[: round(240 * share)])
    people, places = ([2 * n + kind in found for n in range(120)] for kind in (0, 1))
    by_type = {"PER": Score(120, 120, sum(people)), "LOC": Score(120, 120, sum(places))}
    return Evaluation([2] * 120, [2] * 120, [*map(sum, zip(people, places, strict=True))], by_type)
