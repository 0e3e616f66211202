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
from benchmark.experiments.systems import files_of
from benchmark.experiments.validation import checked_spans
from benchmark.models.protocol import Context, Saveable, Settings
from benchmark.problems import BenchError
from benchmark.registry.models import ModelCode
from benchmark.registry.plugins import describe_failure
from benchmark.registry.watching import FileWatch
from benchmark.store.records import fit_to_show, library_versions
from benchmark.store.secrets import hide, secrets_in

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Job:
    code: ModelCode
    settings: Settings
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
    gpus: int = 0
    """How many GPUs the runs on a machine share."""
    gpu: int | None = None


@dataclass(frozen=True)
class JobResult:
    spans: list[dict[str, list[tuple[Span, ...]]]]
    train_seconds: float
    details: list[dict[str, Any]]
    """For each target."""
    versions: dict[str, str]
    saved: Files
    opened: Mapping[str, str]


def read_files(path: Path) -> dict[str, bytes]:
    """A file, or a folder's files, by paths that start with its own name."""
    path = path.absolute()
    return {file.relative_to(path.parent).as_posix(): file.read_bytes() for file in files_of(path)}


def run_job(job: Job, progress: Callable[[float], None] = Context.progress) -> JobResult:
    """Run a job in this process, which for a user's model is one of its own."""
    secrets = secrets_in(job.settings)
    try:
        with tempfile.TemporaryDirectory() as folder:
            return _run(job, progress, Path(folder))
    except (Exception, SystemExit) as error:
        message = f"The model {job.code.name} failed. {describe_failure(error)}"
        message = str(error) if isinstance(error, BenchError) else message
        # The cause's own text may repeat a secret.
        raise BenchError(hide(message, secrets)) from (None if secrets else error)


def _run(job: Job, progress: Callable[[float], None], scratch: Path) -> JobResult:
    paths = {}
    for setting, files in job.carried.items():
        for name, content in files.items():
            (scratch / setting / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / setting / name).write_bytes(content)
            paths[setting] = str(scratch / setting / Path(name).parts[0])
    watch = None if job.code.is_ours else FileWatch()
    if job.gpu is not None:
        import torch

        torch.cuda.set_device(job.gpu)
    if not job.code.is_ours:
        _seed_libraries(job)
    model = job.code.build({**job.settings, **paths})
    context = Context(job.seed, job.unit, job.device, job.threads, progress)
    started = time.perf_counter()
    model.fit(list(job.train), list(job.dev), context)
    seconds = time.perf_counter() - started
    after_fit = dict(context.details)
    spans, details = [], []
    for by_split in job.inputs:
        context.details.clear()
        context.details.update(after_fit)
        found = {}
        for split, sentences in by_split.items():
            output = model.predict(list(sentences))
            found[split] = checked_spans(output, sentences, job.code.name, split)
            if split == "test":
                details.append(fit_to_show(context.details, secrets_in(job.settings)))
        spans.append(found)
    saved = {}
    if job.save:
        assert isinstance(model, Saveable)
        (folder := scratch / "saved" / "model").mkdir(parents=True)
        model.save(folder)
        saved = read_files(folder)
    opened = watch.opened() if watch else {}
    return JobResult(spans, seconds, details, library_versions(), saved, opened)


def _seed_libraries(job: Job) -> None:
    """So that a user's model repeats itself even if it ignores the context's seed."""
    import numpy as np

    job.code.load()  # It may import torch.
    random.seed(job.seed)
    np.random.seed(job.seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(job.seed)
        torch.set_num_threads(job.threads)
