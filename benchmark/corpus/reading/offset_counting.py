"""Finding what a file's offsets count, by which way leaves its entities whole."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.mentions import Mention
from benchmark.corpus.reading.offsets import (
    IN_TEXT,
    MarkedText,
    OffsetRule,
    differs_from_characters,
    find_in_text,
)
from benchmark.corpus.reading.schema import Counting, option
from benchmark.corpus.text.tokens import is_unspaced, squeeze
from benchmark.corpus.types import Place
from benchmark.problems import BenchError

_SAMPLED_RECORDS = 300
_IMPOSSIBLE = 3
_FEWEST_FLAWED = 3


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
