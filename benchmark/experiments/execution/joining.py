"""The results of a task's jobs, of which each fold has one, joined for one of its targets."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from benchmark.experiments.execution.job import JobResult
from benchmark.models.protocol import USAGE
from benchmark.store.records import Predictions


def joined_predictions(results: Sequence[JobResult], target: int) -> dict[str, Predictions]:
    """By split."""
    joined = {}
    for split in results[0].spans[target]:
        spans = [row for result in results for row in result.spans[target][split]]
        unmatched = [row for result in results for row in result.unmatched[target][split]]
        joined[split] = Predictions(spans, unmatched if any(unmatched) else None)
    return joined


def joined_details(results: Sequence[JobResult], target: int) -> dict[str, Any]:
    """Those of the first job, and with them what all of them have counted."""
    usage: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        for stage, amounts in result.usage[target].items():
            usage[stage].update(amounts)
    counted = {stage: dict(amounts) for stage, amounts in usage.items() if amounts}
    return results[0].details[target] | ({USAGE: counted} if counted else {})
