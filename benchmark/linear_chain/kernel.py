"""The project's one linear-chain kernel: forward-backward, Viterbi and the CRF's epoch.

With L labels, transitions are an (L + 1, L + 1) matrix from row to column, in which state L
is the sentence boundary. Tokens of all sentences lie end to end. Rows are padded to whole
vectors. Forward-backward works in scaled float32 probabilities, and treats a label more than
`simd.EXP_LIMIT` below its token's best as just that far below, so that nothing underflows.

Jitted functions that call each other share this file: numba's cache checks only the caller's.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmark.features.encoder import FeatureArrays
from benchmark.features.numbering import Integers
from benchmark.linear_chain.compiling import entry, inner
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

_NEGLIGIBLE_SQUARED_GRADIENT = 1e-4
_CACHE_LINE = 16
"""In float32 values."""
_unsigned = np.uint64
"""For an index that numba would otherwise test for a minus sign, at every use."""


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


def zero_weights(rows: int, labels: int) -> Floats:
    """They start on a cache line, so that fetching a row takes as few lines as it can."""
    size = rows * width(labels)
    memory = np.zeros(size + _CACHE_LINE, np.float32)
    first = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE
    return memory[first : first + size].reshape(rows, -1)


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


def longest_of(lengths: ArrayLike) -> int:
    return int(np.maximum.reduce(lengths, initial=0))


def marginals(
    scores: Floats,
    lengths: ArrayLike,
    transitions: Floats,
    allowed: NDArray[np.bool_],
    *,
    labels_only: bool = False,
) -> tuple[NDArray[np.float64], Floats, Floats]:
    """Each sentence's log partition, and its sum's gradient by scores and by transitions.

    The second is each label's probability. With `labels_only`, the others are not filled in.
    """
    labels = len(allowed) - 1
    starts = starts_of(lengths)
    work = lattice(allowed, longest_of(lengths))
    result = padded(scores, labels)
    log_partitions = np.zeros(len(starts) - 1)
    counts = np.zeros((labels + 1, labels + 1))
    steps = padded(transitions, labels)
    _all_marginals(result, starts, steps, work, log_partitions, counts, labels_only)
    return log_partitions, result[:, :labels], counts.astype(np.float32)


def best_paths(
    scores: Floats, lengths: ArrayLike, transitions: Floats, allowed: NDArray[np.bool_]
) -> Integers:
    """The label of every token on its sentence's best allowed path."""
    labels = len(allowed) - 1
    steps = padded(np.where(allowed, transitions, -np.inf), labels, -np.inf)
    best = np.zeros((longest_of(lengths) + 1, width(labels)), np.float32)
    paths = np.zeros(len(scores), np.int64)
    _viterbi(padded(scores, labels, -np.inf), starts_of(lengths), steps, best, paths)
    return paths


@inner
def _copy_row(result: Floats, at: int, rows: Floats, row: int) -> None:
    for c in range(0, rows.shape[1], LANES):
        store(result, at, c, load(rows, row, c))


@inner
def _three_columns(first: int, matrix: Floats) -> tuple[int, int, int]:
    """A sum waits for its last addition, so three go side by side. The last may be repeated."""
    last = matrix.shape[1] - LANES
    return first, min(first + LANES, last), min(first + 2 * LANES, last)


@inner
def _add_rows(result: Floats, at: int, rows: Floats, chosen: NDArray[np.int32]) -> None:
    """result[at] += rows[chosen].sum(axis=0)"""
    for column in range(0, rows.shape[1], 3 * LANES):
        a, b, c = _three_columns(column, rows)
        x, y, z = load(result, at, a), load(result, at, b), load(result, at, c)
        for row in chosen:
            x = add(x, load(rows, row, a))
            y = add(y, load(rows, row, b))
            z = add(z, load(rows, row, c))
        store(result, at, a, x)
        store(result, at, b, y)
        store(result, at, c, z)


