"""Student's t distribution. Importing SciPy's would take a fifth of the time of a stored run."""

from itertools import count
from math import exp, lgamma, log, log1p
from statistics import NormalDist

_PRECISION = 1e-12


def two_sided_p(t: float, freedom: float) -> float:
    """The chance of a value further from zero than `t`. `freedom` need not be whole."""
    if not (ratio := t * t / freedom):
        return 1.0
    # It is the incomplete beta function I_x(a, b), whose fraction converges fast for a small x.
    a, b, x = freedom / 2, 0.5, 1 / (1 + ratio)
    front = exp(b * log(ratio) - (a + b) * log1p(ratio) - _log_beta(a, b))
    if x < (a + 1) / (a + b + 2):
        return front / a / _beta_fraction(a, b, x)
    return 1 - front / b / _beta_fraction(b, a, ratio * x)


def critical_value(level: float, freedom: float) -> float:
    """The t for which -t to t holds the share `level` of the distribution."""
    # The tail is convex, so Newton's steps from the normal's value rise to it and never overshoot.
    t = NormalDist().inv_cdf((1 + level) / 2)
    while True:
        step = (two_sided_p(t, freedom) - (1 - level)) / (2 * _density(t, freedom))
        if step <= _PRECISION * t:
            return t
        t += step


def _density(t: float, freedom: float) -> float:
    shape = -(freedom + 1) / 2 * log1p(t * t / freedom)
    return exp(shape - log(freedom) / 2 - _log_beta(freedom / 2, 0.5))


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The incomplete beta function's continued fraction, 1 + d1/(1 + d2/...), by Lentz's method."""
    value, upper, lower = 1.0, 1.0, 0.0
    for depth in count(1):
        m, is_odd = divmod(depth, 2)
        top = -(a + m) * (a + b + m) if is_odd else m * (b - m)
        term = top * x / ((a + depth - 1) * (a + depth))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        value *= upper * lower
        if is_odd and abs(upper * lower - 1) < _PRECISION:
            break
    return value
