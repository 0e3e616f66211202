"""A fitted chain's scores for text to be tagged, be it one sentence or a million."""

import threading
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.types import Sentence
from benchmark.features.encoder import FeatureEncoder, layer_values
from benchmark.features.numbering import growing, look_up
from benchmark.features.parts import WORD
from benchmark.features.words import number_words, single_parts
from benchmark.linear_chain import kernel
from benchmark.linear_chain.context import ContextTemplates
from benchmark.linear_chain.kernel import Floats

_REMEMBERED_BYTES = 1 << 25
_BYTES_OF_A_WORD = 130
"""For its text and its place in a dict."""


class ScoreLookUp:
    """Remembers the words that it meets, since taking one apart is most of the work.

    A token's score is the sum over the features that `FeatureEncoder.encode` gives, in that order.
    """

    def __init__(self, encoder: FeatureEncoder, weights: Floats) -> None:
        self._weights = weights
        self._of_words = encoder.word_vocabularies()
        self._of_layers = {p: v for p, v in encoder.vocabularies.items() if p not in self._of_words}
        in_context = {part for template in encoder.context_templates() for part, _ in template}
        parts = single_parts(self._of_words)
        self._kept_parts = [row for row, part in enumerate(parts) if part in in_context]
        columns = [*(parts[row] for row in self._kept_parts), *self._of_layers]
        self._word_templates = encoder.word_templates()
        self._context_templates = ContextTemplates(encoder, columns)
        self._word_bytes = _BYTES_OF_A_WORD + 4 * (weights.shape[1] + len(self._kept_parts))
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._rows = growing()
        self._described = 0
        # For each word: the score of its own features, and the numbers of the parts in context.
        self._scores = np.empty((0, self._weights.shape[1]), np.float32)
        self._numbers = np.empty((0, len(self._kept_parts)), np.int32)

    def scores(self, sentences: Sequence[Sentence]) -> Floats:
        scores, numbers = self._of_tokens(sentences)
        if self._of_layers:
            layers = [
                look_up(known, list(layer_values(sentences, layer)))
                for layer, known in self._of_layers.items()
            ]
            numbers = np.concatenate([numbers, np.array(layers, np.int32).T], axis=1)
        lengths = np.array([len(sentence.tokens) for sentence in sentences], np.int64)
        context = self._context_templates.features(np.ascontiguousarray(numbers), lengths)
        starts = np.arange(len(context) + 1, dtype=np.int64) * context.shape[1]
        kernel.add_features(scores, starts, context.ravel(), self._weights)
        return scores

    def _of_tokens(self, sentences: Sequence[Sentence]) -> tuple[Floats, NDArray[np.int32]]:
        with self._lock:
            rows = np.fromiter(map(self._rows.__getitem__, layer_values(sentences, WORD)), np.intp)
            if len(self._rows) > self._described:
                self._describe_new_words()
            found = self._scores.take(rows, axis=0), self._numbers.take(rows, axis=0)
            if self._described * self._word_bytes > _REMEMBERED_BYTES:
                self._forget()
        return found

    def _describe_new_words(self) -> None:
        first, end = self._described, len(self._rows)
        if end > len(self._scores):
            rows = max(end, 4 * first)
            self._scores, self._numbers = _longer(self._scores, rows), _longer(self._numbers, rows)
        new = list(islice(reversed(self._rows), end - first))[::-1]
        numbers = number_words(new, self._of_words)
        self._numbers[first:end] = numbers.of_parts[self._kept_parts].T
        scores = self._scores[first:end]
        scores.fill(0)
        kernel.add_features(scores, *self._word_templates.features(numbers), self._weights)
        self._described = end


def _longer(table: NDArray[Any], rows: int) -> NDArray[Any]:
    """The new rows take no memory until they are written."""
    longer = np.empty((rows, table.shape[1]), table.dtype)
    longer[: len(table)] = table
    return longer
