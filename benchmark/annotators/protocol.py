"""What an annotator is, and what it may know of the corpus that it annotates."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, cast

from benchmark.annotators.name_list import Name
from benchmark.corpus.dataset import Dataset, PosSource
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Sentence, Unit, entity_types
from benchmark.models.protocol import Cache, Input
from benchmark.options import Options
from benchmark.problems import log

_Found = TypeVar("_Found")


Lesson = Literal["entities", "text"]
"""What is learnt from other data: its entities, or no more than its words and their POS."""


class OtherCorpus(NamedTuple):
    """Sentences from outside the target, before the gate has filtered them."""

    name: str
    sentences: Sequence[Sentence]
    is_needed: bool = True
    """It is an error if nothing of it is left to learn from."""


@dataclass(frozen=True)
class Request:
    """A target as annotators see it, which is without its labels and its held-out text."""

    name: str
    language: str | None
    unit: Unit
    types: Sequence[str]
    type_map: Mapping[str, str]
    options: Options
    barred_hash: Callable[[Lesson, Sequence[Source]], str]
    """Of the text that the gate keeps out of these other datasets. A key must cover it."""
    find_sources: Callable[[Sequence[str]], list[Source]]
    find_pos_source: Callable[[], PosSource]
    train_text: Callable[[], Sentences]
    """Train, without labels."""
    _found: dict[object, object] = field(default_factory=dict, init=False, repr=False)

    def once(self, find: Callable[["Request"], _Found]) -> _Found:
        """`find(self)`, for slow work that several of an annotator's methods need."""
        if find not in self._found:
            self._found[find] = find(self)
        return cast(_Found, self._found[find])

    def release(self) -> None:
        """Free what `once` keeps, which may be whole corpora."""
        self._found.clear()


@dataclass(frozen=True)
class Material:
    """What an annotator would learn from."""

    inputs: object
    """JSON values that cover all of it by content. They are its key in the cache."""
    resource: str
    """How a row of the board names it."""
    credits: Sequence[Mapping[str, str]] = ()
    """The name, licence and citation of each corpus in it."""
    revision: object = None
    """Of a model that it runs. Rows on different datasets are one system only if it is the same."""


class Annotator(ABC):
    """Stored runs import its module too, so it imports heavy libraries only to fit or load."""

    version: ClassVar[str]
    """Part of every key that uses it: raise it when its annotations change."""
    gives: ClassVar[tuple[Input, ...]]
    is_cached: ClassVar[bool] = True
    """Whether its fit is slow enough to keep."""
    lesson: ClassVar[Lesson] = "entities"
    minds_marks: ClassVar[bool] = False
    """Whether it says something else of a sentence once that has lost its diacritics."""
    works_ahead: ClassVar[bool] = False
    """It is large and keeps its annotations, so it does all of a command's before any training."""
    suits_any_language: ClassVar[bool] = False
    """Whether it also annotates the sentences of other languages that a model trains on."""

    @staticmethod
    def is_wanted(value: Any) -> bool:
        """Whether this value of its option switches it on."""
        return bool(value)

    @classmethod
    @abstractmethod
    def material(cls, request: Request) -> Material: ...

    @classmethod  # noqa: B027
    def warm_up(cls) -> None:
        """Work before a fit that is not to count as its time, such as compiling."""

    @classmethod
    def read(cls, request: Request) -> Sequence[OtherCorpus]:
        """The sentences that it would learn from. `fit` gets those that pass the gate."""
        return ()

    @classmethod
    @abstractmethod
    def fit(cls, request: Request, sentences: Sentences) -> Self: ...

    @classmethod
    def lend(cls, corpora: Sequence[OtherCorpus]) -> Sentences:
        """Those of them that a model may train on itself, if they pass the gate."""
        return ()

    @classmethod
    def listed_names(cls, request: Request) -> Sequence[Name]:
        """The user's own names. The gate cannot filter them, so the row says what they cover."""
        return ()

    def keeping(self, cache: Cache) -> Self:
        """The annotator for a run. It may keep its annotations for later runs on that text."""
        return self

    def on(self, device: str) -> Self:
        """A loaded annotator, as it runs on the device that the user asked for."""
        return self

    @abstractmethod
    def annotate(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
        """The sentences with more POS, hints or vectors, each of which depends on it alone."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...


def credit(name: str, corpus: Dataset | PosSource) -> dict[str, str]:
    return {"name": name, "licence": corpus.licence, "citation": corpus.citation}


def first_tokens(sentences: Iterable[Sentence], tokens: int) -> Sentences:
    """The first sentences that hold at most this many tokens together."""
    taken = []
    for sentence in sentences:
        tokens -= len(sentence)
        if tokens < 0:
            break
        taken.append(sentence)
    return tuple(taken)


def unmatched_types(name: str, theirs: Sentences, target: str, types: Sequence[str]) -> list[str]:
    """Warn of the types that only one side has, and give those lines."""
    if not types:  # The target has no labels yet.
        return []
    their_types = set(entity_types(theirs))
    sides = [(name, target, their_types - set(types)), (target, name, set(types) - their_types)]
    lines = [
        f"{a} has types that {b} lacks: {', '.join(sorted(only))}" for a, b, only in sides if only
    ]
    for line in lines:
        log.warning("%s. --map OLD=NEW matches types up.", line)
    return lines
