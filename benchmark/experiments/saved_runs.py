"""`--model FOLDER`: a saved model as a system that needs no training."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmark.corpus.formats.mentions import Mention
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import Sentence, Span
from benchmark.experiments.planning.tasks import Task
from benchmark.experiments.preparation.target import Target
from benchmark.experiments.seen import Seen, among
from benchmark.experiments.tagger import load_finder, trusted_model
from benchmark.models.protocol import Context, ModelInfo
from benchmark.options import Options
from benchmark.problems import BenchError, explained, log, require_extra
from benchmark.registry.models import ModelCode, ModelEntry
from benchmark.store.saved_models import read_index

_UNCHECKED = "may have trained on this test set"


class SavedModel:
    def __init__(self, folder: str, renamings: str) -> None:
        self.folder, self.type_map = Path(folder), json.loads(renamings)

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.unmatched: list[tuple[str, ...]] = []
        self.find = load_finder(self.folder, context.device, context.threads, self.unmatched)

    def predict(self, sentences: Sequence[Sentence]) -> list[list[Span | Mention]]:
        pairs = zip(sentences, self.find(sentences), strict=True)
        found = (Sentence(s.tokens, tuple(span for span, _ in row)) for s, row in pairs)
        rows: list[list[Span | Mention]] = [list(s.spans) for s in map_types(found, self.type_map)]
        for row, kinds in zip(rows, self.unmatched, strict=False):  # They stay false positives.
            row += [Mention(self.type_map.get(kind, kind)) for kind in kinds]
        return rows


_TARGET = f"{__name__}:{SavedModel.__name__}"


def entry(name: str, options: Options, trust_code: bool) -> ModelEntry:
    """The folder is a file setting, so a run is keyed by its content, which a job can carry."""
    folder = Path(name).expanduser()
    ours, index = trusted_model(folder, trust_code), read_index(folder)
    extra = ours.extra if ours else None
    require_extra(extra, f"The model in {folder}")
    uses = ["a saved model", *index.get("uses", [_UNCHECKED])]
    # The types that it was trained on have been renamed once already.
    done = index.get("map", {})
    type_map = {old: new for old, new in options.type_map.items() if done.get(old) != new}
    info = ModelInfo(
        _TARGET,
        version=ours.version if ours else "1",
        settings={"folder": str(folder), "renamings": json.dumps(type_map)},
        path_settings=("folder",),
        resources=lambda settings: uses,
        extra=extra,
        deterministic=True,
        trains=False,
        accepts=(),
        memory_gb=ours.memory_gb if ours else ModelInfo.memory_gb,
    )
    place = folder.resolve()
    code = ModelCode(place.name, _TARGET, is_ours=ours is not None and not ours.saves_pickle)
    return ModelEntry(code, f"{folder}/", info, file=place)


def checked(task: Task, trust_code: bool) -> Task:
    """Refuse a run of a saved model whose score would mislead. Any other task passes."""
    system, target = task.system, task.preparation.targets[0]
    if system.model.code.target != _TARGET:
        return task
    if system.changed_settings:
        raise BenchError(f"{system.label} is a saved model, whose settings --set cannot change.")
    folder = Path(str(system.settings["folder"]))
    index, name = read_index(folder), target.source.name
    if (unit := index["unit"]) != target.corpus.unit:
        advice = " Give --unit character." if unit == "character" else ""
        raise BenchError(f"{folder} is {unit}-level, but {name} is not.{advice}")
    _check_overlap(folder, index, target)
    type_map = json.loads(str(system.settings["renamings"]))
    types = {type_map.get(kind, kind) for kind in index.get("types", ())} - {"O"}
    if types and (unmatched := types.symmetric_difference(target.corpus.types)):
        log.warning(
            "Only one of %s and %s has %s, which will count as wrong. --map OLD=NEW matches types.",
            *(folder, name, ", ".join(sorted(unmatched))),
        )
    if len(target.source.corpus.splits) == len(target.parts) == 1:
        log.info("Only the test part of %s is scored. With --folds 2, all of it is.", name)
    return replace(task, command=f"{task.specs[0].command} --trust-code") if trust_code else task


def _check_overlap(folder: Path, index: dict[str, Any], target: Target) -> None:
    name, test = target.source.name, target.gold["test"]
    if index["format"] == 1:
        log.warning(
            "%s is too old to record its training sentences, so it %s. Save it again to be sure.",
            *(folder, _UNCHECKED),
        )
        return
    with explained(f"Cannot load {folder}."):
        seen = Seen.load(folder / index["parts"])
    if seen.is_own_test_set(test):  # What its train repeats is "F1 novel"'s to show, as in any row.
        return
    if trained := among(test, seen.train):
        advice = (
            "It was saved with --refit, so score it on other text."
            if index["refit"]
            else "Take them out of the test set, or use --train-on, which trains without them."
        )
        raise BenchError(
            f"{folder} was trained on {len(trained)} of the {len(test)} test sentences of {name}, "
            f"such as '{' '.join(trained[0].tokens[:12])}' (line {trained[0].line}). {advice}"
        )
    if tuned := among(test, seen.dev):
        log.warning("%d test sentence(s) of %s were in %s's dev split.", len(tuned), name, folder)
    if trained := among(target.gold.get("dev", ()), seen.train):
        log.warning("%s was trained on %d dev sentence(s) of %s.", folder, len(trained), name)
