"""A dataset as the user named it, or gave it as a Python object: read on first use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from benchmark.corpus.corpora import read_corpus, read_loaded
from benchmark.corpus.dataset import Dataset
from benchmark.corpus.excerpts import Excerpt, NamedTogether
from benchmark.corpus.reading.schema import DEFAULTS, ReadOptions
from benchmark.corpus.reading.sentences import check_fields, check_sentences
from benchmark.corpus.text.recutting import split_characters
from benchmark.corpus.text.tokens import nfc
from benchmark.corpus.type_names import map_types, respelling_notes, respellings
from benchmark.corpus.types import UNSPLIT, Corpus, Sentence, digest
from benchmark.problems import BenchError, explained


@dataclass(frozen=True)
class Source:
    name: str
    """As reports show it."""
    reference: str
    """What `--dataset` takes to find it again; empty for a Python object."""
    dataset: Dataset
    reading: ReadOptions = field(default_factory=ReadOptions)
    users_map: Mapping[str, str] = field(default_factory=dict)
    from_a_set: bool = False
    """It was one of several in `family:all` or `family:a+b`, or is a member of a suite."""
    named_with: NamedTogether | None = field(default=None, compare=False)

    @property
    def type_map(self) -> dict[str, str]:
        """The dataset's own mapping, followed by the user's."""
        own = {old: self.users_map.get(new, new) for old, new in self.dataset.type_map.items()}
        return {**own, **self.users_map}

    @property
    def is_pinned(self) -> bool:
        """Whether it is a public corpus, or an excerpt of one, and so not the user's to mend."""
        return bool(self.dataset.files) or isinstance(self.dataset.load, Excerpt)

    @cached_property
    def corpus(self) -> Corpus:
        return self.read()

    @property
    def content_hash(self) -> str:
        """A hash of its content, which for a pinned corpus is known without reading it."""
        if isinstance(excerpt := self.dataset.load, Excerpt):
            return digest([excerpt.name, excerpt.sha256, self.type_map])
        pins = {split: pin.sha256 + pin.inside for split, pin in self.dataset.files.items()}
        is_all_pinned = pins and self.dataset.load is None
        return digest([pins, self.type_map]) if is_all_pinned else self.corpus.hash

    def read(self) -> Corpus:
        """The corpus, read anew. `corpus` keeps it."""
        if self.named_with:
            self.named_with.prepare()
        corpus = read_checked(self.dataset, self.name, self.reading)
        if self.dataset.load and not isinstance(self.dataset.load, OwnFiles | Excerpt):
            corpus = self._as_if_read(corpus)
        strays = respellings(chain.from_iterable(corpus.splits.values()))
        renamed = {old: self.type_map.get(new, new) for old, new in strays.items()} | self.type_map
        splits = {name: map_types(split, renamed) for name, split in corpus.splits.items()}
        corpus = replace(corpus, notes=(*corpus.notes, *respelling_notes(strays)))
        if (self.reading.unit or self.dataset.unit) == "character" != corpus.unit:
            characters = {name: split_characters(split) for name, split in splits.items()}
            return replace(corpus, splits=characters, unit="character")
        return replace(corpus, splits=splits)

    def _as_if_read(self, corpus: Corpus) -> Corpus:
        """Python objects have been through no reader, or may have been changed since."""
        for name, split in corpus.splits.items():
            check_sentences(split, f"{self.name}, {name}", self.type_map)
        splits = {name: tuple(map(_in_nfc, split)) for name, split in corpus.splits.items()}
        return replace(corpus, splits=splits)


@dataclass(frozen=True)
class OwnFiles:
    """A dataset's `load` for the user's files, which the readers check."""

    path: str
    reading: ReadOptions

    def __call__(self) -> Corpus:
        return read_corpus(self.path, self.reading)


def read_checked(dataset: Dataset, name: str, reading: ReadOptions) -> Corpus:
    """A dataset's corpus as it gives it, with a clear error for whatever a plug-in gets wrong."""
    if dataset.load is None and not dataset.files:
        raise BenchError(
            f"'{name}' is not included. Supply your copy with --data-dir: a folder of "
            "train, dev and test files (such as train.txt, valid.tsv, test.char.bmes), or one "
            "file, with a token and its tag on each line and blank lines between sentences."
        )
    with explained(f"{name} failed to load."):
        corpus = dataset.read(reading)
    if not isinstance(corpus, Corpus):
        raise BenchError(f"{name} must give a Corpus, not {type(corpus).__name__}.")
    if set(corpus.splits) not in ({UNSPLIT}, {"train", "test"}, {"train", "dev", "test"}):
        raise BenchError(f"{name} needs the splits train, test and perhaps dev, or '{UNSPLIT}'.")
    for split, sentences in corpus.splits.items():
        if not sentences or not all(isinstance(s, Sentence) and s.tokens for s in sentences):
            raise BenchError(f"The split '{split}' of {name} must hold Sentences with tokens.")
    return corpus


def _in_nfc(sentence: Sentence) -> Sentence:
    return replace(sentence, tokens=tuple(map(nfc, sentence.tokens)), spans=tuple(sentence.spans))


@dataclass(frozen=True, eq=False)
class FoundCorpus(Corpus):
    """A corpus that knows its dataset, and stands for that as long as it is unchanged."""

    reference: str = field(default="", repr=False)


class InMemory(str):
    """The name that a corpus goes by, with the corpus itself."""

    corpus: Corpus


def _as_in_memory(corpus: Corpus) -> InMemory:
    splits = {name: tuple(split) for name, split in corpus.splits.items()}
    if not all(isinstance(sentence, Sentence) for split in splits.values() for sentence in split):
        raise BenchError("The splits of a Corpus must hold benchmark.Sentence objects.")
    for split, sentences in splits.items():
        for index, sentence in enumerate(sentences):
            check_fields(sentence, f"{split}[{index}]")  # Or it could not be hashed.
    # The user may have changed it since it was read from its files.
    corpus = replace(corpus, splits=splits, files={})
    name = InMemory(f"corpus-{corpus.hash[:8]}")
    name.corpus = corpus
    return name


def _is_hugging_face(given: object) -> bool:
    return any(kind.__module__.startswith("datasets.") for kind in type(given).__mro__)


def names_of(given: Any, reading: ReadOptions = DEFAULTS) -> list[str | Path]:
    """One dataset or several: names and paths as they are, and objects as `InMemory`."""
    if isinstance(given, str | Path):
        return [given]
    if _is_hugging_face(given):
        return [_as_in_memory(read_loaded(given, reading))]
    if isinstance(given, Corpus):
        return [_as_in_memory(given)]
    if isinstance(given, Mapping):
        return [_as_in_memory(Corpus(given))]
    if not isinstance(given, Iterable) or hasattr(given, "columns"):
        raise BenchError(
            "A dataset is a name, a path, a Corpus, a list of Sentences or a datasets.DatasetDict, "
            f"not {type(given).__name__}. Save a DataFrame as CSV, and give that file."
        )
    items = list(given)
    if items and all(isinstance(item, Sentence) for item in items):
        return [_as_in_memory(Corpus({UNSPLIT: tuple(items)}))]
    return [name for item in items for name in names_of(item, reading)]
