"""From a split dataset to the sentences that a model trains and predicts on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from benchmark.corpus import splitting
from benchmark.corpus.diacritics import change_diacritics
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import UNSPLIT, Sentence, Unit, digest, entity_types, hash_sentences
from benchmark.experiments import helpers
from benchmark.experiments.helpers import Helper
from benchmark.experiments.options import Options, Pos
from benchmark.experiments.pipeline import Pipeline
from benchmark.experiments.sources import Source
from benchmark.experiments.target import Target
from benchmark.problems import BenchError


@dataclass(frozen=True)
class Fit:
    train: Sentences
    dev: Sentences
    inputs: Sequence[dict[str, Sentences]]
    """For each target, the sentences to tag by split."""


@dataclass
class Preparation:
    """Training on a target's own train split, or on each of its folds."""

    target: Target
    wants_pos: bool
    details: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the target's name."""
    _identities: dict[bool, str] = field(default_factory=dict)
    _orders: dict[int, list[list[int]]] = field(default_factory=dict)

    @property
    def targets(self) -> Sequence[Target]:
        return [self.target]

    @property
    def options(self) -> Options:
        return self.target.source.options

    @property
    def unit(self) -> Unit:
        return self.target.corpus.unit

    @cached_property
    def pos(self) -> Pos:
        source, in_file = self.target.source, self.target.corpus.has_pos
        if self.options.pos == "file" and not in_file:
            raise BenchError(f"--pos file: {source.name} has no POS column. --columns names one.")
        usual: Pos = "file" if in_file else "predict" if source.dataset.predicts_pos else "none"
        return (self.options.pos or usual) if self.wants_pos else "none"

    @cached_property
    def helpers(self) -> list[Helper]:
        wanted = [
            (self.pos == "predict", helpers.pos_helper),
            (bool(self.options.gazetteer), helpers.gazetteer_helper),
            (bool(self.options.transfer_from), helpers.transfer_helper),
        ]
        return [make(self.target) for is_wanted, make in wanted if is_wanted]

    @property
    def resources(self) -> list[str]:
        return ["the corpus's POS"] * (self.pos == "file") + [h.resource for h in self.helpers]

    @property
    def credits(self) -> list[Mapping[str, str]]:
        return [credit for helper in self.helpers for credit in helper.credits]

    def identity(self, needs_dev: bool) -> str:
        """Everything that decides what a model sees, beyond the target's corpus."""
        if needs_dev not in self._identities:
            marks = [self.options.diacritics, self.options.test_diacritics]
            keys = [helper.key for helper in self.helpers]
            self._identities[needs_dev] = digest([self.pos, marks, self._data(needs_dev), keys])
        return self._identities[needs_dev]

    def _data(self, needs_dev: bool) -> list[object]:
        """What the corpus's hash does not tell: a dev split taken from train, and the folds."""
        data: list[object] = []
        if self.options.folds:
            data += [self.target.source.corpus.hash, [len(train) for train in self._sources()]]
        if needs_dev and not self._dev():
            data += [dev for _, dev in self.selection(1.0, 0, needs_dev)]
        return data

    @cached_property
    def pipeline(self) -> Pipeline:
        obtained = {helper.kind: helper.obtain() for helper in self.helpers}
        return Pipeline(
            self.options.diacritics,
            keeps_pos=self.pos == "file",
            annotators={kind: annotator for kind, (annotator, _) in obtained.items()},
            seconds=sum(seconds for _, seconds in obtained.values()),
        )

    @cached_property
    def _prepared(self) -> dict[int, Sentence]:
        """Annotations depend on a sentence alone, so all fractions and seeds share them."""
        splits = [*chain.from_iterable(self.target.parts), self._dev()]
        distinct = {id(sentence): sentence for split in splits for sentence in split}
        return dict(zip(distinct, self.pipeline.prepare(list(distinct.values())), strict=True))

    def _prepare(self, sentences: Sentences) -> Sentences:
        return tuple(self._prepared[id(sentence)] for sentence in sentences)

    def release(self) -> None:
        """Free what only training needs."""
        vars(self).pop("pipeline", None)
        vars(self).pop("_prepared", None)

    def _sources(self) -> list[Sentences]:
        return [train for train, _ in self.target.parts]

    def _dev(self) -> Sentences:
        return self.target.corpus.splits.get("dev", ())

    def _group(self) -> str | None:
        return self.target.source.group

    def require_entities(self, trains: bool) -> None:
        for target in self.targets:
            target.require_entities(target.gold.items())
        if trains:
            self.target.require_entities(("train", train) for train in self._sources())

    def selection(
        self, fraction: float, seed: int, needs_dev: bool
    ) -> list[tuple[list[int], list[int]]]:
        """For each fit, the indexes in train of what it learns from, and of what serves as dev."""
        if fraction != 1 and seed not in self._orders:
            self._orders[seed] = [splitting.subset_order(train, seed) for train in self._sources()]
        selected = []
        for number, train in enumerate(self._sources()):
            chosen = list(range(len(train)))
            if fraction != 1:
                size = splitting.subset_size(len(train), fraction)
                chosen = sorted(self._orders[seed][number][:size])
            carves = needs_dev and not self._dev()
            selected.append(self._with_dev(train, chosen) if carves else (chosen, []))
        return selected

    def _with_dev(self, train: Sentences, chosen: list[int]) -> tuple[list[int], list[int]]:
        numbered = tuple(replace(train[index], line=index) for index in chosen)
        rest, dev = splitting.train_and_dev(numbered, self._group())
        if not entity_types(dev) or not entity_types(rest):  # Every epoch would score 0 on it.
            return chosen, []
        return [s.line for s in rest], [s.line for s in dev]

    def fit_count(self) -> int:
        return self.options.folds or 1

    def train_sentences(self, fraction: float) -> int:
        sizes = [splitting.subset_size(len(train), fraction) for train in self._sources()]
        return round(sum(sizes) / len(sizes))

    def fits(self, fraction: float, seed: int, needs_dev: bool) -> list[Fit]:
        dev = self._prepare(self._dev())
        fits = []
        selected = self.selection(fraction, seed, needs_dev)
        for (train, test), (chosen, carved) in zip(self.target.parts, selected, strict=True):
            if self.options.test_diacritics:
                test = self.pipeline.prepare(test, self.options.test_diacritics)
            else:
                test = self._prepare(test)
            inputs = {"test": test} | ({"dev": dev} if dev else {})
            own_dev = dev or self._prepare(tuple(train[i] for i in carved))
            fits.append(Fit(self._prepare(tuple(train[i] for i in chosen)), own_dev, [inputs]))
        return fits


