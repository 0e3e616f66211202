"""The one gate for data: every sentence that any learner of a run gets comes through it.

It knows the held-out text of all the run's targets, and the labelled text of which a point of a
curve may lack a part. Models, members, annotators, choosers and tokenizers filter nothing.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, islice
from typing import Any, NamedTuple

from benchmark.annotators.protocol import Lesson, OtherCorpus, unmatched_types
from benchmark.corpus import splitting
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.text.marks import change_diacritics
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import (
    UNSPLIT,
    Sentence,
    Unit,
    digest,
    entity_types,
    hash_extras,
    hash_sentences,
)
from benchmark.experiments.preparation.additions import (
    Additions,
    TrainSplit,
    describe_additions,
    read_additions,
    report_additions,
)
from benchmark.experiments.preparation.target import Target
from benchmark.problems import BenchError, log
from benchmark.registry.datasets import find_other_sources

FILTER_VERSION = "2"
"""Raise it when the overlap filter changes. Runs on pinned corpora alone keep their keys, so check
that the filter leaves out the same of those, and else raise the annotators' versions."""


class Selection(NamedTuple):
    """Indexes in a train split: what a fit learns from, and what is set aside as its dev."""

    train: list[int]
    dev: list[int]


class TrainingData(NamedTuple):
    """The labelled sentences that the runs may learn from."""

    pool: Sentences
    """Those of all train splits, each once, so that folds share their annotations."""
    splits: list[TrainSplit]
    """One for each fit of a run: several only with folds."""
    dev: Sentences


