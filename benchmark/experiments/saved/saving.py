"""`--save`: the seed that is best on dev, with its annotators and code, as a saved model."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from benchmark import features
from benchmark.annotators.protocol import Annotator
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Sentence, Span, digest, entity_types
from benchmark.evaluation.calibration import Calibration
from benchmark.experiments.execution.job import JobResult
from benchmark.experiments.planning.tasks import Task
from benchmark.experiments.runner import Runner
from benchmark.experiments.saved.loading import open_finder
from benchmark.models.tokenizer.model import CorpusTokenizer
from benchmark.options import Options
from benchmark.problems import BenchError, log
from benchmark.registry.model_entry import ModelEntry
from benchmark.store import saved_models
from benchmark.store.files import Files, read_files
from benchmark.store.records import Record
from benchmark.store.saved_models import SavedIndex
from benchmark.store.secrets import HIDDEN
from benchmark.store.seen import Seen

_ENOUGH_TO_CALIBRATE = 100


class _Packed(NamedTuple):
    """A model that can tag tokens, before it is written."""

    description: SavedIndex
    parts: Files


def run_and_save(runner: Runner, tasks: Sequence[Task], folder: Path, refit: bool) -> list[Record]:
    """Run one system's seeds, and save the one that is best on dev."""
    may_replace = runner.force
    if len({(id(t.system), t.preparation) for t in tasks}) > 1 or len(tasks[0].specs) > 1:
        raise BenchError("--save keeps one model: give one dataset and one system.")
    check_room(folder, tasks, refit, may_replace)
    records, task, record, files = _run_for_best(runner, tasks)
    packed = _packed(task, record, files)
    calibration = _calibration(runner, task, record, packed)
    if refit:
        task = _on_all_data(task)
        index, parts = _packed(task, record, runner.fit_once(task, save=True).saved)
        packed = _Packed(replace(index, scores={}, scores_before_refit=index.scores), parts)
    _write(folder, task, packed, calibration, may_replace)
    count = len(task.preparation.gate.trains[0])
    refitted = f", trained again with all {count:,} labelled sentences," if refit else ""
    log.info("Saved seed %d%s in %s.", task.seed, refitted, folder)
    return records


def save_unscored(
    runner: Runner, task: Task, fit: JobResult, folder: Path, calibrate: bool
) -> None:
    """Keep a fit that no run has scored."""
    record = Record(task.specs[0], {}, opened=fit.opened)
    packed = _packed(task, record, fit.saved)
    calibration = _calibration(runner, task, record, packed) if calibrate else None
    _write(folder, task, packed, calibration, runner.force)


def check_room(folder: Path, tasks: Sequence[Task], refit: bool, may_replace: bool) -> None:
    saved_models.check_room(folder, [_key(task, refit) for task in tasks], may_replace)


def _write(
    folder: Path,
    task: Task,
    packed: _Packed,
    calibration: Mapping[str, float] | None,
    may_replace: bool,
) -> None:
    gate, (index, parts) = task.preparation.gate, packed
    index = replace(index, key=_key(task, gate.refit), refit=gate.refit, calibration=calibration)
    tokenizer = _files_of(
        {saved_models.TOKENIZER: CorpusTokenizer.learn(gate.trains[0], gate.unit)}
    )
    saved_models.write(folder, index, {**parts, **tokenizer, **_seen(task).files()}, may_replace)


def _on_all_data(task: Task) -> Task:
    gate = replace(task.preparation.gate, refit=True)
    task = replace(task, preparation=replace(task.preparation, gate=gate))
    if dev := task.dev():
        log.info("%s needs a dev split, so %d sentences serve as one.", task.system.label, len(dev))
    return task


def _seen(task: Task) -> Seen:
    preparation, train = task.preparation, []
    gate, gold = preparation.gate, preparation.targets[0].gold
    if task.system.model.info.trains:
        learners = (one for one in preparation.annotations if one.annotator.lesson == "entities")
        train = [*gate.trains[0], *(s for one in learners for s in one.learnt_from())]
    dev = [*gate.data.dev, *gold.get("dev", ())]
    return Seen.of(train, dev, None if gate.refit else gold["test"], gate.unit)


def _key(task: Task, refit: bool) -> str:
    return digest([task.specs[0].key, "refit"]) if refit else task.specs[0].key


def _run_for_best(
    runner: Runner, tasks: Sequence[Task]
) -> tuple[list[Record], Task, Record, Files]:
    """All records; and the best seed's task, record and model."""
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
    return records, *best[0]


def _merit(record: Record) -> tuple[float, int]:
    """Dev F1. Without a dev split the first seed wins: test must not choose."""
    return record.score("dev").f1 if "dev" in record.scores else 0.0, -record.spec.seed


