"""A dataset split for evaluation, and the scoring of predictions on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from benchmark.corpus import splitting
from benchmark.corpus.sameness import repeated
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import UNSPLIT, Corpus, digest, hash_sentences, log_notes
from benchmark.evaluation.scores import counted, evaluate
from benchmark.experiments.options import TEST_SET_OPTIONS
from benchmark.experiments.sources import Source
from benchmark.problems import BenchError, log
from benchmark.store.records import Predictions, Record, Scored, Spec, TestSet

FOLD = "fold"


def train_and_test_parts(splits: Mapping[str, Sentences]) -> list[tuple[Sentences, Sentences]]:
    """One pair, or one for each fold. The test parts end to end are the test set."""
    if "train" in splits:
        return [(splits["train"], splits["test"])]
    return [
        (tuple(chain.from_iterable(v for k, v in splits.items() if k != name)), test)
        for name, test in splits.items()
    ]


def _legal_only(sentences: Sentences) -> Sentences:
    legal = counted([sentence.spans for sentence in sentences], strict=True)
    return tuple(replace(s, spans=tuple(spans)) for s, spans in zip(sentences, legal, strict=True))


def sentence_ids(split: str, count: int, first: int = 0) -> list[str]:
    return [f"{split}-{number}" for number in range(first + 1, first + count + 1)]


@dataclass(frozen=True)
class Target:
    source: Source
    with_dev: bool = False
    """Take a dev split from train if there is none, for a search over settings."""
    sample: tuple[int, int] | None = None
    """Tokens and seed of a sample of the whole corpus, which gets a split of its own."""

    @cached_property
    def _splits(self) -> dict[str, Sentences]:
        """The source text in `train`, `dev` and `test`, or in folds."""
        read, folds, group = self.source.corpus, self.source.options.folds, self.source.group
        if not self.source.dataset.files:  # A pinned corpus is not the user's to mend.
            log_notes(read.notes)
        splits = dict(read.splits)
        pooled = tuple(chain.from_iterable(splits[name] for name in sorted(splits, reverse=True)))
        salt = ""
        if self.sample:
            pooled, salt = splitting.sample(pooled, *self.sample), str(self.sample[1])
        if folds and not self.sample:
            parts = splitting.folds(pooled, folds, group)
            return {f"{FOLD}{n}": part for n, part in enumerate(parts, 1)}
        if self.sample or UNSPLIT in splits:
            train, test = splitting.train_and_test(pooled, group, salt)
            if repeats := len(pooled) - len(train) - len(test):
                log.info("Left %d sentence(s) out of train that test's documents repeat.", repeats)
            splits = {"train": train, "test": test}
        if self.with_dev and "dev" not in splits:
            splits["train"], splits["dev"] = splitting.train_and_dev(splits["train"], group)
        return splits

    @cached_property
    def corpus(self) -> Corpus:
        """The splits as they are scored."""
        splits = dict(self._splits)
        if self.source.options.strict:  # Dropped here, so that the hashes know of it.
            splits |= {name: _legal_only(part) for name, part in splits.items() if name != "train"}
        return Corpus(splits, self.source.corpus.unit)

    @cached_property
    def parts(self) -> list[tuple[Sentences, Sentences]]:
        """Train and test: one pair, or one for each fold."""
        parts = train_and_test_parts(self.corpus.splits)
        if len(parts) == 1:
            return parts
        # Strict scoring takes nothing from the folds that a model trains on.
        trains = (train for train, _ in train_and_test_parts(self._splits))
        return [
            (splitting.without_repeats(train, test, self.source.group), test)
            for train, (_, test) in zip(trains, parts, strict=True)
        ]

    @cached_property
    def gold(self) -> dict[str, Sentences]:
        """`test`, and `dev` if there is one."""
        splits = self.corpus.splits
        test = tuple(chain.from_iterable(test for _, test in self.parts))
        return {"test": test} | ({"dev": splits["dev"]} if "dev" in splits else {})

    def require_entities(self, splits: Iterable[tuple[str, Sentences]]) -> None:
        for split, sentences in splits:
            if not any(sentence.spans for sentence in sentences):
                raise BenchError(
                    f"The {split} split of {self.source.name} has no entities, so a score would "
                    "mean nothing. `bench check` shows what was read. If one file's entities "
                    "are all in one part of it, give a folder of splits, or --group sentence."
                )

    @property
    def held_out(self) -> Sentences:
        return tuple(chain.from_iterable(self.gold.values()))

    @cached_property
    def held_out_hash(self) -> str:
        return digest([sentence.tokens for sentence in self.held_out])

    @cached_property
    def test_set(self) -> TestSet:
        options = self.source.options
        variant = replace(options, map=self.source.own_map).label(TEST_SET_OPTIONS)
        if self.sample:
            variant.append(f"sample {self.sample[1]}")
        test_hash = hash_sentences(self.gold["test"])
        return TestSet(self.source.name, ", ".join(variant), test_hash, options.strict)

    @cached_property
    def about(self) -> dict[str, Any]:
        dataset = self.source.dataset
        usual = not self.test_set.variant and not self.test_set.strict
        citations = [dataset.citation, dataset.predicts_pos and self.source.pos_source().citation]
        return {
            "remark": dataset.remark,
            "for_trying_only": dataset.for_trying_only,
            "licence": dataset.licence,
            "citations": list(filter(None, citations)),
            "published": [asdict(score) for score in dataset.published_scores if usual],
            "test_sentences": len(self.gold["test"]),
        }

    @cached_property
    def test_in_train(self) -> Sequence[int]:
        """With folds, only `--group sentence` can leave a sentence on both sides."""
        found: list[int] = []
        before = 0
        for train, test in self.parts if len(self.parts) == 1 or self.source.group else ():
            found += [before + index for index in repeated(test, train)]
            before += len(test)
        return found

    def score(self, spec: Spec, predictions: Mapping[str, Predictions], **facts: Any) -> Scored:
        strict = self.test_set.strict
        evaluations = {
            split: evaluate(
                [sentence.spans for sentence in self.gold[split]],
                found.spans,
                strict=strict,
                unmatched=found.unmatched,
            )
            for split, found in predictions.items()
        }
        if "test" in evaluations:
            found = predictions["test"]
            spans = [[(e.start, e.end, e.type) for e in s] for s in counted(found.spans, strict)]
            facts["predictions_hash"] = digest([spans, evaluations["test"].predicted])
            if self.test_in_train:
                facts["test_in_train"] = len(self.test_in_train)
                facts["novel"] = evaluations["test"].without(self.test_in_train)
        scores = {split: evaluation.by_type for split, evaluation in evaluations.items()}
        return Scored(Record(spec, scores, **facts), evaluations, predictions)
