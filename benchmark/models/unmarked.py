"""Training sentences, now and then without their diacritics, as people often type them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.text.marks import change_diacritics
from benchmark.corpus.types import Sentence


class TrainingSpellings:
    """`sentences` are those of train, and then a copy without marks of each that has any."""

    def __init__(self, train: Sequence[Sentence], unmarked_share: float) -> None:
        bare = change_diacritics(train, "strip-all") if unmarked_share else ()
        self._marked = [i for i, copy in enumerate(bare) if copy.tokens != train[i].tokens]
        self.count, self._share = len(train), unmarked_share
        copies = (bare[index] for index in self._marked)
        annotated = (replace(s.unmarked, spans=s.spans) if s.unmarked else s for s in copies)
        self.sentences = [*train, *annotated]

    def draw(self, random: np.random.RandomState) -> NDArray[np.int64]:
        """For one epoch, the place in `sentences` of one spelling of each sentence of train."""
        chosen = np.arange(self.count, dtype=np.int64)
        copies = np.flatnonzero(random.random_sample(len(self._marked)) < self._share)
        chosen[np.array(self._marked, np.int64)[copies]] = self.count + copies
        return chosen
