"""Sentences cut into other tokens, with their entities kept: into characters, or as a corpus is."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, chain

from benchmark.corpus.text.marks import letters
from benchmark.corpus.text.tokens import (
    Offsets,
    Tokenizer,
    characters_of,
    cut_at,
    tokens_within,
)
from benchmark.corpus.types import Place, Sentence, Span, Unit

_SAMPLED_SENTENCES = 500
_SINGLE_SHARE = 0.95


def guess_unit(sentences: Sequence[Sentence]) -> Unit:
    sample = sentences[:: len(sentences) // _SAMPLED_SENTENCES + 1]
    tokens = [token for sentence in sample for token in sentence.tokens]
    single = sum(len(token) == 1 or len(letters(token)) == 1 for token in tokens)
    return "character" if single >= _SINGLE_SHARE * len(tokens) else "token"


def split_tokens(sentence: Sentence, pieces: Sequence[Sequence[str]]) -> Sentence:
    """The sentence with each token replaced by its `pieces`, which inherit what it had."""
    starts = [0, *accumulate(map(len, pieces))]
    words = [word for word, own in enumerate(pieces) for _ in own]

    def inherited(values: Sequence[str]) -> tuple[str, ...]:
        return tuple(values[word] for word in words)

    spans = tuple(
        Span(starts[span.start], starts[span.end], span.type, span.repaired)
        for span in sentence.spans
        if starts[span.start] < starts[span.end]
    )
    return Sentence(
        tuple(chain.from_iterable(pieces)),
        spans,
        sentence.pos and inherited(sentence.pos),
        {name: inherited(values) for name, values in sentence.hints.items()},
        group=sentence.group,
        line=sentence.line,
        locate=sentence.locate and partial(_place_of_piece, sentence.locate, words),
    )


def _place_of_piece(locate: Callable[[int], Place], words: Sequence[int], piece: int) -> Place:
    return locate(words[piece])


def split_characters(sentences: Iterable[Sentence]) -> tuple[Sentence, ...]:
    """Each word becomes its letters, which keep their marks."""
    letters_of = cache(lambda token: letters(token) or [token])

    def split(sentence: Sentence) -> Sentence:
        words = list(map(letters_of, sentence.tokens))
        return sentence if sum(map(len, words)) == len(words) else split_tokens(sentence, words)

    return tuple(map(split, sentences))


def recut(sentences: Sequence[Sentence], tokenizer: Tokenizer) -> tuple[Sentence, ...]:
    """Sentences that a reader cut from raw text by the fixed rules, cut again by `tokenizer`.

    Each needs its `offsets`. A word is still split where an entity's edge is in it.
    """
    spelled = list(map(_spelled, sentences))
    found = tokenizer.offsets([text for text, _ in spelled])
    cut = zip(sentences, spelled, found, strict=True)
    return tuple(_recut(s, text, old, new, tokenizer) for s, (text, old), new in cut)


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


def _recut(
    sentence: Sentence, text: str, old: Offsets, new: Offsets, tokenizer: Tokenizer
) -> Sentence:
    entities = [characters_of(old, span.start, span.end) for span in sentence.spans]
    offsets = cut_at(new, sorted({edge for entity in entities for edge in entity}))
    bounds = [tokens_within(offsets, start, end) for start, end in entities]
    if not offsets or any(start >= end for start, end in bounds):  # It would lose marked text.
        return sentence
    pairs = zip(sentence.spans, bounds, strict=True)
    spans = tuple(replace(span, start=start, end=end) for span, (start, end) in pairs)
    locate = sentence.locate and partial(_place_of_record, sentence.locate)
    tokens = tokenizer.sentence(text, offsets).tokens
    return Sentence(tokens, spans, group=sentence.group, line=sentence.line, locate=locate)


def _place_of_record(locate: Callable[[int], Place], token: int) -> Place:
    return locate(0)
