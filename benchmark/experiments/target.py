"""A dataset split for evaluation, and the scoring of predictions on it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from benchmark.corpus import splitting
from benchmark.corpus.audit import overlapping
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import UNSPLIT, Corpus, digest, hash_sentences, log_notes
from benchmark.evaluation.scores import Evaluation, counted, evaluate
from benchmark.experiments.options import TEST_SET_OPTIONS
from benchmark.experiments.sources import Source
from benchmark.store.records import Predictions, Record, Spec, TestSet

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
    def corpus(self) -> Corpus:
        """The source text in `train`, `dev` and `test`, or in folds."""
        read, folds = self.source.corpus, self.source.options.folds
        if not self.source.dataset.files:  # A pinned corpus is not the user's to mend.
            log_notes(read.notes)
        splits = dict(read.splits)
        pooled = tuple(chain.from_iterable(splits[name] for name in sorted(splits, reverse=True)))
        if self.sample:
            drawn = splitting.sample(pooled, *self.sample)
            splits = splitting.train_and_test(drawn, salt=str(self.sample[1]))
        elif folds:
            splits = {f"{FOLD}{n}": f for n, f in enumerate(splitting.folds(pooled, folds), 1)}
        elif UNSPLIT in splits:
            splits = splitting.train_and_test(pooled)
        if self.with_dev and "dev" not in splits:
            splits["train"], splits["dev"] = splitting.train_and_dev(splits["train"])
        if self.source.options.strict:  # Dropped here, so that the hashes know of it.
            splits |= {name: _legal_only(part) for name, part in splits.items() if name != "train"}
        return Corpus(splits, read.unit)

    @cached_property
    def gold(self) -> dict[str, Sentences]:
        """`test`, and `dev` if there is one."""
        splits = self.corpus.splits
        test = tuple(chain.from_iterable(test for _, test in train_and_test_parts(splits)))
        return {"test": test} | ({"dev": splits["dev"]} if splits.get("dev") else {})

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
    def _test_in_train(self) -> Sequence[int]:
        splits = self.corpus.splits
        return overlapping(self.gold["test"], splits.get("train", ()))

    def score(
        self, spec: Spec, predictions: Mapping[str, Predictions], **facts: Any
    ) -> tuple[Record, dict[str, Evaluation]]:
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
            if self._test_in_train:
                facts["test_in_train"] = len(self._test_in_train)
                facts["novel"] = evaluations["test"].without(self._test_in_train)
        scores = {split: evaluation.by_type for split, evaluation in evaluations.items()}
        return Record(spec, scores, **facts), evaluations
