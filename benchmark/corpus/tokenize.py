"""Raw text to tokens that remember where they stood."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import chain, pairwise

from benchmark.corpus.types import Sentence, Unit

Offsets = tuple[tuple[int, int], ...]

nfc = partial(unicodedata.normalize, "NFC")

# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Yi.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\ua000-\ua4cf\uf900-\ufaff"
    "\U00020000-\U0003ffff]"
)


@cache
def _patterns() -> dict[Unit, re.Pattern[str]]:
    # `\w` leaves out combining marks, and `re` has no class for them.
    codes = chain(range(0x300, 0x3400), range(0xA600, 0xAC00), range(0xFB00, 0x1F000))
    marks = [chr(code) for code in codes if unicodedata.category(chr(code))[0] == "M"]
    common = "".join(mark for mark in marks if mark <= "\uffff")
    # A class with characters past U+FFFF is searched one by one, so it is tried last.
    rare = f"(?=[\U00010000-\U000e01ef])[{''.join(marks[len(common) :])}\U000e0100-\U000e01ef]"
    # Atomic groups, because possessive ones match wrongly before Python 3.11.5.
    letters = rf"(?>(?:[\w{common}\u00ad\u200c\u200d]+|{rare})+)"
    joint = r"(?:[-‐‑'’]|(?<=\d)[.,:/](?=\d))"
    character = rf"\S(?:[{common}]|{rare})*"
    return {
        "token": re.compile(rf"(?=\w){letters}(?:{joint}{letters})*|\.{{2,}}|{character}"),
        "character": re.compile(character),
    }


def token_offsets(text: str, unit: Unit, cuts: Iterable[int] = ()) -> Offsets:
    """Where the tokens of `text` stand. None of them crosses one of the `cuts`."""
    find = _patterns()[unit].finditer
    offsets = tuple(map(re.Match.span, find(text)))
    inner = set(cuts)
    if inner:
        inner.difference_update(chain.from_iterable(offsets))
    if not inner:
        return offsets
    pieces = pairwise(sorted({0, len(text), *inner}))
    return tuple(match.span() for start, end in pieces for match in find(text, start, end))


def sentence_at(text: str, offsets: Offsets, line: int = 0) -> Sentence:
    tokens = [text[start:end] for start, end in offsets]
    return Sentence(tuple(map(nfc, tokens)), offsets=offsets, line=line)


def tokenize(text: str, unit: Unit) -> Sentence:
    """Words with their marks, inner hyphens and apostrophes; punctuation stands alone."""
    return sentence_at(text, token_offsets(text, unit))


def join_tokens(tokens: Sequence[str], unit: Unit) -> tuple[str, Offsets]:
    """The text that stands for a sentence in exports, and each token's place in it."""
    separator = " " if unit == "token" else ""
    offsets = []
    start = 0
    for token in tokens:
        offsets.append((start, start + len(token)))
        start += len(token) + len(separator)
    return separator.join(tokens), tuple(offsets)


def is_unspaced(text: str) -> bool:
    """Whether most letters are of a script that puts no spaces between words."""
    return 2 * len(_UNSPACED.findall(text)) > sum(map(str.isalpha, text))
