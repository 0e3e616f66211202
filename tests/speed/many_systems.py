"""How the board's cost grows with the systems in one table."""

import random
from dataclasses import replace

from measure import bench, middle, verdict

import benchmark
from benchmark.corpus.types import digest
from benchmark.evaluation.scores import evaluate
from benchmark.store.records import Predictions, WholeRun
from benchmark.store.results import Store


def fill(out, systems):
    """A table of `yoruba` whose systems each lose a different tenth of what `lookup` finds."""
    benchmark.run("yoruba", "lookup", out=out)
    store, chance = Store(out), random.Random(0)
    (record,) = store.records()
    gold = [sentence.spans for sentence in store.corpus(record.spec.data_hash).splits["test"]]
    found = store.predictions(record)["test"].spans
    for number in range(1, systems):
        spans = [[span for span in row if chance.random() < 0.9] for row in found]
        counts, key = evaluate(gold, spans), digest(number)
        spec = replace(record.spec, system=f"system-{number}", recipe=key, key=key)
        copy = replace(record, spec=spec, scores={"test": counts.by_type}, predictions_hash=key)
        store.save(WholeRun(copy, {"test": counts}, {"test": Predictions(spans)}))


def many_systems(seconds=lambda *arguments: bench(*arguments).seconds):
    """`bench leaderboard`, and a run on another dataset, beside tables of several sizes."""
    rebuilds, runs = {}, {}
    for systems in (1, 100, 1000):
        fill(out := f"systems-{systems}", systems)
        rebuilds[systems] = middle(lambda out=out: seconds("leaderboard", "--out", out))
        other = "run", "-d", "yoruba-sample", "-m", "lookup", "--force", "--out", out
        runs[systems] = middle(lambda other=other: seconds(*other))
    outcome = verdict("bench leaderboard", "at most 12", rebuilds[1000] <= 12 * rebuilds[100])
    for job, times, base, note in [
        ("bench leaderboard, 1,000 systems against 100", rebuilds, 100, outcome),
        ("bench run on another dataset, 1,000 systems against 1", runs, 1, ""),
    ]:
        print(
            f"{job:54} {times[1000]:5.2f} s against {times[base]:7.2f} s: "
            f"{times[1000] / times[base]:6.1f} times as long  {note}",
            flush=True,
        )
