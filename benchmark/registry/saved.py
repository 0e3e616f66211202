"""`--model FOLDER`: a saved model as a model that needs no training."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmark.corpus.types import Corpus, Sentence
from benchmark.models.protocol import ModelInfo, Settings
from benchmark.options import Options
from benchmark.problems import BenchError, explained, log
from benchmark.registry.model_entry import ModelCode, ModelEntry, built_in_models, parse_members
from benchmark.store.saved_models import SavedIndex, read_index
from benchmark.store.seen import Seen

_CLASS = "benchmark.experiments.saved.loading:SavedModel"
_UNCHECKED = "may have trained on this test set"


def trusted_models(folder: Path, trust_code: bool) -> list[ModelInfo]:
    """The folder's model and its members, if it is built in. Running its own code needs trust."""
    index = read_index(folder)
    ours = None if index.plugin else built_in_models().get(index.model)
    if not trust_code and (ours is None or ours.saves_pickle):
        raise BenchError(
            f"{folder} holds code or a pickle, and loading it runs that. "
            "If you trust whoever made it, give --trust-code."
        )
    with explained(f"Cannot load {folder}."):
        return [ours, *require_built_in_members(ours, index)] if ours else []


def require_built_in_members(model: ModelInfo, index: SavedIndex) -> list[ModelInfo]:
    """Only built-in members are ever saved, and looking up another could run its code."""
    members = []
    for name, _ in parse_members(index.settings["members"]) if model.has_members else ():
        if (member := built_in_models().get(name)) is None or member.saves_pickle:
            raise BenchError(f"The saved member {name} is not built in, or is a pickle.")
        members.append(member)
    return members


def saved_entry(name: str, options: Options) -> ModelEntry:
    """The folder is a file setting, so a run is keyed by its content, which a job can carry."""
    folder = Path(name).expanduser()
    ours, index = trusted_models(folder, options["trust_code"]), read_index(folder)
    uses = ["a saved model", *(index.uses if index.format > 1 else [_UNCHECKED])]
    # The types that it was trained on have been renamed once already.
    type_map = {old: new for old, new in options.type_map.items() if index.map.get(old) != new}
    fixed = {"folder": str(folder), "renamings": json.dumps(type_map)}

    def refuse_changes(settings: Settings) -> None:
        if settings != fixed:
            raise BenchError(f"{folder} is a saved model, whose settings --set cannot change.")

    info = ModelInfo(
        _CLASS,
        version=ours[0].version if ours else "1",
        settings=fixed,
        check=refuse_changes,
        path_settings=("folder",),
        resources=lambda settings: uses,
        extra=next((model.extra for model in ours if model.extra), None),
        deterministic=True,
        trains=False,
        accepts=(),
        memory_gb=sum(model.memory_gb for model in ours) or ModelInfo.memory_gb,
    )
    place, is_ours = folder.resolve(), bool(ours) and not ours[0].saves_pickle
    return ModelEntry(
        ModelCode(place.name, _CLASS, is_ours=is_ours),
        f"{folder}/",
        info,
        file=place,
        can_save=False,
        earlier_trainings=(_SavedTraining(folder, index, type_map),),
        needs_trust=not is_ours,
    )


@dataclass(frozen=True, eq=False)
class _SavedTraining:
    folder: Path
    index: SavedIndex
    type_map: Mapping[str, str]

    @cached_property
    def _seen(self) -> Seen:
        with explained(f"Cannot load {self.folder}."):
            return Seen.load(self.folder / self.index.parts)

    def check_suits(self, name: str, corpus: Corpus) -> None:
        folder, unit = self.folder, self.index.unit
        if unit != corpus.unit:
            advice = " Give --unit character." if unit == "character" else ""
            raise BenchError(f"{folder} is {unit}-level, but {name} is not.{advice}")
        types = {self.type_map.get(kind, kind) for kind in self.index.types} - {"O"}
        if types and (unmatched := types.symmetric_difference(corpus.types)):
            log.warning(
                "Only one of %s and %s has %s, which will count as wrong. "
                "--map OLD=NEW matches types.",
                *(folder, name, ", ".join(sorted(unmatched))),
            )
        if self.index.format == 1:
            log.warning(
                "%s is too old to record its training sentences, so it %s. "
                "Save it again to be sure.",
                *(folder, _UNCHECKED),
            )

    def objection(self, name: str, split: str, sentences: Sequence[Sentence]) -> str | None:
        # What train repeats of its own test set is for "F1 novel" to show, as in any row.
        if self.index.format == 1 or self._seen.was_scored_on(split, sentences):
            return None
        if trained := self._seen.trained_on(sentences, self.index.unit):
            advice = (
                "It was saved with --refit, so score it on other text."
                if self.index.refit
                else f"Take them out of {split}, or use --train-on, which trains without them."
            )
            return (
                f"{self.folder} was trained on {len(trained)} of the {len(sentences)} {split} "
                f"sentences of {name}, such as '{' '.join(trained[0].tokens[:12])}' "
                f"(line {trained[0].line}). {advice}"
            )
        if split == "test" and (tuned := len(self._seen.tuned_on(sentences))):
            log.warning(
                "%d test sentence(s) of %s were in %s's dev split.", tuned, name, self.folder
            )
        return None
