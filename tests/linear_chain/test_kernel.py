from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from benchmark.corpus.schemes import scored_spans
from benchmark.linear_chain import kernel
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.protocol import without_scores


@st.composite
def problems(draw):
    labels = draw(st.sampled_from([1, 2, 3, 7, 8, 9]))
    lengths = draw(st.lists(st.integers(1, 5 if labels < 4 else 3), min_size=1, max_size=3))
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    allowed = random.random((labels + 1, labels + 1)) < 0.7
    allowed[0, 0] = allowed[0, labels] = allowed[labels, 0] = True
    scores = random.normal(0, 3, (sum(lengths), labels)).astype(np.float32)
    return scores, lengths, random.normal(0, 2, allowed.shape).astype(np.float32), allowed


def every_path(scores, transitions, allowed):
    boundary = scores.shape[1]
    for path in product(range(boundary), repeat=len(scores)):
        steps = list(pairwise((boundary, *path, boundary)))
        if all(allowed[step] for step in steps):
            emitted = scores[range(len(path)), path].sum(dtype=float)
            yield path, steps, emitted + sum(float(transitions[step]) for step in steps)


@given(problems())
def test_partition_and_gradient_equal_brute_force(problem):
    scores, lengths, transitions, allowed = problem
    log_partitions, marginals, counts = kernel.marginals(*problem)
    expected_marginals, expected_counts = np.zeros(scores.shape), np.zeros(allowed.shape)
    for index, (first, end) in enumerate(pairwise(kernel.starts_of(lengths))):
        paths = list(every_path(scores[first:end], transitions, allowed))
        expected = logsumexp([score for _, _, score in paths])
        assert log_partitions[index] == pytest.approx(expected, abs=1e-4)
        for path, steps, score in paths:
            expected_marginals[range(first, end), path] += np.exp(score - expected)
            for step in steps:
                expected_counts[step] += np.exp(score - expected)
    np.testing.assert_allclose(marginals, expected_marginals, atol=1e-4)
    np.testing.assert_allclose(counts, expected_counts, atol=1e-4)


@given(problems())
def test_best_path_equals_brute_force(problem):
    scores, lengths, transitions, allowed = problem
    found = kernel.best_paths(*problem)
    for first, end in pairwise(kernel.starts_of(lengths)):
        best = max(every_path(scores[first:end], transitions, allowed), key=lambda p: p[2])
        assert tuple(found[first:end]) == best[0]


def test_extreme_scores_in_a_long_sentence_stay_probabilities():
    labels = SpanLabels(["A", "B"])
    random = np.random.default_rng(0)
    scores = random.normal(0, 200, (5000, len(labels))).astype(np.float32)
    transitions = random.normal(0, 3, labels.allowed.shape).astype(np.float32)
    log_partitions, marginals, _ = kernel.marginals(scores, [5000], transitions, labels.allowed)
    assert np.isfinite(log_partitions).all()
    np.testing.assert_allclose(marginals.sum(axis=1), 1, atol=1e-3)


@given(st.integers(0, 10**6))
def test_best_spans_never_need_repair(seed):
    labels = SpanLabels(["A", "B"])
    scores = np.random.default_rng(seed).normal(0, 5, (12, len(labels))).astype(np.float32)
    transitions = np.zeros(labels.allowed.shape, np.float32)
    found = labels.best_spans(scores, [1, 0, 4, 7], transitions)
    assert len(found) == 4
    assert not any(span.repaired for spans in found for span in spans)


@given(st.integers(0, 10**6), st.lists(st.integers(0, 6), max_size=4), st.integers(1, 9))
def test_spans_and_confidences_are_those_of_the_best_tags(seed, lengths, types):
    labels, random = SpanLabels("ABCDEFGHI"[:types]), np.random.default_rng(seed)
    scores = random.normal(0, 3, (sum(lengths), len(labels))).astype(np.float32)
    problem = scores, lengths, random.normal(0, 1, labels.allowed.shape).astype(np.float32)
    path = kernel.best_paths(*problem, labels.allowed)
    chances = kernel.marginals(*problem, labels.allowed)[1][range(len(path)), path].clip(max=1)
    expected = [
        scored_spans([labels.names[label] for label in path[a:b]], chances[a:b], "BIOES")
        for a, b in pairwise(kernel.starts_of(lengths))
    ]
    assert labels.confident_spans(*problem) == expected
    assert labels.best_spans(*problem) == without_scores(expected)


@pytest.mark.parametrize("labels", [15, 17, 24, 33, 50])
def test_marginals_of_two_tokens_are_right_for_many_labels(labels):
    random = np.random.default_rng(0)
    scores = random.normal(0, 1, (2, labels)).astype(np.float32)
    steps = random.normal(0, 1, (labels + 1,) * 2).astype(np.float32)
    pairs = (steps[-1, :-1] + scores[0])[:, None] + steps[:-1, :-1] + scores[1] + steps[:-1, -1]
    chances = np.exp(pairs - logsumexp(pairs))
    _, marginals, counts = kernel.marginals(scores, [2], steps, np.ones(steps.shape, bool))
    np.testing.assert_allclose(marginals, [chances.sum(axis=1), chances.sum(axis=0)], atol=1e-5)
    np.testing.assert_allclose(counts[:-1, :-1], chances, atol=1e-5)
