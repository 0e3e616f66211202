"""What more training data would bring, from a saturating power law through a learning curve.

F1 = a - b·x^(-c). For a fixed exponent c the fit is linear, with an exact Student interval. A
short curve says little about c, so fits over a grid of exponents are averaged by their evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from benchmark.evaluation.significance import LEVEL

FEWEST_FRACTIONS = 4

_EXPONENTS = np.linspace(0.02, 2.0, 34)
# Learning curves mostly have small exponents; the prior halves every 0.35.
_LOG_PRIOR = -2.0 * _EXPONENTS
_WIDEST_USEFUL_INTERVAL = 0.10
_SMALLEST_NOISE = 1e-4


@dataclass(frozen=True)
class Forecast:
    f1: float
    interval: tuple[float, float]
    gain: float
    """Over the fitted F1 at the largest fraction that was measured."""
    gain_interval: tuple[float, float]

    @property
    def too_noisy(self) -> bool:
        low, high = self.gain_interval
        return high - low > _WIDEST_USEFUL_INTERVAL


def forecast(fractions: Sequence[float], f1: Sequence[float], at: float) -> Forecast | None:
    """Extend mean F1 by fraction to the fraction `at`. None when there are too few points."""
    if len(set(fractions)) < FEWEST_FRACTIONS:
        return None
    x, y = np.array(fractions), np.array(f1)
    freedom = len(x) - 2
    # One row per exponent.
    basis = -(np.append(x, [x.max(), at]) ** -_EXPONENTS[:, None])
    basis -= basis[:, :-2].mean(axis=1, keepdims=True)
    known, last, future = basis[:, :-2], basis[:, -2], basis[:, -1]
    spread = (known**2).sum(axis=1)
    slope = known @ y / spread
    squares = ((y - y.mean() - slope[:, None] * known) ** 2).sum(axis=1)
    noise = np.sqrt(squares / freedom).clip(min=_SMALLEST_NOISE)
    log_weights = _LOG_PRIOR - freedom * np.log(noise)
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()

    def summary(
        centres: np.ndarray, leverage: np.ndarray, least: float
    ) -> tuple[float, tuple[float, float]]:
        errors = (noise * np.sqrt(leverage)).clip(min=1e-9)
        tails = np.array([[1 - LEVEL], [1 + LEVEL]]) / 2
        low, high = np.full((2, 1), least), np.ones((2, 1))
        for _ in range(20):
            middle = (low + high) / 2
            below = stdtr(freedom, (middle - centres) / errors) @ weights[:, None] < tails
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return float(np.clip(weights @ centres, least, 1)), (float(low[0, 0]), float(high[1, 0]))

    return Forecast(
        *summary(y.mean() + slope * future, 1 / len(x) + future**2 / spread, 0.0),
        *summary(slope * (future - last), (future - last) ** 2 / spread, -1.0),
    )
