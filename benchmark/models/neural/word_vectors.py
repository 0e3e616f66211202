"""Pretrained word vectors in the text format of word2vec, fastText and GloVe."""

import gzip
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.text.marks import strip_marks
from benchmark.corpus.types import Sentence
from benchmark.linear_chain.kernel import Floats
from benchmark.models.protocol import Context
from benchmark.problems import BenchError, log

MOST_WORDS = 500_000
"""How many are read. Files list the commonest first, and the rest would cost gigabytes."""

_LOW_COVERAGE = 0.5
_FORMAT = "Expected word2vec or fastText vectors as text: a word and its numbers on each line."


def find_row(rows: Mapping[str, int], word: str) -> int | None:
    """The row of a word as written, or else lower-cased, or else without its marks too."""
    for form in (word, word.lower()):
        if form in rows:
            return rows[form]
    return rows.get(strip_marks(word.lower()))


class WordVectors:
    """Pretrained vectors. They stay fixed, so that words outside train keep their meaning."""

    def __init__(self, words: Sequence[str], matrix: NDArray[np.float16]) -> None:
        self.words = words
        self.matrix = matrix
        self.size: int = matrix.shape[1]
        self._rows = {word: row for row, word in reversed(list(enumerate(words)))}

    def row(self, word: str) -> int | None:
        return find_row(self._rows, word)

    def of(self, words: Sequence[str]) -> Floats:
        found = np.zeros((len(words), self.size), np.float32)
        for place, row in enumerate(map(self.row, words)):
            if row is not None:
                found[place] = self.matrix[row]
        return found


def report_coverage(
    name: str, row: Callable[[str], int | None], train: Sequence[Sentence], context: Context
) -> None:
    """Record the share of training tokens that have a vector, by the model's own look-up."""
    counts = Counter(token for sentence in train for token in sentence.tokens)
    coverage = sum(n for word, n in counts.items() if row(word) is not None) / counts.total()
    context.details["embedding_coverage"] = coverage
    if coverage < _LOW_COVERAGE:
        log.warning(f"{name} has vectors for only {coverage:.0%} of the training tokens.")


def read_vectors(path: Path) -> WordVectors:
    """Read a file, and scale its vectors to one length, since files differ widely in that."""
    words: list[str] = []
    matrix = np.zeros((0, 0), np.float16)
    size = 0
    for number, line in _lines(path):
        # Only ASCII separates fields: words may hold no-break and ideographic spaces.
        word, _, rest = line.replace(b"\t", b" ").partition(b" ")
        fields = rest.split()
        if not size and word.isdigit() and len(fields) == 1 and fields[0].isdigit():
            size = int(fields[0])
            continue
        if len(words) == MOST_WORDS:
            log.warning(f"{path}: only the first {MOST_WORDS:,} vectors are used.")
            break
        size = size or len(fields)
        vector = _vector(fields, size, f"{path}:{number}")
        if not words:
            matrix = np.empty((MOST_WORDS, size), np.float16)  # Untouched pages cost nothing.
        matrix[len(words)] = vector * (size**0.5 / 2 / (np.linalg.norm(vector) or 1))
        # word2vec cuts long words at a byte, even inside a letter.
        words.append(unicodedata.normalize("NFC", word.decode("utf-8", "replace")))
    if not words:
        raise BenchError(f"{path} holds no vectors. {_FORMAT}")
    return WordVectors(words, matrix[: len(words)])


def _vector(fields: list[bytes], size: int, place: str) -> NDArray[np.float64]:
    try:
        vector = np.array(list(map(float, fields)))
    except ValueError:
        raise BenchError(f"{place}: a value is not a number. {_FORMAT}") from None
    if not fields or len(fields) != size:
        raise BenchError(f"{place}: {len(fields)} numbers, not {size or 'a vector'}. {_FORMAT}")
    if not np.isfinite(vector).all():
        raise BenchError(f"{place}: a value is not finite.")
    return vector


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield number, line.removeprefix(b"\xef\xbb\xbf") if number == 1 else line
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise BenchError(f"Cannot read the word vectors {path}: {reason}.") from None
