"""A target: a dataset split into the parts that a table of the board is about."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from pathlib import Path

from benchmark.corpus import splitting
from benchmark.corpus.formats import workbooks
from benchmark.corpus.reading.files import InputFile
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.text.sameness import repeated
from benchmark.corpus.types import UNSPLIT, Corpus, hash_sentences, log_notes
from benchmark.evaluation.scores import counted
from benchmark.options import Options
from benchmark.problems import BenchError, log
from benchmark.store.records import TestSet

FOLD = "fold"


def train_and_test_parts(splits: Mapping[str, Sentences]) -> list[tuple[Sentences, Sentences]]:
    """One pair, or one for each fold. The test parts end to end are the test set."""
    if "train" in splits:
        return [(splits["train"], splits["test"])]
    return [
        (tuple(chain.from_iterable(v for k, v in splits.items() if k != name)), test)
        for name, test in splits.items()
    ]


def sentence_ids(split: str, count: int, first: int = 0) -> list[str]:
    return [f"{split}-{number}" for number in range(first + 1, first + count + 1)]


def _legal_only(sentences: Sentences) -> Sentences:
    legal = counted([sentence.spans for sentence in sentences], strict=True)
    return tuple(replace(s, spans=tuple(spans)) for s, spans in zip(sentences, legal, strict=True))


@dataclass(frozen=True)
class Target:
    source: Source
    options: Options
    sample: tuple[int, int] | None = None
    """Tokens and seed of a sample of the whole corpus, which gets a split of its own."""

    @cached_property
    def _splits(self) -> dict[str, Sentences]:
        """The source's sentences in `train`, `dev` and `test`, or in folds."""
        dataset, read, folds = self.source.dataset, self.source.corpus, self.options["folds"]
        if not self.source.is_pinned:
            log_notes(note for note in read.notes if note.kind != "schema")
        splits = dict(read.splits)
        pooled = tuple(chain.from_iterable(splits[name] for name in sorted(splits, reverse=True)))
        salt = ""
        if self.sample:
            pooled, salt = splitting.sample(pooled, *self.sample), str(self.sample[1])
        elif folds:
            parts = splitting.folds(pooled, folds, dataset.group)
            return {f"{FOLD}{number}": part for number, part in enumerate(parts, 1)}
        if self.sample or UNSPLIT in splits:
            train, test = splitting.train_and_test(pooled, dataset.group, salt)
            if repeats := len(pooled) - len(train) - len(test):
                log.info("Left %d sentence(s) out of train that test's documents repeat.", repeats)
            splits = {"train": train, "test": test}
        if self.options["split"] == "dev" and "dev" not in splits:
            splits["train"], splits["dev"] = splitting.train_and_dev(splits["train"], dataset.group)
        return splits

    @cached_property
    def corpus(self) -> Corpus:
        """The splits as they are scored."""
        splits = dict(self._splits)
        if self.options["strict"]:  # Dropped here, so that the hashes know of it.
            splits |= {name: _legal_only(part) for name, part in splits.items() if name != "train"}
        return Corpus(splits, self.source.corpus.unit)

    @cached_property
    def train_places(self) -> tuple[Sentences, list[Sequence[int]]]:
        """The sentences that are trained on, and for each fit, the places of its own among them."""
        if "train" in self._splits:
            return self._splits["train"], [range(len(self._splits["train"]))]
        # Strict scoring takes nothing from the folds that a model trains on.
        pool, group = tuple(chain.from_iterable(self._splits.values())), self.source.dataset.group
        ends = accumulate(map(len, self._splits.values()), initial=0)
        return pool, [
            splitting.indexes_without_repeats(
                pool, [*range(first), *range(end, len(pool))], range(first, end), group
            )
            for first, end in pairwise(ends)
        ]

    @cached_property
    def parts(self) -> list[tuple[Sentences, Sentences]]:
        """Train and test: one pair, or one for each fold."""
        pool, trains = self.train_places
        tests = (test for _, test in train_and_test_parts(self.corpus.splits))
        return [
            (splitting.sentences_at(pool, places), test)
            for places, test in zip(trains, tests, strict=True)
        ]

    @cached_property
    def scored(self) -> dict[str, Sentences]:
        """The part of `gold` that runs predict."""
        if self.options["split"] == "test":
            return self.gold
        if not self.gold["dev"]:
            raise BenchError(
                f"The train split of {self.source.name} is one sentence or document, so no dev "
                "split can be taken from it. Give --group sentence, or a dev file."
            )
        return {"dev": self.gold["dev"]}

    @cached_property
    def gold(self) -> dict[str, Sentences]:
        """`test`, and `dev` if there is one."""
        gold = {"test": tuple(chain.from_iterable(test for _, test in self.parts))}
        if "dev" in self.corpus.splits:
            gold["dev"] = self.corpus.splits["dev"]
        return gold

    @cached_property
    def test_set(self) -> TestSet:
        own = self.options.but(map=self._own_renamings(), sheet=self._own_sheet())
        variant = list(own.labels("table").values())
        if self.sample:
            variant.append(f"sample {self.sample[1]}")
        test_hash = hash_sentences(self.gold["test"])
        return TestSet(self.source.name, ", ".join(variant), test_hash, self.options["strict"])

    def _own_sheet(self) -> str | None:
        """`--sheet`, unless that is only for other data."""
        sheet, source = self.source.reading.sheet, self.source
        files = (InputFile(Path(name), source.reading) for name in source.corpus.files.values())
        return sheet if sheet and any(map(workbooks.claims, files)) else None

    def _own_renamings(self) -> dict[str, str]:
        """The part of `--map` that renames a type of this corpus, and so changes its test set."""
        source = self.source
        if not source.users_map:
            return {}
        types = {*replace(source, users_map={}).read().types, *source.dataset.type_map}
        for absent in sorted(source.users_map.keys() - types):
            log.info("--map: %s has no type '%s'; only other data is renamed.", source.name, absent)
        return {old: new for old, new in source.users_map.items() if old in types}

    @cached_property
    def test_in_train(self) -> Sequence[int]:
        """The indexes of the test sentences that their train split holds too."""
        if len(self.parts) > 1 and self.source.dataset.group != splitting.BY_SENTENCE:
            return []  # Such folds are made without any.
        found: list[int] = []
        before = 0
        for train, test in self.parts:
            found += [before + index for index in repeated(test, train)]
            before += len(test)
        return found

    def require_entities(self, splits: Iterable[tuple[str, Sentences]]) -> None:
        for split, sentences in splits:
            if not any(sentence.spans for sentence in sentences):
                raise BenchError(
                    f"The {split} split of {self.source.name} has no entities, so a score would "
                    "mean nothing. `bench check` shows what was read. If one file's entities "
                    "are all in one part of it, give a folder of splits, or --group sentence."
                )
