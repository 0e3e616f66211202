"""Workers on this machine: the command's own process, or others."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from threading import Lock

from benchmark.experiments.execution.devices import least_used_gpu
from benchmark.experiments.execution.job import Job, JobResult, run_job
from benchmark.experiments.execution.workers import Report
from benchmark.registry.process import Process


class LocalWorkers:
    """A user's model gets a new process for each fit. Ours get one too if `apart`, and reuse it."""

    def __init__(self, slots: int, apart: bool) -> None:
        self._slots, self._apart = slots, apart
        self._threads = ThreadPoolExecutor(slots)
        self._lock = Lock()
        self._idle: list[Process] = []
        self._busy: set[Process] = set()
        self._stopping = False

    def room(self) -> int:
        return self._slots + 1  # One job waits, so that none has to while we score and store.

    def submit(self, job: Job, report: Report) -> Future[JobResult]:
        if self._slots > 1 or self._apart:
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

    def _report(self, report: Report, share: float) -> None:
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
