"""From a split dataset to the sentences that a model trains and predicts on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from benchmark.corpus import splitting
from benchmark.corpus.diacritics import change_diacritics
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import UNSPLIT, Unit, digest, hash_sentences
from benchmark.experiments import helpers
from benchmark.experiments.helpers import Helper
from benchmark.experiments.options import Options, Pos
from benchmark.experiments.pipeline import Pipeline
from benchmark.experiments.sources import Source
from benchmark.experiments.target import Target, train_and_test_parts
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
    details: dict[str, Any] = field(default_factory=dict)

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

    @cached_property
    def identity(self) -> str:
        """Everything that decides what a model sees, beyond the target's corpus."""
        groups = [s.group for split in self.target.corpus.splits.values() for s in split if s.group]
        marks = [self.options.diacritics, self.options.test_diacritics]
        return digest([self.pos, marks, groups, [helper.key for helper in self.helpers]])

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
    def _prepared(self) -> dict[str, Sentences]:
        """Annotations depend on a sentence alone, so all fractions and seeds share them."""
        return {name: self.pipeline.prepare(s) for name, s in self.target.corpus.splits.items()}

    def release(self) -> None:
        """Free what only training needs."""
        vars(self).pop("pipeline", None)
        vars(self).pop("_prepared", None)

    def _sources(self) -> list[Sentences]:
        return [train for train, _ in train_and_test_parts(self.target.corpus.splits)]

    def fit_count(self) -> int:
        return self.options.folds or 1

    def train_sentences(self, fraction: float) -> int:
        sizes = [splitting.subset_size(len(train), fraction) for train in self._sources()]
        return round(sum(sizes) / len(sizes))

    def fits(self, fraction: float, seed: int, needs_dev: bool) -> list[Fit]:
        dev = self._prepared.get("dev", ())
        fits = []
        for (source_train, source_test), (train, test) in zip(
            train_and_test_parts(self.target.corpus.splits),
            train_and_test_parts(self._prepared),
            strict=True,
        ):
            if self.options.test_diacritics:
                test = self.pipeline.prepare(source_test, self.options.test_diacritics)
            train = tuple(train[i] for i in splitting.subset(source_train, fraction, seed))
            inputs = {"test": test} | ({"dev": dev} if dev else {})
            fits.append(_fit(train, dev, [inputs], needs_dev))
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
        dev = change_diacritics(splits.get("dev", ()), self.options.diacritics)
        try:
            dev = helpers.usable(dev, strangers, name) if dev and strangers else dev
        except BenchError:
            dev = ()
        type_map = {} if itself else self.target.source.type_map
        mapped = {"train": map_types(train, type_map), "dev": map_types(dev, type_map)}
        self.details["unmatched_types"] = [
            line
            for target in self.targets
            for line in helpers.report_unmatched_types(name, mapped["train"], target)
        ]
        return mapped

    @cached_property
    def identity(self) -> str:
        data = [(hash_sentences(split), [s.pos for s in split]) for split in self._splits.values()]
        marks = [self.options.diacritics, self.options.test_diacritics]
        return digest([self.pos, marks, data, [helper.key for helper in self.helpers]])

    def _sources(self) -> list[Sentences]:
        return [self._splits["train"]]

    def fits(self, fraction: float, seed: int, needs_dev: bool) -> list[Fit]:
        prepare, train = self.pipeline.prepare, self._splits["train"]
        train = tuple(train[i] for i in splitting.subset(train, fraction, seed))
        inputs = [
            {
                split: prepare(gold, self.options.test_diacritics if split == "test" else None)
                for split, gold in target.gold.items()
            }
            for target in self.targets
        ]
        return [_fit(prepare(train), prepare(self._splits["dev"]), inputs, needs_dev)]


def _fit(
    train: Sentences, dev: Sentences, inputs: list[dict[str, Sentences]], needs_dev: bool
) -> Fit:
    if needs_dev and not dev:
        train, dev = splitting.train_and_dev(train)
    return Fit(train, dev, inputs)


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
