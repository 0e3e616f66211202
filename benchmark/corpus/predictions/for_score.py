"""Gold and predicted sentences for `bench score`, from files or from Python objects."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise
from numbers import Integral
from pathlib import Path
from typing import Any

from benchmark.corpus.detection.survey import gold_schema
from benchmark.corpus.opening import open_file
from benchmark.corpus.predictions.choice import pair_schema, read_prediction
from benchmark.corpus.predictions.lineup import Aligned, OtherText, line_up
from benchmark.corpus.reading.columns import TokenColumn
from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.records import UNKNOWN_TOKEN
from benchmark.corpus.reading.roles import of_gold
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.reading.sentences import (
    CheckedFile,
    check_sentences,
    gc_paused,
    have_same_tokens,
    refuse_lone_tokens,
    spans_of,
)
from benchmark.corpus.reading.tags import decode_column
from benchmark.corpus.text.recutting import guess_unit
from benchmark.corpus.type_names import map_types, respelling_notes, usual_spellings
from benchmark.corpus.types import Corpus, Note, Place, Sentence, Span, Unit
from benchmark.problems import BenchError

_EXPECTED = "Give a list of tags for each sentence, as in [['B-PER', 'O'], ['O']], or Sentences."


@dataclass(frozen=True)
class Side:
    """One side of a score: gold, or the predictions."""

    name: str
    sentences: Sequence[Sentence]
    notes: list[Note] = field(default_factory=list)
    is_iob1: bool = False
    is_cut: bool = False
    """Its tokens were cut from raw text, at the edges of its entities too."""
    has_tokens: bool = True
    """Otherwise it came as tags alone."""


@gc_paused()
def read_sides(
    gold: object,
    predictions: object,
    options: ReadOptions,
    accept_other_text: bool = False,
    type_map: Mapping[str, str] | None = None,
) -> tuple[Aligned, str]:
    """Gold and predicted sentences, and the `--columns` that chooses the field that is scored.

    Each is a `Path` or what `_side_in_memory` takes. Without predictions, gold's file has both.
    """
    options, type_map = replace(options, group=None), type_map or {}
    if predictions is None:
        if not isinstance(gold, Path):
            raise BenchError("Give the predictions too. Only a file can hold both.")
        return _read_both(gold, options)
    gold_columns = of_gold(options.columns)
    if isinstance(gold, Path):
        ours = _read_gold(gold, replace(options, columns=gold_columns))
    else:
        ours = _side_in_memory(gold, "gold", options.labels, type_map)

    def pair(theirs: Side) -> Aligned:
        aligned = _lined_up(ours, theirs, options.unit, accept_other_text)
        return replace(aligned, notes=ours.notes + theirs.notes + aligned.notes)

    try:
        if not isinstance(predictions, Path):
            given = _side_in_memory(predictions, "predictions", options.labels, type_map, ours)
            return pair(given), ""
        file = open_file(predictions, options, "predicted")
        return read_prediction(
            file.survey, lambda schema: pair(_side(file.read(schema, ours.is_iob1))), gold_columns
        )
    except OtherText as error:
        raise BenchError(f"{error} If so, score them with --accept-other-text.") from None


def with_types_alike(aligned: Aligned, type_map: Mapping[str, str]) -> Aligned:
    """Both sides with their types renamed, and each type in gold's commonest spelling."""
    gold, predicted = (_mapped(side, type_map) for side in (aligned.gold, aligned.predicted))
    strays = usual_spellings(_type_counts(gold), _type_counts(predicted))
    notes = [*aligned.notes, *respelling_notes(strays)]
    return Aligned(_mapped(gold, strays), _mapped(predicted, strays), notes)


def _mapped(sentences: Sequence[Sentence], type_map: Mapping[str, str]) -> Sequence[Sentence]:
    return map_types(sentences, type_map) if type_map else sentences


def _type_counts(sentences: Sequence[Sentence]) -> Counter[str]:
    return Counter([span.type for spans in spans_of(sentences) for span in spans])


