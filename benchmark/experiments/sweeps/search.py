"""Studies, and their tasks, with each list of settings searched on dev first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from benchmark.corpus.source import Source
from benchmark.corpus.types import digest
from benchmark.experiments.planning.points import Points
from benchmark.experiments.planning.systems import System
from benchmark.experiments.planning.tasks import Task, plan_tasks
from benchmark.experiments.preparation.target import Target
from benchmark.experiments.runner import Runner
from benchmark.models.protocol import Settings
from benchmark.options import Options
from benchmark.problems import BenchError
from benchmark.store.records import Record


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


_Choice = tuple[str | None, float, int | None]
"""What one winner is chosen for: a value of `--select`, a fraction, and perhaps a seed."""


def _choice_of(task: Task) -> _Choice:
    """Below all of train, each seed has other sentences, and may not learn from another's."""
    return task.preparation.way, task.fraction, None if task.fraction == 1 else task.seed


@dataclass
class Sweep:
    studies: Sequence[Study]
    runner: Runner
    trials: list[dict[str, Any]] = field(default_factory=list)
    """Each candidate of each search, with its mean F1 on dev."""
    _targets: dict[str, Target] = field(default_factory=dict)

    def tasks(self, search: bool = True) -> list[Task]:
        """The runs for the board. Without `search`, those of the candidates instead."""
        searches = [
            (study, targets, seeds, systems, self._trials(study, targets, seeds, systems))
            for study in self.studies
            for systems in study.candidates
            if len(systems) > 1
            for targets, seeds in self._units(study)
        ]
        tasks = [task for *_, trials in searches for task in trials]
        if search:
            tried = {record.spec.key: record for record in self.runner.run(tasks)}
            tasks = []
            for study, targets, seeds, systems, trials in searches:
                tasks += self._winning(study, targets, seeds, systems, self._winners(trials, tried))
        for study in self.studies:
            settled = [systems[0] for systems in study.candidates if len(systems) == 1]
            for targets, seeds in self._units(study):
                tasks += self._planned(study, targets, seeds, settled)
        return tasks

    def _units(self, study: Study) -> Iterator[tuple[list[Target], Sequence[int]]]:
        """The targets that are planned together, with their seeds."""
        targets = [self._target(source, study) for source in study.sources]
        seeds = range(study.options["seeds"])
        for group in [targets] if study.options["train_on"] else [[one] for one in targets]:
            if study.sample_tokens is None:
                yield group, seeds
                continue
            for seed in seeds:  # Each sample stands alone, since one's dev is another's test.
                yield [replace(t, sample=(study.sample_tokens, seed)) for t in group], [seed]

    def _target(self, source: Source, study: Study) -> Target:
        """Studies of one dataset share its sentences."""
        key = digest([source.name, study.options.changed(), study.options["threads"]])
        return self._targets.setdefault(key, Target(source, study.options))

    def _trials(
        self, study: Study, targets: list[Target], seeds: Sequence[int], systems: Sequence[System]
    ) -> list[Task]:
        unnamed = [replace(system, given_name=None) for system in systems]
        trials = self._planned(study, targets, seeds, unnamed, as_trials=True)
        for task in trials:
            if task.scores_own_dev and not task.dev():
                error = BenchError(
                    f"{task.label}: too few sentences with entities to set some aside and choose "
                    "a setting on. Give a dev split, more sentences, or one value for each setting."
                )
                self._fail(targets, task.system.label, error)
                return []
        return trials

    def _winning(
        self,
        study: Study,
        targets: list[Target],
        seeds: Sequence[int],
        systems: Sequence[System],
        winners: dict[_Choice, Settings],
    ) -> list[Task]:
        """Each point's tasks with its own winner. Together they are one row."""
        searched = [replace(system, searched=_searched(systems)) for system in systems]
        tasks = self._planned(study, targets, seeds, searched if winners else [])
        recipes: defaultdict[str | None, set[str]] = defaultdict(set)
        for task in tasks:
            recipes[task.preparation.way].update(task.recipes)
        of_row = {
            way: digest([sorted(one), study.options["seeds"]]) for way, one in recipes.items()
        }
        return [
            replace(task, search_recipe=of_row[task.preparation.way])
            for task in tasks
            if task.system.settings == winners.get(_choice_of(task))
        ]

    def _fail(self, targets: list[Target], what: str, error: BenchError) -> None:
        if not self.runner.execution.keep_going:
            raise error
        self.runner.failures[f"{what} on {targets[0].source.name}"] = str(error)

    def _planned(
        self,
        study: Study,
        targets: list[Target],
        seeds: Sequence[int],
        systems: Sequence[System],
        as_trials: bool = False,
    ) -> list[Task]:
        """The tasks that can run. The others become failures, or in one command an error."""

        def fail(system: System, error: BenchError) -> None:
            self._fail(targets, system.name(study.options), error)

        if not systems:
            return []
        points, execution = study.points, self.runner.execution
        try:
            _ = [target.corpus for target in targets]
            tasks = list(plan_tasks(targets, systems, points, seeds, execution, fail, as_trials))
        except BenchError as error:
            self._fail(targets, "every run", error)
            return []
        if study.sample_tokens:
            return [replace(task, listed=False, command=study.command) for task in tasks]
        return tasks

    def _winners(self, trials: Sequence[Task], tried: dict[str, Record]) -> dict[_Choice, Settings]:
        """The settings with the best mean F1 on dev. A candidate that failed cannot win."""
        by_choice: defaultdict[_Choice, dict[str, list[Task]]] = defaultdict(dict)
        for task in trials:
            by_choice[_choice_of(task)].setdefault(task.recipes[0], []).append(task)
        winners = {}
        for choice, candidates in by_choice.items():
            scored = [
                (fmean(tried[task.specs[0].key].score("dev").f1 for task in tasks), tasks[0])
                for tasks in candidates.values()
                if all(task.specs[0].key in tried for task in tasks)
            ]
            if not scored:
                continue
            best = max(scored, key=lambda candidate: candidate[0])[1]
            winners[choice] = best.system.settings
            for f1, task in scored:
                spec, (_, fraction, seed) = task.specs[0], choice
                names = {"dataset": spec.test_set.title, "system": spec.system}
                point = {} if fraction == 1 else {"fraction": fraction, "seed": seed}
                self.trials.append({**names, **point, "dev_f1": f1, "won": task is best})
        return winners


def _searched(systems: Sequence[System]) -> dict[str, str]:
    """The settings that differ between the systems, each with its values."""
    tried = {key: {one.shown_settings[key] for one in systems} for key in systems[0].shown_settings}
    return {
        key: ",".join(map(str, sorted(values, key=lambda value: (isinstance(value, str), value))))
        for key, values in tried.items()
        if len(values) > 1
    }
