"""Jobs on Dask distributed."""

import logging
import pickle
import threading
import warnings
from concurrent.futures import Future

from distributed import Client

from benchmark.experiments.job import Job, JobResult, run_job
from benchmark.experiments.workers import Report, Workers
from benchmark.problems import BenchError, log

_CONNECT_SECONDS = 10
# A few more than the workers can take, so that none of them waits for us.
_SPARE_SLOTS = 2
# Models seed torch and `random` for a whole process, so a worker's threads take turns.
_TURN = threading.Lock()


def _run_pickled(job: bytes) -> JobResult:
    with _TURN:
        return run_job(pickle.loads(job))


class ClusterWorkers(Workers):
    """The scheduler gives the jobs of a lost worker to another."""

    shares_disk = False

    def __init__(self, address: str, most: int | None) -> None:
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BenchError(f"No Dask scheduler answers at {address}: {error}") from error
        self._most = most
        super().__init__(self._client.get_executor(pure=False), 1)
        if not self._client.nthreads():
            log.warning("The scheduler has no workers yet; waiting for them.")
        self.poll()

    def submit(self, job: Job, report: Report) -> Future[JobResult]:
        # As bytes, so that Dask does not search the sentences for tasks.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return self.executor.submit(_run_pickled, pickle.dumps(job))

    def poll(self) -> None:
        try:
            workers = len(self._client.nthreads()) if self._client.status == "running" else None
        except OSError:
            workers = None
        if workers is None:
            raise BenchError("Lost the Dask scheduler. Finished runs are stored; run this again.")
        self.slots = self._most or workers + _SPARE_SLOTS

    def close(self) -> None:
        # After a lost scheduler, the client would log its own unwinding.
        logging.getLogger("distributed.client").disabled = self._client.status != "running"
        self.executor.shutdown(wait=False)
        self._client.close()
