"""The ways in which tools count offsets, and where each puts an entity in its text."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple

from benchmark.corpus.formats.mentions import Mention, Range
from benchmark.corpus.formats.schema import Counting
from benchmark.corpus.tokenize import nfc

IN_TEXT: tuple[Counting, ...] = ("characters", "utf-16", "graphemes")

# As doccano's splitter has them. Today's \X also joins the consonants of Indic conjuncts.
_JOINING = r"[\p{GCB=Extend}\p{GCB=SpacingMark}\u200d]"
_PATTERNS = {
    "grapheme": rf"\r\n|\p{{GCB=RI}}{{2}}|(?s:.)(?:\u200d\p{{So}}|{_JOINING})*",
    "graphemes": rf"\r\n|\p{{GCB=RI}}|{_JOINING}",
    "utf-16": r"[\U00010000-\U0010ffff]",
}


class Way(NamedTuple):
    counting: Counting = "characters"
    end_included: bool = False
    line_break: int | None = None
    """How much a line break counts, if the text has had its line ends changed since."""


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


def in_text(text: str, offsets: Range, way: Way) -> Range | None:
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


_WAYS = [Way(how, end, line) for end, line, how in product((False, True), (None, 1, 2), IN_TEXT)]


def locate(mention: Mention, text: str, way: Way) -> Range | None:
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
