import numpy as np
import pytest

from benchmark.evaluation.forecast import forecast

FRACTIONS = np.arange(3, 11) / 10
CURVES = {
    "flat": lambda x: 0.7 + 0 * x,
    "steep": lambda x: 1.0 - 0.4 * x**-0.3,
    "saturating": lambda x: 0.8 - 0.02 * x**-1.5,
    "logarithmic": lambda x: 0.7 + 0.08 * np.log(x),
}


def coverage(shape, noise, trials=300):
    random, truth = np.random.default_rng(0), CURVES[shape]
    found = [
        forecast(FRACTIONS, truth(FRACTIONS) + random.normal(0, noise, 8), at=2)
        for _ in range(trials)
    ]
    return np.mean([f.interval[0] <= truth(2.0) <= f.interval[1] for f in found])


@pytest.mark.parametrize("shape", CURVES)
@pytest.mark.parametrize("noise", [0.002, 0.006, 0.015])
def test_the_interval_covers_the_truth_at_twice_the_data(shape, noise):
    assert coverage(shape, noise) >= 0.9


def test_a_clean_curve_gives_a_narrow_forecast():
    truth = CURVES["steep"]
    found = forecast(FRACTIONS, truth(FRACTIONS), at=2)
    assert found.f1 == pytest.approx(truth(2), abs=0.003)
    assert not found.too_noisy


def test_noise_and_too_few_points_are_admitted():
    assert forecast(FRACTIONS, [0.5, 0.7, 0.45, 0.72, 0.5, 0.8, 0.55, 0.7], at=2).too_noisy
    assert forecast(FRACTIONS, [0.0] * 8, at=2) is None
    assert forecast([0.3, 0.6, 1], [0.5, 0.6, 0.7], at=2) is None


def test_a_falling_curve_forecasts_no_loss():
    found = forecast(FRACTIONS, 0.7 - 0.01 * FRACTIONS, at=2)
    assert (found.rises, found.f1) == (False, pytest.approx(0.69))  # Its last point.


def test_points_that_fit_by_chance_leave_the_noise_of_the_seeds():
    low, high = forecast(FRACTIONS, CURVES["steep"](FRACTIONS), at=2, noise=0.01).interval
    assert high - low == pytest.approx(2 * 1.96 * 0.01, abs=0.001)
