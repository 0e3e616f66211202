"""A model's output, checked and turned into spans."""

import operator
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from benchmark.corpus.predictions.placing import match_mentions
from benchmark.corpus.reading.mentions import Mention, parse_mentions
from benchmark.corpus.reading.offsets import OffsetRule
from benchmark.corpus.schemes import OUTSIDE, decode, guess_scheme, parse_tag
from benchmark.corpus.text.tokens import join_tokens
from benchmark.corpus.types import Sentence, Span, Unit
from benchmark.problems import BenchError

_EXPECTED = "a list of spans, of tags, or of (text, type), for each sentence"


class Checked(NamedTuple):
    spans: list[tuple[Span, ...]]
    unmatched: list[tuple[str, ...]]
    """By sentence, the types of the entities that were given as text and found no place."""


def checked_spans(
    output: Any, sentences: Sequence[Sentence], model: str, split: str, unit: Unit = "token"
) -> list[tuple[Span, ...]]:
    """The entities that have a place. A score needs the others too, from `checked_output`."""
    return checked_output(output, sentences, model, split, unit).spans


def checked_output(
    output: Any, sentences: Sequence[Sentence], model: str, split: str, unit: Unit
) -> Checked:
    if not isinstance(output, Iterable) or isinstance(output, str):
        raise BenchError(f"{model}.predict must return {_EXPECTED}, not {type(output).__name__}.")
    rows = list(output)
    if len(rows) != len(sentences):
        raise BenchError(
            f"{model}.predict returned {len(rows)} results for {len(sentences)} {split} sentences."
        )
    results: list[list[str] | tuple[Span, ...]] = []
    unmatched = []
    for number, (row, sentence) in enumerate(zip(rows, sentences, strict=True), 1):
        try:
            found, lost = _checked(row, sentence, unit)
        except (ValueError, TypeError) as error:
            opening = " ".join(sentence.tokens[:6])
            raise BenchError(f"{model}, {split} sentence {number} ({opening!r}): {error}") from None
        results.append(found)
        unmatched.append(lost)
    scheme = guess_scheme(tag for tags in results if isinstance(tags, list) for tag in tags)
    spans = [decode(found, scheme) if isinstance(found, list) else found for found in results]
    return Checked(spans, unmatched)


def _checked(
    row: Any, sentence: Sentence, unit: Unit
) -> tuple[list[str] | tuple[Span, ...], tuple[str, ...]]:
    """Tags or spans, and the types of what found no place."""
    if not isinstance(row, Iterable) or isinstance(row, str):
        raise TypeError(f"predict must return {_EXPECTED}, not {row!r}")
    items = list(row)
    if items and all(isinstance(item, str) for item in items):
        if len(items) != len(sentence):
            raise ValueError(f"{len(items)} tags for {len(sentence)} tokens")
        for tag in set(items):
            parse_tag(tag)
        return list(map(str, items)), ()
    spans, mentions = [], []
    for entity in map(_entity, items):
        if isinstance(entity, Span):
            spans.append(entity)
        else:
            mentions.append(entity)
    placed = Sentence(sentence.tokens, tuple(sorted(spans))).spans
    if not mentions:
        return placed, ()
    text, offsets = join_tokens(sentence.tokens, unit)
    placed, lost = match_mentions(sentence.tokens, text, offsets, mentions, OffsetRule(), placed)
    # As in an import, the type O says that something is no entity.
    return tuple(s for s in placed if s.type != OUTSIDE), tuple(k for k in lost if k != OUTSIDE)


def _entity(item: Any) -> Span | Mention:
    if isinstance(item, Span):
        if type(item.start) is type(item.end) is int and type(item.type) is str:
            return item
        item = item.start, item.end, item.type
    match item:
        case Mention():
            return item
        case [start, end, str(kind)]:
            return Span(operator.index(start), operator.index(end), str(kind))
        case dict() | [str(), str()]:
            with suppress(BenchError):
                (mention,) = parse_mentions([item], "")
                if mention.text is not None:  # Offsets alone could count tokens or characters.
                    return mention
    raise TypeError(f"{item!r} is no tag, Span, (start, end, type) or (text, type)")
