import numpy as np
import pytest
from scipy import stats

from benchmark.evaluation.scores import Evaluation
from benchmark.evaluation.significance import Estimate, holm, resample

SENTENCES = 645


def simulated_p_value(random, seeds, seed_sd, gap):
    """Two systems near 75 F1. Entities differ in difficulty, in part by system and by run."""
    gold = random.poisson(1.6, SENTENCES)
    owners = np.repeat(np.arange(SENTENCES), gold)
    shared = random.normal(size=SENTENCES)[owners] * 0.6 + random.normal(size=len(owners)) * 0.7
    systems = []
    for f1 in (0.75 + gap, 0.75):
        own = shared + 0.3 * random.normal(size=len(owners))
        runs = []
        for _ in range(seeds):
            difficulty = own + np.sqrt(0.06) * random.normal(size=len(owners))
            found = difficulty < stats.norm.ppf(f1 + seed_sd * random.normal())
            runs.append(Evaluation(gold, gold, np.bincount(owners, found, SENTENCES), {}))
        systems.append(runs)
    first, second = resample(systems, resamples=200)
    return first.minus(second).p_value


def rejection_rate(trials, seeds, seed_sd, gap):
    random = np.random.default_rng([seeds, round(100 * seed_sd)])
    return np.mean([simulated_p_value(random, seeds, seed_sd, gap) < 0.05 for _ in range(trials)])


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize("seed_sd", [0, 0.01, 0.02])
def test_the_level_holds(seeds, seed_sd):
    assert rejection_rate(2000, seeds, seed_sd, gap=0) <= 0.07


def test_a_four_point_gap_is_found():
    assert rejection_rate(500, seeds=5, seed_sd=0.01, gap=0.04) >= 0.8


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
    assert found.interval() == pytest.approx((0.75 - reach, 0.75 + reach), abs=0.002)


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
