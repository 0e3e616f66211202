"""A run's sentences as its model gets them, annotated once for all fractions, seeds and folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, islice
from typing import Any, NamedTuple, TypeVar, cast

from benchmark.annotators.pipeline import Pipeline
from benchmark.annotators.pos import PosTagger
from benchmark.annotators.protocol import Annotator
from benchmark.corpus.splitting import Sentences, sentences_at
from benchmark.corpus.text.marks import change_diacritics
from benchmark.corpus.types import Sentence
from benchmark.experiments.preparation.annotation import Annotation
from benchmark.experiments.preparation.gate import Gate, Selection
from benchmark.experiments.preparation.subsets import Subsets
from benchmark.models.protocol import Input
from benchmark.options import Options

_Made = TypeVar("_Made")


class FitInputs(NamedTuple):
    train: Sentences
    dev: Sentences
    to_tag: list[dict[str, Sentences]]
    """For each target, its scored sentences by split."""


class _Annotated(NamedTuple):
    pool: Sentences
    dev: Sentences
    scored: list[dict[str, Sentences]]


class Latest:
    """The latest thing made of each kind, so that corpora which follow each other can share it."""

    def __init__(self) -> None:
        self._by_kind: dict[str, tuple[object, Any]] = {}

    def get(self, kind: str, key: object, make: Callable[[], _Made]) -> _Made:
        if kind not in self._by_kind or self._by_kind[kind][0] != key:
            self._by_kind.pop(kind, None)  # Its memory is freed before the next one is made.
            self._by_kind[kind] = key, make()
        return cast(_Made, self._by_kind[kind][1])


@dataclass(eq=False)
class PreparedData:
    """Each part is made when it is first needed, since a stored run needs none."""

    gate: Gate
    options: Options
    annotations: Sequence[Annotation]
    keeps_pos: bool
    latest: Latest = field(default_factory=Latest)

    def obtain(self, annotation: Annotation) -> tuple[Annotator, float]:
        return self.latest.get(annotation.kind, annotation.key, annotation.obtain)

    @cached_property
    def pipeline(self) -> Pipeline:
        obtained = {one.kind: self.obtain(one) for one in self.annotations}
        return Pipeline(
            self.options["diacritics"],
            self.keeps_pos,
            annotators={kind: annotator for kind, (annotator, _) in obtained.items()},
            seconds=sum(seconds for _, seconds in obtained.values()),
        )

    @cached_property
    def pos_tagger(self) -> PosTagger:
        """Learnt from the POS in train's file, for text that comes without."""
        tagged = [sentence for sentence in self.gate.trains[0] if sentence.pos]
        marks = self.options["diacritics"]
        return PosTagger.train(change_diacritics(tagged, marks), self.gate.unit)

    def _prepare(self, sentences: Sequence[Sentence]) -> Sentences:
        """Where the run uses the files' POS, sentences that have none get it predicted."""
        if self.keeps_pos and (lacking := [s for s in sentences if s.pos is None]):
            lacking = list(change_diacritics(lacking, self.options["diacritics"]))
            tagged = iter(self.pos_tagger.annotate(lacking))
            sentences = [next(tagged) if s.pos is None else s for s in sentences]
        return self.pipeline.prepare(sentences)

    @property
    def _splits(self) -> list[Sentences]:
        """The pool, another corpus's dev, and then each target's scored splits."""
        gate = self.gate
        scored = (split for one in self._scored for split in one.values())
        return [gate.data.pool, gate.data.dev if gate.train_on else (), *scored]

    @property
    def _scored(self) -> list[dict[str, Sentences]]:
        return [] if self.gate.refit else [target.scored for target in self.gate.targets]

    def work_ahead(self, annotation: Annotation, with_other_languages: bool) -> None:
        """Have an annotator fill its cache, a split at a time."""
        annotators = {annotation.kind: self.obtain(annotation)[0]}
        prepare = Pipeline(self.options["diacritics"], self.keeps_pos, annotators).prepare
        for split in self._splits:
            prepare(split)
        if with_other_languages and annotation.annotator.suits_any_language:
            kind: Input = "other languages"
            self.latest.get(kind, self.shared_by_others, lambda: prepare(self._lent(kind)))

    @cached_property
    def _annotated(self) -> _Annotated:
        """All in one batch, which is quicker for an annotator than many."""
        (pool, other_dev, *_) = splits = self._splits
        prepared = iter(self._prepare(list(chain.from_iterable(splits))))

        def next_as(split: Sentences) -> Sentences:
            return tuple(islice(prepared, len(split)))

        pool, dev = self.pipeline.for_training(next_as(pool)), next_as(other_dev)
        scored = [{name: next_as(split) for name, split in one.items()} for one in self._scored]
        return _Annotated(pool, scored[0]["dev"] if self.gate.data.dev and not dev else dev, scored)

    def train(self, fit: int) -> Sentences:
        return sentences_at(self._annotated.pool, self.gate.data.splits[fit].places)

    @cached_property
    def subsets(self) -> Subsets:
        way = next(iter(self.options["select"]), None)
        return Subsets(self.gate.trains, way, self.gate.unit, self.train)

    def inputs(self, fit: int, selection: Selection) -> FitInputs:
        whole = self.train(fit)
        train, set_aside = (sentences_at(whole, part) for part in selection)
        to_tag = []
        for target, scored in zip(self.gate.targets, self._annotated.scored, strict=False):
            to_tag.append(dict(scored))
            if "test" not in scored:
                continue
            test, before = target.parts[fit][1], sum(len(test) for _, test in target.parts[:fit])
            if marks := self.options["test_diacritics"]:
                to_tag[-1]["test"] = self.pipeline.prepare(test, marks)
            else:
                to_tag[-1]["test"] = scored["test"][before : before + len(test)]
        # A point without sentences has no labels of the target at all.
        return FitInputs(train, (self._annotated.dev or set_aside) if train else (), to_tag)

    def _lent(self, kind: Input) -> list[Sentence]:
        lenders = (one for one in self.annotations if kind in one.annotator.gives)
        return [sentence for one in lenders for sentence in one.lent()]

    @property
    def shared_by_others(self) -> tuple[str, ...]:
        """The keys of the annotators that decide the sentences of other languages."""
        return tuple(
            one.key
            for one in self.annotations
            if one.annotator.suits_any_language or "other languages" in one.annotator.gives
        )

    @cached_property
    def other_languages(self) -> Sentences:
        def prepare() -> Sentences:
            return self.pipeline.for_other_languages().prepare(self._lent("other languages"))

        return self.latest.get("other languages", self.shared_by_others, prepare)

    @cached_property
    def _raw_text(self) -> Sentences:
        lent = self._lent("raw text")
        return self.pipeline.for_training(self._prepare(lent)) if lent else ()

    def raw_text(self, inputs: FitInputs) -> Sentences:
        """Self-training adds it to train, so it also lacks the dev that a fit has set aside."""
        if self.gate.data.dev:
            return self._raw_text
        return tuple(compress(self._raw_text, self.gate.is_apart(self._raw_text, inputs.dev)))
