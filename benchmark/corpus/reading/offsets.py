"""Entities that are marked by offsets: where they stand in their text, and each token's tag."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.mentions import Mention
from benchmark.corpus.reading.schema import Counting
from benchmark.corpus.schemes import encode
from benchmark.corpus.text.marks import strip_marks
from benchmark.corpus.text.tokens import (
    Offsets,
    Range,
    TypedRange,
    nfc,
    squeeze,
    token_offsets,
    tokens_within,
)
from benchmark.corpus.types import Note, Place, Span, Unit
from benchmark.problems import BenchError

IN_TEXT: tuple[Counting, ...] = ("characters", "utf-16", "graphemes")

# As doccano's splitter has them. Today's \X also joins the consonants of Indic conjuncts.
_JOINING = r"[\p{GCB=Extend}\p{GCB=SpacingMark}\u200d]"
_PATTERNS = {
    "grapheme": rf"\r\n|\p{{GCB=RI}}{{2}}|(?s:.)(?:\u200d\p{{So}}|{_JOINING})*",
    "graphemes": rf"\r\n|\p{{GCB=RI}}|{_JOINING}",
    "utf-16": r"[\U00010000-\U0010ffff]",
}


class OffsetRule(NamedTuple):
    """One way in which tools count offsets."""

    counting: Counting = "characters"
    end_included: bool = False
    line_break: int | None = None
    """How much a line break counts, if the text has had its line ends changed since."""


class MarkedText(NamedTuple):
    """A text or its tokens, or both, with the entities that are marked in them."""

    text: str | None
    tokens: list[str] | None
    mentions: list[Mention]
    place: Place

    @property
    def words(self) -> list[str]:
        return (self.text or "").split() if self.tokens is None else self.tokens


@cache
def _pattern(name: str) -> Any:
    import regex  # Most commands read no offsets, and so need not wait for this.

    return regex.compile(_PATTERNS[name])


def differs_from_characters(text: str, counting: Counting, end: int) -> bool:
    """Whether `counting` may put offsets up to `end` elsewhere than characters do."""
    return counting != "characters" and bool(_pattern(counting).search(text, 0, max(end + 1, 0)))


@lru_cache(maxsize=16)
def _places(text: str, counting: Counting, line_break: int | None) -> Sequence[int | None]:
    """The index in `text` of each offset. None stands inside a character."""
    if not line_break and not differs_from_characters(text, counting, len(text)):
        return range(len(text) + 1)
    if counting == "graphemes":
        return [*(found.start() for found in _pattern("grapheme").finditer(text)), len(text)]
    places: list[int | None] = []
    for at, character in enumerate(text):
        if character != "\n" or not line_break:
            places += (at, None) if counting == "utf-16" and character > "\uffff" else (at,)
        else:
            places += [at] * (line_break - (text[at - 1 : at] == "\r"))
    return [*places, len(text)]


def in_text(text: str, offsets: Range, way: OffsetRule) -> Range | None:
    """The characters that the offsets mark, or None if they lie outside or in mid-character."""
    start, end = offsets[0], offsets[1] + way.end_included
    plain = way.counting == "characters" and not way.line_break
    places = range(len(text) + 1) if plain else _places(text, way.counting, way.line_break)
    if not 0 <= start <= end < len(places):
        return None
    first, last = places[start], places[end]
    return None if first is None or last is None else (first, last)


def is_text_of(mention: Mention, marked: str) -> bool:
    own = mention.text or ""
    # Label Studio writes a line break in an entity's text as a backslash and n.
    return marked == own or nfc(marked).split() in (
        nfc(spelling).split() for spelling in (own, own.replace("\\n", "\n"))
    )


_WAYS = [
    OffsetRule(how, end, line) for end, line, how in product((False, True), (None, 1, 2), IN_TEXT)
]


def find_in_text(mention: Mention, text: str, way: OffsetRule) -> Range | None:
    """Where a mention stands. Its own text, if it has one, shows how its offsets count."""
    if mention.offsets is None:
        return None
    if mention.text is None:
        return in_text(text, mention.offsets, way)
    for tried in (way, *_WAYS):
        if tried.line_break and "\n" not in text:
            continue
        found = in_text(text, mention.offsets, tried)
        if found and is_text_of(mention, text[found[0] : found[1]]):
            return found
    return None


def trim(text: str, start: int, end: int) -> Range:
    inside = text[start:end]
    start += len(inside) - len(inside.lstrip())
    return start, start + len(inside.strip())


def split_word_note(place: Place) -> Note:
    message = "an entity starts or ends inside a word, which was split there"
    return Note.at("split-word", place, message)


def cut_and_tag(
    record: MarkedText, way: OffsetRule, unit: Unit, notes: list[Note]
) -> tuple[Offsets, list[str]]:
    """Tokens that break at entity edges, and their BIO tags. What is odd goes to `notes`."""
    text, place = record.text or "", record.place
    exact = {(*_checked(mention, text, way, place), mention.type) for mention in record.mentions}
    trimmed = {(*trim(text, start, end), kind) for start, end, kind in exact}
    entities = _in_order(trimmed, lambda start, end: text[start:end], place)
    edges = {edge for entity in entities for edge in entity[:2]}
    offsets = token_offsets(text, unit, edges)
    spans = [Span(*tokens_within(offsets, start, end), kind) for start, end, kind in entities]
    for _ in exact - trimmed:
        notes.append(Note.at("edge-space", place, "spaces at the edge of an entity were trimmed"))
    if unit == "token":
        inner = (edge for edge in edges if 0 < edge < len(text))
        notes += [split_word_note(place) for edge in inner if text[edge - 1 : edge + 1].isalpha()]
    return offsets, encode(spans, len(offsets))


def tag_tokens(record: MarkedText, end_included: bool) -> list[str]:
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
    entities: Iterable[TypedRange], text: Callable[[int, int], str], place: Place
) -> list[TypedRange]:
    ordered = sorted(entities)
    for pair in pairwise(ordered):
        if pair[1][0] < pair[0][1]:
            both = " and ".join(f"{quoted(text(start, end))} ({kind})" for start, end, kind in pair)
            raise BenchError(
                f"{place}: the entities {both} overlap, and nested ones are not read. Keep one."
            )
    return ordered


def _offsets(mention: Mention, place: Place) -> Range:
    if mention.offsets is None:
        raise BenchError(f"{place}: the entity {quoted(mention.text)} has no character offsets.")
    return mention.offsets


def _mark_nothing(mention: Mention, place: Place, whole: str) -> BenchError:
    start, end = _offsets(mention, place)
    return BenchError(f"{place}: the offsets {start} to {end} mark nothing in this {whole}.")


def _mark_other(mention: Mention, place: Place, marked: str) -> BenchError:
    start, end = _offsets(mention, place)
    return BenchError(
        f"{place}: the offsets {start} to {end} mark {quoted(marked)}, not {quoted(mention.text)}."
    )


def _checked(mention: Mention, text: str, way: OffsetRule, place: Place) -> Range:
    found = find_in_text(mention, text, way)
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
