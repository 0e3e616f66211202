"""A fitted encoder's features for text to be tagged, be it one sentence or a million."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, repeat

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.types import Sentence
from benchmark.features.encoder import (
    BOUNDARY,
    UNSEEN,
    FeatureArrays,
    FeatureEncoder,
    Numbers,
    is_of_word,
    layer_of,
    layer_values,
    numbering,
)
from benchmark.features.parts import NGRAMS, WORD, WordParts
from benchmark.linear_chain.context import ContextTemplates

_MOST_REMEMBERED = 200_000
_WORDS_AT_ONCE = 2000
_NOT_NEEDED = np.zeros(0, np.uint8)

_Packed = dict[str, bytes]
"""Each value's number. Numbers are held as the bytes of int32s, which join into an array."""
_Known = tuple[bytes, bytes]
"""A value's number in each part that is used in context; and its features as a word alone."""
_UNSEEN = np.int32(UNSEEN).tobytes()

# A model and its annotators meet the same new words, one after the other.
_parts_of = lru_cache(maxsize=8)(WordParts)


class FeatureLookUp:
    """Remembers the words that it meets, since taking one apart is most of the work.

    It gives a token the features that `FeatureEncoder.encode` gives, in the same order, but for
    those of a word alone that training did not see.
    """

    def __init__(self, encoder: FeatureEncoder) -> None:
        self._of_word: list[tuple[str, _Packed]] = []
        self._in_context: dict[str, dict[str, _Packed]] = {WORD: {}}
        for template, base in zip(encoder.templates, encoder.bases(), strict=True):
            for part, _ in template:
                values = encoder.vocabularies[part]
                if is_of_word(template):
                    self._of_word.append((part, _numbered(values, base + BOUNDARY + 1)))
                elif part not in (of_layer := self._in_context.setdefault(layer_of(part), {})):
                    of_layer[part] = _numbered(values, BOUNDARY + 1)
        self._known: dict[str, dict[str, _Known]] = {layer: {} for layer in self._in_context}
        self._templates = ContextTemplates(encoder, list(chain(*self._in_context.values())))

    def encode(self, sentences: Sequence[Sentence]) -> FeatureArrays:
        layers = {layer: self._look_up(layer, sentences) for layer in self._in_context}
        columns = [
            _unpacked([one[0] for one in known]).reshape(len(known), len(parts))[indexes]
            for (known, indexes), parts in zip(
                layers.values(), self._in_context.values(), strict=True
            )
        ]
        words, indexes = layers[WORD]
        of_words = [one[1] for one in words]
        lengths = np.array([len(sentence.tokens) for sentence in sentences], np.int64)
        byte_starts = np.fromiter(accumulate(map(len, of_words), initial=0), np.int64)
        return FeatureArrays(
            indexes.astype(np.int32),
            byte_starts // len(_UNSEEN),
            _unpacked(of_words),
            _NOT_NEEDED,
            self._templates.features(np.concatenate(columns, axis=1), lengths),
            _NOT_NEEDED,
        )

    def _look_up(self, layer: str, sentences: Sequence[Sentence]) -> tuple[list[_Known], Numbers]:
        """What is known of each distinct value, and the index of each token's."""
        values, indexes = numbering(layer_values(sentences, layer))
        known = self._known[layer]
        if len(known) > _MOST_REMEMBERED:  # A new dict, since another thread may be reading.
            known = self._known[layer] = {}
        new = tuple([value for value in values if value not in known])
        for first in range(0, len(new), _WORDS_AT_ONCE):
            some = new[first : first + _WORDS_AT_ONCE]
            known.update(zip(some, self._describe(layer, some), strict=False))
        return list(map(known.__getitem__, values)), indexes

    def _describe(self, layer: str, values: tuple[str, ...]) -> Iterator[_Known]:
        if layer != WORD:
            numbers = self._in_context[layer][layer]
            return ((numbers.get(value, _UNSEEN), b"") for value in values)
        parts = _parts_of(values)
        in_context = [
            list(map(numbers.get, parts[part], repeat(_UNSEEN)))
            for part, numbers in self._in_context[WORD].items()
        ]
        # A feature that training did not see has no weights, and is left out.
        of_word = [
            [b"".join(map(numbers.get, grams, repeat(b""))) for grams in parts[part]]
            if part == NGRAMS
            else list(map(numbers.get, parts[part], repeat(b"")))
            for part, numbers in self._of_word
        ]
        return zip(_by_row(in_context), _by_row(of_word), strict=False)


def _numbered(values: Collection[str], first: int) -> _Packed:
    numbers = np.arange(first, first + len(values), dtype=np.int32)
    return dict(zip(values, numbers.view("V4").tolist(), strict=True))


def _by_row(columns: Sequence[list[bytes]]) -> Iterator[bytes]:
    return map(b"".join, zip(*columns, strict=True)) if columns else repeat(b"")


def _unpacked(rows: Sequence[bytes]) -> NDArray[np.int32]:
    return np.frombuffer(bytearray().join(rows), np.int32)
