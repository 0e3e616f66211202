"""What a model is, what taggers inherit, and the light description that the registry holds."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar, runtime_checkable

from benchmark.corpus.schemes import ScoredSpans
from benchmark.corpus.types import Sentence, Span, Unit

if TYPE_CHECKING:  # A tagger that is no chain is spared the import of numba.
    from benchmark.linear_chain.kernel import Floats
    from benchmark.linear_chain.labels import SpanLabels

Setting = bool | int | float | str
Settings = Mapping[str, Setting]
Input = Literal["pos", "hints", "label scores", "vectors", "other languages", "raw text"]
"""What a model can get besides tokens. Label scores are `Vectors` that have `labels`.

Sentences carry the first four. The last two are sentences themselves, in the `Context`.
"""
USAGE = "usage_by_split"
"""The detail of a stored run that holds `Context.usage`, by split."""


class Keepable(Protocol):
    def save(self, folder: Path) -> None: ...


Kept = TypeVar("Kept", bound=Keepable)


class Cache(Protocol):
    def __call__(self, key: str, fit: Callable[[], Kept], load: Callable[[Path], Kept]) -> Kept:
        """What was kept under `key`, or else `fit()`, which is then kept for later runs."""


def _keep_nothing(key: str, fit: Callable[[], Kept], load: Callable[[Path], Kept]) -> Kept:
    return fit()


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
    other_languages: Sequence[Sentence] = field(default=(), repr=False)
    """Labelled sentences from `--transfer-from`, for a model that accepts them."""
    raw_text: Sequence[Sentence] = field(default=(), repr=False)
    """Sentences without labels from `--unlabelled`, for a model that accepts them."""
    cached: Cache = field(default=_keep_nothing, repr=False)
    usage: Counter[str] = field(default_factory=Counter, repr=False)
    """Add amounts to it, such as `prompt_tokens`. The run's row shows them for each split."""


def part_of(context: Context, start: float, end: float) -> Context:
    """The context of one step of a training, which is this stretch of the whole's progress."""
    return replace(context, progress=lambda share: context.progress(start + share * (end - start)))


class Model(Protocol):
    """A tagger that learns. Its class is built with its settings as keyword arguments."""

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None: ...

    def predict(self, sentences: Sequence[Sentence]) -> Sequence[Sequence[object]]:
        """For each sentence: its spans, one tag per token, or its entities as `(text, type)`."""


@runtime_checkable
class WarmsUp(Protocol):
    def warm_up(self) -> None:
        """Compile or load code before `fit`, so that this is not taken for training time."""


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


@runtime_checkable
class Asking(Protocol):
    def requests(
        self,
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
        sentences: Sequence[Sentence],
        context: Context,
    ) -> Set[str]:
        """A name for each request that `fit` and `predict` would send now. It sends none."""


class LabelScores(NamedTuple):
    labels: Sequence[str]
    """BIOES labels, such as `O` and `S-PER`."""
    scores: Any
    """An array of log-scores, with a row for each token and a column for each label."""
    transitions: Any = None
    """From each label to each, with the sentence boundary as one more, last."""


@runtime_checkable
class Scoring(Protocol):
    def label_scores(self, sentences: Sequence[Sentence]) -> LabelScores:
        """For the tokens of all sentences, end to end. An ensemble adds these up."""


def without_scores(found: Sequence[ScoredSpans]) -> list[tuple[Span, ...]]:
    return [tuple(span for span, _ in scored) for scored in found]


class ConfidentTagger(ABC):
    """A tagger that decodes for itself, and gives a probability with each span."""

    @abstractmethod
    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]: ...

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Span, ...]]:
        return without_scores(self.predict_with_confidence(sentences))


class ChainTagger(ABC):
    """A tagger that scores labels and transitions, and leaves decoding to the kernel."""

    labels: "SpanLabels"

    @abstractmethod
    def chain_scores(self, sentences: Sequence[Sentence]) -> tuple["Floats", "Floats"]:
        """The scores of all tokens, end to end, and those of the transitions."""

    def label_scores(self, sentences: Sequence[Sentence]) -> LabelScores:
        scores, transitions = self.chain_scores(sentences)
        return LabelScores(self.labels.names, scores, transitions)

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Span, ...]]:
        scores, transitions = self.chain_scores(sentences)
        return self.labels.best_spans(scores, list(map(len, sentences)), transitions)

    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]:
        scores, transitions = self.chain_scores(sentences)
        return self.labels.confident_spans(scores, list(map(len, sentences)), transitions)


class Code(Protocol):
    def load(self) -> Any:
        """Import the model's class."""

    def build(self, settings: Settings) -> Model: ...


@dataclass(frozen=True)
class Member:
    """One of the models that a model is made of."""

    name: str
    code: Code
    settings: Settings
    trains: bool
    self_trains: bool
    asks_server: bool = False
    needs_labels: bool = True
    """Whether it has nothing to say without labelled sentences of the target."""

    def build(self) -> Model:
        return self.code.build(self.settings)


def _nothing(settings: Settings) -> Sequence[Any]:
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
    check: Callable[[Settings], object] = _nothing
    """Raises a `BenchError`, before any work, for settings that cannot run."""
    unkeyed_settings: tuple[str, ...] = ()
    """Settings that cannot change predictions, and so are in no key, row name or record."""
    path_settings: tuple[str, ...] = ()
    """Settings that may name a file or folder, whose content is then part of the key."""
    hub_settings: tuple[str, ...] = ()
    """Settings that may name a Hugging Face model, whose revision is then part of the key."""
    resources: Callable[[Settings], Sequence[str]] = _nothing
    """What the model uses beyond its training sentences, for the leaderboard."""
    extra: str | None = None
    deterministic: Callable[[Settings], bool] | bool = False
    """Whether all seeds give the same predictions, with these settings."""
    trains: bool = True
    needs_dev: bool = False
    uses_features: bool = False
    """It is built with `features`, the value of `--features`."""
    accepts: tuple[Input, ...] = ("pos",)
    """An option that gives a model none of these is refused."""
    declines: Callable[[Settings], Sequence[Input]] = _nothing
    """Those of `accepts` that these settings switch off."""
    gives_label_scores: bool = False
    """It is `Scoring`, so it can say which sentences it is least sure of."""
    adds_label_scores: bool = False
    """It builds on the label scores that it accepts, and so can tag with no training at all."""
    self_trains: bool = False
    """It gets raw text as more training sentences, labelled by a first fit of itself."""
    has_members: bool = False
    """Its setting `members` names other models, and it is built with a `Member` for each."""
    uses_pos: Callable[[Settings], bool] | bool = True
    """Whether POS is of any use to it, with these settings."""
    asks_server: bool = False
    """It is `Asking`: a server does its work. It can be neither saved nor sent to a cluster."""
    saves_pickle: bool = False
    """Loading what it saved can run any code."""
    releases_gil: bool = False
    """Its runs are short and can share one process as threads."""
    memory_gb: float = 1.0
    """What one run may need, which limits the default `--jobs`."""

    @property
    def inputs(self) -> set[Input]:
        """All that it can be given."""
        return {*self.accepts, "raw text"} if self.self_trains else set(self.accepts)
