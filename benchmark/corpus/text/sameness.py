"""When two sentences are the same text: case, marks, punctuation and spaces do not count."""

import re
import unicodedata
from collections.abc import Sequence

from benchmark.corpus.types import Sentence

_NOT_LETTERS = re.compile(r"[\W_]+")


class _PlainLetters(dict[int, str | None]):
    """A `str.translate` table that fills itself."""

    def __missing__(self, code: int) -> str | None:
        folded = unicodedata.normalize("NFKD", chr(code)).casefold()
        self[code] = _NOT_LETTERS.sub("", folded) or None  # Faster than "", for ASCII.
        return self[code]


_PLAIN_LETTERS = _PlainLetters()


def letters_only(sentences: Sequence[Sentence]) -> list[str]:
    """Each sentence's letters and digits, lower-cased and without marks."""
    return ["".join(sentence.tokens).translate(_PLAIN_LETTERS) for sentence in sentences]


def plain_texts(sentences: Sequence[Sentence]) -> list[str]:
    """Equal for equal sentences. One without letters, such as a row of emoji, is its tokens."""
    pairs = zip(letters_only(sentences), sentences, strict=True)
    return [letters or " ".join(sentence.tokens) for letters, sentence in pairs]


def repeated(sentences: Sequence[Sentence], others: Sequence[Sentence]) -> list[int]:
    """The indexes of the sentences that also stand among `others`."""
    texts = plain_texts([*sentences, *others])
    seen = set(texts[len(sentences) :])
    return [index for index in range(len(sentences)) if texts[index] in seen]
