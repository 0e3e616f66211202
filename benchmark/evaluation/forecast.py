"""What more training data would bring, from a saturating power law through a learning curve.

F1 = a - b·x^(-c), which is linear for a fixed exponent c. A short curve says little about c, so
the forecast averages a grid of exponents by their evidence, and its interval spans every curve
that an F test does not reject (the profile interval). What more data brings is the fitted curve's
gain, which is added to the last measured point: a lucky last point then forecasts no loss.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from benchmark.evaluation.significance import LEVEL
from benchmark.evaluation.student import critical_value

FEWEST_FRACTIONS = 4

_EXPONENTS = np.linspace(0.01, 2.5, 250)
# Learning curves mostly have small exponents; the prior halves every 0.35.
_LOG_PRIOR = -2.0 * _EXPONENTS
_WIDEST_USEFUL_INTERVAL = 0.12
_SMALLEST_NOISE = 1e-4


@dataclass(frozen=True)
class Forecast:
    f1: float
    interval: tuple[float, float]
    too_noisy: bool
    rises: bool
    """If not, the points show no gain from more data, and `f1` is the last of them."""


def forecast(
    fractions: Sequence[float], f1: Sequence[float], at: float, noise: float = 0.0
) -> Forecast | None:
    """Extend mean F1 by fraction to the fraction `at`. None for too few or equal points.

    `noise` is a mean's standard error over seeds. A few points may lie on one curve by chance,
    and the interval is still no narrower than that allows.
    """
    if len(set(fractions)) < FEWEST_FRACTIONS or len(set(f1)) == 1:
        return None
    x, y = np.array(fractions), np.array(f1)
    # One row per exponent.
    basis = -(np.append(x, [x.max(), at]) ** -_EXPONENTS[:, None])
    basis -= basis[:, :-2].mean(axis=1, keepdims=True)
    known, last, future = basis[:, :-2], basis[:, -2], basis[:, -1]
    spread = (known**2).sum(axis=1)
    slope = known @ y / spread
    squares = ((y - y.mean() - slope[:, None] * known) ** 2).sum(axis=1)
    squares += _SMALLEST_NOISE**2
    log_weights = _LOG_PRIOR - (len(x) - 2) / 2 * np.log(squares)
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    freedom = len(x) - 3
    slack = squares.min() * (1 + critical_value(LEVEL, freedom) ** 2 / freedom) - squares
    plausible = slack >= 0

    def summary(
        centres: np.ndarray, leverage: np.ndarray, least: float
    ) -> tuple[float, tuple[float, float]]:
        reach = np.sqrt((slack * leverage)[plausible])
        ends = (centres[plausible] - reach).min(), (centres[plausible] + reach).max()
        value, low, high = np.clip([np.clip(weights @ centres, *ends), *ends], least, 1).tolist()
        return value, (low, high)

    _, (low, high) = summary(y.mean() + slope * future, 1 / len(x) + future**2 / spread, 0.0)
    gain, (least, most) = summary(slope * (future - last), (future - last) ** 2 / spread, -1.0)
    reached = min(1.0, float(y[x.argmax()]) + max(gain, 0.0))
    reach = NormalDist().inv_cdf((1 + LEVEL) / 2) * noise
    interval = max(0.0, min(low, reached - reach)), min(1.0, max(high, reached + reach))
    too_noisy = most - least > _WIDEST_USEFUL_INTERVAL
    return Forecast(reached, interval, too_noisy, rises=bool(weights @ slope > 0))
