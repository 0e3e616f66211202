"""A feature-based linear-chain CRF over plain label numbers, trained by averaged AdaGrad."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.types import Sentence
from benchmark.features.encoder import UNSEEN, FeatureEncoder
from benchmark.features.groups import Template
from benchmark.linear_chain import kernel
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.look_up import FeatureLookUp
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
        features = self._look_up.encode(sentences)
        return kernel.feature_scores(features, self.weights)[:, : len(self.transitions) - 1]

    @cached_property
    def _look_up(self) -> FeatureLookUp:
        return FeatureLookUp(self.encoder)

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
    one = np.zeros((1, 1), np.float32)
    arguments = [Sentence(("",))], np.zeros(1, np.int64), [(("present", 0),)]
    train_chain(*arguments, np.ones((2, 2), bool), one, ChainSettings(1, 1, 0, 0))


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
    """Fit a chain. `offsets` are added to tokens' scores: the margins that gold should win by.

    `draw` gives the sentences of an epoch, if those are not all.
    """
    labels = len(allowed) - 1
    encoder = FeatureEncoder(templates, first=labels + 1)
    features = encoder.encode(sentences, fit=True)
    lengths = [len(sentence) for sentence in sentences]
    most_features = int(np.diff(features.word_starts).max()) + features.context.shape[1]
    _check_memory(len(encoder), kernel.width(labels))
    learner = kernel.Learner(
        weights=kernel.zero_weights(len(encoder), labels),
        lag=kernel.zero_weights(len(encoder), labels),
        squares=np.full(len(encoder), _INITIAL_SQUARES, np.float32),
        offsets=kernel.padded(offsets, labels),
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
