"""Where jobs run: here, in threads, in processes or on a cluster, all as executors."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, ParamSpec, TypeVar

from benchmark.experiments.job import Job, JobResult, run_job
from benchmark.experiments.options import check_count
from benchmark.models.protocol import ModelInfo
from benchmark.problems import BenchError, require_extra, unknown

Report = Callable[[float], None]
_P = ParamSpec("_P")
_T = TypeVar("_T")

DEVICES = ("auto", "cpu", "cuda")
# Starting a process costs about as much as this many short runs lose by sharing the GIL.
_MOST_RUNS_PER_THREAD = 6
_GB_PER_MILLION_TOKENS = 1.5
_REPORT_EVERY_SECONDS = 0.2


@dataclass(frozen=True)
class Execution:
    jobs: int | None = None
    device: str = "auto"
    cluster: str | None = None
    keep_going: bool = False
    """Isolate runs in processes, and list failures instead of stopping at the first."""

    def __post_init__(self) -> None:
        if self.jobs is not None:
            check_count("--jobs", self.jobs)
        if self.device not in DEVICES:
            raise unknown("device", self.device, DEVICES)
        if self.cluster:
            require_extra("cluster", "--cluster")


class _Inline(Executor):
    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        future: Future[_T] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class Workers:
    """Runs jobs on an executor, at most `slots` at a time."""

    shares_disk = True

    def __init__(self, executor: Executor, slots: int) -> None:
        self.executor, self.slots = executor, slots
        self._stopping = False

    def submit(self, job: Job, report: Report) -> Future[JobResult]:
        return self.executor.submit(run_job, job, partial(self._report, report))

    def _report(self, report: Report, share: float) -> None:
        if self._stopping:
            raise KeyboardInterrupt
        report(share)

    def poll(self) -> None:
        """Pass on the progress that has come in."""

    def close(self) -> None:
        self._stopping = True
        self.executor.shutdown(cancel_futures=True)


_progress_pipe: Any = None


def _exit_with(parent: int) -> None:
    """If the command is killed, nobody would store this worker's run, or stop the worker."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)


def _start_worker(pipe: Any, parent: int) -> None:
    global _progress_pipe
    _progress_pipe = pipe
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Standard output belongs to the command's result.
    os.dup2(2, 1)
    sys.stdout = sys.stderr


def _run_in_worker(job: Job) -> JobResult:
    last = 0.0

    def report(share: float) -> None:
        nonlocal last
        if time.monotonic() - last > _REPORT_EVERY_SECONDS:
            last = time.monotonic()
            _progress_pipe.send(float(share))

    return run_job(job, report)


class _Lane:
    """One process. loky fails all of a pool's jobs when a worker dies, so each has its own."""

    def __init__(self, threads: int) -> None:
        import loky

        self.pipe, sender = loky.backend.get_context().Pipe(duplex=False)
        limits = {f"{name}_NUM_THREADS": str(threads) for name in ("OMP", "OPENBLAS", "MKL")}
        self.executor = loky.ProcessPoolExecutor(
            1, initializer=_start_worker, initargs=(sender, os.getpid()), env=limits
        )
        self.future: Future[JobResult] | None = None
        self.report: Report = lambda share: None

    def close(self) -> None:
        self.executor.shutdown(kill_workers=True)
        self.pipe.close()


class _Processes(Workers):
    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._lanes: list[_Lane] = []

    def submit(self, job: Job, report: Report) -> Future[JobResult]:
        lane = next((one for one in self._lanes if one.future and one.future.done()), None)
        if lane and lane.future and not isinstance(lane.future.exception(), BenchError | None):
            self._lanes.remove(lane)
            lane.close()
            lane = None
        if lane is None:
            self._lanes.append(lane := _Lane(job.threads))
        self.poll()
        lane.report, lane.future = report, lane.executor.submit(_run_in_worker, job)
        return lane.future

    def poll(self) -> None:
        for lane in self._lanes:
            while lane.pipe.poll():
                lane.report(lane.pipe.recv())

    def close(self) -> None:
        for lane in self._lanes:
            lane.close()


def _default_slots(models: Sequence[ModelInfo], tokens: int, threads: int) -> int:
    import loky
    import psutil

    gigabytes = max(model.memory_gb for model in models) + tokens / 1e6 * _GB_PER_MILLION_TOKENS
    fitting = int(psutil.virtual_memory().available / 1e9 / gigabytes)
    return max(1, min(int(loky.cpu_count()) // threads, fitting))


def open_workers(
    execution: Execution, models: Sequence[ModelInfo], tokens: int, threads: int
) -> Workers:
    """`models` has an item for each job; `tokens` is the size of the largest corpus."""
    if execution.cluster:
        from benchmark.experiments.cluster import ClusterWorkers

        return ClusterWorkers(execution.cluster, execution.jobs)
    slots = 1 if len(models) == 1 else execution.jobs or _default_slots(models, tokens, threads)
    slots = min(slots, len(models))
    if execution.keep_going:
        return _Processes(slots)
    if slots == 1:
        return Workers(_Inline(), 1)
    if all(m.releases_gil for m in models) and len(models) <= _MOST_RUNS_PER_THREAD * slots:
        return Workers(ThreadPoolExecutor(slots), slots)
    return _Processes(slots)