@dataclass(kw_only=True)
class ZeroShot(Preparation):
    """Training on another corpus, once for several targets with one type mapping."""

    source: Source
    others: Sequence[Target]

    @property
    def targets(self) -> Sequence[Target]:
        return [self.target, *self.others]

    @property
    def options(self) -> Options:
        return replace(self.target.source.options, train_on=(self.source.reference,))

    @cached_property
    def pos(self) -> Pos:
        """A POS tagger would bring in labels of the target's language."""
        in_files = self.source.corpus.has_pos and all(t.corpus.has_pos for t in self.targets)
        if self.options.pos == "predict" or (self.options.pos == "file" and not in_files):
            raise BenchError("With --train-on, POS can only come from files that all have it.")
        return "file" if in_files and self.wants_pos and self.options.pos != "none" else "none"

    @property
    def resources(self) -> list[str]:
        caveat = f" ({self.source.dataset.remark})" * self.source.dataset.for_trying_only
        return [f"trained on {self.source.name}{caveat}", *super().resources]

    @property
    def credits(self) -> list[Mapping[str, str]]:
        return [helpers.credit(self.source.name, self.source.dataset), *super().credits]

    @cached_property
    def _splits(self) -> dict[str, Sentences]:
        corpus, name = self.source.corpus, self.source.name
        if corpus.unit != self.unit:
            raise BenchError(f"--train-on: {name} is {corpus.unit}-level, unlike its target.")
        itself = [target for target in self.targets if target.source.name == name]
        splits = itself[0].corpus.splits if itself else corpus.splits
        # A corpus that is also a target may stop early on its own dev split.
        strangers = [target for target in self.targets if target not in itself]
        train = helpers.usable(splits.get("train") or splits[UNSPLIT], self.targets, name)
        if not entity_types(train):
            raise BenchError(f"--train-on: {name} has no entities to learn from.")
        dev = change_diacritics(splits.get("dev", ()), self.options.diacritics)
        try:
            dev = helpers.usable(dev, strangers, name) if dev and strangers else dev
        except BenchError:
            dev = ()
        type_map = {} if itself else self.target.source.type_map
        mapped = {"train": map_types(train, type_map), "dev": map_types(dev, type_map)}
        for target in self.targets:
            lines = helpers.report_unmatched_types(name, mapped["train"], target)
            self.details[target.source.name] = {"unmatched_types": lines}
        return mapped

    def _data(self, needs_dev: bool) -> list[object]:
        return [*self._hashes, *super()._data(needs_dev)]

    @cached_property
    def _hashes(self) -> list[object]:
        return [(hash_sentences(split), [s.pos for s in split]) for split in self._splits.values()]

    def _dev(self) -> Sentences:
        return self._splits["dev"] if entity_types(self._splits["dev"]) else ()

    def _group(self) -> str | None:
        return self.source.group

    def _sources(self) -> list[Sentences]:
        return [self._splits["train"]]

    def fits(self, fraction: float, seed: int, needs_dev: bool) -> list[Fit]:
        prepare, train = self.pipeline.prepare, self._splits["train"]
        ((chosen, carved),) = self.selection(fraction, seed, needs_dev)
        dev = self._dev() or tuple(train[i] for i in carved)
        train = tuple(train[i] for i in chosen)
        inputs = [
            {
                split: prepare(gold, self.options.test_diacritics if split == "test" else None)
                for split, gold in target.gold.items()
            }
            for target in self.targets
        ]
        return [Fit(prepare(train), prepare(dev), inputs)]


def preparations(targets: Sequence[Target], wants_pos: bool) -> list[Preparation]:
    options = targets[0].source.options
    if not options.train_on:
        return [Preparation(target, wants_pos) for target in targets]
    alike: dict[str, list[Target]] = {}
    for target in targets:
        alike.setdefault(digest([target.source.type_map, target.corpus.unit]), []).append(target)
    return [
        ZeroShot(first, wants_pos, source=source, others=others)
        for source in helpers.other_sources(options.train_on, targets[0].source)
        for first, *others in alike.values()
    ]
