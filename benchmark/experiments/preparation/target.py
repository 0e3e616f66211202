"""A target: a dataset split into the parts that a table of the board is about."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from benchmark.corpus import splitting
from benchmark.corpus.sameness import repeated
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import UNSPLIT, Corpus, hash_sentences, log_notes
from benchmark.evaluation.scores import counted
from benchmark.experiments.preparation.additions import Joined, join, read_additions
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
    with_dev: bool = False
    """Take a dev split from train if there is none, for a search over settings."""
    sample: tuple[int, int] | None = None
    """Tokens and seed of a sample of the whole corpus, which gets a split of its own."""

    @cached_property
    def _splits(self) -> dict[str, Sentences]:
        """The source's sentences in `train`, `dev` and `test`, or in folds."""
        dataset, read, folds = self.source.dataset, self.source.corpus, self.options["folds"]
        if not dataset.files:  # A pinned corpus is not the user's to mend.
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
        if (self.with_dev or self.options["split"] == "dev") and "dev" not in splits:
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
    def parts(self) -> list[tuple[Sentences, Sentences]]:
        """Train and test: one pair, or one for each fold."""
        parts = train_and_test_parts(self.corpus.splits)
        if len(parts) == 1:
            return parts
        # Strict scoring takes nothing from the folds that a model trains on.
        trains = (train for train, _ in train_and_test_parts(self._splits))
        return [
            (splitting.without_repeats(train, test, self.source.dataset.group), test)
            for train, (_, test) in zip(trains, parts, strict=True)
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
    def additions(self) -> Sentences:
        names = self.options["add_train"]
        return read_additions(names, self.source) if names else ()

    @cached_property
    def joined(self) -> list[Joined]:
        """Each part's train split with the sentences of `--add-train`."""
        dev, unit = self.gold.get("dev", ()), self.corpus.unit
        joined = [join(train, self.additions, (*dev, *test), unit) for train, test in self.parts]
        for number, (_, added, corrected, left_out) in enumerate(joined, 1):
            log.info(
                "--add-train%s: %d sentence(s) are new, %d correct one of train, and %d overlap "
                "dev or test and are left out.",
                *(f", {FOLD} {number}" if len(joined) > 1 else "", added, corrected, left_out),
            )
        return joined

    @cached_property
    def gold(self) -> dict[str, Sentences]:
        """`test`, and `dev` if there is one."""
        gold = {"test": tuple(chain.from_iterable(test for _, test in self.parts))}
        if "dev" in self.corpus.splits:
            gold["dev"] = self.corpus.splits["dev"]
        return gold

    @cached_property
    def test_set(self) -> TestSet:
        variant = list(self.options.but(map=self._own_renamings()).labels("table").values())
        if self.sample:
            variant.append(f"sample {self.sample[1]}")
        test_hash = hash_sentences(self.gold["test"])
        return TestSet(self.source.name, ", ".join(variant), test_hash, self.options["strict"])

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
