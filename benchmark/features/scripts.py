"""What the Unicode name of a syllable tells about its sound."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

_YI = re.compile(r"YI SYLLABLE ([^AEIOUY]*|Y(?=[AEIOUY]))([AEIOUY]+)([TXP]?)(R?)(X?)$")
_ETHIOPIC = re.compile(r"ETHIOPIC SYLLABLE (?:\w+ )?([^AEIOU]*)([AEIOU]*)$")


@lru_cache(maxsize=1 << 14)
def syllable(character: str) -> tuple[str, str, str] | None:
    """Consonant, vowel and tone of a Yi or Ethiopic syllable; None for anything else."""
    name = unicodedata.name(character[0], "") if character else ""
    if yi := _YI.match(name):
        consonant, vowel, tone, tense, late_tone = (piece.lower() for piece in yi.groups())
        return consonant, vowel + tense, tone + late_tone
    if ethiopic := _ETHIOPIC.match(name):
        return ethiopic[1].lower(), ethiopic[2].lower(), ""
    return None


class Translation(dict[int, str]):
    """A table for `str.translate`, which asks a function once about each character."""

    def __init__(self, replacement: Callable[[str], str]) -> None:
        self._replacement = replacement

    def __missing__(self, code: int) -> str:
        self[code] = self._replacement(chr(code))
        return self[code]


_IN_LATIN = Translation(lambda character: "".join(syllable(character) or character))


def romanise(word: str) -> str:
    """Spell syllables in Latin letters, and leave other characters as they are."""
    return word if word.isascii() else word.translate(_IN_LATIN)
