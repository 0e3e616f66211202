"""A task: one system trained on one selection with one seed, for a run on each of its targets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from benchmark.annotators.pipeline import OPTION_OF_KIND
from benchmark.corpus.types import digest
from benchmark.experiments.execution.choice import Execution
from benchmark.experiments.planning.description import describe
from benchmark.experiments.planning.points import Points
from benchmark.experiments.planning.systems import System
from benchmark.experiments.preparation.inputs import Preparation, preparations
from benchmark.experiments.preparation.target import Target
from benchmark.features import groups
from benchmark.parameters import flag
from benchmark.problems import BenchError
from benchmark.registry.models import built_in_models
from benchmark.store.records import Spec


@dataclass(frozen=True)
class Task:
    system: System
    preparation: Preparation
    fraction: float
    seed: int
    threads: int
    recipes: Sequence[str]
    """For each target, a hash of all that decides the predictions but fraction and seed."""
    listed: bool = True
    """Whether its runs go on the board."""
    command: str | None = None
    """For runs that no `bench run` repeats."""

    @property
    def label(self) -> str:
        spec = self.specs[0]
        return f"{spec.system} on {spec.test_set.title}, {self.fraction:.0%}, seed {self.seed}"

    @cached_property
    def specs(self) -> list[Spec]:
        """The description of its run on each target."""
        system, preparation, fraction, seed = (
            self.system,
            self.preparation,
            self.fraction,
            self.seed,
        )
        # A model's choice follows from the recipe, and finding a stored run must train nothing.
        is_implied = fraction == 1 or preparation.subsets.needs_training
        needs_dev = system.model.info.needs_dev
        selections = [] if is_implied else preparation.select(fraction, seed, needs_dev)
        keys = [(recipe, digest([recipe, fraction, seed, *selections])) for recipe in self.recipes]
        return describe(
            system, preparation, fraction, seed, self.threads, keys, self.listed, self.command
        )


def plan_tasks(
    targets: Sequence[Target],
    systems: Sequence[System],
    points: Points,
    seeds: Sequence[int],
    execution: Execution,
    on_error: Callable[[System, BenchError], None] | None = None,
) -> Iterator[Task]:
    """With `on_error`, a system that cannot run is left out instead of stopping the rest."""
    # Tasks that share a preparation stay together, so that it is held only for a while.
    for with_pos in preparations(targets):
        without = replace(with_pos, wants_pos=False)
        for system in systems:
            preparation, info = with_pos if "pos" in system.accepts else without, system.model.info
            threads = preparation.options["threads"] if system.uses_device else 1
            try:
                _check(system, preparation, execution)
                fractions = points.shares(preparation) if info.trains else [1.0]
                recipes = _recipes(system, preparation, threads, execution)
            except BenchError as error:
                if on_error is None:
                    raise
                on_error(system, error)
                continue
            for fraction in fractions:
                for seed in seeds[:1] if system.deterministic and fraction == 1 else seeds:
                    yield Task(system, preparation, fraction, seed, threads, recipes)


def _recipes(
    system: System, preparation: Preparation, threads: int, execution: Execution
) -> list[str]:
    seen = preparation.identity(system.model.info.needs_dev)
    shared = [seen, system.identity, preparation.options["strict"], threads]
    if system.uses_device and execution.device_kind != "cpu":
        shared.append(execution.device_kind)
    if not system.model.code.is_ours:  # A copy in another folder has other files beside it.
        shared.append(system.origin)
    return [digest([target.corpus.hash, *shared]) for target in preparation.targets]


def _check(system: System, preparation: Preparation, execution: Execution) -> None:
    """Refuse a run whose score would mean nothing, or whose model would ignore an option."""
    if system.model.info.asks_server and execution.cluster:
        raise BenchError(
            f"{system.label} asks a server, with the key and the cache of this machine. "
            "Run it without --cluster."
        )
    first = preparation.targets[0]
    for target in preparation.targets:
        target.require_entities(target.scored.items())
    if system.model.info.trains:
        first.require_entities(("train", train) for train in preparation.data.trains)
    for features in (one.features for one in [system, *system.members]):
        if features and groups.needs_pos(features) and preparation.pos == "none":
            raise BenchError(
                f"--features {features} needs POS, and {first.source.name} has none in this "
                "run. Use WIF or CF, a file with a POS column, or --pos predict with --language."
            )
    for annotation in preparation.annotations:
        gives = set(annotation.annotator.gives)
        if not gives & system.accepts:
            takers = [name for name, info in built_in_models().items() if gives & info.inputs]
            raise BenchError(
                f"{flag(OPTION_OF_KIND[annotation.kind])} gives {', '.join(sorted(gives))}, "
                f"which {system.label} does not accept. It applies to {', '.join(takers)}, "
                "and to a model of your own that lists them in `accepts`."
            )