@inner
def _weigh_rows(result: Floats, at: int, rows: Floats, factors: Floats, count: int) -> None:
    """result[at] = factors[:count] @ rows[:count]"""
    for column in range(0, rows.shape[1], 3 * LANES):
        a, b, c = _three_columns(column, rows)
        x = y = z = spread(0.0)
        for row in range(count):
            factor = spread(factors[row])
            x = add(x, multiply(factor, load(rows, row, a)))
            y = add(y, multiply(factor, load(rows, row, b)))
            z = add(z, multiply(factor, load(rows, row, c)))
        store(result, at, a, x)
        store(result, at, b, y)
        store(result, at, c, z)


@inner
def _prepare_transitions(transitions: Floats, work: Lattice) -> None:
    odds, odds_back = work.odds, work.odds_back
    for i in range(work.labels + 1):
        for c in range(0, odds.shape[1], LANES):
            store(odds, i, c, multiply(exp(load(transitions, i, c)), load(work.allowed, i, c)))
        for j in range(work.labels + 1):
            odds_back[j, i] = odds[i, j]


@inner
def _forward_backward(length: int, work: Lattice) -> float:
    """Fill in marginals. Returns the sum of the tokens' best scores."""
    labels, padding, _, odds, odds_back, _, scores, forward, backward, scale = work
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
        _weigh_rows(forward, t + 1, odds, forward[t], labels + 1)
        mass = zero
        for c in range(0, columns, LANES):
            arriving = multiply(load(forward, t + 1, c), load(scores, t, c))
            store(forward, t + 1, c, arriving)
            mass = add(mass, arriving)
        scale[t] = np.float32(1) / total(mass)
        for c in range(0, columns, LANES):
            store(forward, t + 1, c, multiply(load(forward, t + 1, c), spread(scale[t])))

    # backward[t] holds token t's own emission too.
    for c in range(0, columns, LANES):
        store(backward, length, c, multiply(load(scores, length, c), spread(scale[length])))
    for t in range(length - 1, -1, -1):
        _weigh_rows(backward, t, odds_back, backward[t + 1], labels + 1)
        for c in range(0, columns, LANES):
            leaving = load(backward, t, c)
            store(backward, t, c, multiply(multiply(leaving, load(scores, t, c)), spread(scale[t])))
            store(scores, t, c, multiply(leaving, load(forward, t + 1, c)))
    return shift


@inner
def _count_transitions(length: int, work: Lattice) -> None:
    """Fill in how often each is expected, after `_forward_backward`."""
    counts = work.transition_counts
    for i in range(work.labels + 1):
        _weigh_rows(counts, i, work.backward, work.forward[:, i], length + 1)
        for c in range(0, counts.shape[1], LANES):
            store(counts, i, c, multiply(load(counts, i, c), load(work.odds, i, c)))


@entry
def _all_marginals(
    scores: Floats,
    starts: Integers,
    transitions: Floats,
    work: Lattice,
    log_partitions: NDArray[np.float64],
    counts: NDArray[np.float64],
    labels_only: bool,
) -> None:
    _prepare_transitions(transitions, work)
    for s in range(len(starts) - 1):
        first, length = starts[s], starts[s + 1] - starts[s]
        if length == 0:
            continue
        for t in range(length):
            _copy_row(work.scores, t, scores, first + t)
        log_partitions[s] = _forward_backward(length, work)
        for t in range(length):
            _copy_row(scores, first + t, work.scores, t)
        if labels_only:
            continue
        for t in range(length + 1):
            log_partitions[s] -= math.log(work.scale[t])
        _count_transitions(length, work)
        for i in range(work.labels + 1):
            for j in range(work.labels + 1):
                counts[i, j] += work.transition_counts[i, j]


@entry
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


@entry
def add_features(
    scores: Floats, starts: Integers, features: NDArray[np.int32], weights: Floats
) -> None:
    """To each row of scores, add the weights of the features from its start to the next."""
    for row in range(len(scores)):
        _add_rows(scores, row, weights, features[starts[row] : starts[row + 1]])


