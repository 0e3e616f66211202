"""A job: one fit and its predictions, and what is made of several. It never touches the store."""

import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Span
from benchmark.models.protocol import USAGE, Context, Saveable, Settings
from benchmark.models.self_training import fitted_model
from benchmark.models.validation import checked_output
from benchmark.problems import BenchError, explained
from benchmark.registry.model_entry import ModelCode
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


@dataclass(frozen=True)
class JobResult:
    spans: list[dict[str, list[tuple[Span, ...]]]]
    train_seconds: float
    details: list[dict[str, Any]]
    """For each target."""
    versions: dict[str, str]
    saved: Files
    opened: Mapping[str, str]
    helper_seconds: float
    """What the cached parts of the fit took, now or when they were made."""
    unmatched: list[dict[str, list[tuple[str, ...]]]]
    """Beside `spans`, the types of the entities that found no place."""
    usage: list[dict[str, dict[str, float]]]
    """For each target, what the model counted in `training` and on each split."""
    rated: tuple[Sequence[tuple[Span, ...]], Any]
    """The spans of `to_rate`, and an array of the doubts about its tokens."""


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
    context = replace(job.context, progress=progress, cached=cache, usage=Counter())
    build = partial(job.code.build, {**job.settings, **paths})
    model, seconds = fitted_model(build, job.self_trains, job.train, job.dev, context)
    seconds -= cache.seconds_waited
    after_fit, in_training = dict(context.details), _taken(context.usage)
    spans, unmatched, details, usage = [], [], [], []
    for by_split in job.to_tag:
        context.details.clear()
        context.details.update(after_fit)
        found, lost, counted = {}, {}, {"training": in_training}
        for split, sentences in by_split.items():
            progress.start_predicting(len(sentences))
            output = model.predict(list(sentences))
            checked = checked_output(output, sentences, job.code.name, split, context.unit)
            found[split], lost[split] = checked
            counted[split] = _taken(context.usage)
            if len(found) == 1:  # Details are about the first split, which is test if that is one.
                details.append(fit_to_show(context.details, secrets_in(job.settings)))
        spans.append(found)
        unmatched.append(lost)
        usage.append(counted)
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
    return JobResult(
        spans,
        seconds,
        details,
        versions,
        saved,
        opened,
        cache.seconds_to_fit,
        unmatched,
        usage,
        rated,
    )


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
    for split in results[0].spans[target]:
        spans = [row for result in results for row in result.spans[target][split]]
        unmatched = [row for result in results for row in result.unmatched[target][split]]
        joined[split] = Predictions(spans, unmatched if any(unmatched) else None)
    return joined


def joined_details(results: Sequence[JobResult], target: int) -> dict[str, Any]:
    """Those of the first job, and with them what all of them have counted."""
    usage: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        for stage, amounts in result.usage[target].items():
            usage[stage].update(amounts)
    counted = {stage: dict(amounts) for stage, amounts in usage.items() if amounts}
    return results[0].details[target] | ({USAGE: counted} if counted else {})
