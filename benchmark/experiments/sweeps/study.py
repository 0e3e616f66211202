"""A study: every combination of some datasets, systems and points, from a command or a plan."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmark.corpus.source import Source
from benchmark.experiments.planning.points import Points
from benchmark.experiments.planning.systems import System
from benchmark.options import Options
from benchmark.problems import BenchError


@dataclass(frozen=True)
class Study:
    options: Options
    sources: Sequence[Source]
    candidates: Sequence[Sequence[System]]
    """For each model and feature group, the systems among which dev chooses."""
    points: Points
    sample_tokens: int | None = None
    published: bool = False
    command: str | None = None
    """The sweep that it is part of."""

    def __post_init__(self) -> None:
        searches = any(len(systems) > 1 for systems in self.candidates)
        if searches and (self.options["folds"] or self.options["train_on"]):
            raise BenchError("Lists of settings cannot be searched with --folds or --train-on.")
