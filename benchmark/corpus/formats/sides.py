"""One side of a score, gold or predicted, and reading it from Python objects."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise
from numbers import Integral
from typing import Any

from benchmark.corpus.formats.decoding import decode_column
from benchmark.corpus.formats.parsed import Column, Distinct
from benchmark.corpus.formats.records import UNKNOWN_TOKEN
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.types import Corpus, Note, Sentence, Span
from benchmark.problems import BenchError

_EXPECTED = "Give a list of tags for each sentence, as in [['B-PER', 'O'], ['O']], or Sentences."


@dataclass(frozen=True)
class Side:
    name: str
    sentences: Sequence[Sentence]
    notes: list[Note] = field(default_factory=list)
    is_iob1: bool = False
    is_cut: bool = False
    """Its tokens were cut from raw text, at the edges of its entities too."""
    has_tokens: bool = True
    """Otherwise it came as tags alone."""


def side_in_memory(given: object, name: str, labels: str | None, gold: Side | None = None) -> Side:
    """A corpus, sentences or lists of tags. Predictions, which have `gold`, may be spans too."""
    if isinstance(given, Corpus):
        if len(given.splits) != 1:
            raise BenchError(
                f"{name} has the splits {', '.join(given.splits)}. Give the one to score, as in "
                "corpus.splits['test']."
            )
        [given] = given.splits.values()
    if not (items := _listed(given, name)):
        raise BenchError(f"{name} holds no sentences.")
    if all(isinstance(item, Sentence) for item in items):
        return Side(name, [replace(s, line=number) for number, s in enumerate(items, 1)])
    rows = [_listed(item, f"{name}[{index}]") for index, item in enumerate(items)]
    if gold and all(isinstance(item, Span) for row in rows for item in row):
        return Side(name, _of_spans(rows, name, gold), has_tokens=False)
    return _of_tags(rows, name, labels, allow_iob1=not gold or gold.is_iob1)


def check_lengths(gold: Side, predicted: Side) -> None:
    """Without tokens on both sides, only their number can show a slip."""
    _check_count(gold, predicted.sentences, predicted.name)
    for index, (ours, theirs) in enumerate(zip(gold.sentences, predicted.sentences, strict=True)):
        if len(ours) != len(theirs):
            raise BenchError(
                f"The sentence at index {index} has {len(theirs)} tags in {predicted.name} and "
                f"{len(ours)} in {gold.name}. Give one tag for each token, without padding."
            )


def _check_count(gold: Side, predicted: Sequence[object], name: str) -> None:
    if len(predicted) != len(gold.sentences):
        raise BenchError(
            f"There are {len(predicted)} sentences in {name} and {len(gold.sentences)} in "
            f"{gold.name}. Give a prediction for each, in the same order."
        )


def _listed(given: Any, place: str) -> list[Any]:
    """Arrays and tensors give up their numbers as Python's own."""
    items = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(items, str | bytes | Mapping | Set) or not isinstance(items, Iterable):
        raise BenchError(f"{place} is {quoted(items)}, not a list. {_EXPECTED}")
    return list(items)


def _of_spans(rows: list[list[Span]], name: str, gold: Side) -> list[Sentence]:
    _check_count(gold, rows, name)
    sentences = []
    for index, (spans, sentence) in enumerate(zip(rows, gold.sentences, strict=True)):
        try:
            sentences.append(Sentence(sentence.tokens, tuple(sorted(spans))))
        except ValueError as error:
            raise BenchError(f"{name}[{index}]: {error}.") from None
    return sentences


def _of_tags(rows: list[list[Any]], name: str, labels: str | None, *, allow_iob1: bool) -> Side:
    starts = list(accumulate(map(len, rows), initial=0))

    def place(position: int) -> str:
        row = bisect_right(starts, position) - 1
        return f"{name}[{row}][{position - starts[row]}]"

    tags = list(chain.from_iterable(rows))
    if (kinds := set(map(type, tags))) - {str}:
        if wrong := {k for k in kinds if k is bool or not issubclass(k, str | Integral)}:
            at = next(at for at, tag in enumerate(tags) if type(tag) in wrong)
            raise BenchError(f"{place(at)}: {quoted(tags[at])} is not a tag. {_EXPECTED}")
        tags = list(map(str, tags))
    found: Distinct[str] = Distinct()
    found.add(tags)
    column = Column(list(found.index), found.order, place)
    spans, scheme, notes = decode_column(
        column, list(pairwise(starts)), labels, allow_iob1=allow_iob1
    )
    # Any word could be a bare type, but text without one O is no list of tags.
    is_bare = any(note.kind == "bare-types" for note in notes)
    if is_bare and sum(span.end - span.start for row in spans for span in row) == len(tags):
        raise BenchError(f"{place(0)}: {quoted(tags[0])} is not a tag. {_EXPECTED}")
    sentences = list(map(Sentence, [(UNKNOWN_TOKEN,) * len(row) for row in rows], spans))
    return Side(name, sentences, notes, scheme == "IOB1", has_tokens=False)