@inner
def _descend(learner: Learner, row: Any, gradient: Floats, at: int, size: float, step: int) -> None:
    learner.squares[row] += size
    rate = -learner.rate / math.sqrt(learner.squares[row])
    for c in range(0, gradient.shape[1], LANES):
        change = multiply(load(gradient, at, c), spread(rate))
        store(learner.weights, row, c, add(load(learner.weights, row, c), change))
        store(learner.lag, row, c, add(load(learner.lag, row, c), multiply(change, spread(step))))


@inner
def _squared_norm(matrix: Floats, row: int) -> float:
    squares = spread(0.0)
    for c in range(0, matrix.shape[1], LANES):
        squares = add(squares, multiply(load(matrix, row, c), load(matrix, row, c)))
    return total(squares)  # type: ignore[no-any-return]


@inner
def _fetch_word(features: FeatureArrays, word: int) -> None:
    """A large model's features lie far from the processor's cache."""
    first, last = features.word_starts[word], features.word_starts[word + 1] - 1
    for k in (first, (first + last) // 2, last):
        prefetch(features.word_features[:, None], k, 0)
    prefetch(features.word_lexical[:, None], first, 0)


@inner
def _drop_features(
    features: FeatureArrays, token: int, noise: NDArray[np.uint8], at: int, learner: Learner, t: int
) -> int:
    """Put the features that dropout leaves into row t of `active`, and count them."""
    bar = learner.dropout
    lexical_bar = 256 if noise[at] < learner.lexical_dropout else bar
    word, kept = features.words[token], 0
    first, end = features.word_starts[word], features.word_starts[word + 1]
    for k in range(_unsigned(first), _unsigned(end)):
        at += 1
        learner.active[t, _unsigned(kept)] = features.word_features[k]
        kept += noise[_unsigned(at)] >= (lexical_bar if features.word_lexical[k] else bar)
    for k in range(features.context.shape[1]):
        at += 1
        learner.active[t, _unsigned(kept)] = features.context[token, k]
        kept += noise[_unsigned(at)] >= (lexical_bar if features.context_lexical[k] else bar)
    return kept


@entry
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
        for token in range(first, first + length):
            _fetch_word(features, features.words[token])
            prefetch(features.context, token, 0)
            prefetch(learner.offsets, token, 0)
            prefetch(learner.offsets, token, scores.shape[1] - 1)
        for t in range(length):
            kept = _drop_features(features, first + t, noise, noise_starts[first + t], learner, t)
            learner.active_counts[t] = kept
            for k in range(kept):
                prefetch(learner.weights, active[t, k], 0)
                prefetch(learner.weights, active[t, k], scores.shape[1] - 1)
        for t in range(length):
            _copy_row(scores, t, learner.offsets, first + t)
            _add_rows(scores, t, learner.weights, active[t, : learner.active_counts[t]])

        _prepare_transitions(learner.weights, work)
        _forward_backward(length, work)
        _count_transitions(length, work)

        previous = work.labels
        for t in range(length):
            label = gold[first + t]
            counts[previous, label] -= 1
            previous = label
            scores[t, label] -= 1
            size = _squared_norm(scores, t)
            if size > _NEGLIGIBLE_SQUARED_GRADIENT:
                for k in range(learner.active_counts[t]):
                    prefetch(learner.squares[:, None], active[t, k], 0)
                    prefetch(learner.lag, active[t, k], 0)
                    prefetch(learner.lag, active[t, k], scores.shape[1] - 1)
                for k in range(learner.active_counts[t]):
                    _descend(learner, np.int64(active[t, k]), scores, t, size, step)
        counts[previous, work.labels] -= 1
        for i in range(work.labels + 1):
            _descend(learner, i, counts, i, _squared_norm(counts, i), step)
        step += 1
