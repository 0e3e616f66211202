"""Runs the tasks that are not in the store, and stores each as soon as it is whole."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchmark.experiments.job import Files, Job, JobResult, read_files
from benchmark.experiments.planning import Task
from benchmark.experiments.workers import Execution, Workers, open_workers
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
        self._outcome = Outcome()
        # Two names for one run, such as CF-pos-pos and CF-pos, train once.
        by_keys = {tuple(spec.key for spec in task.specs): task for task in tasks}
        if pending := [task for task in by_keys.values() if not self.is_stored(task)]:
            self._train(pending)
        for task in tasks:
            for spec, target in zip(task.specs, task.preparation.targets, strict=True):
                usable = not self.force or spec.key in self._outcome.trained
                if usable and (record := self.store.find(spec)):
                    self.store.save_corpus(target.corpus)
                    if self.store.path(record.spec) != self.store.path(spec):
                        record = self.store.save_again(record, spec)
                    self._outcome.records.append(record)
        self._put_on_the_board()
        return self._outcome

    def _put_on_the_board(self) -> None:
        """A row shows the latest recipe of its name, which must be the one just asked for."""
        asked = {_row(r.spec): r for r in self._outcome.records if r.spec.listed}
        stored = self.store.records({record.spec.test_set.hash for record in asked.values()})
        by_age = sorted((r.stored_at, _row(r.spec), r.spec.recipe) for r in stored if r.spec.listed)
        latest = {row: recipe for _, row, recipe in by_age}
        for row, record in asked.items():
            if latest.get(row) != record.spec.recipe:
                self.store.save_again(record, record.spec)

    def _train(self, tasks: Sequence[Task]) -> None:
        models = [t.system.model.info for t in tasks for _ in range(t.preparation.fit_count())]
        corpora = {id(t.preparation): t.preparation.target.corpus for t in tasks}.values()
        tokens = max(sum(len(s) for split in c.splits.values() for s in split) for c in corpora)
        self._total, self._done = len(tasks), 0
        self._work, self._work_done = sum(task.fraction for task in tasks), 0.0
        self._running: set[_Running] = set()
        self._show_progress()
        workers = open_workers(self.execution, models, tokens, max(t.threads for t in tasks))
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
            for index, fit in enumerate(fits):
                job = Job(
                    system,
                    task.seed,
                    preparation.unit,
                    self.execution.device,
                    task.threads,
                    fit.train if info.trains else (),
                    fit.dev,
                    [
                        {split: tuple(s.unlabelled() for s in part) for split, part in one.items()}
                        for one in fit.inputs
                    ],
                    save=self.on_saved is not None,
                    carried={setting: read_files(path) for setting, path in carried.items()},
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
            record, evaluations = target.score(
                spec,
                predictions,
                train_seconds=sum(result.train_seconds for result in results),
                details={**task.preparation.details, **first.details},
                versions=first.versions,
                **running.facts,
            )
            self.store.save_corpus(target.corpus)
            self.store.save(record, evaluations, predictions)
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
