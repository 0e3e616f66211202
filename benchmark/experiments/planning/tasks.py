"""A task: one system trained on one selection with one seed, for a run on each of its targets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import digest
from benchmark.experiments.execution.choice import Execution
from benchmark.experiments.planning.description import describe
from benchmark.experiments.planning.points import Points
from benchmark.experiments.planning.systems import System
from benchmark.experiments.preparation.inputs import Preparation, preparations
from benchmark.experiments.preparation.target import Target
from benchmark.features import groups
from benchmark.problems import BenchError, log
from benchmark.registry.model_entry import built_in_models
from benchmark.store.records import Spec


@dataclass(frozen=True)
class Task:
    system: System
    preparation: Preparation
    fraction: float = 1.0
    seed: int = 0
    recipes: Sequence[str] = ()
    """For each target, a hash of all that decides the predictions but fraction and seed."""
    scores_dev: bool = True
    """False if a model that comes trained has learnt from it."""
    is_trial: bool = False
    """It is run for a choice on dev. Without a dev split, it sets some of its sentences aside."""
    search_recipe: str | None = None
    """For the winner of a search: what all the runs of its row share, whichever setting won."""
    listed: bool = True
    """Whether its runs go on the board."""
    command: str | None = None
    """For runs that no `bench run` repeats."""

    @property
    def label(self) -> str:
        spec = self.specs[0]
        return f"{spec.system} on {spec.test_set.title}, {self.fraction:.0%}, seed {self.seed}"

    @property
    def threads(self) -> int:
        return int(self.preparation.options["threads"]) if self.system.uses_device else 1

    @property
    def needs_dev(self) -> bool:
        return self.is_trial or self.system.model.info.needs_dev

    @property
    def scores_own_dev(self) -> bool:
        """Whether it is scored only on the sentences that it sets aside."""
        return self.is_trial and not self.preparation.gate.data.dev

    def dev(self) -> Sentences:
        """What its model gets as dev, which may have been set aside from train."""
        data = self.preparation.gate.data
        selection = self.preparation.select(self.fraction, self.seed, self.needs_dev)[0]
        return data.dev or data.splits[0].at(selection.dev)

    @cached_property
    def specs(self) -> list[Spec]:
        """The description of its run on each target."""
        preparation, fraction, seed = self.preparation, self.fraction, self.seed
        # A model's choice follows from the recipe, and finding a stored run must train nothing.
        is_implied = fraction in (0, 1) or preparation.subsets.needs_training
        selections = [] if is_implied else preparation.select(fraction, seed, self.needs_dev)
        keys = [
            (self.search_recipe or recipe, digest([recipe, fraction, seed, *selections]))
            for recipe in self.recipes
        ]
        return describe(
            self.system, preparation, fraction, seed, self.threads, keys, self.listed, self.command
        )


def plan_tasks(
    targets: Sequence[Target],
    systems: Sequence[System],
    points: Points,
    seeds: Sequence[int],
    execution: Execution,
    on_error: Callable[[System, BenchError], None],
    as_trials: bool = False,
) -> Iterator[Task]:
    """A system that cannot run is handed to `on_error`, and left out."""
    # Tasks that share a preparation stay together, so that it is held only for a while.
    for with_pos in preparations(targets):
        without = replace(with_pos, wants_pos=False)
        for system in systems:
            preparation = with_pos if "pos" in system.accepts else without
            try:
                _check(system, preparation, execution)
                whole = Task(system, preparation, is_trial=as_trials, listed=not as_trials)
                whole = keyed(replace(whole, scores_dev=_check_earlier_trainings(whole)), execution)
                fractions = points.shares(preparation) if system.model.info.trains else [1.0]
                if 0 in fractions:
                    check_without_labels(whole)
            except BenchError as error:
                on_error(system, error)
                continue
            for fraction in fractions:
                for seed in seeds[:1] if system.deterministic and fraction in (0, 1) else seeds:
                    yield replace(whole, fraction=fraction, seed=seed)


def keyed(task: Task, execution: Execution) -> Task:
    """The task with its recipes."""
    system, preparation = task.system, task.preparation
    seen = preparation.identity(task.needs_dev)
    shared = [seen, system.identity, preparation.options["strict"], task.threads]
    if system.uses_device and execution.device_kind != "cpu":
        shared.append(execution.device_kind)
    if not system.model.code.is_ours:  # A copy in another folder has other files beside it.
        shared.append(system.origin)
    if task.scores_own_dev:
        shared.append("own dev alone")
    if not task.scores_dev:
        shared.append("test alone")
    recipes = [digest([target.corpus.hash, *shared]) for target in preparation.targets]
    return replace(task, recipes=recipes)


def check_without_labels(task: Task) -> None:
    """Refuse a model that would have nothing to learn from without labels of the target."""
    system = task.system
    given = {kind for one in task.preparation.annotations for kind in one.annotator.gives}
    if "other languages" not in given:
        raise BenchError(
            "With no labelled sentence, a model needs other data to learn from. "
            "Give --transfer-from, as in --transfer-from world."
        )
    if "other languages" not in system.accepts and not system.model.info.adds_label_scores:
        raise BenchError(
            f"{system.label} cannot learn from other languages alone, so it needs some labelled "
            "sentences. crf, idcnn-crf, bilstm-crf and ensemble can."
        )
    if task.is_trial:
        raise BenchError(
            "With --sizes 0 there is no dev to search on. Give one value for each setting."
        )


def _check_earlier_trainings(task: Task) -> bool:
    """Refuse to test or tune on what a model has learnt from. Gives whether dev may be scored."""
    scores_dev = True
    for earlier in task.system.model.earlier_trainings:
        for target in task.preparation.targets:
            name, split = target.source.name, target.options["split"]
            earlier.check_suits(name, target.corpus)
            if objection := earlier.objection(name, split, target.gold[split]):
                raise BenchError(objection)
            if task.needs_dev and (objection := earlier.objection(name, "dev", task.dev())):
                raise BenchError(f"{task.system.label} is tuned on dev. {objection}")
            if "dev" in target.gold and earlier.objection(name, "dev", target.gold["dev"]):
                log.info(
                    "%s has learnt from dev of %s, so that is not scored.", task.system.label, name
                )
                scores_dev = False
            if len(target.source.corpus.splits) == len(target.parts) == 1:
                log.info("Only the %s part of %s is scored. With --folds 2, all is.", split, name)
    return scores_dev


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
        first.require_entities(("train", train) for train in preparation.gate.trains)
    elif preparation.train_on or preparation.options["add_train"]:
        raise BenchError(
            f"{system.label} is trained already, or learns nothing from labelled data: "
            "leave out --train-on and --add-train."
        )
    for features in (one.features for one in [system, *system.members]):
        if features and groups.needs_pos(features) and preparation.pos == "none":
            raise BenchError(
                f"--features {features} needs POS, and {first.source.name} has none in this "
                "run. Use WIF or CF, a file with a POS column, or --pos predict with --language."
            )
    check_accepted(system, preparation)


def check_accepted(system: System, preparation: Preparation) -> None:
    for annotation in preparation.annotations:
        gives = set(annotation.annotator.gives)
        if not gives & system.accepts:
            takers = [name for name, info in built_in_models().items() if gives & info.inputs]
            raise BenchError(
                f"{annotation.flag} gives {', '.join(sorted(gives))}, "
                f"which {system.label} does not accept. It applies to {', '.join(takers)}, "
                "and to a model of your own that lists them in `accepts`."
            )
