"""Entities that are marked by offsets: where they stand in their text, and each token's tag.

What a file's offsets count is found by which way leaves its entities whole.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.mentions import Mention
from benchmark.corpus.reading.schema import Counting, option
from benchmark.corpus.schemes import encode
from benchmark.corpus.text.marks import strip_marks
from benchmark.corpus.text.tokens import (
    Offsets,
    Range,
    TypedRange,
    is_unspaced,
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

_SAMPLED_RECORDS = 300
_IMPOSSIBLE = 3
_FEWEST_FLAWED = 3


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


class _Fit(NamedTuple):
    """What one way makes of one entity."""

    marked: str
    flaws: int
    """How many of its edges are odd, or `_IMPOSSIBLE`."""
    place: Place


def find_counting(records: Sequence[MarkedText], given: Counting | None, name: str) -> OffsetRule:
    """The one way that fits clearly best. Ways that mark the same text count as one."""
    if given and given != "tokens":
        return OffsetRule(given)
    sample = _sample(records)
    if given:
        return _by_tokens(sample)
    way = _by_tokens(sample) if any(r.text is None for r in records) else _best(sample, name)
    if way == OffsetRule("tokens") and _beats(
        _fits(sample, OffsetRule("tokens", True)), _fits(sample, way)
    ):
        raise BenchError(
            f"{name}: the offsets count tokens, and entities seem to stop a word short. If their "
            "ends are included, add 1 to each. If not, say so with --offsets tokens"
        )
    return way


def _best(sample: Sequence[MarkedText], name: str) -> OffsetRule:
    ways = [OffsetRule(counting) for counting in IN_TEXT]
    if any(record.tokens for record in sample):
        ways.append(_by_tokens(sample))
    fits = {way: _fits(sample, way) for way in ways}
    left = [way for way in ways if not any(_beats(other, fits[way]) for other in fits.values())]
    left = [way for way in left if not _impossible(fits[way])] or left[:1] or ways[:1]
    rivals = {tuple(fit.marked for fit in fits[way]): way for way in reversed(left)}
    if len(rivals) > 1:
        raise _unclear(name, {way: fits[way] for way in ways if way in rivals.values()})
    return _unless_flawed(sample, left[0], fits[left[0]], name)


def better_counting(records: Sequence[MarkedText], way: OffsetRule) -> Counting | None:
    """Another way to count that fits clearly better than `way`, if there is one."""
    sample = _sample(records)
    own = _fits(sample, way)
    ways = [*map(OffsetRule, IN_TEXT), _by_tokens(sample)]
    return next((other.counting for other in ways if _beats(_fits(sample, other), own)), None)


def _sample(records: Sequence[MarkedText]) -> list[MarkedText]:
    """The first records with entities, and for each way the first where it may matter."""

    def telling(counting: Counting) -> Iterator[int]:
        for index, (text, _, mentions, _) in enumerate(records):
            if mentions and (
                counting == "characters"
                or differs_from_characters(text or "", counting, max(map(_end, mentions)))
            ):
                yield index

    found = {index for how in IN_TEXT for index in islice(telling(how), _SAMPLED_RECORDS)}
    return [records[index] for index in sorted(found)]


def _end(mention: Mention) -> int:
    return mention.offsets[1] if mention.offsets else 0


def _by_tokens(sample: Sequence[MarkedText]) -> OffsetRule:
    """The end is excluded, unless entities cannot be read so, as when they start where they end."""
    excluded, included = (_fits(sample, OffsetRule("tokens", end)) for end in (False, True))
    return OffsetRule("tokens", _impossible(excluded) > 0 and _beats(included, excluded))


def _unless_flawed(
    sample: Sequence[MarkedText], way: OffsetRule, own: list[_Fit], name: str
) -> OffsetRule:
    """Rarer ways are tried only when most entities would cut words."""
    flawed = sum(fit.flaws > 0 for fit in own)
    if flawed < _FEWEST_FLAWED or 2 * flawed <= len(own):
        return way
    for rare in (OffsetRule(end_included=True), OffsetRule("tokens")):
        fits = _fits(sample, rare)
        if 10 * sum(fit.flaws > 0 for fit in fits) < flawed:
            if rare.counting == "tokens":  # Small offsets always fit tokens, so that proves little.
                raise _unclear(name, {way: own, rare: fits})
            return rare
    return way


def _unclear(name: str, fits: dict[OffsetRule, list[_Fit]]) -> BenchError:
    differing = (
        row for row in zip(*fits.values(), strict=True) if len({f.marked for f in row}) > 1
    )
    row = next(differing)
    readings = " or ".join(quoted(fit.marked) for fit in row)
    choices = " or ".join(option("offsets", way.counting) for way in fits)
    return BenchError(
        f"{row[0].place}: the offsets may mark {readings}, and the entities of {name} do not show "
        f"what they count. Choose with {choices}"
    )


def _impossible(fits: Sequence[_Fit]) -> int:
    return sum(fit.flaws == _IMPOSSIBLE for fit in fits)


def _beats(ours: Sequence[_Fit], theirs: Sequence[_Fit]) -> bool:
    """Real annotations have odd edges too, so the lead must be clear."""
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if a.marked != b.marked]
    wins = sum(a.flaws < b.flaws for a, b in pairs)
    losses = sum(a.flaws > b.flaws for a, b in pairs)
    if wins <= 2 * losses:
        return False
    ruled_out = _impossible([b for _, b in pairs]) > 10 * _impossible([a for a, _ in pairs])
    return ruled_out or 3 * (wins - losses) >= len(pairs)


def _fits(sample: Sequence[MarkedText], way: OffsetRule) -> list[_Fit]:
    found = []
    for record in sample:
        if way.counting == "tokens":
            words, starts = record.words, {m.offsets[0] for m in record.mentions if m.offsets}
            fits = [_fit_tokens(mention, words, starts, way) for mention in record.mentions]
        else:
            fits = [_fit_text(mention, record.text or "", way) for mention in record.mentions]
        found += [_Fit(squeeze(marked), flaws, record.place) for marked, flaws in fits]
    return found


def _fit_tokens(
    mention: Mention, words: list[str], starts: set[int], way: OffsetRule
) -> tuple[str, int]:
    """Punctuation is odd at an edge, and so is a capitalised word that follows in no entity."""
    start, end = mention.offsets or (-1, -1)
    end += way.end_included
    marked = "".join(words[start:end]) if 0 <= start < end <= len(words) else ""
    if not marked or squeeze(marked) != squeeze(mention.text or marked):
        return marked, _IMPOSSIBLE
    first, last = (not any(map(str.isalnum, words[at])) for at in (start, end - 1))
    runs_on = "".join(words[end : end + 1]).istitle() and not mention.text
    return marked, first + (last or (runs_on and end not in starts))


def _fit_text(mention: Mention, text: str, way: OffsetRule) -> tuple[str, int]:
    start, end = find_in_text(mention, text, way) or (0, 0)
    marked = text[start:end]
    if not marked.strip() or any(_is_mark(text[at : at + 1]) for at in (start, end)):
        return marked, _IMPOSSIBLE
    if mention.text:
        return marked, 0
    first = marked[0].isspace() or _is_inside_word(text, start)
    return marked, first + (marked[-1].isspace() or _is_inside_word(text, end))


def _is_mark(character: str) -> bool:
    return bool(character) and unicodedata.category(character)[0] == "M"


def _is_inside_word(text: str, at: int) -> bool:
    if not 0 < at < len(text) or not text[at].isalnum():
        return False
    before = text[at - 1]
    return (before.isalnum() or _is_mark(before)) and not any(map(is_unspaced, (before, text[at])))
