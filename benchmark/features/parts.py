"""Feature parts: functions of one distinct word, each built on a simpler one."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from operator import itemgetter
from typing import Any

from benchmark.corpus.text.marks import TONE_MARKS, UNDER_MARKS, letters, strip_marks, strip_tones
from benchmark.corpus.text.scripts import Translation

_YI = re.compile(r"YI SYLLABLE ([^AEIOUY]*|Y(?=[AEIOUY]))([AEIOUY]+)([TXP]?)(R?)(X?)$")
_ETHIOPIC = re.compile(r"ETHIOPIC SYLLABLE (?:\w+ )?([^AEIOU]*)([AEIOU]*)$")

WORD = "word"
AFFIX_LENGTHS = range(1, 6)
NGRAMS = "ngrams"
"""The one part that has several values for a word."""

_LONGEST_FOR_NGRAMS = 24
_REPEATS = re.compile(r"(.)\1+", re.DOTALL)
_COMBINING = re.compile("[^\\w\\x00-\u02ff]")
_NOT_TONE_BEARING = re.compile(f"[^aeiou{TONE_MARKS}]+")
_MARKED_VOWEL = re.compile(f"[aeiou](?=[{TONE_MARKS}])")
_UNDER_MARKED = re.compile(f".(?=[{UNDER_MARKS}])", re.DOTALL)
_CLASS_OF_CATEGORY = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "o", "Lm": "x", "Nd": "9"}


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


_IN_LATIN = Translation(lambda character: "".join(syllable(character) or character))


def romanise(word: str) -> str:
    """Spell syllables in Latin letters, and leave other characters as they are."""
    return word if word.isascii() else word.translate(_IN_LATIN)


def _class(character: str) -> str:
    category = unicodedata.category(character)
    return "" if category[0] == "M" else _CLASS_OF_CATEGORY.get(category, character)


_CLASSES = Translation(_class)
_VOWELS_AS_MID_TONE = str.maketrans("aeiou", "-----")


@lru_cache(maxsize=4096)
def _shape(classes: str) -> str:
    return _REPEATS.sub(lambda run: run[1], classes)


@lru_cache(maxsize=4096)
def _tones(bearers: str) -> str:
    return _MARKED_VOWEL.sub("", bearers).translate(_VOWELS_AS_MID_TONE)


@lru_cache(maxsize=4096)
def _length(classes: str) -> str:
    return str(min(len(classes), 12))


def _under_dots(decomposed: str) -> str:
    return "" if decomposed.isascii() else "".join(_UNDER_MARKED.findall(decomposed))


class _MarkedWord:
    """Sliced as a string is, but by letters with their marks."""

    def __init__(self, word: str) -> None:
        self._letters = letters(word)

    def __getitem__(self, cut: slice) -> str:
        return "".join(self._letters[cut])


def _letters(word: str) -> str | _MarkedWord:
    # Without marks of its own, a string is already the sequence of its letters.
    return word if word.isalpha() or not _COMBINING.search(word) else _MarkedWord(word)


@cache
def _ngram_cutter(length: int) -> Callable[[str], tuple[str, ...]]:
    cuts = [slice(i, i + n) for n in (3, 4) for i in range(length - n + 1)]
    if len(cuts) > 1:  # Of a single cut, it would give no tuple.
        return itemgetter(*cuts)
    return lambda inner: (inner,) if cuts else ()


def _ngrams(word: str) -> tuple[str, ...]:
    inner = word[1:-1][:_LONGEST_FOR_NGRAMS]
    return _ngram_cutter(len(inner))(inner)


def _sound(index: int) -> Callable[[str], str]:
    return lambda character: (syllable(character) or ("", "", ""))[index]


PARTS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "present": (WORD, lambda word: ""),
    "lower": (WORD, str.lower),
    "classes": (WORD, lambda word: word.translate(_CLASSES)),
    "shape": ("classes", _shape),
    "outline": ("classes", itemgetter(slice(5))),
    "length": ("classes", _length),
    "toneless": ("lower", strip_tones),
    "bare": ("lower", strip_marks),
    "decomposed": ("lower", partial(unicodedata.normalize, "NFD")),
    "tone-bearers": ("decomposed", partial(_NOT_TONE_BEARING.sub, "")),
    "tones": ("tone-bearers", _tones),
    "under-dots": ("decomposed", _under_dots),
    "roman": ("lower", romanise),
    "letters": ("roman", _letters),
    "plain": ("bare", romanise),
    **{f"prefix{n}": ("letters", itemgetter(slice(n))) for n in AFFIX_LENGTHS},
    **{f"suffix{n}": ("letters", itemgetter(slice(-n, None))) for n in AFFIX_LENGTHS},
    NGRAMS: ("plain", _ngrams),
    # Unicode orders Chinese characters by radical, so neighbours often share one.
    "block": (WORD, lambda character: str(ord(character[0]) >> 6) if character else ""),
    "consonant": (WORD, _sound(0)),
    "vowel": (WORD, _sound(1)),
    "syllable-tone": (WORD, _sound(2)),
}
"""A part's name, the part that it is computed from, and the function."""


class WordParts:
    """The parts of a list of distinct words, each computed once, when first asked for."""

    def __init__(self, words: Iterable[str]) -> None:
        self._values: dict[str, list[Any]] = {WORD: list(words)}

    def __getitem__(self, part: str) -> list[Any]:
        if part not in self._values:
            source, function = PARTS[part]
            self._values[part] = list(map(function, self[source]))
        return self._values[part]
