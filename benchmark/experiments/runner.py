"""Runs the tasks that are not in the store, and stores each as soon as it is whole."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from benchmark.corpus.splitting import Sentences
from benchmark.experiments.execution.choice import Execution
from benchmark.experiments.execution.job import (
    Job,
    JobResult,
    RequestCounter,
    joined_details,
    joined_predictions,
)
from benchmark.experiments.execution.workers import ReportShare, finished_jobs
from benchmark.experiments.planning.sharing import sharers_together, work_ahead
from benchmark.experiments.planning.tasks import Task
from benchmark.experiments.preparation.inputs import Preparation
from benchmark.experiments.preparation.prepared import FitInputs, Latest
from benchmark.experiments.preparation.target import Target
from benchmark.experiments.scoring import score_run
from benchmark.models.protocol import Context
from benchmark.options import Options
from benchmark.problems import BenchError, log
from benchmark.store.files import Files, check_writable, read_files
from benchmark.store.latest import make_latest
from benchmark.store.records import Record, Spec, version_of
from benchmark.store.results import Store

_LEAST_WORK = 0.1
"""Of a run on all of train. A run on few sentences, or none, still has to predict."""


@dataclass(eq=False)
class _Training:
    """A task on its way, with a result and a share of progress for each of its fits."""

    task: Task
    results: dict[int, JobResult] = field(default_factory=dict)
    shares: dict[int, float] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    """Further fields of its records."""
    gold: dict[str, Sentences] | None = None
    """What it is scored on, if that is not the target's."""

    @property
    def work(self) -> float:
        return max(self.task.fraction, _LEAST_WORK)

    @property
    def fits(self) -> int:
        return len(self.task.preparation.gate.trains)


def _to_tag(task: Task, fit: FitInputs) -> list[dict[str, Sentences]]:
    """For each target, the splits to predict, without their labels."""
    return [
        {
            split: tuple(sentence.unlabelled() for sentence in sentences)
            for split, sentences in by_split.items()
            if task.scores_dev or split != "dev"
        }
        for by_split in ([{"dev": fit.dev}] if task.scores_own_dev else fit.to_tag)
    ]


