"""The numbers of a word's parts, and the features that it has wherever it stands."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmark.features.numbering import UNSEEN, Integers, after
from benchmark.features.parts import NGRAMS, WordParts

_WORDS_AT_ONCE = 1000
"""Few enough for their parts to stay in the processor's cache."""

# A model and its annotators meet the same new words, one after the other.
_parts_of = lru_cache(maxsize=8)(WordParts)


class WordNumbers(NamedTuple):
    of_parts: NDArray[np.int32]
    """A row for each of `single_parts`, and a column for each word."""
    of_ngrams: NDArray[np.int32]
    """Those of all words, end to end."""
    ngram_counts: Integers


def single_parts(parts: Iterable[str]) -> list[str]:
    """Those that have one value for a word."""
    return [part for part in parts if part != NGRAMS]


def number_words(
    words: Sequence[str], vocabularies: Mapping[str, dict[str, int]], *, grow: bool = False
) -> WordNumbers:
    """`vocabularies` has one for each part. With `grow`, they must number new values themselves."""

    def numbers(part: str, values: Iterable[str]) -> Iterator[int]:
        known = vocabularies.get(part, {})
        return map(known.__getitem__, values) if grow else map(known.get, values, repeat(UNSEEN))

    def of_some(some: tuple[str, ...]) -> WordNumbers:
        parts = WordParts(some) if grow else _parts_of(some)
        single = single_parts(vocabularies)
        of_parts = chain.from_iterable([numbers(part, parts[part]) for part in single])
        ngrams = parts[NGRAMS] if NGRAMS in vocabularies else [()] * len(some)
        return WordNumbers(
            np.fromiter(of_parts, np.int32).reshape(len(single), len(some)),
            np.fromiter(numbers(NGRAMS, chain.from_iterable(ngrams)), np.int32),
            np.fromiter(map(len, ngrams), np.int64),
        )

    if len(words) <= _WORDS_AT_ONCE:
        return of_some(tuple(words))
    firsts = range(0, len(words), _WORDS_AT_ONCE)
    pieces = [of_some(tuple(words[first : first + _WORDS_AT_ONCE])) for first in firsts]
    return WordNumbers(*(np.concatenate(arrays, axis=-1) for arrays in zip(*pieces, strict=True)))


class WordTemplates:
    """The templates of a word alone, each given as its part and what it is numbered after."""

    def __init__(self, templates: Sequence[tuple[str, int]], parts: Iterable[str]) -> None:
        rows, own = single_parts(parts), [part for part, _ in templates]
        self._rows = np.array([rows.index(part) for part in single_parts(own)], np.intp)
        self._bases = np.array([base for part, base in templates if part != NGRAMS], np.int32)
        self._ngram_base = dict(templates).get(NGRAMS, 0)
        self._before_ngrams = own.index(NGRAMS) if NGRAMS in own else len(own)

    def features(self, numbers: WordNumbers) -> tuple[Integers, NDArray[np.int32]]:
        """Where each word's features start, and all of them, each word's in template order."""
        single, ngrams = numbers.of_parts[self._rows].T, numbers.of_ngrams
        starts = np.zeros(len(single) + 1, np.int64)
        np.add.accumulate(numbers.ngram_counts + len(self._rows), out=starts[1:])
        return starts, self.interleaved(
            after(self._bases, single),
            after(self._ngram_base, ngrams),
            numbers.ngram_counts,
        )

    def interleaved(
        self, single: NDArray[np.int32], of_ngrams: NDArray[np.int32] | int, counts: Integers
    ) -> NDArray[np.int32]:
        """The rows of `single` end to end, with each word's `counts` n-grams in their place."""
        lengths = np.empty((len(counts), 3), np.int64)
        lengths[:] = self._before_ngrams, 0, len(self._rows) - self._before_ngrams
        lengths[:, 1] = counts
        is_middle = np.zeros(lengths.shape, bool)
        is_middle[:, 1] = True
        is_ngram = is_middle.repeat(lengths.ravel())
        found = np.empty(len(is_ngram), np.int32)
        found[is_ngram] = of_ngrams
        found[~is_ngram] = single.ravel()
        return found
