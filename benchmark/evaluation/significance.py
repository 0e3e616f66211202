"""Intervals and paired tests that cover both the test sentences and the seeds.

The variance of a mean F1 is a bootstrap variance over sentences plus s²/n over seeds. Since a
few seeds give a poor s², the statistic is referred to Student's t with Welch–Satterthwaite
degrees of freedom.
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


@dataclass(frozen=True)
class Estimate:
    """A value with independent parts of variance, each with its degrees of freedom."""

    value: float
    variances: tuple[tuple[float, int], ...]

    @property
    def _error(self) -> float:
        return float(np.sqrt(sum(variance for variance, _ in self.variances)))

    @property
    def _freedom(self) -> float:
        return self._error**4 / sum(v**2 / freedom for v, freedom in self.variances)

    @property
    def interval(self) -> tuple[float, float]:
        reach = self._error and self._error * float(stdtrit(self._freedom, (1 + LEVEL) / 2))
        return self.value - reach, self.value + reach

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of zero."""
        if not self._error:
            return 1.0 if abs(self.value) < 1e-12 else 0.0
        return float(2 * stdtr(self._freedom, -abs(self.value) / self._error))


@dataclass(frozen=True)
class Resampled:
    """One system's F1 by seed, and its mean over seeds on each resample of the sentences."""

    by_seed: NDArray[np.float64]
    by_resample: NDArray[np.float64]
    sentences: int

    @property
    def seed_variance(self) -> tuple[tuple[float, int], ...]:
        seeds = len(self.by_seed)
        return ((float(self.by_seed.var(ddof=1)) / seeds, seeds - 1),) if seeds > 1 else ()

    def _sentence_variance(self, values: NDArray[np.float64]) -> tuple[float, int]:
        freedom = max(self.sentences - 1, 1)
        variance = float(values.var()) * self.sentences / freedom
        return (variance if variance > 1e-24 else 0.0), freedom

    def interval(self) -> tuple[float, float]:
        variances = (self._sentence_variance(self.by_resample), *self.seed_variance)
        low, high = Estimate(float(self.by_seed.mean()), variances).interval
        return max(low, 0.0), min(high, 1.0)

    def minus(self, other: "Resampled") -> Estimate:
        paired = self._sentence_variance(self.by_resample - other.by_resample)
        return Estimate(
            float(self.by_seed.mean() - other.by_seed.mean()),
            (paired, *self.seed_variance, *other.seed_variance),
        )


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
    return [
        Resampled(np.array([run.total.f1 for run in system]), values.mean(axis=1), sentences)
        for system, values in zip(systems, by_system, strict=True)
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values for being asked together."""
    adjusted = [0.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted
