"""Raw text to tokens that remember where they stood."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any

from benchmark.corpus.text.prose import SentenceEnds
from benchmark.corpus.types import Sentence, Unit

Range = tuple[int, int]
TypedRange = tuple[int, int, str]
"""An entity's start, end and type."""
Offsets = tuple[Range, ...]
"""The characters of each token of a text."""

nfc = partial(unicodedata.normalize, "NFC")

_LETTER = r"\p{L}\p{N}_"
_IN_WORD = rf"[{_LETTER}\p{{M}}\u00ad\u200c\u200d]"
_JOINT = r"(?:[-‐‑'’]|(?<=\d)[.,:/](?=\d))"
# Python counts the separators U+001C to U+001F as spaces, and Unicode does not.
CHARACTER = r"[^\s\x1c-\x1f]\p{M}*"
UNSPACED = r"[\p{Thai}\p{Lao}\p{Tibetan}\p{Myanmar}\p{Khmer}\p{Hira}\p{Kana}ー\p{Han}\p{Yi}]"
_PATTERNS = {
    "token": rf"[{_LETTER}]{_IN_WORD}*(?:{_JOINT}{_IN_WORD}+)*|\.{{2,}}|{CHARACTER}",
    "character": CHARACTER,
    "unspaced": UNSPACED,
}


@cache
def _finder(name: str) -> Any:
    # Most commands cut no raw text, and so need not wait for this.
    import regex

    # Releasing the GIL for every match would cost a quarter of the time.
    return partial(regex.compile(_PATTERNS[name]).finditer, concurrent=False)


def token_offsets(text: str, unit: Unit, cuts: Iterable[int] = ()) -> Offsets:
    """Where the tokens of `text` stand. None of them crosses one of the `cuts`."""
    find = _finder(unit)
    pieces = pairwise(sorted({0, len(text), *cuts}))
    return tuple([match.span() for start, end in pieces for match in find(text, start, end)])


def sentence_at(text: str, offsets: Offsets, line: int = 0) -> Sentence:
    tokens = [text[start:end] for start, end in offsets]
    if not unicodedata.is_normalized("NFC", text):  # Otherwise so is every piece of it.
        tokens = list(map(nfc, tokens))
    return Sentence(tuple(tokens), offsets=offsets, line=line)


def characters_of(offsets: Sequence[Range], start: int, end: int) -> Range:
    """Where the tokens `start` to `end` stand in their text, the end excluded."""
    return offsets[start][0], offsets[end - 1][1]


def tokens_within(offsets: Sequence[Range], start: int, end: int) -> Range:
    """The range of the tokens that lie within the characters `start` to `end`."""
    first = bisect_left(offsets, start, key=itemgetter(0))
    return first, bisect_right(offsets, end, key=itemgetter(1))


def cut_at(offsets: Iterable[Range], edges: Sequence[int]) -> Offsets:
    """The tokens, each split at those of the sorted `edges` that fall inside it."""
    return tuple(
        piece
        for start, end in offsets
        for piece in pairwise(
            [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        )
    )


class _SpacedOffsets(Sequence[tuple[int, int]]):
    """Of tokens with one space between them. Few are ever asked for, so none is made before."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self._indexes = range(len(tokens))
        self._letters_before = list(accumulate(map(len, tokens), initial=0))

    def __len__(self) -> int:
        return len(self._indexes)

    def __getitem__(self, index: Any) -> Any:
        at = self._indexes[index]
        if isinstance(at, range):
            return tuple(map(self.__getitem__, at))
        return self._letters_before[at] + at, self._letters_before[at + 1] + at


def split_at_spaces(text: str, line: int = 0) -> Sentence:
    """Text that is already cut into tokens, with spaces or tabs between them."""
    tokens = tuple(text.split(" "))
    if not all(tokens) or "\t" in text or not unicodedata.is_normalized("NFC", text):
        return sentence_at(text, tuple(map(re.Match.span, re.finditer(r"[^ \t]+", text))), line)
    return Sentence(tokens, offsets=_SpacedOffsets(tokens), line=line)


class Tokenizer:
    """Cuts text to be tagged by the fixed rules, for a model that has learnt none of its own.

    Words keep their marks, inner hyphens and apostrophes; punctuation stands alone.
    """

    ends = SentenceEnds()
    joiner = ""
    """What the corpus has between the syllables of a word, where text has a space."""
    separators = ""
    """Characters that no entity starts or ends with."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit

    def offsets(self, texts: Sequence[str]) -> list[Offsets]:
        return [token_offsets(text, self.unit) for text in texts]

    def sentence(self, text: str, offsets: Offsets, line: int = 0) -> Sentence:
        """The tokens at those offsets, spelled as the corpus spells them."""
        cut = sentence_at(text, offsets, line)
        if not self.joiner:
            return cut
        return replace(cut, tokens=tuple(self.joiner.join(token.split()) for token in cut.tokens))


def join_tokens(tokens: Sequence[str], unit: Unit) -> tuple[str, Offsets]:
    """The text that stands for a sentence in exports, and each token's place in it."""
    separator = " " if unit == "token" else ""
    offsets = []
    start = 0
    for token in tokens:
        offsets.append((start, start + len(token)))
        start += len(token) + len(separator)
    return separator.join(tokens), tuple(offsets)


def squeeze(text: str) -> str:
    """NFC without spaces, for comparing text however it is spaced."""
    return "".join(nfc(text).split())


def is_unspaced(text: str) -> bool:
    """Whether most letters are of a script that puts no spaces between words."""
    return 2 * len(list(_finder("unspaced")(text))) > sum(map(str.isalpha, text))
