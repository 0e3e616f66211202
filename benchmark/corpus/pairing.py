"""Two annotators' versions of the same sentences, side by side and cut into the same tokens."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from benchmark.corpus.tokenize import squeeze
from benchmark.corpus.types import Sentence


class Paired(NamedTuple):
    pairs: list[tuple[Sentence, Sentence]]
    alone: tuple[list[Sentence], list[Sentence]]
    """Each side's sentences that the other lacks."""


def pair_up(first: Sequence[Sentence], second: Sequence[Sentence], by_group: bool) -> Paired:
    """Sentences pair up by their text, whatever their order, spaces and Unicode form."""

    def key(sentence: Sentence) -> tuple[str | None, str]:
        return sentence.group if by_group else None, squeeze("".join(sentence.tokens))

    waiting: defaultdict[object, deque[Sentence]] = defaultdict(deque)
    for sentence in second:
        waiting[key(sentence)].append(sentence)
    pairs, alone = [], []
    for sentence in first:
        if partners := waiting[key(sentence)]:
            pairs.append(_cut_alike(sentence, partners.popleft()))
        else:
            alone.append(sentence)
    left = {id(sentence) for sentences in waiting.values() for sentence in sentences}
    return Paired(pairs, (alone, [sentence for sentence in second if id(sentence) in left]))


def _cut_alike(first: Sentence, second: Sentence) -> tuple[Sentence, Sentence]:
    """A reader splits a word where an entity starts or ends in it, so tokens may differ."""
    if first.tokens == second.tokens:
        return first, second
    edges = [list(accumulate(map(len, map(squeeze, s.tokens)), initial=0)) for s in (first, second)]
    cuts = sorted({*edges[0], *edges[1]})
    text = "".join(map(squeeze, first.tokens))
    tokens = tuple(text[start:end] for start, end in pairwise(cuts))
    number = {cut: index for index, cut in enumerate(cuts)}

    def cut(sentence: Sentence, own: list[int]) -> Sentence:
        spans = tuple(
            replace(span, start=number[own[span.start]], end=number[own[span.end]])
            for span in sentence.spans
            if own[span.start] < own[span.end]
        )
        words = [bisect_right(own, start) - 1 for start in cuts]
        locate = sentence.locate and partial(_place_of_piece, sentence.locate, words)
        return Sentence(tokens, spans, line=sentence.line, locate=locate)

    return cut(first, edges[0]), cut(second, edges[1])


def _place_of_piece(locate: Callable[[int], str], words: Sequence[int], piece: int) -> str:
    return locate(words[piece])
