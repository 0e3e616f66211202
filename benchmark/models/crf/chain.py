"""A feature-based linear-chain CRF over plain label numbers, trained by averaged AdaGrad."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmark.corpus.types import Sentence
from benchmark.features.encoder import FeatureEncoder
from benchmark.features.groups import Template
from benchmark.features.numbering import UNSEEN
from benchmark.linear_chain import kernel
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.look_up import ScoreLookUp
from benchmark.problems import BenchError

_INITIAL_SQUARES = 0.5
_ALWAYS_FITS_BYTES = 1 << 30
_NOISE_BYTES = 1 << 16
_SENTENCES_BETWEEN_REPORTS = 5000


@dataclass(frozen=True)
class ChainSettings:
    epochs: int
    rate: float
    dropout: float
    lexical_dropout: float


@dataclass(frozen=True)
class Chain:
    encoder: FeatureEncoder
    weights: Floats
    transitions: Floats

    def scores(self, sentences: Sequence[Sentence]) -> Floats:
        """A row per token and a column per label."""
        return self._look_up.scores(sentences)[:, : len(self.transitions) - 1]

    @cached_property
    def _look_up(self) -> ScoreLookUp:
        return ScoreLookUp(self.encoder, self.weights)

    def __reduce__(self) -> tuple[object, ...]:
        # A copy needs neither the words that were met nor their lock.
        return Chain, (self.encoder, self.weights, self.transitions)

    def save(self, folder: Path, names: Sequence[str]) -> None:
        """Write the chain, and the `names` of its labels, which `load` gives back."""
        self.encoder.save(folder)
        (folder / "names.json").write_text(json.dumps(names), "utf-8")
        # Most features are never updated, since their tokens were right from the start.
        rows = np.flatnonzero(self.weights.any(axis=1))
        weights = self.weights[rows, : len(self.transitions) - 1]
        np.savez(folder / "weights.npz", rows=rows, weights=weights, transitions=self.transitions)

    @classmethod
    def load(cls, folder: Path) -> tuple["Chain", list[str]]:
        encoder = FeatureEncoder.load(folder)
        with np.load(folder / "weights.npz") as arrays:
            transitions = arrays["transitions"]
            labels = len(transitions) - 1
            weights = kernel.zero_weights(len(encoder), labels)
            weights[arrays["rows"], :labels] = arrays["weights"]
        names = json.loads((folder / "names.json").read_text("utf-8"))
        return cls(encoder, weights, transitions), names


@cache
def warm_up() -> None:
    """Compile or load the kernel, so that this is not taken for training time."""
    gold = np.zeros(1, np.int64)
    arguments = [Sentence(("",))], gold, [(("present", 0),)], np.ones((2, 2), bool)
    train_chain(*arguments, margins([[0]], gold), ChainSettings(1, 1, 0, 0))


def margins(costs: ArrayLike, gold: NDArray[np.int64]) -> Floats:
    """For each token, what its gold label should beat each label by: its row of `costs`."""
    square = np.asarray(costs)
    return kernel.padded(square, len(square)).take(gold, axis=0)


def _too_large(needs: str) -> BenchError:
    return BenchError(
        f"The CRF needs {needs}. Merge entity types with --map, or use fewer features."
    )


@contextmanager
def within_memory() -> Iterator[None]:
    """Under a cap such as `ulimit -v`, memory runs out while the machine still has some free."""
    try:
        yield
    except MemoryError:
        raise _too_large("more memory than this process may have") from None


def _check_memory(features: int, labels: int) -> None:
    needed = 2 * features * labels * np.float32().nbytes
    if needed > _ALWAYS_FITS_BYTES:
        import psutil

        if needed > psutil.virtual_memory().available:
            size = f"{needed / 1e9:.0f} GB for {features:,} features"
            raise _too_large(f"{size}, and this machine has less free")


@within_memory()
def train_chain(
    sentences: Sequence[Sentence],
    gold: NDArray[np.int64],
    templates: Sequence[Template],
    allowed: NDArray[np.bool_],
    offsets: Floats,
    settings: ChainSettings,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
    draw: Callable[[np.random.RandomState], NDArray[np.int64]] | None = None,
) -> Chain:
    """Fit a chain. `offsets` are added to tokens' scores; `margins` makes them.

    `draw` gives the sentences of an epoch, if those are not all.
    """
    labels = len(allowed) - 1
    assert offsets.shape == (len(gold), kernel.width(labels)), "the kernel checks no bounds"
    encoder = FeatureEncoder(templates, first=labels + 1)
    features = encoder.encode(sentences, fit=True)
    lengths = [len(sentence) for sentence in sentences]
    most_features = int(np.diff(features.word_starts).max()) + features.context.shape[1]
    _check_memory(len(encoder), kernel.width(labels))
    learner = kernel.Learner(
        weights=kernel.zero_weights(len(encoder), labels),
        lag=kernel.zero_weights(len(encoder), labels),
        squares=np.full(len(encoder), _INITIAL_SQUARES, np.float32),
        offsets=offsets,
        rate=float(settings.rate),
        dropout=round(256 * settings.dropout),
        lexical_dropout=round(256 * settings.lexical_dropout),
        active=np.zeros((max(lengths), most_features), np.int32),
        active_counts=np.zeros(max(lengths), np.int64),
    )
    work = kernel.lattice(allowed, max(lengths))
    starts = kernel.starts_of(lengths)
    # NumPy promises the same stream in every release for RandomState alone.
    random = np.random.RandomState(seed)
    step = 0
    for _ in range(settings.epochs):
        noise = random.randint(256, size=_NOISE_BYTES + most_features, dtype=np.uint8)
        noise_starts = random.randint(_NOISE_BYTES, size=len(gold), dtype=np.int64)
        order = random.permutation(draw(random) if draw else len(sentences)).astype(np.int64)
        for first in range(0, len(order), _SENTENCES_BETWEEN_REPORTS):
            some = order[first : first + _SENTENCES_BETWEEN_REPORTS]
            kernel.train_epoch(
                features, gold, starts, some, noise, noise_starts, learner, work, step
            )
            step += len(some)
            progress(step / (settings.epochs * len(order)))

    weights, lag = learner.weights, learner.lag
    lag /= step
    weights -= lag
    weights *= 1 - settings.dropout
    transitions = weights[: labels + 1, : labels + 1] / np.float32(1 - settings.dropout)
    weights[UNSEEN] = 0
    return Chain(encoder, weights, transitions)
