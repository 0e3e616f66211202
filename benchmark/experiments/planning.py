"""Which fits a command needs, and the key and description of each run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from benchmark.corpus.types import digest
from benchmark.experiments.execution import Execution
from benchmark.experiments.options import command_line, split_names
from benchmark.experiments.preparation import Preparation, preparations
from benchmark.experiments.systems import System
from benchmark.experiments.target import Target
from benchmark.features import groups
from benchmark.problems import BenchError
from benchmark.store.records import Spec

CURVE_FRACTIONS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
DEFAULT_SEEDS = 3
_ISOLATION_VERSION = "1"
"""In the keys of users' models: raise it when the way that they are run changes."""


@dataclass(frozen=True)
class Task:
    """One training, or one for each fold, and a run for each of its targets."""

    system: System
    preparation: Preparation
    fraction: float
    seed: int
    threads: int
    specs: Sequence[Spec]

    @property
    def label(self) -> str:
        spec = self.specs[0]
        return f"{spec.system} on {spec.test_set.title}, {self.fraction:.0%}, seed {self.seed}"


@dataclass(frozen=True)
class Grid:
    fractions: Sequence[float]
    seeds: Sequence[int]
    threads: int = 1
    execution: Execution = field(default_factory=Execution)
    listed: bool = True
    command: str | None = None
    """For runs that no `bench run` repeats."""


def parse_fractions(given: str | float | Iterable[float | str]) -> list[float]:
    """Shares such as 0.3, or, if any is above 1 or has a % sign, percentages."""
    texts = split_names(map(str, [given] if isinstance(given, str | int | float) else given))
    try:
        numbers = [float(text.removesuffix("%")) for text in texts]
    except ValueError:
        numbers = []
    percent = any(number > 1 for number in numbers) or any("%" in text for text in texts)
    fractions = sorted({round(number / 100 if percent else number, 6) for number in numbers})
    mixed = percent and any(n < 1 and "%" not in t for n, t in zip(numbers, texts, strict=False))
    if mixed or not fractions or not all(0 < fraction <= 1 for fraction in fractions):
        raise BenchError(f"Give fractions as 30,60,100 or 0.3,0.6,1, not '{','.join(texts)}'.")
    return fractions


def parse_fraction(given: str | float) -> float:
    fraction, *others = parse_fractions(given)
    if others:
        raise BenchError(f"--fraction takes one value, not '{given}'.")
    return fraction


def plan(
    targets: Sequence[Target],
    systems: Sequence[System],
    grid: Grid,
    on_error: Callable[[System, BenchError], None] | None = None,
) -> list[Task]:
    """With `on_error`, a system that cannot run is left out instead of stopping the rest."""
    by_pos = {wanted: preparations(targets, wanted) for wanted in {s.uses_pos for s in systems}}
    tasks: list[Task] = []
    # Tasks that share a preparation stay together, so that it is held only for a while.
    for alternatives in zip(*by_pos.values(), strict=True):
        for system in systems:
            try:
                preparation = alternatives[list(by_pos).index(system.uses_pos)]
                tasks += list(_tasks(system, preparation, grid))
            except BenchError as error:
                if on_error is None:
                    raise
                on_error(system, error)
    return tasks


def _check(system: System, preparation: Preparation) -> None:
    options, name = preparation.options, preparation.target.source.name
    preparation.require_entities(system.model.info.trains)
    if system.features and groups.needs_pos(system.features) and preparation.pos == "none":
        raise BenchError(
            f"--features {system.features} needs POS, and {name} has none in this run. Use WIF "
            "or CF, a file with a POS column, or --pos predict with --language."
        )
    if (options.transfer_from or options.gazetteer) and not system.features:
        raise BenchError(
            f"--transfer-from and --gazetteer work through features, which {system.model.name} "
            "does not use. They apply to crf and crfsuite."
        )


def _tasks(system: System, preparation: Preparation, grid: Grid) -> Iterator[Task]:
    _check(system, preparation)
    info = system.model.info
    # torch adds up in another order on more threads.
    threads = grid.threads if system.uses_device else 1
    for fraction in grid.fractions if info.trains else [1.0]:
        one_outcome = info.deterministic and fraction == 1
        for seed in grid.seeds[:1] if one_outcome else grid.seeds:
            specs = [
                _spec(system, preparation, target, fraction, seed, threads, grid)
                for target in preparation.targets
            ]
            yield Task(system, preparation, fraction, seed, threads, specs)


def _spec(
    system: System,
    preparation: Preparation,
    target: Target,
    fraction: float,
    seed: int,
    threads: int,
    grid: Grid,
) -> Spec:
    options, info = preparation.options, system.model.info
    seen = preparation.identity(info.needs_dev)
    ingredients = [target.corpus.hash, seen, system.identity, options.strict, threads]
    if system.uses_device and grid.execution.device_kind != "cpu":
        ingredients.append(grid.execution.device_kind)
    if not system.model.code.is_ours:
        ingredients.append(_ISOLATION_VERSION)
    recipe = digest(ingredients)
    subset = [] if fraction == 1 else preparation.selection(fraction, seed, info.needs_dev)
    one_outcome = info.deterministic and fraction == 1
    arguments = {
        "dataset": ",".join(one.source.reference for one in preparation.targets),
        "model": system.model.reference,
        "features": system.features,
        "set": system.changed_settings,
        **options.changed(),
        "name": system.given_name,
        "fractions": f"{fraction * 100:g}%" if fraction != 1 else None,
        "seeds": None if seed + 1 == DEFAULT_SEEDS or one_outcome else seed + 1,
        "threads": threads if threads != 1 else None,
    }
    command = command_line(["run" if fraction == 1 else "curve"], arguments)
    if system.model.reference is None:
        command = f"benchmark.run({arguments['dataset']!r}, model={system.model.name})"
    without_pos = system.features and system.uses_pos and preparation.pos == "none"
    return Spec(
        test_set=target.test_set,
        system=system.name(options),
        model=system.label,
        origin=system.origin,
        features=system.features,
        fraction=fraction,
        seed=seed,
        recipe=recipe,
        key=digest([recipe, fraction, seed, *subset]),
        data_hash=target.corpus.hash,
        command=grid.command or command,
        settings={"version": info.version, **system.shown_settings},
        options={**options.changed(), "pos": preparation.pos},
        resources=[
            *preparation.resources,
            *info.resources(system.settings),
            *["without POS"] * bool(without_pos),
        ],
        about=target.about,
        deterministic=info.deterministic,
        listed=grid.listed,
    )
