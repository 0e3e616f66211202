"""What an annotator is, and what it may know of the corpus that it annotates."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar, cast

from benchmark.corpus.dataset import PosSource
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Sentence, Unit
from benchmark.models.protocol import Cache, Input
from benchmark.options import Options

_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Request:
    """A target as annotators see it. They learn only from what `other_data.usable` lets through."""

    name: str
    language: str | None
    unit: Unit
    types: Sequence[str]
    type_map: Mapping[str, str]
    options: Options
    held_out: Callable[[], Sentences]
    """Dev and test, without labels."""
    text: Callable[[], Sentences]
    """Every sentence, without labels."""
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


class Annotator(ABC):
    """Stored runs import its module too, so it imports heavy libraries only to fit or load."""

    version: ClassVar[str]
    """Part of every key that uses it: raise it when its annotations change."""
    gives: ClassVar[tuple[Input, ...]]
    is_cached: ClassVar[bool] = True
    """Whether its fit is slow enough to keep."""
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
    @abstractmethod
    def fit(cls, request: Request) -> Self: ...

    @classmethod
    def labelled(cls, request: Request) -> Sentences:
        """The sentences whose entities it learns from. A saved model is not scored on them."""
        return ()

    @classmethod
    def lend(cls, request: Request) -> Sentences:
        """The sentences themselves, if it gives other languages or raw text."""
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
