"""For a dry run: how many requests jobs would send to servers. None is sent."""

from collections.abc import Iterable, Sequence, Set
from itertools import chain

from benchmark.experiments.execution.job import Job
from benchmark.models.protocol import Asking
from benchmark.registry.process import call_apart


class RequestCounter:
    """A request that several runs share is sent once, so it counts for the first."""

    def __init__(self) -> None:
        self._counted: set[str] = set()

    def count(self, jobs: Sequence[Job]) -> list[int]:
        """The new requests of one task's jobs, for each of its targets."""
        by_job = [_requests(j) if j.code.is_ours else call_apart(_requests, j) for j in jobs]
        return [self._new(chain(*of_target)) for of_target in zip(*by_job, strict=True)]

    def _new(self, requests: Iterable[str]) -> int:
        before = len(self._counted)
        self._counted.update(requests)
        return len(self._counted) - before


def _requests(job: Job) -> list[Set[str]]:
    model = job.code.build(job.settings)
    assert isinstance(model, Asking)
    return [
        model.requests(job.train, job.dev, list(chain(*by_split.values())), job.context)
        for by_split in job.to_tag
    ]
