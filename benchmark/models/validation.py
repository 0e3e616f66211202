"""A model's output, checked and turned into spans."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

from benchmark.corpus.schemes import decode, guess_scheme, parse_tag
from benchmark.corpus.types import Sentence, Span
from benchmark.problems import BenchError

_EXPECTED = "a list of spans, or of tags, for each sentence"


def checked_spans(
    output: Any, sentences: Sequence[Sentence], model: str, split: str
) -> list[tuple[Span, ...]]:
    if not isinstance(output, Iterable) or isinstance(output, str):
        raise BenchError(f"{model}.predict must return {_EXPECTED}, not {type(output).__name__}.")
    rows = list(output)
    if len(rows) != len(sentences):
        raise BenchError(
            f"{model}.predict returned {len(rows)} results for {len(sentences)} {split} sentences."
        )
    results: list[list[str] | tuple[Span, ...]] = []
    for number, (row, sentence) in enumerate(zip(rows, sentences, strict=True), 1):
        try:
            results.append(_checked(row, sentence))
        except (ValueError, TypeError) as error:
            opening = " ".join(sentence.tokens[:6])
            raise BenchError(f"{model}, {split} sentence {number} ({opening!r}): {error}") from None
    scheme = guess_scheme(tag for tags in results if isinstance(tags, list) for tag in tags)
    return [decode(found, scheme) if isinstance(found, list) else found for found in results]


def _checked(row: Any, sentence: Sentence) -> list[str] | tuple[Span, ...]:
    if not isinstance(row, Iterable) or isinstance(row, str):
        raise TypeError(f"predict must return {_EXPECTED}, not {row!r}")
    items = list(row)
    if items and all(isinstance(item, str) for item in items):
        if len(items) != len(sentence):
            raise ValueError(f"{len(items)} tags for {len(sentence)} tokens")
        for tag in set(items):
            parse_tag(tag)
        return list(map(str, items))
    return Sentence(sentence.tokens, tuple(sorted(map(_span, items)))).spans


def _span(item: Any) -> Span:
    if isinstance(item, Span):
        if type(item.start) is type(item.end) is int and type(item.type) is str:
            return item
        item = item.start, item.end, item.type
    if not isinstance(item, tuple | list) or len(item) != 3 or not isinstance(item[2], str):
        raise TypeError(f"{item!r} is no tag, Span or (start, end, type)")
    return Span(operator.index(item[0]), operator.index(item[1]), str(item[2]))
