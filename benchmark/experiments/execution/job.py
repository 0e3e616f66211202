"""A job: one fit and its predictions, and what is made of several. It never touches the store."""

import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Span
from benchmark.models.protocol import USAGE, Asking, Context, Saveable, Settings
from benchmark.models.self_training import fitted_model
from benchmark.models.validation import Checked, checked_output
from benchmark.problems import BenchError, explained
from benchmark.registry.model_entry import ModelCode
from benchmark.registry.process import call_apart
from benchmark.registry.watching import FileWatch
from benchmark.store.cache import TimedCache
from benchmark.store.cleaning import fit_to_show
from benchmark.store.files import Files, read_files
from benchmark.store.records import Predictions, library_versions
from benchmark.store.secrets import hide, secrets_in


@dataclass(frozen=True)
class Job:
    code: ModelCode
    settings: Settings
    context: Context
    train: Sentences
    dev: Sentences
    to_tag: Sequence[Mapping[str, Sentences]]
    """For each target, its sentences by split, without their labels."""
    self_trains: bool = False
    to_rate: Sentences = ()
    """Raw sentences for which the model's doubts are wanted too."""
    cache_key: str = ""
    """What keeps one model's entries in the cache apart from another's."""
    save: bool = False
    carried: Mapping[str, Files] = field(default_factory=dict)
    """What file settings name, for a worker that does not share our disk."""
    gpus: int = 0
    """How many GPUs the runs on a machine share."""
    gpu: int | None = None
    """The one that its worker chose, where there are several."""


class TargetResult(NamedTuple):
    """What one job made of one target."""

    by_split: dict[str, Checked]
    details: dict[str, Any]
    usage: dict[str, dict[str, float]]
    """What the model counted in `training` and on each split."""


@dataclass(frozen=True)
class JobResult:
    targets: list[TargetResult]
    train_seconds: float
    versions: dict[str, str]
    saved: Files
    opened: Mapping[str, str]
    helper_seconds: float
    """What the cached parts of the fit took, now or when they were made."""
    rated: tuple[Sequence[tuple[Span, ...]], Any]
    """The spans of `to_rate`, and an array of the doubts about its tokens."""

    @property
    def spans(self) -> list[dict[str, list[tuple[Span, ...]]]]:
        """For each target, by split."""
        return [{split: found.spans for split, found in t.by_split.items()} for t in self.targets]


class _JobProgress:
    """Tells a share of one step as a share of the whole. An LLM's time goes into predicting."""

    def __init__(self, report: Callable[[float], None], sentences: int) -> None:
        self._report, self._sentences = report, max(sentences, 1)
        self._done, self._start, self._width = 0, 0.0, 1.0

    def start_predicting(self, sentences: int) -> None:
        self._start, self._width = self._done / self._sentences, sentences / self._sentences
        self._done += sentences

    def __call__(self, share: float) -> None:
        self._report(self._start + share * self._width)


def run_job(job: Job, progress: Callable[[float], None]) -> JobResult:
    """Run a job in this process, which for a user's model is one of its own."""
    try:
        with (
            explained(f"The model {job.code.name} failed."),
            tempfile.TemporaryDirectory() as folder,
        ):
            return _run(job, progress, Path(folder))
    except BenchError as error:
        if secrets := secrets_in(job.settings):  # The cause's own text may repeat one.
            raise BenchError(hide(str(error), secrets)) from None
        raise


def _run(job: Job, report: Callable[[float], None], scratch: Path) -> JobResult:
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
    cache = TimedCache(job.cache_key)
    progress = _JobProgress(report, sum(len(split) for one in job.to_tag for split in one.values()))
    # Folds may run as threads, and must not write into each other's details.
    context = replace(job.context, progress=progress, cached=cache, details={}, usage=Counter())
    build = partial(job.code.build, {**job.settings, **paths})
    model, seconds = fitted_model(build, job.self_trains, job.train, job.dev, context)
    seconds -= cache.seconds_waited
    after_fit, in_training = dict(context.details), _taken(context.usage)
    targets = []
    for by_split in job.to_tag:
        context.details.clear()
        context.details.update(after_fit)
        found, details, usage = {}, {}, {"training": in_training}
        for split, sentences in by_split.items():
            progress.start_predicting(len(sentences))
            output = model.predict(list(sentences))
            found[split] = checked_output(output, sentences, job.code.name, split, context.unit)
            usage[split] = _taken(context.usage)
            if len(found) == 1:  # Details are about the first split, which is test if that is one.
                details = fit_to_show(context.details, secrets_in(job.settings))
        targets.append(TargetResult(found, details, usage))
    rated: tuple[Sequence[tuple[Span, ...]], Any] = (), None
    if job.to_rate:
        from benchmark.models.uncertainty import spans_and_doubts

        rated = spans_and_doubts(model, job.code.name, job.to_rate)
    saved = {}
    if job.save:
        assert isinstance(model, Saveable)
        (folder := scratch / "saved" / "model").mkdir(parents=True)
        model.save(folder)
        saved = read_files(folder)
    opened = watch.opened() if watch else {}
    versions = library_versions()
    return JobResult(targets, seconds, versions, saved, opened, cache.seconds_to_fit, rated)


def _taken(usage: Counter[str]) -> dict[str, float]:
    """What has been counted since the last call, as plain numbers."""
    amounts = fit_to_show(usage, [])
    usage.clear()
    return {name: amount for name, amount in amounts.items() if isinstance(amount, int | float)}


def _seed_libraries(job: Job) -> None:
    """So that a user's model repeats itself even if it ignores the context's seed."""
    import numpy as np

    for code in (job.code, *(member.code for member in job.code.members)):
        code.load()  # It may import torch.
    random.seed(job.context.seed)
    np.random.seed(job.context.seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(job.context.seed)
        torch.set_num_threads(job.context.threads)


def joined_predictions(results: Sequence[JobResult], target: int) -> dict[str, Predictions]:
    """By split."""
    joined = {}
    for split in results[0].targets[target].by_split:
        parts = [result.targets[target].by_split[split] for result in results]
        spans = [row for part in parts for row in part.spans]
        unmatched = [row for part in parts for row in part.unmatched]
        joined[split] = Predictions(spans, unmatched if any(unmatched) else None)
    return joined


def joined_details(results: Sequence[JobResult], target: int) -> dict[str, Any]:
    """Those of the first job, and with them what all of them have counted."""
    usage: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        for stage, amounts in result.targets[target].usage.items():
            usage[stage].update(amounts)
    counted = {stage: dict(amounts) for stage, amounts in usage.items() if amounts}
    return results[0].targets[target].details | ({USAGE: counted} if counted else {})


class RequestCounter:
    """For a dry run: how many requests jobs would send to servers. None is sent.

    A request that several runs share is sent once, so it counts for the first.
    """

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
