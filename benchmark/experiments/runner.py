"""Runs the tasks that are not in the store, and stores each as soon as it is whole."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from benchmark.experiments.execution import Execution
from benchmark.experiments.job import Files, Job, JobResult, read_files
from benchmark.experiments.planning import Task
from benchmark.experiments.target import Target
from benchmark.experiments.workers import Workers
from benchmark.problems import BenchError, log
from benchmark.store.records import Predictions, Record, Spec
from benchmark.store.results import Store

Progress = Callable[[int, int, float], None]
"""Is told the runs that are done, all that are to do, and the share of the work that is done."""

_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Failure:
    run: str
    error: str
    cause: BaseException | None = field(default=None, repr=False, compare=False)


@dataclass
class Outcome:
    records: list[Record] = field(default_factory=list)
    trained: set[str] = field(default_factory=set)
    """The keys that were not in the store."""
    failures: list[Failure] = field(default_factory=list)

    def extend(self, other: "Outcome") -> None:
        self.records += other.records
        self.trained |= other.trained
        self.failures += other.failures


@dataclass(eq=False)
class _Running:
    task: Task
    results: list[JobResult | None]
    shares: list[float]
    facts: dict[str, Any] = field(default_factory=dict)
    failed: bool = False


class Runner:
    def __init__(
        self,
        store: Store,
        execution: Execution,
        progress: Progress | None = None,
        force: bool = False,
        on_saved: Callable[[Task, Record, Files], None] | None = None,
    ) -> None:
        """With `on_saved`, every model that is trained is also saved and handed to it."""
        self.store, self.execution, self.force = store, execution, force
        self.progress, self.on_saved = progress, on_saved

    def is_stored(self, task: Task) -> bool:
        return not self.force and all(self.store.find(spec) for spec in task.specs)

    def run(self, tasks: Sequence[Task]) -> Outcome:
        self._outcome, started = Outcome(), time.time()
        # Two names for one run, such as CF-pos-pos and CF-pos, train once.
        by_keys = {tuple(spec.key for spec in task.specs): task for task in tasks}
        self._fresh: dict[str, Record] = {}
        if pending := [task for task in by_keys.values() if not self.is_stored(task)]:
            self._train(pending)
        for task in tasks:
            for spec, target in zip(task.specs, task.preparation.targets, strict=True):
                record = self._fresh.get(spec.key) or (not self.force and self.store.find(spec))
                if record:
                    self.store.save_corpus(target.corpus)
                    self._outcome.records.append(self._described(record, spec, target))
        self._put_on_the_board(started)
        return self._outcome

    def _described(self, record: Record, spec: Spec, target: Target) -> Record:
        """A stored run under the name that was asked for, and with today's "F1 novel"."""
        if record.test_in_train != len(target.test_in_train):
            novel = self.store.evaluations(record)["test"].without(target.test_in_train)
            record = replace(record, test_in_train=len(target.test_in_train), novel=novel)
        elif record.file == self.store.path(spec):
            return record
        return self.store.save_again(record, spec)

    def _put_on_the_board(self, started: float) -> None:
        """A table and a row show what was stored last, which must be what was just asked for."""
        asked = [record for record in self._outcome.records if record.spec.listed]
        if not asked:
            return
        hashes = {record.spec.test_set.hash for record in asked}
        since = min(record.stored_at for record in asked) - 1
        stored = [r for r in self.store.records(hashes, since) if r.spec.listed]
        shown = {record.file for record in stored}
        test_hashes = {r.spec.test_set.title: r.spec.test_set.hash for r in stored}
        recipes = {_row(r.spec): r.spec.recipe for r in stored}
        before = {_row(r.spec): r.spec for r in stored if r.stored_at < started}
        for record in asked:
            spec = record.spec
            is_latest = test_hashes.get(spec.test_set.title) == spec.test_set.hash
            if not (is_latest and recipes.get(_row(spec)) == spec.recipe and record.file in shown):
                self.store.save_again(record, spec)
            if (earlier := before.pop(_row(spec), spec)).recipe != spec.recipe:
                log.info(
                    "%s on %s had runs of other code, data or settings. They stay in the store, "
                    "apart from these. They came from: %s",
                    *(spec.system, spec.test_set.title, earlier.command),
                )

    def _train(self, tasks: Sequence[Task]) -> None:
        models = [t.system.model.info for t in tasks for _ in range(t.preparation.fit_count())]
        corpora = {id(t.preparation): t.preparation.target.corpus for t in tasks}.values()
        tokens = max(sum(len(s) for split in c.splits.values() for s in split) for c in corpora)
        self._total, self._done = len(tasks), 0
        self._work, self._work_done = sum(task.fraction for task in tasks), 0.0
        self._running: set[_Running] = set()
        self._show_progress()
        workers = self.execution.open_workers(models, tokens, max(t.threads for t in tasks))
        with closing(workers):
            self._drain(self._jobs(tasks, workers), workers)

    def _drain(self, jobs: Iterator[tuple[_Running, int, Job]], workers: Workers) -> None:
        futures: dict[Future[JobResult], tuple[_Running, int]] = {}
        finished: list[tuple[Future[JobResult], _Running, int]] = []
        upcoming = next(jobs, None)
        while upcoming or futures:
            # Workers get their next job before we score and store their last.
            while upcoming and len(futures) < workers.slots and not self._must_stop(finished):
                running, index, job = upcoming
                future = workers.submit(job, partial(self._on_progress, running, index))
                futures[future] = running, index
                if future.done():
                    finished.append((future, *futures.pop(future)))
                    self._collect(finished)
                upcoming = None if self._must_stop(finished) else next(jobs, None)
            self._collect(finished)
            if self._must_stop(finished):
                return
            done = wait(futures, _POLL_SECONDS, FIRST_COMPLETED).done
            finished += [(future, *futures.pop(future)) for future in done]
            workers.poll()
            self._show_progress()
        self._collect(finished)

    def _must_stop(self, finished: list[tuple[Future[JobResult], _Running, int]]) -> bool:
        failed = self._outcome.failures or any(future.exception() for future, *_ in finished)
        return bool(failed) and not self.execution.keep_going

    def _jobs(self, tasks: Sequence[Task], workers: Workers) -> Iterator[tuple[_Running, int, Job]]:
        """Built one at a time, so that memory does not grow with the number of runs."""
        waiting = Counter(id(task.preparation) for task in tasks)
        for task in tasks:
            preparation, system = task.preparation, task.system
            info, count = system.model.info, preparation.fit_count()
            running = _Running(task, [None] * count, [0.0] * count)
            self._running.add(running)
            try:
                fits = preparation.fits(task.fraction, task.seed, info.needs_dev)
            except BenchError as error:
                self._fail(running, error)
                continue
            running.facts = {
                "train_sentences": preparation.train_sentences(task.fraction) * info.trains,
                "train_tokens": sum(len(s) for f in fits for s in f.train) // count * info.trains,
                "helper_seconds": preparation.pipeline.seconds,
            }
            waiting[id(preparation)] -= 1
            if not waiting[id(preparation)]:
                preparation.release()
            carried = {} if workers.shares_disk else system.files
            device = self.execution.device
            if system.uses_device and self.execution.cluster:  # Its workers may differ.
                device = self.execution.device_kind
            for index, fit in enumerate(fits):
                job = Job(
                    system.model.code,
                    system.arguments,
                    task.seed,
                    preparation.unit,
                    device,
                    task.threads,
                    fit.train if info.trains else (),
                    fit.dev,
                    [
                        {split: tuple(s.unlabelled() for s in part) for split, part in one.items()}
                        for one in fit.inputs
                    ],
                    save=self.on_saved is not None,
                    carried={setting: read_files(path) for setting, path in carried.items()},
                    gpus=self.execution.gpus if system.uses_device else 0,
                )
                yield running, index, job

    def _collect(self, finished: list[tuple[Future[JobResult], _Running, int]]) -> None:
        while finished:
            future, running, index = finished.pop()
            if error := future.exception():
                self._fail(running, error)
                continue
            running.results[index] = future.result()
            results = [result for result in running.results if result]
            if len(results) == len(running.results):
                self._store(running, results)
                self._finish(running)

    def _fail(self, running: _Running, error: BaseException) -> None:
        if running.failed:
            return
        running.failed = True
        message = str(error)
        if not isinstance(error, BenchError):
            message = f"Its worker died, perhaps out of memory ({type(error).__name__})."
        self._outcome.failures.append(Failure(running.task.label, message, error))
        if self.execution.keep_going:
            log.warning("Failed: %s. %s", running.task.label, message)
        self._finish(running)

    def _finish(self, running: _Running) -> None:
        self._running.discard(running)
        self._done += 1
        self._work_done += running.task.fraction
        self._show_progress()

    def _store(self, running: _Running, results: Sequence[JobResult]) -> None:
        task, first = running.task, results[0]
        for index, (spec, target) in enumerate(
            zip(task.specs, task.preparation.targets, strict=True)
        ):
            predictions = {
                split: Predictions([s for result in results for s in result.spans[index][split]])
                for split in first.spans[index]
            }
            scored = target.score(
                spec,
                predictions,
                train_seconds=sum(result.train_seconds for result in results),
                details=task.preparation.details.get(target.source.name, {}) | first.details[index],
                opened={path: content for r in results for path, content in r.opened.items()},
                versions=first.versions,
                **running.facts,
            )
            self.store.save_corpus(target.corpus)
            self._fresh[spec.key] = record = self.store.save(scored)
            self._outcome.trained.add(spec.key)
            if self.on_saved:
                self.on_saved(task, record, first.saved)

    def _on_progress(self, running: _Running, index: int, share: float) -> None:
        running.shares[index] = min(max(share, 0.0), 1.0)
        self._show_progress()

    def _show_progress(self) -> None:
        if self.progress:
            begun = sum(r.task.fraction * sum(r.shares) / len(r.shares) for r in [*self._running])
            self.progress(self._done, self._total, (self._work_done + begun) / self._work)


def _row(spec: Spec) -> tuple[str, str, str]:
    return spec.test_set.title, spec.test_set.hash, spec.system
