"""Saved models: a pipeline and a fitted model in one folder that holds all that they need."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmark import features
from benchmark.corpus.types import Sentence, Span, Unit, digest
from benchmark.experiments.helpers import VERSIONS
from benchmark.experiments.job import Files, read_files
from benchmark.experiments.pipeline import Pipeline, load_annotator
from benchmark.experiments.planning import Task
from benchmark.experiments.runner import Outcome, Runner
from benchmark.experiments.systems import System
from benchmark.experiments.validation import checked_spans
from benchmark.models.protocol import Confident, Context, Model, Saveable
from benchmark.problems import BenchError, log, require_extra
from benchmark.registry import entry_points
from benchmark.registry.models import find_model, from_plugin
from benchmark.registry.plugins import PluginFile, describe_failure
from benchmark.registry.process import Process
from benchmark.store.files import OwnedFiles, check_writable, owned_files
from benchmark.store.records import Record
from benchmark.store.secrets import HIDDEN

FORMAT = 1

_INDEX = "bench-model.json"
_PARTS = "parts-"
_CODE = "code"


def run_and_save(runner: Runner, tasks: Sequence[Task], folder: Path) -> Outcome:
    """Run one system's seeds, and save the one that is best on dev."""
    may_replace = runner.force
    _check(tasks, folder)
    _check_room(OwnedFiles(folder), [task.specs[0].key for task in tasks], None, may_replace)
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
    _write(folder, *best[0], may_replace)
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
    if not entry.can_save:
        raise BenchError(f"--save needs {entry.name}.save(folder) and .load(folder, context).")
    check_writable(folder)


def _check_room(files: OwnedFiles, keys: Sequence[str], read: str | None, force: bool) -> None:
    """A folder may hold nothing, or the same model. `read` hashes the files that a plug-in read."""
    if files.is_foreign(_INDEX):
        raise BenchError(f"{files.root / _INDEX} is not ours, or was edited. Save elsewhere.")
    if not force and (files.root / _INDEX).exists():
        index = json.loads((files.root / _INDEX).read_bytes())
        if index.get("key") not in keys or read not in (None, index.get("read")):
            raise BenchError(
                f"{files.root} holds another model, from `{index['command']}` (seed "
                f"{index['seed']}). Save elsewhere, or give --force to replace it."
            )


def _write(folder: Path, task: Task, record: Record, model_files: Files, force: bool) -> None:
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
    if plugin := system.model.code.plugin:
        for file in plugin.companions(record.opened):
            contents[f"{_CODE}/{file.relative_to(plugin.folder).as_posix()}"] = file.read_bytes()
    read = digest(sorted(record.opened.values()))
    index = {
        "format": FORMAT,
        "key": record.spec.key,
        "read": read,
        "model": system.model.reference,
        "plugin": plugin and asdict(plugin),
        "features": system.features,
        "settings": {k: v for k, v in system.shown_settings.items() if v != HIDDEN},
        "unit": preparation.unit,
        "diacritics": preparation.options.diacritics,
        "annotators": list(annotators),
        "versions": {
            "model": system.model.info.version,
            "features": features.VERSION,
            **{kind: VERSIONS[kind] for kind in annotators},
        },
        "command": record.spec.command,
        "seed": task.seed,
        "scores": {split: record.score(split).as_dict() for split in record.scores},
        "about": record.spec.about,
        "sources": preparation.credits,
    }
    with owned_files(folder) as files:
        _check_room(files, [record.spec.key], read, force)
        _tidy(files)
        # The parts go into a new folder and the index last, so a kill leaves the old model whole.
        parts = next(p for n in range(1, 10**6) if not (folder / (p := f"{_PARTS}{n}")).exists())
        try:
            for name, content in contents.items():
                files.write(f"{parts}/{name}", content)
            files.write(_INDEX, json.dumps(index | {"parts": parts}, indent=1, ensure_ascii=False))
        finally:
            _tidy(files)


def _tidy(files: OwnedFiles) -> None:
    """Remove the parts that the index does not name: an earlier model's, or a broken save's."""
    index = files.root / _INDEX
    used = json.loads(index.read_bytes())["parts"] if index.exists() else None
    files.remove_drafts(_PARTS)
    files.remove(lambda name: name.startswith(_PARTS) and Path(name).parts[0] != used)


Tagger = Callable[[Sequence[Sentence]], Sequence[Sequence[tuple[Span, float | None]]]]


@contextmanager
def open_saved(folder: Path, device: str, trust_code: bool) -> Iterator[tuple[Unit, Tagger]]:
    """A saved model's unit, and a function that tags with it."""
    if not (folder / _INDEX).is_file():
        raise BenchError(f"{folder} holds no model. `bench run --save DIR` makes one.")
    with _loading(folder):
        index = json.loads((folder / _INDEX).read_bytes())
        if index["format"] != FORMAT:
            raise BenchError(f"{folder} was saved by a newer nerbench.")
        if index.get("versions", {}).get("features", "1") != features.VERSION:
            raise BenchError(f"{folder} was saved by a nerbench with other features than this one.")
        entry = entry_points.entries("model").get(index["model"])
        is_ours = bool(entry and entry_points.is_built_in(entry) and not index["plugin"])
    if not trust_code and (not is_ours or find_model(index["model"]).info.saves_pickle):
        raise BenchError(
            f"{folder} holds code or a pickle, and loading it runs that. "
            "If you trust whoever made it, give --trust-code."
        )
    if is_ours:
        yield index["unit"], SavedModel.load(folder, index, device).tag
        return
    with Process() as process:
        process.call(_load_here, folder.absolute(), index, device)
        yield index["unit"], partial(process.call, _tag_here)


_loaded: list["SavedModel"] = []


def _load_here(folder: Path, index: dict[str, Any], device: str) -> None:
    _loaded.append(SavedModel.load(folder, index, device))


def _tag_here(sentences: Sequence[Sentence]) -> Sequence[Sequence[tuple[Span, float | None]]]:
    return _loaded[0].tag(sentences)


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except BenchError:
        raise
    except Exception as error:
        raise BenchError(f"Cannot load {folder}. {describe_failure(error)}") from error


@dataclass(frozen=True)
class SavedModel:
    name: str
    pipeline: Pipeline
    model: Model

    @classmethod
    def load(cls, folder: Path, index: dict[str, Any], device: str) -> "SavedModel":
        with _loading(folder):
            parts = folder / index["parts"]
            if plugin := index["plugin"] and PluginFile(**index["plugin"]):
                sys.path.insert(0, str(parts / _CODE))
            entry = from_plugin(plugin, index["model"]) if plugin else find_model(index["model"])
            require_extra(entry.info.extra, f"The model '{entry.name}'")
            settings = {**entry.info.settings, **index["settings"]}
            model = System(entry, index["features"], settings).build()
            assert isinstance(model, Saveable)
            model.load(parts / "model", Context(index["seed"], index["unit"], device))
            annotators = {kind: load_annotator(kind, parts / kind) for kind in index["annotators"]}
            pipeline = Pipeline(index["diacritics"], keeps_pos=False, annotators=annotators)
            return cls(entry.name, pipeline, model)

    def tag(self, sentences: Sequence[Sentence]) -> Sequence[Sequence[tuple[Span, float | None]]]:
        prepared = list(self.pipeline.prepare(sentences))
        if isinstance(self.model, Confident):
            found = self.model.predict_with_confidence(prepared)
            return [[(span, float(confidence)) for span, confidence in row] for row in found]
        spans = checked_spans(self.model.predict(prepared), prepared, self.name, "input")
        return [[(span, None) for span in row] for row in spans]
