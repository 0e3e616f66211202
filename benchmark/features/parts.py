"""Feature parts: functions of one distinct word, each built on a simpler one."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from benchmark.corpus.diacritics import TONE_MARKS, UNDER_MARKS, letters, strip_marks, strip_tones
from benchmark.features.scripts import romanise, syllable

WORD = "word"
AFFIX_LENGTHS = range(1, 6)
NGRAMS = "ngrams"
"""The one part that has several values for a word."""

_LONGEST_FOR_NGRAMS = 24
_REPEATS = re.compile(r"(.)\1+", re.DOTALL)
_COMBINING = re.compile("[^\\w\\x00-\u02ff]")
_NOT_TONE_BEARING = re.compile(f"[^aeiou{TONE_MARKS}]")
_MARKED_VOWEL = re.compile(f"[aeiou](?=[{TONE_MARKS}])")
_NOT_UNDER_MARKED = re.compile(f".(?![{UNDER_MARKS}])", re.DOTALL)


class _Classes(dict[int, str]):
    """A `str.translate` table from a character to its class."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        by_category = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "o", "Lm": "x", "Nd": "9"}
        self[code] = "" if category[0] == "M" else by_category.get(category, character)
        return self[code]


_CLASSES = _Classes()
_VOWELS_AS_MID_TONE = str.maketrans("aeiou", "-----")


def _shape(classes: str) -> str:
    return _REPEATS.sub(lambda run: run[1], classes)


def _letters(word: str) -> Sequence[str]:
    # Without marks of its own, a string is already the sequence of its letters.
    return letters(word) if _COMBINING.search(word) else word


def _tones(decomposed: str) -> str:
    bearers = _NOT_TONE_BEARING.sub("", decomposed)
    return _MARKED_VOWEL.sub("", bearers).translate(_VOWELS_AS_MID_TONE)


def _affix(cut: slice) -> Callable[[Sequence[str]], str]:
    return lambda word: word[cut] if isinstance(word, str) else "".join(word[cut])


def _ngrams(word: str) -> list[str]:
    inner = word[1:-1][:_LONGEST_FOR_NGRAMS]
    return [inner[i : i + n] for n in (3, 4) for i in range(len(inner) - n + 1)]


def _sound(index: int) -> Callable[[str], str]:
    return lambda character: (syllable(character) or ("", "", ""))[index]


PARTS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "present": (WORD, lambda word: ""),
    "lower": (WORD, str.lower),
    "classes": (WORD, lambda word: word.translate(_CLASSES)),
    "shape": ("classes", _shape),
    "outline": ("classes", lambda classes: classes[:5]),
    "length": ("classes", lambda classes: str(min(len(classes), 12))),
    "toneless": ("lower", strip_tones),
    "bare": ("lower", strip_marks),
    "decomposed": ("lower", lambda word: unicodedata.normalize("NFD", word)),
    "tones": ("decomposed", _tones),
    "under-dots": ("decomposed", lambda word: _NOT_UNDER_MARKED.sub("", word)),
    "roman": ("lower", romanise),
    "letters": ("roman", _letters),
    "plain": ("bare", romanise),
    **{f"prefix{n}": ("letters", _affix(slice(n))) for n in AFFIX_LENGTHS},
    **{f"suffix{n}": ("letters", _affix(slice(-n, None))) for n in AFFIX_LENGTHS},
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
