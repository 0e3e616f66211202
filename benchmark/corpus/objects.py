"""A corpus that was given as a Python object, where the name of a dataset could stand."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmark.corpus.formats.corpora import read_loaded
from benchmark.corpus.formats.schema import DEFAULTS, ReadOptions
from benchmark.corpus.types import UNSPLIT, Corpus, Sentence
from benchmark.problems import BenchError


@dataclass(frozen=True, eq=False)
class FoundCorpus(Corpus):
    """A corpus that knows its dataset, and stands for that as long as it is unchanged."""

    reference: str = field(default="", repr=False)


class InMemory(str):
    """The name that a corpus goes by, with the corpus itself."""

    corpus: Corpus


def _named(corpus: Corpus) -> InMemory:
    splits = {name: tuple(split) for name, split in corpus.splits.items()}
    if not all(isinstance(sentence, Sentence) for split in splits.values() for sentence in split):
        raise BenchError("The splits of a Corpus must hold benchmark.Sentence objects.")
    # Without its files it is checked anew, since the user may have changed it.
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
        return [_named(read_loaded(given, reading))]
    if isinstance(given, Corpus):
        return [_named(given)]
    if isinstance(given, Mapping):
        return [_named(Corpus(given))]
    if not isinstance(given, Iterable) or hasattr(given, "columns"):
        raise BenchError(
            "A dataset is a name, a path, a Corpus, a list of Sentences or a datasets.DatasetDict, "
            f"not {type(given).__name__}. Save a DataFrame as CSV, and give that file."
        )
    items = list(given)
    if items and all(isinstance(item, Sentence) for item in items):
        return [_named(Corpus({UNSPLIT: tuple(items)}))]
    return [name for item in items for name in names_of(item, reading)]
