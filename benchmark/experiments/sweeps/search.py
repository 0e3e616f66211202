"""Studies as tasks, with each list of settings searched on dev first."""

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
from benchmark.experiments.sweeps.study import Study
from benchmark.problems import BenchError
from benchmark.store.records import Record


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
            (study, targets, seeds, systems, self._trials(study, targets[0], seeds, systems))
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
                tasks += self._planned(study, targets, seeds, self._best(systems, trials, tried))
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
        self, study: Study, target: Target, seeds: Sequence[int], systems: Sequence[System]
    ) -> list[Task]:
        whole = replace(study, points=Points())
        with_dev = replace(target, options=target.options.but(select=None), with_dev=True)
        unnamed = [replace(system, given_name=None) for system in systems]
        tasks = self._planned(whole, [with_dev], seeds, unnamed)
        return [replace(task, listed=False) for task in tasks]

    def _planned(
        self, study: Study, targets: list[Target], seeds: Sequence[int], systems: Sequence[System]
    ) -> list[Task]:
        """The tasks that can run. The others become failures, or in one command an error."""

        def fail(system: System | None, error: BenchError) -> None:
            if not self.runner.execution.keep_going:
                raise error
            what = system.name(study.options) if system else "every run"
            self.runner.failures[f"{what} on {targets[0].source.name}"] = str(error)

        execution = self.runner.execution
        try:
            _ = systems and [target.corpus for target in targets]
            tasks = list(plan_tasks(targets, systems, study.points, seeds, execution, fail))
        except BenchError as error:
            fail(None, error)
            return []
        if study.sample_tokens:
            return [replace(task, listed=False, command=study.command) for task in tasks]
        return tasks

    def _best(
        self, systems: Sequence[System], tasks: Sequence[Task], tried: dict[str, Record]
    ) -> list[System]:
        """The system with the best mean F1 on dev, or none if all of them failed."""
        trials = []
        for system in systems:
            specs = [task.specs[0] for task in tasks if task.system.settings == system.settings]
            if specs and all(spec.key in tried for spec in specs):
                f1 = fmean(tried[spec.key].score("dev").f1 for spec in specs)
                trials.append((f1, system, specs[0]))
        best = [max(trials, key=lambda trial: trial[0])[1]] if trials else []
        for f1, system, spec in trials:
            names = {"dataset": spec.test_set.title, "system": spec.system}
            self.trials.append(names | {"dev_f1": f1, "won": system is best[0]})
        return [replace(system, searched=_searched(systems)) for system in best]


def _searched(systems: Sequence[System]) -> dict[str, str]:
    """The settings that differ between the systems, each with its values."""
    tried = {key: {one.shown_settings[key] for one in systems} for key in systems[0].shown_settings}
    return {
        key: ",".join(map(str, sorted(values, key=lambda value: (isinstance(value, str), value))))
        for key, values in tried.items()
        if len(values) > 1
    }
