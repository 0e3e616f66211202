"""Entities that are marked by offsets, to a tag for each token."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from benchmark.corpus.diacritics import strip_marks
from benchmark.corpus.formats.counting import Marked
from benchmark.corpus.formats.mentions import Mention, Range
from benchmark.corpus.formats.offsets import Way, in_text, locate, trim
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.schemes import encode
from benchmark.corpus.tokenize import Offsets, squeeze, token_offsets
from benchmark.corpus.types import Note, Span, Unit
from benchmark.problems import BenchError

_Entity = tuple[int, int, str]


def split_word_note(place: str) -> Note:
    message = "an entity starts or ends inside a word, which was split there"
    return Note("split-word", place, message)


def cut_and_tag(
    record: Marked, way: Way, unit: Unit, notes: list[Note]
) -> tuple[Offsets, list[str]]:
    """Tokens that break at entity edges, and their BIO tags. What is odd goes to `notes`."""
    text, place = record.text or "", record.place
    exact = {(*_checked(mention, text, way, place), mention.type) for mention in record.mentions}
    trimmed = {(*trim(text, start, end), kind) for start, end, kind in exact}
    entities = _in_order(trimmed, lambda start, end: text[start:end], place)
    edges = {edge for entity in entities for edge in entity[:2]}
    offsets = token_offsets(text, unit, edges)
    starts = {start: index for index, (start, _) in enumerate(offsets)}
    ends = {end: index + 1 for index, (_, end) in enumerate(offsets)}
    spans = [Span(starts[start], ends[end], kind) for start, end, kind in entities]
    for _ in exact - trimmed:
        notes.append(Note("edge-space", place, "spaces at the edge of an entity were trimmed"))
    if unit == "token":
        inner = edges & starts.keys() & ends.keys()
        notes += [split_word_note(place) for edge in inner if text[edge - 1 : edge + 1].isalpha()]
    return offsets, encode(spans, len(offsets))


def tag_tokens(record: Marked, end_included: bool) -> list[str]:
    """The BIO tags of a record whose offsets count tokens."""
    tokens, place = record.words, record.place
    found = set()
    for mention in record.mentions:
        start, last = _offsets(mention, place)
        end = last + end_included
        if not 0 <= start < end <= len(tokens):
            raise _mark_nothing(mention, place, f"sentence of {len(tokens)} tokens")
        marked = " ".join(tokens[start:end])
        if mention.text and squeeze(mention.text) != squeeze(marked):
            raise _mark_other(mention, place, marked)
        found.add((start, end, mention.type))
    entities = _in_order(found, lambda start, end: " ".join(tokens[start:end]), place)
    return encode([Span(*entity) for entity in entities], len(tokens))


def _in_order(
    entities: Iterable[_Entity], text: Callable[[int, int], str], place: str
) -> list[_Entity]:
    ordered = sorted(entities)
    for pair in pairwise(ordered):
        if pair[1][0] < pair[0][1]:
            both = " and ".join(f"{quoted(text(start, end))} ({kind})" for start, end, kind in pair)
            raise BenchError(
                f"{place}: the entities {both} overlap, and nested ones are not read. Keep one."
            )
    return ordered


def _offsets(mention: Mention, place: str) -> Range:
    if mention.offsets is None:
        raise BenchError(f"{place}: the entity {quoted(mention.text)} has no character offsets.")
    return mention.offsets


def _mark_nothing(mention: Mention, place: str, whole: str) -> BenchError:
    start, end = _offsets(mention, place)
    return BenchError(f"{place}: the offsets {start} to {end} mark nothing in this {whole}.")


def _mark_other(mention: Mention, place: str, marked: str) -> BenchError:
    start, end = _offsets(mention, place)
    return BenchError(
        f"{place}: the offsets {start} to {end} mark {quoted(marked)}, not {quoted(mention.text)}."
    )


def _checked(mention: Mention, text: str, way: Way, place: str) -> Range:
    found = locate(mention, text, way)
    start, end = found or in_text(text, _offsets(mention, place), way) or (0, 0)
    if not text[start:end].strip():
        raise _mark_nothing(mention, place, f"text of {len(text)} characters")
    if not found:
        raise _mark_other(mention, place, text[start:end])
    for pair in (text[max(edge - 1, 0) : edge + 1] for edge in (start, end)):
        if len(pair) == 2 and pair[0].isalpha() and strip_marks(pair) == strip_marks(pair[0]):
            raise BenchError(
                f"{place}: the offsets {start} to {end} part a letter from its mark. Was the text "
                "changed to another Unicode form after it was annotated?"
            )
    return start, end
