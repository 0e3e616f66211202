"""For the figures over ten datasets, run this file as a script, with OPENBLAS_NUM_THREADS=1."""

from statistics import NormalDist

import numpy as np
import pytest
from scipy import stats

from benchmark.evaluation.scores import Evaluation
from benchmark.evaluation.significance import (
    Estimate,
    Spread,
    holm,
    mean_difference,
    mean_interval,
    resample,
)

SENTENCES = 645
MASAKHANER = (500, 552, 638, 605, 407, 186, 600, 604, 539, 645)
"""The sentences of its ten test sets."""


def simulated(random, sentences, f1_by_system_and_seed, resamples):
    """Runs of two systems. Entities differ in difficulty, in part by system and by run."""
    gold = random.poisson(1.6, sentences)
    owners = np.repeat(np.arange(sentences), gold)
    shared = random.normal(size=sentences)[owners] * 0.6 + random.normal(size=len(owners)) * 0.7
    systems = []
    for by_seed in f1_by_system_and_seed:
        own = shared + 0.3 * random.normal(size=len(owners))
        runs = []
        for f1 in by_seed:
            difficulty = own + np.sqrt(0.06) * random.normal(size=len(owners))
            correct = np.bincount(owners, difficulty < NormalDist().inv_cdf(f1), sentences)
            runs.append(Evaluation(gold.tolist(), gold.tolist(), correct.tolist(), {}))
        systems.append(runs)
    return resample(systems, resamples)


def simulated_p_value(random, seeds, seed_sd, gap):
    f1 = [[0.75 + gap], [0.75]] + seed_sd * random.normal(size=(2, seeds))
    first, second = simulated(random, SENTENCES, f1, resamples=200)
    return first.minus(second).p_value


def over_ten_datasets(trials, seed_sd, gap, one_fit=False):
    """How often the mean difference is significant, and a system's interval covers its mean.

    With `one_fit`, a seed has the same luck on every dataset, as in zero-shot runs.
    """
    random = np.random.default_rng([round(1000 * seed_sd), round(1000 * gap), one_fit])
    usual = np.linspace(0.6, 0.88, len(MASAKHANER))
    found = []
    for _ in range(trials):
        luck = seed_sd * random.normal(size=(1 if one_fit else len(MASAKHANER), 2, 3))
        f1 = usual[:, None, None] + [[gap], [0]] + luck
        runs = (simulated(random, *one, resamples=100) for one in zip(MASAKHANER, f1, strict=True))
        first, second = zip(*runs, strict=True)
        low, high = mean_interval([one.spread for one in second])
        found.append((mean_difference(first, second).p_value < 0.05, low < usual.mean() < high))
    return np.mean(found, axis=0)


def rejection_rate(trials, seeds, seed_sd, gap):
    random = np.random.default_rng([seeds, round(100 * seed_sd)])
    return np.mean([simulated_p_value(random, seeds, seed_sd, gap) < 0.05 for _ in range(trials)])


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize("seed_sd", [0, 0.01, 0.02])
def test_the_level_holds(seeds, seed_sd):
    assert rejection_rate(2000, seeds, seed_sd, gap=0) <= 0.07


def test_a_four_point_gap_is_found():
    assert rejection_rate(500, seeds=5, seed_sd=0.01, gap=0.04) >= 0.8


def test_the_level_holds_over_ten_datasets():
    rejected, covered = over_ten_datasets(300, seed_sd=0.01, gap=0)
    assert rejected <= 0.06
    assert covered >= 0.92


def test_a_small_gap_is_found_over_ten_datasets():
    assert over_ten_datasets(100, seed_sd=0.01, gap=0.015)[0] >= 0.8


def test_luck_that_all_datasets_share_does_not_average_out():
    def reach(by_dataset):
        low, high = mean_interval([Spread(by_seed, (0.0, 99)) for by_seed in by_dataset])
        return (high - low) / 2

    alone = stats.t.ppf(0.975, 2) * stats.sem([0.7, 0.72, 0.74])
    assert reach([[0.7, 0.72, 0.74]] * 9) == pytest.approx(alone)
    apart = [[0.7, 0.72, 0.74], [0.72, 0.74, 0.7], [0.74, 0.7, 0.72]] * 3
    assert reach(apart) == pytest.approx(stats.t.ppf(0.975, 18) * stats.sem([0.7, 0.72, 0.74]) / 3)


def test_without_sentence_variance_it_is_welchs_test():
    a, b = np.array([0.7, 0.74, 0.71]), np.array([0.66, 0.67, 0.7, 0.65])
    parts = tuple((x.var(ddof=1) / len(x), len(x) - 1) for x in (a, b))
    ours, theirs = Estimate(a.mean() - b.mean(), parts), stats.ttest_ind(a, b, equal_var=False)
    assert ours.p_value == pytest.approx(theirs.pvalue)
    assert ours.interval == pytest.approx(tuple(theirs.confidence_interval()))


def test_one_entity_a_sentence_gives_the_binomial_interval():
    ones = [1] * 400
    (found,) = resample([[Evaluation(ones, ones, [1] * 300 + [0] * 100, {})]], 10_000)
    reach = 1.96 * np.sqrt(0.75 * 0.25 / 400)
    assert mean_interval([found.spread]) == pytest.approx((0.75 - reach, 0.75 + reach), abs=0.002)


def test_a_difference_that_never_varies_gets_no_test():
    ones, zeros = [1] * 40, [0] * 40
    half = Evaluation(ones, ones, [1, 0] * 20, {})
    right, wrong = (Evaluation(ones, ones, correct, {}) for correct in (ones, zeros))
    for systems, difference in (([[half], [half] * 3], 0), ([[right] * 3, [wrong]], 1)):
        first, second = resample(systems)
        found = first.minus(second)
        assert (found.value, found.interval, found.p_value) == (difference, None, None)


@pytest.mark.parametrize("without_entities", [0, 100])
def test_twenty_sentences_with_entities_are_the_fewest_and_keep_the_level(without_entities):
    random = np.random.default_rng(0)

    def p_value(with_entities):
        gold = np.append(1 + random.poisson(0.8, with_entities), [0] * without_entities).astype(int)
        runs = [[Evaluation(gold, gold, random.binomial(gold, 0.5), {})] for _ in range(2)]
        first, second = resample(runs, resamples=200)
        return first.minus(second).p_value

    assert p_value(19) is None
    assert np.mean([p_value(20) < 0.05 for _ in range(1000)]) <= 0.08


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([0.04, None, 0.01]) == [0.04, None, 0.02]


if __name__ == "__main__":
    for trials, seed_sd, gap, one_fit in [
        (2000, 0.01, 0, False),
        (1000, 0.02, 0, False),
        (1000, 0.01, 0, True),
        (500, 0.005, 0.015, False),
        (1000, 0.01, 0.015, False),
        (500, 0.02, 0.015, False),
    ]:
        rejected, covered = over_ten_datasets(trials, seed_sd, gap, one_fit)
        print(f"{trials=} {seed_sd=} {gap=} {one_fit=}: {rejected=:.3f} {covered=:.3f}", flush=True)


@pytest.mark.parametrize(
    ("large", "small", "has_one"), [(9, 1, False), (12, 4, True), (12, 5, False)]
)
def test_a_few_small_sets_among_many_leave_a_mean_its_interval(large, small, has_one):
    spreads = [Spread([0.5], (0.01, 99), index < large) for index in range(large + small)]
    assert (mean_interval(spreads) is not None) == has_one
