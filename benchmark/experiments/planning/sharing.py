"""The work that the corpora of one command share, arranged so that it is done once."""

import gc
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain

from benchmark.experiments.planning.tasks import Task
from benchmark.experiments.preparation.inputs import Preparation
from benchmark.experiments.preparation.prepared import Latest
from benchmark.problems import BenchError, log

_SECONDS_BETWEEN_REPORTS = 20


def sharers_together(tasks: Sequence[Task]) -> list[Task]:
    """Corpora that learn from the same other languages follow each other.

    A group's first run trains on those for all, and the others would wait for it. So the first
    runs of all groups go ahead, side by side.
    """
    by_sources = defaultdict(list)
    for task in tasks:
        by_sources[task.preparation.prepared.shared_by_others].append(task)
    groups = by_sources.values()
    firsts = [
        group.pop(0)
        for group in groups
        if "other languages" in group[0].system.accepts
        and group[0].preparation is not group[-1].preparation
    ]
    return [*firsts, *chain.from_iterable(groups)]


def work_ahead(tasks: Sequence[Task]) -> None:
    """An encoder is loaded once for all the corpora, and is gone before the first model trains."""
    by_annotator: defaultdict[str, dict[Preparation, bool]] = defaultdict(lambda: defaultdict(bool))
    for task in tasks:
        for one in task.preparation.annotations:
            if one.annotator.works_ahead:
                by_annotator[one.key][task.preparation] |= "other languages" in task.system.accepts
    for key, preparations in by_annotator.items():
        _annotate(key, preparations)
        gc.collect()  # A network refers to itself, so nothing else frees its gigabytes.


def _annotate(key: str, preparations: Mapping[Preparation, bool]) -> None:
    """Each preparation comes with whether a model of it trains on other languages."""
    latest, told = Latest(), time.monotonic()
    for done, (preparation, with_other_languages) in enumerate(preparations.items()):
        if time.monotonic() - told > _SECONDS_BETWEEN_REPORTS:
            log.info("Encoded %d of %d corpora.", done, len(preparations))
            told = time.monotonic()
        (annotation,) = (one for one in preparation.annotations if one.key == key)
        preparation.prepared.latest = latest
        with suppress(BenchError):  # Its tasks meet the same error, and report it.
            preparation.prepared.work_ahead(annotation, with_other_languages)
        preparation.release(keep_sources=len(preparations) == 1)
