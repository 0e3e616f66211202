"""Workers: what they are, the loop that keeps them busy, and those on this machine."""

import getpass
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Protocol, TypeVar

from benchmark.experiments.execution.job import Job, JobResult, run_job
from benchmark.registry.process import Process

POLL_SECONDS = 0.2

ReportShare = Callable[[float], None]
"""Is told the share of a job that is done."""


_Owner = TypeVar("_Owner")


class Workers(Protocol):
    def room(self) -> int:
        """How many jobs they should have at a time."""

    def submit(self, job: Job, report: ReportShare) -> Future[JobResult]: ...

    def close(self) -> None: ...


def finished_jobs(
    jobs: Iterable[tuple[_Owner, Job, ReportShare]], workers: Workers
) -> Iterator[tuple[_Owner, Future[JobResult]]]:
    """Hand out jobs as there is room, and give each one's owner and outcome as it ends."""
    running: dict[Future[JobResult], _Owner] = {}

    def ended(seconds: float) -> list[tuple[_Owner, Future[JobResult]]]:
        done = wait(running, seconds, FIRST_COMPLETED).done
        return [(running.pop(future), future) for future in done]

    for owner, job, report in jobs:
        while len(running) >= workers.room():
            yield from ended(POLL_SECONDS)
        running[workers.submit(job, report)] = owner
        yield from ended(0)
    while running and workers.room():
        yield from ended(POLL_SECONDS)


class LocalWorkers:
    """Workers on this machine: the command's own process, or others.

    A user's model gets a new process for each fit. Ours get one too if `apart`, and reuse it.
    """

    def __init__(self, slots: int, apart: bool) -> None:
        self._slots, self._apart = slots, apart
        self._threads = ThreadPoolExecutor(slots)
        self._lock = Lock()
        self._idle: list[Process] = []
        self._busy: set[Process] = set()
        self._stopping = False

    def room(self) -> int:
        return self._slots + 1  # One job waits, so that none has to while we score and store.

    def submit(self, job: Job, report: ReportShare) -> Future[JobResult]:
        if self._slots > 1 or self._apart:
            return self._threads.submit(self.run, job, report)
        future: Future[JobResult] = Future()
        try:  # In this thread, Ctrl-C stops the model at once.
            future.set_result(self.run(job, report))
        except Exception as error:
            future.set_exception(error)
        return future

    def run(self, job: Job, report: ReportShare) -> JobResult:
        with ExitStack() as stack:
            if job.gpus > 1:
                job = replace(job, gpu=stack.enter_context(_least_used_gpu(job.gpus)))
            if job.code.is_ours and not self._apart:
                return run_job(job, partial(self._report, report))
            return self._run_apart(job, report)

    def _run_apart(self, job: Job, report: ReportShare) -> JobResult:
        with self._lock:
            if self._stopping:
                raise KeyboardInterrupt
            reusable = job.code.is_ours and self._idle
            process = self._idle.pop() if reusable else Process(job.context.threads)
            self._busy.add(process)
        result = None
        try:
            result = process.call(run_job, job, progress=report)
            return result
        finally:
            if result and job.code.is_ours:
                self._idle.append(process)
            else:
                process.close(patient=result is not None)
            self._busy.discard(process)

    def _report(self, report: ReportShare, share: float) -> None:
        if self._stopping:
            raise KeyboardInterrupt
        report(share)

    def close(self) -> None:
        with self._lock:
            self._stopping = True
        for process in list(self._busy):
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._idle:
            process.close()


@contextmanager
def _least_used_gpu(gpus: int) -> Iterator[int]:
    """A GPU's number. Runs on one machine take turns through lock files, even across commands."""
    from filelock import FileLock, Timeout

    folder = Path(tempfile.gettempdir(), f"bench-gpus-{getpass.getuser()}")
    for turn in count():
        try:
            held = FileLock(folder / f"{turn}.lock").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            yield turn % gpus
        return
