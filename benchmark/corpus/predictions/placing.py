"""Placing entities given by offsets or as strings on a sentence's tokens.

Only tokens are passed in, so the rule cannot favour a reading that gold agrees with.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from benchmark.corpus.reading.mentions import Mention
from benchmark.corpus.reading.offsets import OffsetRule, find_in_text, trim
from benchmark.corpus.text.tokens import Offsets, Range, characters_of, squeeze
from benchmark.corpus.types import Span


class _Edges:
    """Token ranges by the character offsets of their edges."""

    def __init__(self, offsets: Sequence[Range]) -> None:
        # A token without width counts only where no other begins or ends.
        ordered = sorted(enumerate(offsets), key=lambda item: item[1][0] < item[1][1])
        self.starts = {start: index for index, (start, _) in ordered}
        self.ends = {end: index + 1 for index, (_, end) in ordered}

    def tokens(self, start: int, end: int) -> Range | None:
        first, last = self.starts.get(start), self.ends.get(end)
        return None if first is None or last is None or first >= last else (first, last)


class _Placer:
    def __init__(self, tokens: Sequence[str]) -> None:
        words = list(map(squeeze, tokens))
        ends = list(accumulate(map(len, words)))
        self.text = "".join(words)
        self.edges = _Edges(list(zip([0, *ends], ends, strict=False)))
        self.taken = [False] * len(tokens)
        self.spans: list[Span] = []
        self.unmatched: list[str] = []

    def is_free(self, found: Range) -> bool:
        return not any(self.taken[found[0] : found[1]])

    def occurrences(self, mention: Mention) -> Iterator[Range]:
        wanted = squeeze(mention.text or "")
        at = self.text.find(wanted) if wanted else -1
        while at >= 0:
            found = self.edges.tokens(at, at + len(wanted))
            if found and self.is_free(found):
                yield found
            at = self.text.find(wanted, at + 1)

    def claim(self, mention: Mention, found: Range | None) -> None:
        if found and self.is_free(found):
            self.taken[found[0] : found[1]] = [True] * (found[1] - found[0])
            self.spans.append(Span(*found, mention.type))
        else:
            self.unmatched.append(mention.type)

    def in_reading_order(self, mentions: Sequence[Mention]) -> list[Range] | None:
        ranges: list[Range] = []
        for mention in mentions:
            after = ranges[-1][1] if ranges else 0
            found = next((r for r in self.occurrences(mention) if r[0] >= after), None)
            if found is None:
                return None
            ranges.append(found)
        return ranges


def _characters(mention: Mention, text: str, offsets: Offsets, way: OffsetRule) -> Range | None:
    if way.counting != "tokens" or not mention.offsets:
        return find_in_text(mention, text, way)
    first, last = mention.offsets[0], mention.offsets[1] + way.end_included - 1
    if not 0 <= first <= last < len(offsets):
        return None
    start, end = characters_of(offsets, first, last + 1)
    is_own = not mention.text or squeeze(mention.text) == squeeze(text[start:end])
    return (start, end) if is_own else None


def match_mentions(
    tokens: Sequence[str],
    text: str,
    offsets: Offsets,
    mentions: Sequence[Mention],
    way: OffsetRule,
    placed: Sequence[Span] = (),
) -> tuple[tuple[Span, ...], tuple[str, ...]]:
    """Spans, and the types of the mentions that found no place. `offsets` count in `text`.

    The spans in `placed` have taken their tokens already.
    """
    if not mentions:
        return tuple(placed), ()
    placer, edges = _Placer(tokens), _Edges(offsets)
    for span in placed:
        placer.claim(Mention(span.type), (span.start, span.end))
    strings = []
    for mention in mentions:
        if exact := _characters(mention, text, offsets, way):
            placer.claim(mention, edges.tokens(*exact) or edges.tokens(*trim(text, *exact)))
        elif mention.text is None:
            placer.claim(mention, None)
        else:
            strings.append(mention)
    if ranges := placer.in_reading_order(strings):
        for mention, found in zip(strings, ranges, strict=True):
            placer.claim(mention, found)
    else:
        for mention in sorted(strings, key=lambda m: -len(squeeze(m.text or ""))):
            placer.claim(mention, next(placer.occurrences(mention), None))
    return tuple(sorted(placer.spans)), tuple(placer.unmatched)
