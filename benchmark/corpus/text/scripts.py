"""Writing systems: which one a text is in, what its spellings share, and its Latin letters."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from benchmark.corpus.types import Sentence

# By their names in Unicode: accents, and the points that most writers leave out. Any other mark
# is as much a letter as those beside it: a vowel sign, a virama, a Thai tone, kana's voicing.
_OPTIONAL_MARK = re.compile(
    "^(COMBINING (?!KATAKANA)|ARABIC|HEBREW|SYRIAC|NKO|ADLAM|ETHIOPIC|VEDIC)"
    "|NUKTA|VARIATION SELECTOR"
)
_SAME_LETTERS = {
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",  # Turkish writes its capital as I.
    # Arabic keyboards lack the letters of Persian and Urdu, which look much the same.
    "\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER YEH}",
    "\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}",
    "\N{ARABIC LETTER KEHEH}": "\N{ARABIC LETTER KAF}",
    "\N{ARABIC LETTER HEH GOAL}": "\N{ARABIC LETTER HEH}",
    "\N{ARABIC LETTER AE}": "\N{ARABIC LETTER HEH}",
    "\N{ARABIC LETTER TEH MARBUTA}": "\N{ARABIC LETTER HEH}",
    "\N{ARABIC TATWEEL}": "",  # It only stretches a word.
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}
_NOT_ALPHANUMERIC = re.compile("[^A-Za-z0-9]")
_SAMPLED_SENTENCES = 200


class Translation(dict[int, str | None]):
    """A table for `str.translate`, which asks a function once about each character."""

    def __init__(self, replacement: Callable[[str], str]) -> None:
        self._replacement = replacement

    def __missing__(self, code: int) -> str | None:
        self[code] = self._replacement(chr(code)) or None  # Faster than "", for ASCII.
        return self[code]


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def is_caseless(word: str) -> bool:
    """Whether it starts with a letter of a script that has no capitals."""
    return bool(word) and unicodedata.category(word[0]) == "Lo"


def _essential(character: str) -> str:
    is_optional = is_mark(character) and _OPTIONAL_MARK.search(unicodedata.name(character, ""))
    if is_optional or unicodedata.category(character) == "Cf":  # Joiners, and marks of direction.
        return ""
    if character.isdecimal():
        return str(int(character))
    return _SAME_LETTERS.get(character, character)


_FOLDED = Translation(
    lambda character: "".join(map(_essential, unicodedata.normalize("NFKD", character).casefold()))
)


def fold(text: str) -> str:
    """What the spellings of a text share: no case, optional marks or variants of a letter."""
    return text.translate(_FOLDED)


def _latin_letters(character: str) -> str:
    from anyascii import anyascii

    if character.isalnum() or is_mark(character):
        # Some letters come with an apostrophe, which the name lacks in other languages.
        return _NOT_ALPHANUMERIC.sub("", anyascii(character))
    return anyascii(character)


_IN_LATIN = Translation(_latin_letters)


def transliterate(word: str) -> str:
    """The word in ASCII, letter by letter. No word is ever emptied."""
    return word.translate(_IN_LATIN) or word


@cache
def script_of(letter: str) -> str:
    """As the names of its letters start in Unicode: `LATIN`, `THAI`, `CJK`."""
    return unicodedata.name(letter, "").partition(" ")[0]


def main_script(sentences: Iterable[Sentence]) -> str | None:
    """That of most letters; None without any."""
    every = list(sentences)
    text = "".join("".join(s.tokens) for s in every[:: len(every) // _SAMPLED_SENTENCES + 1])
    scripts = Counter(map(script_of, filter(str.isalpha, text)))
    return max(scripts, key=scripts.__getitem__, default=None)