def check_savable(model: ModelEntry, options: Options, refit: bool) -> None:
    """Refuse before any work, such as a search."""
    if options["folds"] and not refit:
        raise BenchError("--save keeps one model, and --folds trains several. Add --refit.")
    if refit and options["train_on"]:
        raise BenchError("--refit trains on the dataset's own labels, which --train-on forgoes.")
    if refit and not model.info.trains:
        raise BenchError(f"--refit: {model.name} learns nothing from labelled data.")
    if model.reference is None:
        raise BenchError("To save your own model, put it in a file and give file.py:Name.")
    if model.info.asks_server:  # The folder would send its next user's text and key there.
        raise BenchError("--save cannot keep a model that asks a server. Leave it out.")
    if model.members and not model.can_save:
        raise BenchError(
            "--save cannot keep an ensemble that has a plug-in, Flair or a saved model as a member."
        )
    if model.earlier_trainings:
        raise BenchError(f"{model.name} is trained already: leave out --save.")
    if not model.can_save:
        raise BenchError(f"--save needs {model.name}.save(folder) and .load(folder, context).")


def _calibration(
    runner: Runner, task: Task, record: Record, packed: _Packed
) -> dict[str, float] | None:
    """Fitted on sentences that are not test's, with a model that did not train on them."""
    train = task.preparation.gate.trains[0]
    held_out = task.preparation.targets[0].gold.get("dev") or task.dev()
    if not task.system.model.info.trains:
        held_out = held_out or train
    elif not held_out:
        stand_in = replace(task, is_trial=True)
        held_out = stand_in.dev()
        if _scored(runner, packed, held_out or train) is None:
            return None  # No fit is spent on a model that gives no confidences.
        if held_out:
            log.info(
                "There is no dev split, so one more fit holds some of train out, to calibrate."
            )
            packed = _packed(stand_in, record, runner.fit_once(stand_in, save=True).saved)
    found = _scored(runner, packed, held_out)
    if found is None:
        return None
    if (count := sum(map(len, found))) < _ENOUGH_TO_CALIBRATE:
        how = "only roughly" if count else "not"
        log.warning("Confidences are %s calibrated: %d held-out entities were found.", how, count)
    if not count:
        return None
    return {**Calibration.fit(held_out, found)._asdict(), "entities": count}


def _scored(
    runner: Runner, packed: _Packed, sentences: Sentences
) -> list[list[tuple[Span, float]]] | None:
    """What the model finds once it is saved and loaded. None if it gives no confidences."""
    device = "auto" if runner.execution.cluster else runner.execution.device
    with tempfile.TemporaryDirectory() as scratch:
        saved_models.write_draft(Path(scratch), *packed)
        try:
            with open_finder(Path(scratch), device, trust_code=True) as find:
                found = find([Sentence(sentence.tokens) for sentence in sentences])
        except BenchError as error:  # It may need a secret, which is not saved.
            log.warning("A trial of the saved model failed, so it is not calibrated. %s", error)
            return None
    scored = [[(span, sure) for span, sure in row if sure is not None] for row in found]
    return None if any(found) and not any(scored) else scored


def _files_of(owners: Mapping[str, Annotator | CorpusTokenizer]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, owner in owners.items():
            (Path(scratch) / name).mkdir()
            owner.save(Path(scratch) / name)
            files |= read_files(Path(scratch) / name)
    return files


def _packed(task: Task, record: Record, model_files: Files) -> _Packed:
    preparation, system = task.preparation, task.system
    annotators = dict(preparation.prepared.pipeline.annotators)
    if preparation.pos == "file":  # Raw text comes without POS.
        annotators = {"pos": preparation.prepared.pos_tagger, **annotators}
    parts = {**model_files, **_files_of(annotators)}
    if plugin := system.model.code.plugin:
        for file in plugin.companions(record.opened):
            name = file.relative_to(plugin.folder).as_posix()
            parts[f"{saved_models.CODE}/{name}"] = file.read_bytes()
    index = SavedIndex(
        read=digest(sorted(record.opened.values())),
        model=str(system.model.reference),
        plugin=asdict(plugin) if plugin else None,
        features=system.features,
        settings={
            key: value for key, value in system.shown_settings.items() if HIDDEN not in str(value)
        },
        unit=preparation.unit,
        diacritics=preparation.options["diacritics"],
        types=entity_types(preparation.gate.trains[0]) if system.model.info.trains else [],
        map=preparation.options.type_map,
        annotators=list(annotators),
        versions={
            "model": system.model.info.version,
            "features": features.VERSION,
            **{kind: annotator.version for kind, annotator in annotators.items()},
        },
        command=record.spec.command,
        seed=task.seed,
        scores={split: record.score(split).as_dict() for split in record.scores},
        about=record.spec.about,
        uses=_uses(task, record),
        sources=list(preparation.credits),
    )
    return _Packed(index, parts)


def _uses(task: Task, record: Record) -> list[str]:
    """What it learnt from, as a row of any table would name that."""
    uses, preparation = list(record.spec.resources), task.preparation
    if task.system.model.info.trains and preparation.gate.trains[0] and not preparation.train_on:
        uses.insert(0, f"trained on {preparation.targets[0].source.name}")
    return [use for use in uses if use not in ("without POS", *preparation.caveats[0])]
