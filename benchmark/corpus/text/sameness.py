"""When two sentences are the same text: case, accents, punctuation and spaces do not count."""

from collections.abc import Sequence

from benchmark.corpus.text.scripts import Translation, fold, is_mark
from benchmark.corpus.types import Sentence

LETTERS = Translation(
    lambda character: "".join(c for c in fold(character) if c.isalnum() or is_mark(c))
)


def letters_only(sentences: Sequence[Sentence], table: Translation = LETTERS) -> list[str]:
    """Each sentence's letters, vowel signs and digits, folded."""
    return ["".join(sentence.tokens).translate(table) for sentence in sentences]


def plain_texts(sentences: Sequence[Sentence], table: Translation = LETTERS) -> list[str]:
    """Equal for equal sentences. One without letters, such as a row of emoji, is its tokens."""
    pairs = zip(letters_only(sentences, table), sentences, strict=True)
    return [letters or " ".join(sentence.tokens) for letters, sentence in pairs]


def repeated(sentences: Sequence[Sentence], others: Sequence[Sentence]) -> list[int]:
    """The indexes of the sentences that also stand among `others`."""
    texts = plain_texts([*sentences, *others])
    seen = set(texts[len(sentences) :])
    return [index for index in range(len(sentences)) if texts[index] in seen]
