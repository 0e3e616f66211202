"""`--save`: the seed that is best on dev, with its annotators and code, as a saved model."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from benchmark import features
from benchmark.annotators.pos import PosTagger
from benchmark.corpus.types import digest
from benchmark.experiments.planning.tasks import Task
from benchmark.experiments.runner import Runner
from benchmark.problems import BenchError, log
from benchmark.store import saved_models
from benchmark.store.files import Files, read_files
from benchmark.store.records import Record
from benchmark.store.secrets import HIDDEN


def run_and_save(runner: Runner, tasks: Sequence[Task], folder: Path) -> list[Record]:
    """Run one system's seeds, and save the one that is best on dev."""
    may_replace = runner.force
    _check(tasks)
    saved_models.check_room(folder, [task.specs[0].key for task in tasks], may_replace)
    best: list[tuple[Task, Record, Files]] = []

    def keep_if_best(task: Task, record: Record, files: Files) -> None:
        best[:] = [max([*best, (task, record, files)], key=lambda kept: _merit(kept[1]))]

    runner.on_saved = keep_if_best
    records = runner.run(tasks)
    chosen = max(records, key=_merit).spec
    if not best or best[0][1].spec.key != chosen.key:  # It came from the store.
        best.clear()
        runner.force = True
        runner.run([task for task in tasks if task.seed == chosen.seed])
    _write(folder, *best[0], may_replace)
    log.info("Saved seed %d in %s.", chosen.seed, folder)
    return records


def _merit(record: Record) -> tuple[float, int]:
    """Dev F1. Without a dev split the first seed wins: test must not choose."""
    return record.score("dev").f1 if "dev" in record.scores else 0.0, -record.spec.seed


def _check(tasks: Sequence[Task]) -> None:
    task, model = tasks[0], tasks[0].system.model
    alone = len({(id(t.system), t.preparation) for t in tasks}) == 1 and len(task.specs) == 1
    if not alone or task.preparation.options["folds"]:
        raise BenchError("--save keeps one model: give one dataset and one system, and no --folds.")
    if model.reference is None:
        raise BenchError("To save your own model, put it in a file and give file.py:Name.")
    if not model.can_save:
        raise BenchError(f"--save needs {model.name}.save(folder) and .load(folder, context).")


def _write(folder: Path, task: Task, record: Record, model_files: Files, force: bool) -> None:
    preparation, system = task.preparation, task.system
    annotators = dict(preparation.pipeline.annotators)
    if preparation.pos == "file":  # Raw text comes without POS.
        train, _, _ = next(preparation.inputs(1.0, task.seed))
        annotators = {"pos": PosTagger.train(train, preparation.unit), **annotators}
    parts = dict(model_files)
    with tempfile.TemporaryDirectory() as scratch:
        for kind, annotator in annotators.items():
            (Path(scratch) / kind).mkdir()
            annotator.save(Path(scratch) / kind)
            parts |= read_files(Path(scratch) / kind)
    if plugin := system.model.code.plugin:
        for file in plugin.companions(record.opened):
            name = file.relative_to(plugin.folder).as_posix()
            parts[f"{saved_models.CODE}/{name}"] = file.read_bytes()
    index = {
        "key": record.spec.key,
        "read": digest(sorted(record.opened.values())),
        "model": system.model.reference,
        "plugin": plugin and asdict(plugin),
        "features": system.features,
        "settings": {key: value for key, value in system.shown_settings.items() if value != HIDDEN},
        "unit": preparation.unit,
        "diacritics": preparation.options["diacritics"],
        "annotators": list(annotators),
        "versions": {
            "model": system.model.info.version,
            "features": features.VERSION,
            **{kind: annotator.version for kind, annotator in annotators.items()},
        },
        "command": record.spec.command,
        "seed": task.seed,
        "scores": {split: record.score(split).as_dict() for split in record.scores},
        "about": record.spec.about,
        "sources": list(preparation.credits),
    }
    saved_models.write(folder, index, parts, force)
