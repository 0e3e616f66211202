"""A dataset as the user named it: read on first use, with its types renamed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from benchmark.corpus.characters import split_characters
from benchmark.corpus.dataset import Dataset
from benchmark.corpus.formats import ReadOptions
from benchmark.corpus.tokenize import nfc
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
    """It was one of several in `family:all` or `family:a+b`."""

    @property
    def type_map(self) -> dict[str, str]:
        """The dataset's own mapping, followed by the user's."""
        own = {old: self.users_map.get(new, new) for old, new in self.dataset.type_map.items()}
        return {**own, **self.users_map}

    @cached_property
    def corpus(self) -> Corpus:
        return self.read()

    @property
    def content_hash(self) -> str:
        """A hash of its content, which for a pinned corpus is known without reading it."""
        pins = {split: pin.sha256 for split, pin in self.dataset.files.items()}
        is_pinned = pins and self.dataset.load is None
        return digest([pins, self.type_map]) if is_pinned else self.corpus.hash

    def read(self) -> Corpus:
        """The corpus, read anew. `corpus` keeps it."""
        corpus = read_checked(self.dataset, self.name, self.reading)
        strays = respellings(chain.from_iterable(corpus.splits.values()))
        renamed = {old: self.type_map.get(new, new) for old, new in strays.items()} | self.type_map
        splits = {name: map_types(split, renamed) for name, split in corpus.splits.items()}
        corpus = replace(corpus, notes=(*corpus.notes, *respelling_notes(strays)))
        if not corpus.files:  # A plug-in's own sentences have been through no reader.
            splits = {name: tuple(map(_in_nfc, split)) for name, split in splits.items()}
        if (self.reading.unit or self.dataset.unit) == "character" != corpus.unit:
            characters = {name: split_characters(split) for name, split in splits.items()}
            return replace(corpus, splits=characters, unit="character")
        return replace(corpus, splits=splits)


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
