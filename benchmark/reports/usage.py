"""What a row's model has counted, such as an LLM's tokens and unreadable answers."""

from collections import defaultdict
from collections.abc import Sequence

from benchmark.models.protocol import USAGE
from benchmark.store.records import Record


def mean_usage(runs: Sequence[Record]) -> dict[str, dict[str, float]]:
    """By split and then by name, for the average seed."""
    means: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for run in runs:
        for split, amounts in run.details.get(USAGE, {}).items():
            for name, amount in amounts.items():
                means[split][name] += amount / len(runs)
    return means


def usage_phrases(runs: Sequence[Record]) -> list[str]:
    """Such as `test: 40 answers, 3 unreadable, 9,120 prompt tokens`."""
    phrases = []
    for split, amounts in mean_usage(runs).items():
        listed = (
            f"{amount:,.1f}".removesuffix(".0") + f" {name.replace('_', ' ')}"
            for name, amount in amounts.items()
        )
        phrases.append(f"{split}{', for each seed' if len(runs) > 1 else ''}: {', '.join(listed)}")
    return phrases


def usage_columns(runs: Sequence[Record]) -> dict[str, float]:
    """Such as `test:prompt_tokens`."""
    means = mean_usage(runs)
    return {f"{split}:{name}": mean for split in means for name, mean in means[split].items()}
