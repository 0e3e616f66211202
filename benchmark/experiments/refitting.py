"""A task again, on other labelled sentences: all of them, or train less a held-out part."""

from dataclasses import replace
from itertools import chain

from benchmark.corpus import splitting
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import UNSPLIT, entity_types
from benchmark.experiments.planning.tasks import Task
from benchmark.problems import log


def _on(task: Task, train: Sentences) -> Task:
    preparation = replace(task.preparation)
    preparation.data = replace(task.preparation.data, trains=[train], dev=())
    return replace(task, preparation=preparation)


def dev_of(task: Task) -> Sentences:
    """The sentences that its model gets as dev, which may have been taken from train."""
    data = task.preparation.data
    selection = data.select(1.0, task.seed, task.system.model.info.needs_dev)[0]
    return data.dev or tuple(data.trains[0][index] for index in selection.dev)


def on_all_data(task: Task) -> Task:
    splits = task.preparation.targets[0].source.corpus.splits
    pooled = chain.from_iterable(splits.get(name, ()) for name in ("train", "dev", "test", UNSPLIT))
    task = _on(task, tuple(pooled))
    if dev := dev_of(task):
        log.info("%s needs a dev split, so %d sentences serve as one.", task.system.label, len(dev))
    return task


def holding_out(task: Task) -> tuple[Task, Sentences]:
    """The task without a tenth of its train, and that tenth; nothing, if train cannot spare it."""
    data = task.preparation.data
    rest, held_out = splitting.train_and_dev(data.trains[0], data.group)
    return (_on(task, rest), held_out) if entity_types(rest) else (task, ())