@dataclass(frozen=True, eq=False)
class Gate:
    targets: Sequence[Target]
    """One; or, with `train_on`, all that have one type mapping."""
    train_on: Source | None = None
    refit: bool = False
    """Train on dev and test too. Such a model is only saved, and never scored."""

    @property
    def unit(self) -> Unit:
        return self.targets[0].corpus.unit

    # What is kept from learners.

    @cached_property
    def _held_out(self) -> Sentences:
        """The targets' test and dev, and the dev split of a corpus that is trained on instead."""
        return (*_gold(self.targets), *(self.data.dev if self.train_on else ()))

    @cached_property
    def _labelled_text(self) -> Sentences:
        """All that has labels of the targets. A point of a curve lacks some of them."""
        sources = self._group or [target.source for target in self.targets]
        splits = (split for source in sources for split in source.corpus.splits.values())
        return (*chain.from_iterable(splits), *self._additions.sentences)

    @cached_property
    def _group(self) -> list[Source]:
        """A language of a suite with the rest of its group, if the sources name that.

        All of a group's text is barred for each of its languages. They then learn from the same
        sentences, and so share one training.
        """
        source, options = self.targets[0].source, self.targets[0].options
        if not source.dataset.peers or not options["transfer_from"]:
            return []
        named = find_other_sources(options["transfer_from"], options.reading)
        group = {one.name: one for one in named if one.dataset.peers == source.dataset.peers}
        return [one for _, one in sorted((group | {source.name: source}).items())]

    def _barred(self, lesson: Lesson) -> Sentences:
        return self._labelled_text if lesson == "entities" else self._held_out

    def barred_hash(self, lesson: Lesson, others: Sequence[Source]) -> str:
        """Of the text that other data must not share, for the key of what learns from it."""
        if lesson == "entities" and self._group:  # A stored run is spared reading them all.
            added = [sentence.tokens for sentence in self._additions.sentences]
            text = digest([[source.content_hash for source in self._group], added])
        else:
            text = digest([sentence.tokens for sentence in self._barred(lesson)])
        sources = [*others, *(target.source for target in self.targets)]
        is_as_published = all(source.is_pinned for source in sources)
        return text if is_as_published else digest([text, FILTER_VERSION])

    def is_apart(
        self, sentences: Sequence[Sentence], barred: Sentences | None = None
    ) -> list[bool]:
        """For each sentence, whether it shares no text with `barred`, or else the held-out text."""
        barred = self._held_out if barred is None else barred
        if not barred or not sentences:
            return [True] * len(sentences)
        from benchmark.corpus.overlap import overlapping

        return [not overlaps for overlaps in overlapping(sentences, barred, self.unit)]

    # What is let in.

    def admitted(self, corpora: Sequence[OtherCorpus], lesson: Lesson, name: str) -> Sentences:
        """Other data, less what shares text with what a learner of this lesson must not see."""
        return self._admitted(corpora, self._barred(lesson), lesson, name)

    def _admitted(
        self, corpora: Sequence[OtherCorpus], barred: Sentences, lesson: Lesson, name: str
    ) -> Sentences:
        offered = [sentence for corpus in corpora for sentence in corpus.sentences]
        verdicts = iter(self.is_apart(offered, barred))
        kept: list[Sentence] = []
        for corpus in corpora:
            own = list(compress(corpus.sentences, list(islice(verdicts, len(corpus.sentences)))))
            if corpus.is_needed:
                _require_something(own, lesson, corpus.name)
            kept += own
        if left_out := len(offered) - len(kept):
            log.info("Left out %d sentence(s) of %s that the target has too.", left_out, name)
        return tuple(kept)

    @cached_property
    def data(self) -> TrainingData:
        if self.train_on:
            return self._zero_shot(self.train_on)
        target, additions = self.targets[0], self._additions
        (own, trains), dev = target.train_places, target.gold.get("dev", ())
        held_out = [(*dev, *test) for _, test in target.parts]
        if self.refit:
            read = target.source.corpus.splits
            own = tuple(chain(*(read.get(name, ()) for name in ("train", "dev", "test", UNSPLIT))))
            trains, dev, held_out = [range(len(own))], (), [()]
        pool = list(own)
        splits = [
            additions.join(pool, places, self.is_apart(additions.sentences, barred))
            for places, barred in zip(trains, held_out, strict=True)
        ]
        if additions.sentences:
            report_additions(splits, target.options["add_train"])
        return TrainingData(tuple(pool), splits, dev)

    @cached_property
    def trains(self) -> list[Sentences]:
        return [split.sentences for split in self.data.splits]

    @property
    def usual_tokens(self) -> Sentences:
        """Training text that shows a tokenizer how the corpus is cut."""
        return self.trains[0] if self.train_on else self.targets[0].parts[0][0]

    @cached_property
    def _additions(self) -> Additions:
        target = self.targets[0]
        names = target.options["add_train"]
        return Additions(read_additions(names, target.source, self.usual_tokens) if names else ())

    def _zero_shot(self, source: Source) -> TrainingData:
        corpus, name, first = source.corpus, source.name, self.targets[0]
        if corpus.unit != self.unit:
            raise BenchError(f"--train-on: {name} is {corpus.unit}-level, unlike its target.")
        itself = next((target for target in self.targets if target.source.name == name), None)
        splits = itself.corpus.splits if itself else corpus.splits

        def admitted(offered: OtherCorpus, barring: Iterable[Target]) -> Sentences:
            kept = self._admitted([offered], _gold(barring), "entities", name)
            kept = change_diacritics(kept, first.options["diacritics"])
            return kept if itself else map_types(kept, first.source.type_map)

        train = admitted(OtherCorpus(name, splits.get("train") or splits[UNSPLIT]), self.targets)
        # A corpus that is also a target may stop early on its own dev split.
        others = (target for target in self.targets if target is not itself)
        dev = admitted(OtherCorpus(name, splits.get("dev", ()), is_needed=False), others)
        split = TrainSplit(train, range(len(train)))
        return TrainingData(train, [split], dev if entity_types(dev) else ())

    def selection(self, fit: int, chosen: list[int], needs_dev: bool) -> Selection:
        """A point's sentences. For a model that needs dev and has none, some are set aside.

        Those are the corpus's own, and share no text with added ones, which are all trained on.
        """
        if self.data.dev or not needs_dev or not chosen:
            return Selection(chosen, [])
        split, group = (
            self.data.splits[fit],
            (self.train_on or self.targets[0].source).dataset.group,
        )
        own = [index for index in chosen if not split.is_added(index)]
        added = [index for index in chosen if split.is_added(index)]
        parts = splitting.train_and_dev_indexes(split.at(own), group)
        rest, dev = ([own[place] for place in part] for part in parts)
        apart = list(compress(dev, self.is_apart(split.at(dev), split.at(added))))
        train = sorted({*rest, *added, *dev}.difference(apart))
        if not entity_types(split.at(apart)) or not entity_types(split.at(train)):
            return Selection(chosen, [])  # Every epoch would score 0.
        return Selection(train, apart)

    # What is said of it.

    @property
    def content(self) -> list[object]:
        """JSON values that cover what the hash of the target's corpus does not."""
        if self.train_on:
            return [_content(self.trains[0]), _content(self.data.dev)]
        target, content = self.targets[0], list[object]()
        if len(target.parts) > 1:
            content += [target.source.corpus.hash, [len(train) for train, _ in target.parts]]
        if self._additions.sentences:
            content += map(_content, self.trains)
        return content

    @property
    def resources(self) -> Iterator[str]:
        """How the board names what it holds beyond the target's train split."""
        if source := self.train_on:
            caveat = f" ({source.dataset.remark})" if source.dataset.for_trying_only else ""
            yield f"trained on {source.name}{caveat}"
        elif self._additions.sentences:
            yield describe_additions(self.data.splits)

    def details(self, target: Target) -> Mapping[str, Any]:
        """To store with a run on one of the targets."""
        if self.train_on:
            return {"unmatched_types": self._unmatched_types[target.source.name]}
        return self.data.splits[0].counts._asdict() if self._additions.sentences else {}

    @cached_property
    def _unmatched_types(self) -> dict[str, list[str]]:
        assert self.train_on
        name, train = self.train_on.name, self.trains[0]
        return {
            target.source.name: unmatched_types(
                name, train, target.source.name, target.corpus.types
            )
            for target in self.targets
        }


def _gold(targets: Iterable[Target]) -> Sentences:
    return tuple(
        sentence for target in targets for split in target.gold.values() for sentence in split
    )


def _content(sentences: Sentences) -> object:
    return hash_sentences(sentences), [s.pos for s in sentences], *hash_extras(sentences)


def _require_something(kept: Sequence[Sentence], lesson: Lesson, name: str) -> None:
    if lesson == "entities" and not entity_types(kept):
        raise BenchError(
            f"{name} has no entities left to learn from without the target's own sentences. "
            "Name other corpora."
        )
    if not kept:
        raise BenchError(f"All of {name} is in the target's dev and test text.")
