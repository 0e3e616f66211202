"""What workers are, and the loop that keeps them busy."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Protocol, TypeVar

from benchmark.experiments.execution.job import Job, JobResult

POLL_SECONDS = 0.2

Report = Callable[[float], None]
"""Is told the share of a job that is done."""

_Owner = TypeVar("_Owner")


class Workers(Protocol):
    def room(self) -> int:
        """How many jobs they should have at a time."""

    def submit(self, job: Job, report: Report) -> Future[JobResult]: ...

    def close(self) -> None: ...


def finished_jobs(
    jobs: Iterable[tuple[_Owner, Job, Report]], workers: Workers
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
