"""The project's one linear-chain kernel: forward-backward, Viterbi and the CRF's epoch.

With L labels, transitions are an (L + 1, L + 1) matrix from row to column, in which state L
is the sentence boundary. Tokens of all sentences lie end to end. Rows are padded to whole
vectors. Forward-backward works in scaled float32 probabilities, and treats a label more than
`simd.EXP_LIMIT` below its token's best as just that far below, so that nothing underflows.

Jitted functions that call each other share this file: numba's cache checks only the caller's.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import platformdirs
from numba import config, njit
from numpy.typing import ArrayLike, NDArray

from benchmark.features.encoder import FeatureArrays
from benchmark.linear_chain.simd import (
    LANES,
    add,
    exp,
    highest,
    load,
    maximum,
    multiply,
    prefetch,
    spread,
    store,
    total,
)

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_NEGLIGIBLE_SQUARED_GRADIENT = 1e-4


def _compiled(function: _Function, **options: bool) -> _Function:
    # Nothing here allocates, so reference counting (`_nrt`) would only cost time.
    jit = njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options)
    return cast(_Function, jit(function))


def _entry(function: _Function) -> _Function:
    # Cached beside this file, the code would outlive an uninstall and shadow the next install.
    chosen = config.CACHE_DIR
    config.CACHE_DIR = chosen or str(platformdirs.user_cache_path("nerbench") / "kernel")
    try:
        return _compiled(function, cache=True)
    finally:
        config.CACHE_DIR = chosen


def _inner(function: _Function) -> _Function:
    return _compiled(function, no_cpython_wrapper=True)


class Lattice(NamedTuple):
    """Work space for one sentence at a time."""

    labels: int
    padding: Floats  # Row 0: 0 for a label, else -inf. Row 1: 1 for a label, else 0.
    allowed: Floats
    odds: Floats
    odds_back: Floats
    transition_counts: Floats
    scores: Floats  # Forward-backward turns these into marginals.
    forward: Floats
    backward: Floats
    scale: Floats


class Learner(NamedTuple):
    """Weights under averaged AdaGrad. The first L + 1 rows are the transitions."""

    weights: Floats
    lag: Floats  # Each update times its step; the average is weights - lag / steps.
    squares: Floats
    offsets: Floats  # Added to each token's scores in training.
    rate: float
    dropout: int  # Out of 256, as is lexical_dropout.
    lexical_dropout: int
    active: NDArray[np.int32]  # The features that dropout left to each token.
    active_counts: Integers


def padded(matrix: ArrayLike, labels: int, fill: float = 0.0) -> Floats:
    values = np.asarray(matrix)
    result = np.empty((len(values), width(labels)), np.float32)
    result.fill(fill)
    result[:, : values.shape[1]] = values
    return result


def width(labels: int) -> int:
    return (labels // LANES + 1) * LANES


def lattice(allowed: NDArray[np.bool_], longest: int) -> Lattice:
    labels = len(allowed) - 1
    padding = padded(np.zeros((2, labels)), labels, -np.inf)
    padding[1] = np.isfinite(padding[0])
    odds, odds_back, counts = np.zeros((3, labels + 1, width(labels)), np.float32)
    scores, forward, backward = np.zeros((3, longest + 2, width(labels)), np.float32)
    scale = np.zeros(longest + 2, np.float32)
    mask = padded(allowed, labels)
    return Lattice(labels, padding, mask, odds, odds_back, counts, scores, forward, backward, scale)


def starts_of(lengths: ArrayLike) -> Integers:
    return np.concatenate(([0], np.add.accumulate(lengths, dtype=np.int64)))


def _longest(lengths: ArrayLike) -> int:
    return int(np.maximum.reduce(lengths, initial=0))


def marginals(
    scores: Floats, lengths: ArrayLike, transitions: Floats, allowed: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], Floats, Floats]:
    """Each sentence's log partition, and its sum's gradient by scores and by transitions."""
    labels = len(allowed) - 1
    starts = starts_of(lengths)
    work = lattice(allowed, _longest(lengths))
    result = padded(scores, labels)
    log_partitions = np.zeros(len(starts) - 1)
    counts = np.zeros((labels + 1, labels + 1))
    _all_marginals(result, starts, padded(transitions, labels), work, log_partitions, counts)
    return log_partitions, result[:, :labels], counts.astype(np.float32)


def best_paths(
    scores: Floats, lengths: ArrayLike, transitions: Floats, allowed: NDArray[np.bool_]
) -> Integers:
    """The label of every token on its sentence's best allowed path."""
    labels = len(allowed) - 1
    steps = padded(np.where(allowed, transitions, -np.inf), labels, -np.inf)
    best = np.zeros((_longest(lengths) + 1, width(labels)), np.float32)
    paths = np.zeros(len(scores), np.int64)
    _viterbi(padded(scores, labels, -np.inf), starts_of(lengths), steps, best, paths)
    return paths


