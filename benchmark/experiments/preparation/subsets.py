"""The parts of train that the points of a curve get. They are nested, and alike for all models."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from benchmark.corpus import splitting
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Unit, entity_types
from benchmark.models.catalogue import CRF
from benchmark.models.protocol import Context

CHOICE_VERSION = ["1", CRF.version]
"""Part of the key of runs on chosen sentences: raise the first when the choice changes."""

# The rounds never depend on a curve's points, so that each point can be repeated alone.
_FIRST_ROUND = 0.005
_GROWTH = 1.3


@dataclass
class Subsets:
    trains: Sequence[Sentences]
    way: str | None
    """The value of `--select`. With one, shares count tokens; without, sentences."""
    unit: Unit
    prepared: Callable[[int], Sentences]
    """Gives a fit's train split as a model gets it."""
    _orders: dict[tuple[int, int], tuple[list[int], Iterator[list[int]]]] = field(
        default_factory=dict
    )
    """By fit and seed: the sentences that are taken so far, and the rounds to come."""

    @property
    def needs_training(self) -> bool:
        return self.way == "uncertain"

    def of(self, fit: int, fraction: float, seed: int) -> list[int]:
        """Indexes in one train split."""
        train = self.trains[fit]
        if fraction in (0, 1):
            return list(range(len(train) if fraction else 0))
        order, rounds = self._orders.setdefault((fit, seed), ([], self._rounds(fit, seed)))
        tokens = fraction * sum(map(len, train))
        while len(order) < len(train) and sum(len(train[index]) for index in order) <= tokens:
            order += next(rounds)
        if self.way is None:
            return sorted(order[: splitting.subset_size(len(train), fraction)])
        return sorted(_first_tokens(train, order, tokens))

    def mean_size(self, fraction: float, seed: int) -> int:
        sizes = [len(self.of(fit, fraction, seed)) for fit in range(len(self.trains))]
        return round(sum(sizes) / len(sizes))

    def _rounds(self, fit: int, seed: int) -> Iterator[list[int]]:
        at_random = splitting.subset_order(self.trains[fit], seed)
        if self.needs_training:
            # Not every model gets POS, and all must get the same sentences.
            prepared = tuple(replace(sentence, pos=None) for sentence in self.prepared(fit))
            yield from _by_uncertainty(prepared, at_random, Context(seed, self.unit))
        else:
            yield at_random


def _first_tokens(train: Sentences, order: Sequence[int], tokens: float) -> Sequence[int]:
    """The first sentences that hold at most so many tokens together, and at least one."""
    ends = list(accumulate(len(train[index]) for index in order))
    return order[: max(1, bisect_right(ends, tokens))]


def _by_uncertainty(
    train: Sentences, at_random: list[int], context: Context
) -> Iterator[list[int]]:
    """Each round's sentences. The model that chooses sees only the labels of earlier rounds."""
    from benchmark.models.crf.model import fitted_crf
    from benchmark.models.opinions import opinion_of
    from benchmark.models.uncertainty import doubts, most_doubtful

    labelled: set[int] = set()
    budget = _FIRST_ROUND * sum(map(len, train))
    while pool := [index for index in at_random if index not in labelled]:
        known = [train[index] for index in sorted(labelled)]
        best_first = iter(pool)
        if entity_types(known):
            model = fitted_crf(known, context)
            text = [train[index].unlabelled() for index in pool]
            doubt = doubts(opinion_of(model, "crf", text, model.labels), model.labels, text)
            best_first = (pool[place] for place, _ in most_doubtful(text, doubt))
        picked, room = [], budget - sum(map(len, known))
        for index in best_first:
            picked.append(index)
            if (room := room - len(train[index])) <= 0:
                break
        yield picked
        labelled.update(picked)
        budget *= _GROWTH
