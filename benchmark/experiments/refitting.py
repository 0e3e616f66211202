"""A task again, on other labelled sentences: all of them, or train less a held-out part."""

from dataclasses import replace
from itertools import chain

from benchmark.corpus import splitting
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import UNSPLIT, entity_types
from benchmark.experiments.planning.tasks import Task
from benchmark.experiments.preparation.additions import join
from benchmark.problems import log


def _on(task: Task, train: Sentences) -> Task:
    data = replace(task.preparation.data, trains=[train], dev=())
    return replace(task, preparation=replace(task.preparation, other_data=data))


def dev_of(task: Task) -> Sentences:
    """The sentences that its model gets as dev, which may have been taken from train."""
    data = task.preparation.data
    selection = task.preparation.select(1.0, task.seed, task.system.model.info.needs_dev)[0]
    return data.dev or tuple(data.trains[0][index] for index in selection.dev)


def on_all_data(task: Task) -> Task:
    target = task.preparation.targets[0]
    splits = target.source.corpus.splits
    pooled = chain.from_iterable(splits.get(name, ()) for name in ("train", "dev", "test", UNSPLIT))
    task = _on(task, join(tuple(pooled), target.additions, (), target.corpus.unit).train)
    if dev := dev_of(task):
        log.info("%s needs a dev split, so %d sentences serve as one.", task.system.label, len(dev))
    return task


def holding_out(task: Task) -> tuple[Task, Sentences]:
    """The task without a tenth of its train, and that tenth; nothing, if train cannot spare it."""
    data = task.preparation.data
    rest, held_out = splitting.train_and_dev(data.trains[0], data.group)
    return (_on(task, rest), held_out) if entity_types(rest) else (task, ())