def _read_gold(path: Path, options: ReadOptions) -> Side:
    file = open_file(path, options, "gold")
    built = file.read(gold_schema(file.survey))
    _check_breaks(built)
    return _side(built)


def _read_both(path: Path, options: ReadOptions) -> tuple[Aligned, str]:
    file = open_file(path, options, "both")
    schema = pair_schema(file.survey)
    both, (tag, pred) = file.read(schema), schema.layers
    _check_breaks(both)
    aligned = Aligned(both.layers[0], both.layers[1], both.notes)
    return aligned, f"tag={tag.label},pred={pred.label}"


def _side(built: CheckedFile) -> Side:
    parsed = built.parsed
    return Side(parsed.name, built.layers[0], built.notes, built.is_iob1, bool(parsed.cut_by))


def _lined_up(ours: Side, theirs: Side, unit: Unit | None, accept_other_text: bool) -> Aligned:
    sides = ours.sentences, theirs.sentences
    if not (ours.has_tokens and theirs.has_tokens):
        if unit or accept_other_text:
            raise BenchError("--unit and --accept-other-text need tokens on both sides.")
        if cut := next((side for side in (ours, theirs) if side.is_cut), None):
            raise BenchError(f"{cut.name} has text and no tokens, so no list lines up with it.")
        _check_lengths(ours, theirs)
    elif not have_same_tokens(*sides):
        by_character = ours.is_cut or theirs.is_cut or (unit or guess_unit(sides[0])) == "character"
        return line_up(*sides, theirs.name, by_character, ours.name, accept_other_text)
    return Aligned(*sides, [])


def _check_breaks(gold: CheckedFile) -> None:
    """Too many sentence breaks change a score only if they may have cut an entity."""
    if gold.is_iob1 or any(span.repaired for found in gold.layers[0].spans for span in found):
        refuse_lone_tokens(gold)


def _side_in_memory(
    given: object,
    name: str,
    labels: str | None,
    type_map: Mapping[str, str],
    gold: Side | None = None,
) -> Side:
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
        check_sentences(items, name, type_map)
        return Side(name, [replace(s, line=number) for number, s in enumerate(items, 1)])
    rows = [_listed(item, f"{name}[{index}]") for index, item in enumerate(items)]
    if gold and all(isinstance(item, Span) for row in rows for item in row):
        sentences = _of_spans(rows, name, gold)
        check_sentences(sentences, name, type_map)
        return Side(name, sentences, has_tokens=False)
    return _of_tags(rows, name, labels, allow_iob1=not gold or gold.is_iob1)


def _check_lengths(gold: Side, predicted: Side) -> None:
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

    def place(position: int) -> Place:
        row = bisect_right(starts, position) - 1
        return Place(f"{name}[{row}][{position - starts[row]}]")

    tags = list(chain.from_iterable(rows))
    if (kinds := set(map(type, tags))) - {str}:
        if wrong := {k for k in kinds if k is bool or not issubclass(k, str | Integral)}:
            at = next(at for at, tag in enumerate(tags) if type(tag) in wrong)
            raise BenchError(f"{place(at)}: {quoted(tags[at])} is not a tag. {_EXPECTED}")
        tags = list(map(str, tags))
    column = TokenColumn.of(tags, place)
    spans, scheme, notes = decode_column(
        column, list(pairwise(starts)), labels, allow_iob1=allow_iob1
    )
    # Any word could be a bare type, but text without one O is no list of tags.
    is_bare = any(note.kind == "bare-types" for note in notes)
    if is_bare and sum(span.end - span.start for row in spans for span in row) == len(tags):
        raise BenchError(f"{place(0)}: {quoted(tags[0])} is not a tag. {_EXPECTED}")
    sentences = list(map(Sentence, [(UNKNOWN_TOKEN,) * len(row) for row in rows], spans))
    return Side(name, sentences, notes, scheme == "IOB1", has_tokens=False)
