"""Where jobs run on this machine: in the command's own process, or in others."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Protocol

from benchmark.experiments.devices import least_used_gpu
from benchmark.experiments.job import Job, JobResult, run_job
from benchmark.models.protocol import ModelInfo
from benchmark.registry.process import Process

Report = Callable[[float], None]

# Starting a process costs about as much as this many short runs lose by sharing the GIL.
_MOST_RUNS_PER_THREAD = 6
_GB_PER_MILLION_TOKENS = 1.5


class Workers(Protocol):
    """Runs jobs, of which it takes `slots` at a time."""

    shares_disk: bool
    slots: int

    def submit(self, job: Job, report: Report) -> Future[JobResult]: ...

    def poll(self) -> None:
        """Called now and then while jobs run."""

    def close(self) -> None: ...


class LocalWorkers:
    """A user's model gets a new process for each fit. Ours get one too if `apart`, and reuse it."""

    shares_disk = True

    def __init__(self, slots: int, apart: bool) -> None:
        self.slots, self._apart = slots, apart
        self._threads = ThreadPoolExecutor(slots)
        self._lock = Lock()
        self._idle: list[Process] = []
        self._busy: set[Process] = set()
        self._stopping = False

    def submit(self, job: Job, report: Report) -> Future[JobResult]:
        if self.slots > 1 or self._apart:
            return self._threads.submit(self.run, job, report)
        future: Future[JobResult] = Future()
        try:  # In this thread, Ctrl-C stops the model at once.
            future.set_result(self.run(job, report))
        except Exception as error:
            future.set_exception(error)
        return future

    def run(self, job: Job, report: Report) -> JobResult:
        with ExitStack() as stack:
            if job.gpus > 1:
                job = replace(job, gpu=stack.enter_context(least_used_gpu(job.gpus)))
            if job.code.is_ours and not self._apart:
                return run_job(job, partial(self._report, report))
            return self._run_apart(job, report)

    def _run_apart(self, job: Job, report: Report) -> JobResult:
        with self._lock:
            if self._stopping:
                raise KeyboardInterrupt
            reusable = job.code.is_ours and self._idle
            process = self._idle.pop() if reusable else Process(job.threads)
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

    def _report(self, report: Report, share: float) -> None:
        if self._stopping:
            raise KeyboardInterrupt
        report(share)

    def poll(self) -> None:
        pass

    def close(self) -> None:
        with self._lock:
            self._stopping = True
        for process in list(self._busy):
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._idle:
            process.close()


def default_slots(models: Sequence[ModelInfo], tokens: int, threads: int) -> int:
    """As many runs as cores and memory allow. `tokens` is the size of the largest corpus."""
    import loky
    import psutil

    gigabytes = max(model.memory_gb for model in models) + tokens / 1e6 * _GB_PER_MILLION_TOKENS
    fitting = int(psutil.virtual_memory().available / 1e9 / gigabytes)
    return max(1, min(int(loky.cpu_count()) // threads, fitting))


def can_share_a_process(models: Sequence[ModelInfo], slots: int) -> bool:
    """`models` has an item for each job."""
    few = len(models) <= _MOST_RUNS_PER_THREAD * slots
    return slots == 1 or (few and all(model.releases_gil for model in models))
