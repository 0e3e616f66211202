"""Intervals and paired tests that cover both the test sentences and the seeds.

The variance of a mean F1 is a bootstrap variance over sentences plus s²/n over seeds. Since a
few seeds give a poor s², the statistic is referred to Student's t with Welch–Satterthwaite
degrees of freedom. Too few sentences, or values that never vary, give no interval or p-value.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from benchmark.evaluation.scores import Evaluation

LEVEL = 0.95
DEFAULT_RESAMPLES = 2000

_CELLS_AT_ONCE = 1 << 18
_ROUNDING_NOISE = 1e-24

Variances = tuple[tuple[float, int], ...]
"""Independent parts of a variance, each with its degrees of freedom."""


@dataclass(frozen=True)
class Estimate:
    """A value and its variance. Without any variance, it has no interval and no p-value."""

    value: float
    variances: Variances

    @property
    def _error(self) -> float:
        variance = sum(variance for variance, _ in self.variances)
        return float(np.sqrt(variance)) if variance > _ROUNDING_NOISE else 0.0

    @property
    def _freedom(self) -> float:
        return self._error**4 / sum(v**2 / freedom for v, freedom in self.variances)

    @property
    def interval(self) -> tuple[float, float] | None:
        if not self._error:
            return None
        reach = self._error * float(stdtrit(self._freedom, (1 + LEVEL) / 2))
        return self.value - reach, self.value + reach

    @property
    def p_value(self) -> float | None:
        """The two-sided p-value against a true value of zero."""
        if not self._error:
            return None
        return float(2 * stdtr(self._freedom, -abs(self.value) / self._error))


@dataclass(frozen=True)
class Resampled:
    """One system's F1 by seed, and its mean over seeds on each resample of the sentences."""

    by_seed: NDArray[np.float64]
    by_resample: NDArray[np.float64]
    sentences: int
    enough_sentences: bool

    @property
    def seed_variance(self) -> Variances:
        seeds = len(self.by_seed)
        return ((float(self.by_seed.var(ddof=1)) / seeds, seeds - 1),) if seeds > 1 else ()

    def interval(self) -> tuple[float, float] | None:
        bounds = self._estimate(self.by_seed.mean(), self.by_resample, self.seed_variance).interval
        return bounds and (max(bounds[0], 0.0), min(bounds[1], 1.0))

    def minus(self, other: "Resampled") -> Estimate:
        return self._estimate(
            self.by_seed.mean() - other.by_seed.mean(),
            self.by_resample - other.by_resample,
            self.seed_variance + other.seed_variance,
        )

    def _estimate(
        self, value: float, by_resample: NDArray[np.float64], seed_variances: Variances
    ) -> Estimate:
        if not self.enough_sentences:
            return Estimate(float(value), ())
        variance = float(by_resample.var()) * self.sentences / (self.sentences - 1)
        return Estimate(float(value), ((variance, self.sentences - 1), *seed_variances))


def resample(
    systems: Sequence[Sequence[Evaluation]], resamples: int = DEFAULT_RESAMPLES
) -> list[Resampled]:
    """Bootstrap every run of every system on the same draws of test sentences."""
    runs = [run for system in systems for run in system]
    columns = [np.add(run.gold, run.predicted) for run in runs] + [run.correct for run in runs]
    # Sums of counts are whole numbers, which float32 holds exactly on every machine.
    counts = np.array(columns, np.float32).T
    sentences = len(counts)
    random = np.random.RandomState(0)
    at_once = max(1, _CELLS_AT_ONCE // sentences)
    sums = []
    for done in range(0, resamples, at_once):
        rows = min(at_once, resamples - done)
        draws = (random.random_sample((rows, sentences)) * sentences).astype(np.intp)
        draws += np.arange(rows)[:, None] * sentences
        times = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
        sums.append(times.astype(np.float32) @ counts)
    entities, correct = np.split(np.concatenate(sums).astype(np.float64), 2, axis=1)
    f1 = 2 * correct / entities.clip(min=1)
    by_system = np.split(f1, np.cumsum([len(system) for system in systems])[:-1], axis=1)
    size = sentences, runs[0].enough_sentences
    return [
        Resampled(np.array([run.total.f1 for run in system]), values.mean(axis=1), *size)
        for system, values in zip(systems, by_system, strict=True)
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction of p-values for being tested together."""
    adjusted = [0.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted
