"""A preparation: training data, targets and annotators, shared by the runs that differ in none."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product

from benchmark.annotators.other_data import credit
from benchmark.annotators.pipeline import OPTION_OF_KIND, Pipeline
from benchmark.annotators.pos import PosTagger
from benchmark.corpus.diacritics import change_diacritics
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Sentence, Unit, digest
from benchmark.experiments.preparation.annotation import Annotation, annotations
from benchmark.experiments.preparation.subsets import CHOICE_VERSION, Subsets
from benchmark.experiments.preparation.target import Target
from benchmark.experiments.preparation.training_data import (
    Selection,
    TrainingData,
    own_data,
    zero_shot_data,
)
from benchmark.models.protocol import Input
from benchmark.options import Options, Pos
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_other_sources

ToTag = Sequence[Mapping[str, Sentences]]
"""For each target, the sentences to tag by split."""

# Any other option that changes the row enters the key by its value.
_KEYED_OTHERWISE = {
    "diacritics",
    "test_diacritics",
    "train_on",
    "add_train",
    *OPTION_OF_KIND.values(),
}


@dataclass(eq=False)
class Preparation:
    targets: Sequence[Target]
    """One; or, with `train_on`, all that have one type mapping."""
    wants_pos: bool = True
    train_on: Source | None = None
    way: str | None = None
    """One value of `--select`."""
    other_data: TrainingData | None = None
    """To train on in place of the usual, for a model that is only saved."""

    @cached_property
    def data(self) -> TrainingData:
        if self.other_data:
            return self.other_data
        if self.train_on:
            return zero_shot_data(self.train_on, self.targets)
        return own_data(self.targets[0])

    @cached_property
    def options(self) -> Options:
        source = self.train_on and [self.train_on.reference or self.train_on.name]
        return self.targets[0].options.but(train_on=source, select=self.way)

    @property
    def unit(self) -> Unit:
        return self.targets[0].corpus.unit

    @cached_property
    def pos(self) -> Pos:
        """Where POS comes from in the end."""
        source, asked = self.targets[0].source, self.options["pos"]
        in_files = all(target.corpus.has_pos for target in self.targets)
        predicts = source.dataset.predicts_pos
        if self.train_on:  # A POS tagger would bring in labels of the target's language.
            in_files, predicts = in_files and self.train_on.corpus.has_pos, False
            if asked == "predict" or (asked == "file" and not in_files):
                raise BenchError("With --train-on, POS can only come from files that all have it.")
        if asked == "file" and not in_files:
            raise BenchError(f"--pos file: {source.name} has no POS column. --columns names one.")
        usual: Pos = "file" if in_files else "predict" if predicts else "none"
        return (asked or usual) if self.wants_pos else "none"

    @cached_property
    def annotations(self) -> list[Annotation]:
        return list(annotations(self.targets[0], self.options.but(pos=self.pos)))

    @property
    def resources(self) -> Iterator[str]:
        """What a model gets beyond the target's train split, as the board names it."""
        yield from self.data.resources
        if self.pos == "file":
            yield "the corpus's POS"
        yield from (annotation.material.resource for annotation in self.annotations)

    @property
    def credits(self) -> Iterator[Mapping[str, str]]:
        if self.train_on:
            yield credit(self.train_on.name, self.train_on.dataset)
        for annotation in self.annotations:
            yield from annotation.material.credits

    def identity(self, needs_dev: bool) -> str:
        """A hash of all that decides what a model sees, beyond the target's corpus."""
        options, data = self.options, list(self.data.content)
        values = [options["diacritics"], options["test_diacritics"]]
        values += [v for name, v in options.labels("row").items() if name not in _KEYED_OTHERWISE]
        if options["split"] == "dev":
            values.append("dev alone")
        if self.subsets.needs_training:
            values.append(CHOICE_VERSION)
        if needs_dev and not self.data.dev:
            data += [selection.dev for selection in self.select(1.0, 0, needs_dev)]
        return digest([self.pos, values, data, [annotation.key for annotation in self.annotations]])

    @cached_property
    def pipeline(self) -> Pipeline:
        obtained = {annotation.kind: annotation.obtain() for annotation in self.annotations}
        return Pipeline(
            self.options["diacritics"],
            keeps_pos=self.pos == "file",
            annotators={kind: annotator for kind, (annotator, _) in obtained.items()},
            seconds=sum(seconds for _, seconds in obtained.values()),
        )

    @cached_property
    def _prepared(self) -> dict[int, Sentence]:
        """Each sentence's prepared form, by its `id`. All fractions, seeds and folds share it."""
        splits = [
            *self.data.trains,
            self.data.dev,
            *chain(*(t.scored.values() for t in self.targets)),
        ]
        distinct = {id(sentence): sentence for split in splits for sentence in split}
        found = self.pipeline.prepare(self._with_pos(list(distinct.values())))
        prepared = dict(zip(distinct, found, strict=True))
        trained = list(dict.fromkeys(map(id, chain(*self.data.trains))))
        again = self.pipeline.for_training([prepared[key] for key in trained])
        return prepared | dict(zip(trained, again, strict=True))

    @cached_property
    def pos_tagger(self) -> PosTagger:
        """Learnt from the POS in train's file, for text that comes without."""
        tagged = [sentence for sentence in self.data.trains[0] if sentence.pos]
        return PosTagger.train(change_diacritics(tagged, self.options["diacritics"]), self.unit)

    def _with_pos(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
        """Where the run uses the files' POS, sentences that have none get it predicted."""
        if self.pos != "file" or not (lacking := [s for s in sentences if s.pos is None]):
            return sentences
        tagged = iter(
            self.pos_tagger.annotate(change_diacritics(lacking, self.options["diacritics"]))
        )
        return [next(tagged) if sentence.pos is None else sentence for sentence in sentences]

    def _prepare(self, sentences: Iterable[Sentence]) -> Sentences:
        return tuple(map(self._prepared.__getitem__, map(id, sentences)))

    def _to_tag(self, target: Target, fit: int) -> dict[str, Sentences]:
        splits = {}
        if "test" in target.scored:
            test, marks = target.parts[fit][1], self.options["test_diacritics"]
            splits["test"] = self.pipeline.prepare(test, marks) if marks else self._prepare(test)
        if "dev" in target.scored:
            splits["dev"] = self._prepare(target.gold["dev"])
        return splits

    @cached_property
    def subsets(self) -> Subsets:
        return Subsets(self.data.trains, self.way, self.unit, self._prepare)

    def select(self, fraction: float, seed: int, needs_dev: bool) -> list[Selection]:
        """A selection for each fit."""
        return [
            self.data.selection(fit, self.subsets.of(fit, fraction, seed), needs_dev)
            for fit in range(len(self.data.trains))
        ]

    def inputs(
        self, fraction: float, seed: int, needs_dev: bool = False
    ) -> Iterator[tuple[Sentences, Sentences, ToTag]]:
        """For each fit of a run: train, dev and what to tag."""
        for fit, selection in enumerate(self.select(fraction, seed, needs_dev)):
            train, dev = ([self.data.trains[fit][index] for index in part] for part in selection)
            to_tag = [self._to_tag(target, fit) for target in self.targets]
            yield self._prepare(train), self._prepare(self.data.dev or dev), to_tag

    def _lent(self, kind: Input) -> list[Sentence]:
        lenders = [one for one in self.annotations if kind in one.annotator.gives]
        return [sentence for one in lenders for sentence in one.annotator.lend(one.request)]

    @cached_property
    def other_languages(self) -> Sentences:
        lent = self._lent("other languages")
        return self.pipeline.for_other_languages().prepare(lent) if lent else ()

    @cached_property
    def raw_text(self) -> Sentences:
        lent = self._with_pos(self._lent("raw text"))
        return self.pipeline.for_training(self.pipeline.prepare(lent)) if lent else ()

    def release(self) -> None:
        """Free what only training needs."""
        for name in ("pipeline", "_prepared", "subsets", "other_languages", "raw_text"):
            vars(self).pop(name, None)
        for annotation in self.annotations:
            annotation.request.release()


def preparations(targets: Sequence[Target]) -> list[Preparation]:
    """Those for models that accept POS."""
    options = targets[0].options
    ways = options["select"] or [None]
    if not options["train_on"]:
        return [Preparation([target], way=way) for target in targets for way in ways]
    alike: dict[str, list[Target]] = {}
    for target in targets:
        alike.setdefault(digest([target.source.type_map, target.corpus.unit]), []).append(target)
    sources = find_other_sources(options["train_on"], options.reading)
    return [
        Preparation(group, train_on=source, way=way)
        for source, group, way in product(sources, alike.values(), ways)
    ]