def feature_scores(features: FeatureArrays, weights: Floats) -> Floats:
    """For every token, the sum of its features' rows."""
    scores = np.empty((len(features.words), weights.shape[1]), np.float32)
    by_word = np.empty((len(features.word_starts) - 1, weights.shape[1]), np.float32)
    _score_all(features, weights, by_word, scores)
    return scores


@_inner
def _prepare_transitions(transitions: Floats, work: Lattice) -> None:
    odds, odds_back = work.odds, work.odds_back
    for i in range(work.labels + 1):
        for c in range(0, odds.shape[1], LANES):
            store(odds, i, c, multiply(exp(load(transitions, i, c)), load(work.allowed, i, c)))
        for j in range(work.labels + 1):
            odds_back[j, i] = odds[i, j]


@_inner
def _forward_backward(length: int, work: Lattice) -> float:
    """Fill in marginals and transition counts. Returns the sum of the tokens' best scores."""
    labels, padding, _, odds, odds_back, counts, scores, forward, backward, scale = work
    columns = scores.shape[1]
    zero = spread(0.0)
    shift = 0.0
    for t in range(length):
        peaks = spread(-np.inf)
        for c in range(0, columns, LANES):
            peaks = maximum(peaks, add(load(scores, t, c), load(padding, 0, c)))
        peak = highest(peaks)
        shift += peak
        for c in range(0, columns, LANES):
            emission = exp(add(load(scores, t, c), spread(-peak)))
            store(scores, t, c, multiply(emission, load(padding, 1, c)))
    # The boundary is a state like any other: it precedes the first token and follows the last.
    for c in range(0, columns, LANES):
        store(forward, 0, c, zero)
        store(scores, length, c, zero)
    forward[0, labels] = scores[length, labels] = 1

    for t in range(length + 1):
        mass = zero
        for c in range(0, columns, LANES):
            arriving = zero
            for i in range(labels + 1):
                arriving = add(arriving, multiply(spread(forward[t, i]), load(odds, i, c)))
            arriving = multiply(arriving, load(scores, t, c))
            store(forward, t + 1, c, arriving)
            mass = add(mass, arriving)
        scale[t] = np.float32(1) / total(mass)
        for c in range(0, columns, LANES):
            store(forward, t + 1, c, multiply(load(forward, t + 1, c), spread(scale[t])))

    # backward[t] holds token t's own emission too.
    for c in range(0, columns, LANES):
        store(backward, length, c, multiply(load(scores, length, c), spread(scale[length])))
    for t in range(length - 1, -1, -1):
        for c in range(0, columns, LANES):
            leaving = zero
            for j in range(labels + 1):
                leaving = add(leaving, multiply(spread(backward[t + 1, j]), load(odds_back, j, c)))
            store(backward, t, c, multiply(multiply(leaving, load(scores, t, c)), spread(scale[t])))
            store(scores, t, c, multiply(leaving, load(forward, t + 1, c)))

    for i in range(labels + 1):
        for c in range(0, columns, LANES):
            pairs = zero
            for t in range(length + 1):
                pairs = add(pairs, multiply(spread(forward[t, i]), load(backward, t, c)))
            store(counts, i, c, multiply(pairs, load(odds, i, c)))
    return shift


@_entry
def _all_marginals(
    scores: Floats,
    starts: Integers,
    transitions: Floats,
    work: Lattice,
    log_partitions: NDArray[np.float64],
    counts: NDArray[np.float64],
) -> None:
    _prepare_transitions(transitions, work)
    for s in range(len(starts) - 1):
        first, length = starts[s], starts[s + 1] - starts[s]
        if length == 0:
            continue
        for t in range(length):
            for c in range(0, scores.shape[1], LANES):
                store(work.scores, t, c, load(scores, first + t, c))
        log_partitions[s] = _forward_backward(length, work)
        for t in range(length + 1):
            log_partitions[s] -= math.log(work.scale[t])
        for t in range(length):
            for c in range(0, scores.shape[1], LANES):
                store(scores, first + t, c, load(work.scores, t, c))
        for i in range(work.labels + 1):
            for j in range(work.labels + 1):
                counts[i, j] += work.transition_counts[i, j]


