"""Where and how a command's jobs run."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from benchmark.experiments.devices import gpu_count
from benchmark.experiments.options import check_count
from benchmark.experiments.workers import LocalWorkers, Workers, can_share_a_process, default_slots
from benchmark.models.protocol import ModelInfo
from benchmark.problems import require_extra, unknown

DEVICES = ("auto", "cpu", "cuda")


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

    @cached_property
    def gpus(self) -> int:
        """How many GPUs a machine's runs share. On a cluster, a worker is asked."""
        if self.device == "cpu":
            return 0
        if not self.cluster:
            return gpu_count()
        from benchmark.experiments.cluster import ClusterWorkers

        with closing(ClusterWorkers(self.cluster, None)) as workers:
            return workers.ask(gpu_count)

    @property
    def device_kind(self) -> str:
        return "cuda" if self.device == "cuda" or self.gpus else "cpu"

    def open_workers(self, models: Sequence[ModelInfo], tokens: int, threads: int) -> Workers:
        """`models` has an item for each job; `tokens` is the size of the largest corpus."""
        if self.cluster:
            from benchmark.experiments.cluster import ClusterWorkers

            return ClusterWorkers(self.cluster, self.jobs)
        slots = 1 if len(models) == 1 else self.jobs or default_slots(models, tokens, threads)
        slots = min(slots, len(models))
        return LocalWorkers(slots, self.keep_going or not can_share_a_process(models, slots))
