"""Character-level corpora: telling them from others, and making them from words."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, chain

from benchmark.corpus.diacritics import letters
from benchmark.corpus.types import Sentence, Unit

_SAMPLED_SENTENCES = 500
_SINGLE_SHARE = 0.95


def guess_unit(sentences: Sequence[Sentence]) -> Unit:
    sample = sentences[:: len(sentences) // _SAMPLED_SENTENCES + 1]
    tokens = [token for sentence in sample for token in sentence.tokens]
    single = sum(len(token) == 1 or len(letters(token)) == 1 for token in tokens)
    return "character" if single >= _SINGLE_SHARE * len(tokens) else "token"


def _place_of_word(locate: Callable[[int], str], starts: Sequence[int], letter: int) -> str:
    return locate(bisect_right(starts, letter) - 1)


def split_characters(sentences: Iterable[Sentence]) -> tuple[Sentence, ...]:
    """Each word becomes its letters, which keep their marks. Spans and POS follow."""
    letters_of = cache(lambda token: letters(token) or [token])

    def split(sentence: Sentence) -> Sentence:
        words = list(map(letters_of, sentence.tokens))
        starts = [0, *accumulate(map(len, words))]
        if starts[-1] == len(words):
            return sentence
        return Sentence(
            tuple(chain.from_iterable(words)),
            tuple(replace(s, start=starts[s.start], end=starts[s.end]) for s in sentence.spans),
            sentence.pos
            and tuple(pos for pos, word in zip(sentence.pos, words, strict=True) for _ in word),
            group=sentence.group,
            line=sentence.line,
            locate=sentence.locate and partial(_place_of_word, sentence.locate, starts),
        )

    return tuple(map(split, sentences))