@_entry
def _viterbi(scores: Floats, starts: Integers, steps: Floats, best: Floats, path: Integers) -> None:
    labels = len(steps) - 1
    for s in range(len(starts) - 1):
        first, length = starts[s], starts[s + 1] - starts[s]
        # Taking off each row's peak keeps float32 precise in long sentences.
        peak = np.float32(0)
        for t in range(length):
            peaks = spread(-np.inf)
            for c in range(0, scores.shape[1], LANES):
                arriving = load(steps, labels, c)
                if t > 0:
                    arriving = spread(-np.inf)
                    for i in range(labels):
                        step = add(spread(best[t - 1, i] - peak), load(steps, i, c))
                        arriving = maximum(arriving, step)
                arriving = add(arriving, load(scores, first + t, c))
                store(best, t, c, arriving)
                peaks = maximum(peaks, arriving)
            peak = highest(peaks)
        following = labels
        for t in range(length - 1, -1, -1):
            choice, top = 0, np.float32(-np.inf)
            for i in range(labels):
                value = best[t, i] + steps[i, following]
                if value > top:
                    choice, top = i, value
            path[first + t] = following = choice


@_entry
def _score_all(features: FeatureArrays, weights: Floats, by_word: Floats, scores: Floats) -> None:
    for word in range(len(by_word)):
        for c in range(0, weights.shape[1], LANES):
            score = spread(0.0)
            for k in range(features.word_starts[word], features.word_starts[word + 1]):
                score = add(score, load(weights, features.word_features[k], c))
            store(by_word, word, c, score)
    for t in range(len(scores)):
        for c in range(0, weights.shape[1], LANES):
            score = load(by_word, features.words[t], c)
            for k in range(features.context.shape[1]):
                score = add(score, load(weights, features.context[t, k], c))
            store(scores, t, c, score)


@_inner
def _descend(learner: Learner, row: Any, gradient: Floats, at: int, size: float, step: int) -> None:
    learner.squares[row] += size
    rate = -learner.rate / math.sqrt(learner.squares[row])
    for c in range(0, gradient.shape[1], LANES):
        change = multiply(load(gradient, at, c), spread(rate))
        store(learner.weights, row, c, add(load(learner.weights, row, c), change))
        store(learner.lag, row, c, add(load(learner.lag, row, c), multiply(change, spread(step))))


@_inner
def _squared_norm(matrix: Floats, row: int) -> float:
    squares = spread(0.0)
    for c in range(0, matrix.shape[1], LANES):
        squares = add(squares, multiply(load(matrix, row, c), load(matrix, row, c)))
    return total(squares)  # type: ignore[no-any-return]


@_entry
def train_epoch(
    features: FeatureArrays,
    gold: Integers,
    starts: Integers,
    order: Integers,
    noise: NDArray[np.uint8],
    noise_starts: Integers,
    learner: Learner,
    work: Lattice,
    step: int,
) -> None:
    """One softmax-margin AdaGrad step for each sentence in `order`.

    Dropout reads random bytes from `noise`, for token t from `noise_starts[t]` on.
    """
    active, scores, counts = learner.active, work.scores, work.transition_counts
    for s in order:
        first, length = starts[s], starts[s + 1] - starts[s]
        for t in range(length):
            token = first + t
            at = noise_starts[token]
            lexical_bar = 256 if noise[at] < learner.lexical_dropout else 0
            kept = 0
            word = features.words[token]
            for k in range(features.word_starts[word], features.word_starts[word + 1]):
                at += 1
                active[t, kept] = features.word_features[k]
                kept += noise[at] >= learner.dropout + lexical_bar * features.word_lexical[k]
            for k in range(features.context.shape[1]):
                at += 1
                active[t, kept] = features.context[token, k]
                kept += noise[at] >= learner.dropout + lexical_bar * features.context_lexical[k]
            learner.active_counts[t] = kept
            for k in range(kept):
                prefetch(learner.weights, active[t, k], 0)
                prefetch(learner.weights, active[t, k], scores.shape[1] - 1)
        for t in range(length):
            for c in range(0, scores.shape[1], LANES):
                score = load(learner.offsets, first + t, c)
                for k in range(learner.active_counts[t]):
                    score = add(score, load(learner.weights, active[t, k], c))
                store(scores, t, c, score)

        _prepare_transitions(learner.weights, work)
        _forward_backward(length, work)

        previous = work.labels
        for t in range(length):
            label = gold[first + t]
            counts[previous, label] -= 1
            previous = label
            scores[t, label] -= 1
            size = _squared_norm(scores, t)
            if size > _NEGLIGIBLE_SQUARED_GRADIENT:
                for k in range(learner.active_counts[t]):
                    prefetch(learner.lag, active[t, k], 0)
                    prefetch(learner.lag, active[t, k], scores.shape[1] - 1)
                for k in range(learner.active_counts[t]):
                    _descend(learner, np.int64(active[t, k]), scores, t, size, step)
        counts[previous, work.labels] -= 1
        for i in range(work.labels + 1):
            _descend(learner, i, counts, i, _squared_norm(counts, i), step)
        step += 1
