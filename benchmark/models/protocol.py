"""What a model is, and the light description that the registry holds of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from benchmark.corpus.types import Sentence, Span, Unit

Setting = bool | int | float | str
Settings = Mapping[str, Setting]
Input = Literal["pos", "hints", "label scores", "vectors"]
"""What a sentence can carry besides its tokens. Label scores are `Vectors` that have `labels`."""


def _ignore_progress(share: float) -> None:
    pass


@dataclass(frozen=True)
class Context:
    """What a model may know about its run: its seed, and the corpus's unit."""

    seed: int = 0
    unit: Unit = "token"
    device: str = "auto"
    """`auto`, `cpu` or `cuda`."""
    threads: int = 1
    progress: Callable[[float], None] = _ignore_progress
    """Call it now and then with the share of the training that is done, from 0 to 1."""
    details: dict[str, Any] = field(default_factory=dict)
    """Small facts to store with the run, such as the best epoch. JSON values only."""


class Model(Protocol):
    """A tagger that learns. Its class is built with its settings as keyword arguments."""

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None: ...

    def predict(self, sentences: Sequence[Sentence]) -> Sequence[Sequence[Span] | Sequence[str]]:
        """For each sentence, its spans or one tag per token."""


@runtime_checkable
class Saveable(Protocol):
    def save(self, folder: Path) -> None:
        """Write into an empty folder."""

    def load(self, folder: Path, context: Context) -> None:
        """Takes the place of `fit`, on a model built with the same settings."""


@runtime_checkable
class Confident(Protocol):
    def predict_with_confidence(
        self, sentences: Sequence[Sentence]
    ) -> Sequence[Sequence[tuple[Span, float]]]: ...


def _nothing(settings: Settings) -> Sequence[str]:
    return ()


@dataclass(frozen=True)
class ModelInfo:
    """Describes a model without importing it."""

    target: str
    """The class, as `module:Name`."""
    description: str = ""
    version: str = "1"
    """Part of every run's key: change it when predictions change."""
    settings: Settings = field(default_factory=dict)
    """Names and defaults. `--set` converts a value to the type of its default."""
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The least and the greatest value of numeric settings."""
    path_settings: tuple[str, ...] = ()
    """Settings that may name a file or folder, whose content is then part of the key."""
    hub_settings: tuple[str, ...] = ()
    """Settings that may name a Hugging Face model, whose revision is then part of the key."""
    resources: Callable[[Settings], Sequence[str]] = _nothing
    """What the model uses beyond its training sentences, for the leaderboard."""
    extra: str | None = None
    deterministic: bool = False
    trains: bool = True
    needs_dev: bool = False
    uses_features: bool = False
    """It is built with `features`, the value of `--features`."""
    accepts: tuple[Input, ...] = ("pos",)
    """An option that gives a model none of these is refused."""
    uses_pos: Callable[[Settings], bool] | bool = True
    """Whether POS is of any use to it, with these settings."""
    saves_pickle: bool = False
    """Loading what it saved can run any code."""
    releases_gil: bool = False
    """Its runs are short and can share one process as threads."""
    memory_gb: float = 1.0
    """What one run may need, which limits the default `--jobs`."""