class Runner:
    """With `keep_going`, a failed task is listed in `failures`; without, its error is raised."""

    def __init__(self, options: Options, keep_going: bool = False) -> None:
        self.store = Store(options["out"])
        check_writable(self.store.root)
        self.execution = Execution(
            options["jobs"], options["device"], options["cluster"], keep_going
        )
        self.force, self.progress = options["force"], options["progress"]
        self.on_saved: Callable[[Task, Record, Files], None] | None = None
        """If it is set, every model that is trained is also saved and handed to it."""
        self.trained: dict[str, Record] = {}
        """By key."""
        self.failures: dict[str, str] = {}
        """Errors by what failed."""

    def is_stored(self, task: Task) -> bool:
        return not self.force and all(self.store.find(spec) for spec in task.specs)

    def run(self, tasks: Sequence[Task]) -> list[Record]:
        """The tasks' records, from the store or from a training."""
        started = time.time()
        # Two names for one run, such as CF-pos-pos and CF-pos, train once.
        by_keys = {tuple(spec.key for spec in task.specs): task for task in tasks}
        if pending := [task for task in by_keys.values() if not self.is_stored(task)]:
            self._train(pending)
        records = []
        for task in tasks:
            for spec, target in zip(task.specs, task.preparation.targets, strict=True):
                if record := self.trained.get(spec.key) or (
                    not self.force and self.store.find(spec)
                ):
                    self.store.save_corpus(target.corpus)
                    records.append(self._described(record, spec, target))
        make_latest(self.store, records, started)
        return records

    def count_requests(self, tasks: Sequence[Task]) -> Iterator[int | None]:
        """For each run of the tasks, what it would send to a server. None if it asks none."""
        counter = RequestCounter()
        for task in tasks:
            if not task.system.model.info.asks_server:
                yield from [None] * len(task.specs)
            elif self.is_stored(task):
                yield from [0] * len(task.specs)
            else:
                yield from counter.count(self._jobs_of(task))

    def fit_once(
        self, task: Task, save: bool, to_tag: Sentences = (), to_rate: Sentences = ()
    ) -> JobResult:
        """Train a task's first fit, for its files or for raw text. Nothing is scored or stored."""
        prepare = task.preparation.prepared.pipeline.prepare
        raw = [{"input": prepare(to_tag)}] if to_tag else []
        job = replace(self._jobs_of(task)[0], to_tag=raw, to_rate=prepare(to_rate), save=save)
        report = partial(self.progress or (lambda *_: None), 0, 1)
        models, tokens = [task.system.model.info], sum(map(len, job.train))
        with closing(self.execution.open_workers(models, tokens, task.threads)) as workers:
            ((_, future),) = finished_jobs([(task, job, report)], workers)
            return future.result()

    def _described(self, record: Record, spec: Spec, target: Target) -> Record:
        """A stored run under the name that was asked for, and with today's "F1 novel"."""
        is_older = record.versions.get("nerbench") != version_of("nerbench")
        if (
            is_older
            and "test" in record.scores
            and record.test_in_train != len(target.test_in_train)
        ):
            novel = self.store.evaluations(record)["test"].without(target.test_in_train)
            record = replace(record, test_in_train=len(target.test_in_train), novel=novel)
        elif record.file == self.store.path(spec) and record.spec.recipe == spec.recipe:
            return record
        return self.store.save_again(record, spec)

    def _train(self, tasks: Sequence[Task]) -> None:
        models = [task.system.model.info for task in tasks for _ in task.preparation.gate.trains]
        corpora = [one.targets[0].corpus for one in {task.preparation for task in tasks}]
        tokens = max(sum(len(s) for split in c.splits.values() for s in split) for c in corpora)
        self._all, self._ended = list(map(_Training, sharers_together(tasks))), set[_Training]()
        self._work, self._work_done = sum(training.work for training in self._all), 0.0
        work_ahead([training.task for training in self._all])
        self._show_progress()
        threads = max(task.threads for task in tasks)
        with closing(self.execution.open_workers(models, tokens, threads)) as workers:
            for (training, fit), future in finished_jobs(self._jobs(), workers):
                if error := future.exception():
                    self._fail(training, error)
                    continue
                training.results[fit] = future.result()
                if len(training.results) == training.fits:
                    self._store(training)
                    self._end(training)

    def _jobs(self) -> Iterator[tuple[tuple[_Training, int], Job, ReportShare]]:
        """Built one at a time, so that memory does not grow with the number of runs."""
        waiting = Counter(training.task.preparation for training in self._all)
        latest = Latest()
        previous: Preparation | None = None
        for training in self._all:
            preparation = training.task.preparation
            if previous and previous.gate is not preparation.gate:
                previous.release()  # The rest of its runs may come much later.
            previous, preparation.prepared.latest = preparation, latest
            try:
                jobs = self._jobs_of(training.task)
            except BenchError as error:
                self._fail(training, error)
                continue
            size = preparation.subsets.mean_size(training.task.fraction, training.task.seed)
            training.facts = {
                "train_sentences": size if training.task.system.model.info.trains else 0,
                "train_tokens": sum(len(s) for job in jobs for s in job.train) // len(jobs),
                "helper_seconds": preparation.prepared.pipeline.seconds,
            }
            if training.task.scores_own_dev:
                training.gold = {"dev": jobs[0].dev}
            waiting[preparation] -= 1
            if not waiting[preparation]:
                preparation.release()
            for fit, job in enumerate(jobs):
                yield (training, fit), job, partial(self._on_progress, training, fit)

    def _jobs_of(self, task: Task) -> list[Job]:
        system, info, execution = task.system, task.system.model.info, self.execution
        device, carried = execution.device, {}
        if execution.cluster:  # Its workers have other disks, and may have other devices.
            device = execution.device_kind if system.uses_device else device
            carried = {setting: read_files(path) for setting, path in system.files.items()}
        prepared, accepts = task.preparation.prepared, system.accepts
        others = prepared.other_languages if "other languages" in accepts else ()
        context = Context(
            task.seed, prepared.gate.unit, device, task.threads, other_languages=others
        )
        # Our own models put all that matters into their keys, and so share what they keep.
        cache_key = "" if system.model.code.is_ours else system.identity
        return [
            Job(
                system.model.code,
                system.arguments,
                replace(context, raw_text=prepared.raw_text(fit) if "raw text" in accepts else ()),
                fit.train if info.trains else (),
                fit.dev,
                _to_tag(task, fit),
                self_trains=info.self_trains,
                cache_key=cache_key,
                save=self.on_saved is not None,
                carried=carried,
                gpus=execution.gpus if system.uses_device else 0,
            )
            for fit in task.preparation.inputs(task.fraction, task.seed, task.needs_dev)
        ]

    def _store(self, training: _Training) -> None:
        task, results = training.task, [training.results[fit] for fit in range(training.fits)]
        first = results[0]
        training.facts["helper_seconds"] += first.helper_seconds
        for index, target in enumerate(task.preparation.targets):
            run = score_run(
                target,
                task.specs[index],
                joined_predictions(results, index),
                training.gold,
                train_seconds=sum(result.train_seconds for result in results),
                details={**task.preparation.gate.details(target), **joined_details(results, index)},
                opened={path: content for r in results for path, content in r.opened.items()},
                versions=first.versions,
                **training.facts,
            )
            self.store.save_corpus(target.corpus)
            record = self.trained[run.record.spec.key] = self.store.save(run)
            if self.on_saved:
                self.on_saved(task, record, first.saved)

    def _fail(self, training: _Training, error: BaseException) -> None:
        message = str(error)
        if not isinstance(error, BenchError):
            message = f"Its worker died, perhaps out of memory ({type(error).__name__})."
        if not self.execution.keep_going:
            raise BenchError(message) from error
        if training not in self._ended:
            self.failures[training.task.label] = message
            log.warning("Failed: %s. %s", training.task.label, message)
            self._end(training)

    def _end(self, training: _Training) -> None:
        self._ended.add(training)
        training.results.clear()
        for fit in range(training.fits):
            self._on_progress(training, fit, 1.0)

    def _on_progress(self, training: _Training, fit: int, share: float) -> None:
        before = training.shares.get(fit, 0.0)
        training.shares[fit] = min(max(share, before), 1.0)
        self._work_done += (training.shares[fit] - before) * training.work / training.fits
        self._show_progress()

    def _show_progress(self) -> None:
        if self.progress:
            self.progress(len(self._ended), len(self._all), self._work_done / self._work)
