"""The labelled text that a saved model has seen, as hashes, which give no text away."""

import hashlib
import json
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self

from benchmark.corpus.text.sameness import LETTERS, letters_only, plain_texts
from benchmark.corpus.text.scripts import Translation
from benchmark.corpus.types import Sentence, Unit, digest

_SENTENCES_FILE, _PIECES_FILE = "seen.json", "seen-pieces.json"

_STOCK_PHRASE = 20
"""Unrelated corpora share sentences with fewer letters and no entity, such as "Thank you"."""
_PIECE_LETTERS: dict[Unit, int] = {"token": 20, "character": 8}
_FEWEST_PIECES = 2
"""One piece may be no more than a long name."""

_FIRST_LETTERS = Translation(
    lambda c: "".join(filter(str.isalnum, unicodedata.normalize("NFKD", c).casefold()))
)
_SAMENESS = {1: _FIRST_LETTERS, 2: LETTERS}
"""Hashes can only be met by the rule that made them. The first dropped vowel signs too."""


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def _hashes(sentences: Sequence[Sentence], table: Translation = LETTERS) -> list[str]:
    return list(map(_hash, plain_texts(sentences, table)))


class Seen(NamedTuple):
    train: Collection[str]
    """Of whole sentences, with those of `--transfer-from`."""
    dev: Collection[str]
    test_set: str | None
    """The one that it was scored on, unless it then trained on that."""
    pieces: Collection[str] = ()
    """Of train's sentences in short pieces. Overlapping ones would let the text be rebuilt."""
    sameness: int = max(_SAMENESS)

    @classmethod
    def of(
        cls,
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
        test: Sequence[Sentence] | None,
        unit: Unit,
    ) -> Self:
        size = _PIECE_LETTERS[unit]
        pieces = {
            _hash(text[start : start + size])
            for text in letters_only(train)
            for start in range(0, len(text) - size + 1, size)
        }
        test_set = None if test is None else digest(_hashes(test))
        return cls(set(_hashes(train)), set(_hashes(dev)), test_set, pieces)

    def files(self) -> dict[str, bytes]:
        sentences = {
            "train": sorted(self.train),
            "dev": sorted(self.dev),
            "test_set": self.test_set,
            "sameness": self.sameness,
        }
        return {
            _SENTENCES_FILE: json.dumps(sentences).encode(),
            _PIECES_FILE: json.dumps(sorted(self.pieces)).encode(),
        }

    @classmethod
    def load(cls, parts: Path) -> Self:
        """Models saved by 0.2.0 have no pieces."""
        found, file = json.loads((parts / _SENTENCES_FILE).read_bytes()), parts / _PIECES_FILE
        pieces = json.loads(file.read_bytes()) if file.exists() else ()
        train, dev = set(found["train"]), set(found["dev"])
        return cls(train, dev, found["test_set"], set(pieces), found.get("sameness", 1))

    @property
    def _table(self) -> Translation:
        return _SAMENESS[self.sameness]

    def was_scored_on(self, split: str, sentences: Sequence[Sentence]) -> bool:
        """Whether this is its own test or dev split, which it did not then train on."""
        if self.test_set is None:
            return False
        hashes = _hashes(sentences, self._table)
        return digest(hashes) == self.test_set if split == "test" else set(hashes) == self.dev

    def tuned_on(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        pairs = zip(sentences, plain_texts(sentences, self._table), strict=True)
        return [s for s, text in pairs if _hash(text) in self.dev and not _is_stock(s, text)]

    def trained_on(self, sentences: Sequence[Sentence], unit: Unit) -> list[Sentence]:
        """Those that it trained on, also where the text has been cut into other sentences."""
        return [
            sentence
            for sentence, text in zip(sentences, plain_texts(sentences, self._table), strict=True)
            if not _is_stock(sentence, text)
            and (
                _hash(text) in self.train
                or self._joins_sentences(sentence, text, _PIECE_LETTERS[unit])
                or self._is_half_pieces(text, _PIECE_LETTERS[unit])
            )
        ]

    def _joins_sentences(self, sentence: Sentence, text: str, telling: int) -> bool:
        """Whether it starts with a long sentence of train, or is two sentences of train."""
        return any(
            end >= 2 * telling or _hash(text[end:]) in self.train
            for end, start_hash in _starts(sentence, self._table)
            if start_hash in self.train
        )

    def _is_half_pieces(self, text: str, size: int) -> bool:
        found = start = 0
        while self.pieces and start + size <= len(text):
            is_known = _hash(text[start : start + size]) in self.pieces
            found, start = found + is_known, start + (size if is_known else 1)
        return found >= _FEWEST_PIECES and 2 * found * size >= len(text)


def _is_stock(sentence: Sentence, text: str) -> bool:
    return not sentence.spans and len(text) < _STOCK_PHRASE


def _starts(sentence: Sentence, table: Translation) -> Iterator[tuple[int, str]]:
    """Up to the end of each token: the number of the sentence's letters, and their hash."""
    words = letters_only([Sentence((token,)) for token in sentence.tokens], table)
    hashed = hashlib.blake2b(digest_size=8)
    for word, end in zip(words, accumulate(map(len, words)), strict=True):
        hashed.update(word.encode())
        yield end, hashed.hexdigest()
