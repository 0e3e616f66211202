"""Intervals and paired tests that cover both the test sentences and the seeds.

The variance of a mean F1 is a bootstrap variance over sentences plus s²/n over seeds. Since a
few seeds give a poor s², the statistic is referred to Student's t with Welch–Satterthwaite
degrees of freedom. Too few sentences, or values that never vary, give no interval or p-value.
A mean over test sets adds up their variances: it is about these test sets, not about others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt
from statistics import fmean
from typing import TYPE_CHECKING

from benchmark.evaluation import student
from benchmark.evaluation.scores import Evaluation

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

LEVEL = 0.95
DEFAULT_RESAMPLES = 2000

_CELLS_AT_ONCE = 1 << 15
_MOST_CELLS_KEPT = 1 << 21
_MANY_SETS, _MOST_SETS = 10, 0.75
_ROUNDING_NOISE = 1e-24

Variance = tuple[float, int]
"""A variance and its degrees of freedom."""


@dataclass(frozen=True)
class Estimate:
    """A value and its variance. Without any variance, it has no interval and no p-value."""

    value: float
    variances: Sequence[Variance]
    """Its independent parts."""

    @property
    def _error(self) -> float:
        variance = sum(variance for variance, _ in self.variances)
        return sqrt(variance) if variance > _ROUNDING_NOISE else 0.0

    @property
    def _freedom(self) -> float:
        return self._error**4 / sum(v**2 / freedom for v, freedom in self.variances)

    @property
    def interval(self) -> tuple[float, float] | None:
        if not self._error:
            return None
        reach = self._error * student.critical_value(LEVEL, self._freedom)
        return self.value - reach, self.value + reach

    @property
    def p_value(self) -> float | None:
        """The two-sided p-value against a true value of zero."""
        if not self._error:
            return None
        return student.two_sided_p(self.value / self._error, self._freedom)


@dataclass(frozen=True)
class Spread:
    """How one system's F1 on one test set varies."""

    by_seed: Sequence[float]
    over_sentences: Variance | None
    """Of its mean over seeds. None if there is only one sentence."""
    enough_sentences: bool = True
    """Whether enough of them hold an entity for an interval of its own."""

    @property
    def f1(self) -> float:
        return fmean(self.by_seed)


@dataclass(frozen=True)
class Resampled:
    """One system's F1 by seed, and its mean over seeds on each resample of the sentences."""

    by_seed: Sequence[float]
    by_resample: "NDArray[np.float64]"
    sentences: int
    enough_sentences: bool

    @property
    def spread(self) -> Spread:
        return Spread(self.by_seed, self.variance_of(self.by_resample), self.enough_sentences)

    def variance_of(self, by_resample: "NDArray[np.float64]") -> Variance | None:
        """Of any figure that was taken on the same resamples."""
        if self.sentences < 2:
            return None
        return float(by_resample.var()) * self.sentences / (self.sentences - 1), self.sentences - 1

    def minus(self, other: "Resampled") -> Estimate:
        return mean_difference([self], [other])


def mean_interval(spreads: Sequence[Spread]) -> tuple[float, float] | None:
    """The interval of one system's mean F1 over one or more test sets."""
    if not _are_enough(spreads):
        return None
    by_seed = [spread.by_seed for spread in spreads]
    variances = _variances([spread.over_sentences for spread in spreads], [by_seed])
    bounds = Estimate(fmean(spread.f1 for spread in spreads), variances).interval
    return bounds and (max(bounds[0], 0.0), min(bounds[1], 1.0))


def mean_difference(first: Sequence[Resampled], second: Sequence[Resampled]) -> Estimate:
    """One system's F1 less another's, as a mean over test sets. Each has an item for each set."""
    pairs = list(zip(first, second, strict=True))
    over_sentences = [a.variance_of(a.by_resample - b.by_resample) for a, b in pairs]
    by_seed = [[found.by_seed for found in system] for system in (first, second)]
    value = fmean(fmean(a.by_seed) - fmean(b.by_seed) for a, b in pairs)
    return Estimate(value, _variances(over_sentences, by_seed) if _are_enough(first) else [])


