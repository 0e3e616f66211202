"""Saved models: a pipeline and a fitted model in one folder that holds all that they need."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmark.corpus.types import Sentence, Span, Unit
from benchmark.experiments.job import Files, read_files
from benchmark.experiments.model_entries import find_model, from_plugin
from benchmark.experiments.pipeline import Pipeline, load_annotator
from benchmark.experiments.planning import Task
from benchmark.experiments.plugins import PluginFile, describe_failure
from benchmark.experiments.runner import Outcome, Runner
from benchmark.experiments.systems import System
from benchmark.experiments.validation import checked_spans
from benchmark.models.protocol import Confident, Context, Model, Saveable
from benchmark.problems import BenchError, log, require_extra
from benchmark.store.files import OwnedFiles, check_writable, owned_files
from benchmark.store.records import Record

FORMAT = 1

_INDEX = "bench-model.json"
_PARTS = "parts-"


def run_and_save(runner: Runner, tasks: Sequence[Task], folder: Path) -> Outcome:
    """Run one system's seeds, and save the one that is best on dev."""
    _check(tasks, folder)
    best: list[tuple[Task, Record, Files]] = []

    def keep_if_best(task: Task, record: Record, files: Files) -> None:
        best[:] = [max([*best, (task, record, files)], key=lambda kept: _merit(kept[1]))]

    runner.on_saved = keep_if_best
    outcome = runner.run(tasks)
    if outcome.failures:
        return outcome
    chosen = max(outcome.records, key=_merit)
    if not best or best[0][1].spec.key != chosen.spec.key:
        best.clear()
        runner.force = True
        again = runner.run([task for task in tasks if task.seed == chosen.spec.seed])
        if again.failures:
            return again
    _write(folder, *best[0])
    log.info("Saved seed %d in %s.", chosen.spec.seed, folder)
    return outcome


def _merit(record: Record) -> tuple[float, int]:
    """Without a dev split the first seed wins: test must not choose."""
    return record.score("dev").f1 if "dev" in record.scores else 0.0, -record.spec.seed


def _check(tasks: Sequence[Task], folder: Path) -> None:
    task = tasks[0]
    alone = len({(id(t.system), id(t.preparation)) for t in tasks}) == 1 and len(task.specs) == 1
    if not alone or task.preparation.options.folds:
        raise BenchError("--save keeps one model: give one dataset and one system, and no --folds.")
    entry = task.system.model
    if entry.reference is None:
        raise BenchError("To save your own model, put it in a file and give file.py:Name.")
    if entry.code_hash and not isinstance(task.system.build(), Saveable):
        raise BenchError(f"--save needs {entry.name}.save(folder) and .load(folder, context).")
    check_writable(folder)
    _refuse_foreign_index(OwnedFiles(folder))


def _refuse_foreign_index(files: OwnedFiles) -> None:
    if files.is_foreign(_INDEX):
        raise BenchError(f"{files.root / _INDEX} is not ours, or was edited. Save elsewhere.")


def _write(folder: Path, task: Task, record: Record, model_files: Files) -> None:
    preparation, system = task.preparation, task.system
    annotators = dict(preparation.pipeline.annotators)
    if preparation.pos == "file":  # Raw text comes without POS.
        from benchmark.models.pos_tagger import PosTagger

        train = preparation.fits(1.0, task.seed, needs_dev=False)[0].train
        annotators = {"pos": PosTagger.train(train, preparation.unit), **annotators}
    contents = dict(model_files)
    with tempfile.TemporaryDirectory() as scratch:
        for kind, annotator in annotators.items():
            (Path(scratch) / kind).mkdir()
            annotator.save(Path(scratch) / kind)
            contents |= read_files(Path(scratch) / kind)
    with owned_files(folder) as files:
        _refuse_foreign_index(files)
        # The parts go into a new folder and the index last, so a kill leaves the old model whole.
        parts = next(p for n in range(1, 10**6) if not (folder / (p := f"{_PARTS}{n}")).exists())
        for name, content in contents.items():
            files.write(f"{parts}/{name}", content)
        index = {
            "format": FORMAT,
            "model": system.model.reference,
            "plugin": system.model.plugin and asdict(system.model.plugin),
            "features": system.features,
            "settings": system.settings,
            "unit": preparation.unit,
            "diacritics": preparation.options.diacritics,
            "annotators": list(annotators),
            "parts": parts,
            "command": record.spec.command,
            "seed": task.seed,
            "scores": {split: record.score(split).as_dict() for split in record.scores},
            "about": record.spec.about,
        }
        files.write(_INDEX, json.dumps(index, indent=1, ensure_ascii=False))
        files.remove_others(_PARTS)


@dataclass(frozen=True)
class SavedModel:
    name: str
    unit: Unit
    pipeline: Pipeline
    model: Model

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> "SavedModel":
        if not (folder / _INDEX).is_file():
            raise BenchError(f"{folder} holds no model. `bench run --save DIR` makes one.")
        try:
            return cls._load(folder, device)
        except BenchError:
            raise
        except Exception as error:
            raise BenchError(f"Cannot load {folder}. {describe_failure(error)}") from error

    @classmethod
    def _load(cls, folder: Path, device: str) -> "SavedModel":
        index = json.loads((folder / _INDEX).read_bytes())
        if index["format"] != FORMAT:
            raise BenchError(f"{folder} was saved by a newer nerbench.")
        plugin = index["plugin"] and PluginFile(**index["plugin"])
        entry = from_plugin(plugin, index["model"]) if plugin else find_model(index["model"])
        require_extra(entry.info.extra, f"The model '{entry.name}'")
        model = System(
            entry, index["features"], {**entry.info.settings, **index["settings"]}
        ).build()
        assert isinstance(model, Saveable)
        parts = folder / index["parts"]
        model.load(parts / "model", Context(index["seed"], index["unit"], device))
        annotators = {kind: load_annotator(kind, parts / kind) for kind in index["annotators"]}
        pipeline = Pipeline(index["diacritics"], keeps_pos=False, annotators=annotators)
        return cls(entry.name, index["unit"], pipeline, model)

    def tag(self, sentences: Sequence[Sentence]) -> Sequence[Sequence[tuple[Span, float | None]]]:
        prepared = list(self.pipeline.prepare(sentences))
        if isinstance(self.model, Confident):
            found = self.model.predict_with_confidence(prepared)
            return [[(span, float(confidence)) for span, confidence in row] for row in found]
        spans = checked_spans(self.model.predict(prepared), prepared, self.name, "input")
        return [[(span, None) for span in row] for row in spans]
