"""The choice of a device and of workers for a command's jobs."""

import ctypes
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec

from benchmark.experiments.execution.workers import LocalWorkers, Workers
from benchmark.models.protocol import ModelInfo
from benchmark.problems import require_extra

# Starting a process costs about as much as this many short runs lose by sharing the GIL.
_MOST_RUNS_PER_THREAD = 6
_GB_PER_MILLION_TOKENS = 1.5

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


@dataclass(frozen=True)
class Execution:
    jobs: int | None
    device: str
    cluster: str | None
    keep_going: bool
    """Run even our own models in other processes, so that a crash stops nothing else."""

    def __post_init__(self) -> None:
        if self.cluster:
            require_extra("cluster", "--cluster")

    @cached_property
    def gpus(self) -> int:
        """How many GPUs a machine's runs share. On a cluster, a worker is asked."""
        if self.device == "cpu":
            return 0
        if not self.cluster:
            return gpu_count()
        from benchmark.experiments.execution.cluster import ClusterWorkers

        with closing(ClusterWorkers(self.cluster, None)) as workers:
            return workers.ask(gpu_count)

    @property
    def device_kind(self) -> str:
        return "cuda" if self.device == "cuda" or self.gpus else "cpu"

    def open_workers(self, models: Sequence[ModelInfo], tokens: int, threads: int) -> Workers:
        """`models` has an item for each job; `tokens` is the size of the largest corpus."""
        if self.cluster:
            from benchmark.experiments.execution.cluster import ClusterWorkers

            return ClusterWorkers(self.cluster, self.jobs)
        slots = 1 if len(models) == 1 else self.jobs or _default_slots(models, tokens, threads)
        slots = min(slots, len(models))
        are_few = len(models) <= _MOST_RUNS_PER_THREAD * slots
        can_share = slots == 1 or (are_few and all(model.releases_gil for model in models))
        return LocalWorkers(slots, apart=self.keep_going or not can_share)


def _default_slots(models: Sequence[ModelInfo], tokens: int, threads: int) -> int:
    """As many runs as cores and memory allow."""
    import loky
    import psutil

    gigabytes = max(model.memory_gb for model in models) + tokens / 1e6 * _GB_PER_MILLION_TOKENS
    fitting = int(psutil.virtual_memory().available / 1e9 / gigabytes)
    return max(1, min(int(loky.cpu_count()) // threads, fitting))


def gpu_count() -> int:
    """The CUDA GPUs that torch can use. Without a driver, torch is spared its slow import."""
    if "torch" not in sys.modules:
        try:
            ctypes.CDLL(_DRIVER)
        except OSError:
            return 0
        if find_spec("torch") is None:
            return 1  # A user's model may reach it through another library.
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0