def _are_enough(sets: Sequence[Spread | Resampled]) -> bool:
    """Whether a mean has an interval. A few small sets among many hardly touch its variance."""
    large = sum(one.enough_sentences for one in sets)
    return large == len(sets) or large >= max(_MANY_SETS, _MOST_SETS * len(sets))


def _variances(
    over_sentences: Sequence[Variance | None], systems: Sequence[Sequence[Sequence[float]]]
) -> list[Variance]:
    """The parts of the variance of a mean over test sets. `systems` has F1 by set and seed."""
    if None in over_sentences:
        return []
    sets = len(over_sentences)
    parts = [(variance / sets**2, freedom) for variance, freedom in filter(None, over_sentences)]
    for by_set in systems:
        apart = [(v / sets**2, freedom) for f1 in by_set for v, freedom in _over_seeds(f1)]
        # One fit may be scored on every set, as in zero-shot runs, so that a seed's luck does not
        # average out. The seeds' own means over the sets show that, and the larger part counts.
        together = _over_seeds([fmean(one_seed) for one_seed in zip(*by_set, strict=False)])
        parts += max(apart, together, key=lambda found: sum(variance for variance, _ in found))
    return parts


def _over_seeds(f1: Sequence[float]) -> list[Variance]:
    """The variance of a mean over seeds, unless there is only one."""
    mean, seeds = fmean(f1), len(f1)
    squares = sum((value - mean) ** 2 for value in f1)
    return [(squares / (seeds - 1) / seeds, seeds - 1)] if seeds > 1 else []


def _new_draws(sentences: int, resamples: int) -> Iterator["NDArray[np.float32]"]:
    """How often each sentence is drawn in each resample, for a few resamples at a time."""
    import numpy as np

    random = np.random.RandomState(0)
    at_once = max(1, _CELLS_AT_ONCE // sentences)
    for done in range(0, resamples, at_once):
        rows = min(at_once, resamples - done)
        draws = (random.random_sample((rows, sentences)) * sentences).astype(np.intp)
        draws += np.arange(rows)[:, None] * sentences
        times = np.bincount(draws.ravel(), minlength=draws.size)
        yield times.reshape(draws.shape).astype(np.float32)


@lru_cache(maxsize=4)
def _kept_draws(sentences: int, resamples: int) -> list["NDArray[np.float32]"]:
    """Drawing takes most of the time, and most test sets of a suite have one size."""
    return list(_new_draws(sentences, resamples))


def resample(
    systems: Sequence[Sequence[Evaluation]], resamples: int = DEFAULT_RESAMPLES
) -> list[Resampled]:
    """Bootstrap every run of every system on the same draws of test sentences."""
    import numpy as np

    runs = [run for system in systems for run in system]
    columns = [np.add(run.gold, run.predicted) for run in runs] + [run.correct for run in runs]
    # Sums of counts are whole numbers, which float32 holds exactly on every machine.
    counts = np.array(columns, np.float32).T
    sentences = len(counts)
    draws = _kept_draws if sentences * resamples <= _MOST_CELLS_KEPT else _new_draws
    sums = [times @ counts for times in draws(sentences, resamples)]
    entities, correct = np.split(np.concatenate(sums).astype(np.float64), 2, axis=1)
    f1 = 2 * correct / entities.clip(min=1)
    by_system = np.split(f1, np.cumsum([len(system) for system in systems])[:-1], axis=1)
    size = sentences, runs[0].enough_sentences
    return [
        Resampled([run.total.f1 for run in system], values.mean(axis=1), *size)
        for system, values in zip(systems, by_system, strict=True)
    ]


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction of p-values for being tested together. None is no test, and stays."""
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p_value, index) in enumerate(tested):
        floor = adjusted[index] = max(floor, min(1.0, (len(tested) - rank) * p_value))
    return adjusted
