"""Letters and their marks."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from typing import Literal

from benchmark.corpus.types import Sentence

Diacritics = Literal["keep", "strip-tones", "strip-all"]

TONE_MARKS = "\u0300\u0301\u0302\u0304\u030b\u030c\u030f\u1dc4\u1dc5\u1dc6\u1dc7"
UNDER_MARKS = "\u0323\u0329"
"""The under-dot, and the vertical line that some Yorùbá text has for it."""

_TONES = re.compile(f"[{TONE_MARKS}]")
# Only the general diacritic blocks: the vowel signs of Indic scripts are not accents.
_MARKS = re.compile("[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff]")


def _without(marks: re.Pattern[str], word: str) -> str:
    stripped = marks.sub("", unicodedata.normalize("NFD", word))
    # A token of marks alone stays: no token is ever emptied.
    return unicodedata.normalize("NFC", stripped) or word


def strip_tones(word: str) -> str:
    return word if word.isascii() else _without(_TONES, word)


def strip_marks(word: str) -> str:
    return word if word.isascii() else _without(_MARKS, word)


def letters(word: str) -> list[str]:
    """The characters of a word, each with the marks that follow it."""
    found: list[str] = []
    for character in word:
        if found and character >= "\u0300" and unicodedata.category(character)[0] == "M":
            found[-1] += character
        else:
            found.append(character)
    return found


def change_diacritics(sentences: Iterable[Sentence], mode: Diacritics) -> tuple[Sentence, ...]:
    sentences = tuple(sentences)
    if mode == "keep":
        return sentences
    strip: Callable[[str], str] = strip_tones if mode == "strip-tones" else strip_marks
    words = set(chain.from_iterable(sentence.tokens for sentence in sentences))
    changed = dict(zip(words, map(strip, words), strict=True))

    def respelled(sentence: Sentence) -> Sentence:
        tokens = tuple(map(changed.__getitem__, sentence.tokens))
        return sentence if tokens == sentence.tokens else replace(sentence, tokens=tokens)

    return tuple(map(respelled, sentences))
