"""The labelled sentences that runs may learn from, and the selection that each of them gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from benchmark.annotators.other_data import require_entities, unmatched_types, usable
from benchmark.corpus import splitting
from benchmark.corpus.diacritics import change_diacritics
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import UNSPLIT, entity_types, hash_sentences
from benchmark.experiments.preparation.target import Target
from benchmark.problems import BenchError


class Selection(NamedTuple):
    """Indexes in a train split: what a fit learns from, and what serves as its dev."""

    train: list[int]
    dev: list[int]


@dataclass(frozen=True)
class TrainingData:
    trains: Sequence[Sentences]
    """One for each fit of a run: several only with folds."""
    dev: Sentences
    group: str | None
    content: Sequence[object] = ()
    """JSON values that cover what the hash of the target's corpus does not."""
    details: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """To store with runs, by the target's name."""
    resources: Sequence[str] = ()
    """How the board names what it holds beyond the target's train split."""

    def selection(self, fit: int, chosen: list[int], needs_dev: bool) -> Selection:
        """The chosen sentences, of which some serve as dev if a model needs that and none is."""
        if self.dev or not needs_dev:
            return Selection(chosen, [])
        train = self.trains[fit]
        numbered = tuple(replace(train[index], line=index) for index in chosen)
        rest, dev = splitting.train_and_dev(numbered, self.group)
        if not entity_types(dev) or not entity_types(rest):  # Every epoch would score 0.
            return Selection(chosen, [])
        return Selection([s.line for s in rest], [s.line for s in dev])


def own_data(target: Target) -> TrainingData:
    """A target's train split, or that of each of its folds."""
    trains = [train for train, _ in target.parts]
    content = [target.source.corpus.hash, list(map(len, trains))] if len(trains) > 1 else []
    data = TrainingData(trains, target.gold.get("dev", ()), target.source.dataset.group, content)
    return _with_additions(data, target) if target.options["add_train"] else data


def _with_additions(data: TrainingData, target: Target) -> TrainingData:
    trains = [joined.train for joined in target.joined]
    _, added, corrected, left_out = target.joined[0]
    return replace(
        data,
        trains=trains,
        content=[*data.content, *map(_content, trains)],
        details={
            target.source.name: {"added": added, "corrected": corrected, "left_out": left_out}
        },
        resources=[f"{added} added and {corrected} corrected sentences"],
    )


def _content(sentences: Sentences) -> object:
    return hash_sentences(sentences), [sentence.pos for sentence in sentences]


def zero_shot_data(source: Source, targets: Sequence[Target]) -> TrainingData:
    """Another corpus, without any target's dev and test text. The targets map types alike."""
    corpus, name, first = source.corpus, source.name, targets[0]
    if corpus.unit != first.corpus.unit:
        raise BenchError(f"--train-on: {name} is {corpus.unit}-level, unlike its target.")
    itself = next((target for target in targets if target.source.name == name), None)
    splits = itself.corpus.splits if itself else corpus.splits

    def apart_from(barring: Sequence[Target], sentences: Sentences) -> Sentences:
        if sentences and barring:
            held_out = tuple(chain.from_iterable(chain(*t.gold.values()) for t in barring))
            sentences = usable(sentences, name, held_out, corpus.unit)
        sentences = change_diacritics(sentences, first.options["diacritics"])
        return sentences if itself else map_types(sentences, first.source.type_map)

    train = apart_from(targets, splits.get("train") or splits[UNSPLIT])
    require_entities(train, name, "--train-on")
    # A corpus that is also a target may stop early on its own dev split.
    dev = apart_from([target for target in targets if target is not itself], splits.get("dev", ()))
    content = [_content(train), _content(dev)]
    details = {
        t.source.name: {
            "unmatched_types": unmatched_types(name, train, t.source.name, t.corpus.types)
        }
        for t in targets
    }
    dev = dev if entity_types(dev) else ()
    caveat = f" ({source.dataset.remark})" if source.dataset.for_trying_only else ""
    resources = [f"trained on {name}{caveat}"]
    return TrainingData([train], dev, source.dataset.group, content, details, resources)
