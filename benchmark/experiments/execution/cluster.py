"""Jobs on Dask distributed."""

import io
import logging
import pickle
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait

from distributed import Client

from benchmark.annotators.vector_cache import StoredRows
from benchmark.experiments.execution.job import Job, JobResult
from benchmark.experiments.execution.workers import POLL_SECONDS, LocalWorkers, ReportShare
from benchmark.models.protocol import Context
from benchmark.problems import BenchError, log

_CONNECT_SECONDS = 10
_NOTICE_EVERY_SECONDS = 300
# A few more than the workers can take, so that none of them waits for us.
_SPARE_SLOTS = 2
# Models seed torch and `random` for a whole process, so a worker's threads take turns.
_TURN = threading.Lock()


def pickled(job: object) -> bytes:
    """With copies of cached vectors, since a worker may not share our disk."""
    pickler = pickle.Pickler(written := io.BytesIO())
    pickler.dispatch_table = {StoredRows: StoredRows.as_copy}
    pickler.dump(job)
    return written.getvalue()


def _run_pickled(job: bytes) -> JobResult:
    with _TURN:
        return LocalWorkers(1, apart=False).run(pickle.loads(job), Context.progress)


class ClusterWorkers:
    """A scheduler's workers. It gives the jobs of a lost one to another."""

    def __init__(self, address: str, most: int | None) -> None:
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BenchError(f"No Dask scheduler answers at {address}: {error}") from error
        self._most = most
        self._executor = self._client.get_executor(pure=False)
        self._next_notice = 0.0

    def ask(self, question: Callable[[], int]) -> int:
        """Call a function on one of the workers."""
        future: Future[int] = self._executor.submit(question)
        while not wait([future], POLL_SECONDS).done:
            self.room()
        return future.result()

    def submit(self, job: Job, report: ReportShare) -> Future[JobResult]:
        # As bytes, so that Dask does not search the sentences for tasks.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            future: Future[JobResult] = self._executor.submit(_run_pickled, pickled(job))
        return future

    def room(self) -> int:
        try:
            workers = len(self._client.nthreads()) if self._client.status == "running" else None
        except OSError:
            workers = None
        if workers is None:
            raise BenchError("Lost the Dask scheduler. Finished runs are stored; run this again.")
        if workers:
            self._next_notice = 0.0
        elif time.monotonic() >= self._next_notice:
            self._next_notice = time.monotonic() + _NOTICE_EVERY_SECONDS
            log.warning(
                "The scheduler has no workers; waiting for some. "
                "After Ctrl-C, the same command resumes: finished runs are stored."
            )
        return self._most or workers + _SPARE_SLOTS

    def close(self) -> None:
        # After a lost scheduler, the client would log its own unwinding.
        logging.getLogger("distributed.client").disabled = self._client.status != "running"
        self._executor.shutdown(wait=False)
        self._client.close()
