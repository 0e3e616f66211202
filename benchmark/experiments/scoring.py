"""From predictions on a target to all that the store keeps of a run."""

from collections.abc import Mapping
from typing import Any

from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import digest
from benchmark.evaluation.scores import counted, evaluate
from benchmark.experiments.preparation.target import Target
from benchmark.store.records import Predictions, Record, Spec, WholeRun


def score_run(
    target: Target,
    spec: Spec,
    predictions: Mapping[str, Predictions],
    gold: Mapping[str, Sentences] | None = None,
    **facts: Any,
) -> WholeRun:
    """`predictions` are by split, as is `gold`, which is usually the target's.

    `facts` are further fields of the record.
    """
    strict = target.test_set.strict
    evaluations = {}
    for split, found in predictions.items():
        right = [sentence.spans for sentence in (gold or target.gold)[split]]
        evaluations[split] = evaluate(right, found.spans, strict=strict, unmatched=found.unmatched)
    if on_test := evaluations.get("test"):
        counting = counted(predictions["test"].spans, strict)
        spans = [[(span.start, span.end, span.type) for span in row] for row in counting]
        facts["predictions_hash"] = digest([spans, on_test.predicted])
        if target.test_in_train:
            facts["test_in_train"] = len(target.test_in_train)
            facts["novel"] = on_test.without(target.test_in_train)
    scores = {split: evaluation.by_type for split, evaluation in evaluations.items()}
    return WholeRun(Record(spec, scores, **facts), evaluations, predictions)
