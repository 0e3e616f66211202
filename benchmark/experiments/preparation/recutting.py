"""Sentences that a reader cut from raw text by the fixed rules, cut again as a corpus is."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from benchmark.corpus.tokenize import Offsets, Tokenizer, sentence_at
from benchmark.corpus.types import Sentence


def recut(sentences: Sequence[Sentence], tokenizer: Tokenizer) -> tuple[Sentence, ...]:
    """Each sentence needs its `offsets`. A word is still split where an entity's edge is in it."""
    spelled = list(map(_spelled, sentences))
    found = tokenizer.offsets([text for text, _ in spelled])
    cut = zip(sentences, spelled, found, strict=True)
    return tuple(_recut(sentence, text, old, new) for sentence, (text, old), new in cut)


def _spelled(sentence: Sentence) -> tuple[str, Offsets]:
    """Its text, with a space where the original had a gap, and its tokens' places in that."""
    assert sentence.offsets is not None
    text, offsets, previous_end = "", [], 0
    for token, (start, end) in zip(sentence.tokens, sentence.offsets, strict=True):
        if start > previous_end:
            text += " "
        offsets.append((len(text), len(text) + len(token)))
        text, previous_end = text + token, end
    return text, tuple(offsets)


def _recut(sentence: Sentence, text: str, old: Offsets, new: Offsets) -> Sentence:
    entities = [(old[span.start][0], old[span.end - 1][1]) for span in sentence.spans]
    edges = sorted({edge for entity in entities for edge in entity})
    offsets = tuple(
        piece
        for start, end in new
        for piece in pairwise([start, *(edge for edge in edges if start < edge < end), end])
    )
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    bounds = [(bisect_left(starts, start), bisect_right(ends, end)) for start, end in entities]
    if not offsets or any(start >= end for start, end in bounds):  # It would lose marked text.
        return sentence
    pairs = zip(sentence.spans, bounds, strict=True)
    spans = tuple(replace(span, start=start, end=end) for span, (start, end) in pairs)
    locate = sentence.locate and partial(_place_of_record, sentence.locate)
    tokens = sentence_at(text, offsets).tokens
    return Sentence(tokens, spans, group=sentence.group, line=sentence.line, locate=locate)


def _place_of_record(locate: Callable[[int], str], token: int) -> str:
    return locate(0)
