"""A job: one fit and its predictions. It touches neither store nor network."""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Span, Unit
from benchmark.experiments.plugins import describe_failure
from benchmark.experiments.systems import System, files_of
from benchmark.experiments.validation import checked_spans
from benchmark.models.protocol import Context, Saveable
from benchmark.problems import BenchError
from benchmark.store.records import library_versions

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Job:
    system: System
    seed: int
    unit: Unit
    device: str
    threads: int
    train: Sentences
    dev: Sentences
    inputs: Sequence[Mapping[str, Sentences]]
    """Without their labels."""
    save: bool = False
    carried: Mapping[str, Files] = field(default_factory=dict)
    """What file settings name, for a worker that does not share our disk."""


@dataclass(frozen=True)
class JobResult:
    spans: list[dict[str, list[tuple[Span, ...]]]]
    train_seconds: float
    details: dict[str, Any]
    versions: dict[str, str]
    saved: Files


def read_files(path: Path) -> dict[str, bytes]:
    """A file, or a folder's files, by paths that start with its own name."""
    path = path.absolute()
    return {file.relative_to(path.parent).as_posix(): file.read_bytes() for file in files_of(path)}


def run_job(job: Job, progress: Callable[[float], None] | None = None) -> JobResult:
    try:
        with tempfile.TemporaryDirectory() as folder:
            return _run(job, progress or Context.progress, Path(folder))
    except BenchError:
        raise
    except (Exception, SystemExit) as error:
        message = f"The model {job.system.model.name} failed. {describe_failure(error)}"
        raise BenchError(message) from error


def _run(job: Job, progress: Callable[[float], None], scratch: Path) -> JobResult:
    paths = {}
    for setting, files in job.carried.items():
        for name, content in files.items():
            (scratch / setting / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / setting / name).write_bytes(content)
            paths[setting] = str(scratch / setting / Path(name).parts[0])
    entry = job.system.model
    if entry.code_hash:
        _seed_libraries(job)
    model = job.system.build(paths)
    context = Context(job.seed, job.unit, job.device, job.threads, progress)
    started = time.perf_counter()
    model.fit(list(job.train), list(job.dev), context)
    seconds = time.perf_counter() - started
    spans = [
        {
            split: checked_spans(model.predict(list(sentences)), sentences, entry.name, split)
            for split, sentences in by_split.items()
        }
        for by_split in job.inputs
    ]
    saved = {}
    if job.save:
        assert isinstance(model, Saveable)
        (folder := scratch / "saved" / "model").mkdir(parents=True)
        model.save(folder)
        saved = read_files(folder)
    return JobResult(spans, seconds, context.details, library_versions(), saved)


def _seed_libraries(job: Job) -> None:
    """So that a user's model repeats itself even if it ignores the context's seed."""
    import numpy as np

    if job.system.model.plugin:
        job.system.model.plugin.load()
    random.seed(job.seed)
    np.random.seed(job.seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(job.seed)
        torch.set_num_threads(job.threads)
