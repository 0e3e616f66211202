"""Excerpts: fixed sentences of a pinned corpus, prepared once and kept in the cache.

The members of a suite are excerpts. Each has a pinned checksum, which shows both a damaged cache
and a reader that has come to read the corpus otherwise.
"""

import hashlib
import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from pathlib import Path

from benchmark.corpus.dataset import Dataset
from benchmark.corpus.download import cache_folder, fetch_all, unwritable_cache
from benchmark.corpus.reading.schema import DEFAULTS
from benchmark.corpus.reading.sentences import gc_paused
from benchmark.corpus.schemes import shared_span
from benchmark.corpus.types import Corpus, Sentence
from benchmark.problems import BenchError, log


@dataclass(frozen=True)
class Excerpt:
    """A dataset's `load`."""

    name: str
    """Names its file in the cache."""
    whole: Dataset
    types: Mapping[str, str]
    """The types that are kept, each with its new name."""
    numbers: Mapping[str, str]
    """Each split's sentences, such as `0-9,40-49`, counted through the splits of the whole."""
    sha256: str

    @gc_paused()
    def __call__(self) -> Corpus:
        stored = json.loads(self._cached() or self._prepare())
        splits = {name: tuple(map(_sentence, split)) for name, split in stored["splits"].items()}
        return Corpus(splits, stored["unit"])

    def whole_corpus(self) -> Corpus:
        """All the sentences that `numbers` counts, as an excerpt holds them."""
        corpus = self.whole.read(DEFAULTS)
        splits = {name: tuple(map(self._plain, split)) for name, split in corpus.splits.items()}
        return Corpus(splits, corpus.unit)

    def _plain(self, sentence: Sentence) -> Sentence:
        """Without POS, other types, and tokens that are empty or a space."""
        is_kept = [bool(token.strip()) for token in sentence.tokens]
        moved = list(accumulate(is_kept, initial=0))
        spans = (
            replace(span, start=moved[span.start], end=moved[span.end], type=self.types[span.type])
            for span in sentence.spans
            if span.type in self.types and moved[span.start] < moved[span.end]
        )
        tokens = tuple(filter(str.strip, sentence.tokens))
        return Sentence(tokens, tuple(spans), group=sentence.group)

    def content(self, whole: Corpus) -> bytes:
        """What the cache keeps, and `sha256` is the checksum of."""
        sentences = list(chain.from_iterable(whole.splits.values()))
        splits = {
            name: [_stored(sentences[number]) for number in _listed(numbers)]
            for name, numbers in self.numbers.items()
        }
        return json.dumps({"unit": whole.unit, "splits": splits}, ensure_ascii=False).encode()

    @property
    def _path(self) -> Path:
        return cache_folder() / "excerpts" / f"{self.name}-{self.sha256[:16]}.json"

    def _cached(self) -> bytes | None:
        try:
            content = self._path.read_bytes()
        except OSError:
            return None
        return content if hashlib.sha256(content).hexdigest() == self.sha256 else None

    def _prepare(self) -> bytes:
        content = self.content(self.whole_corpus())
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise BenchError(
                f"The sentences of {self.name} came out otherwise than they are pinned, so scores "
                "on them could not be compared. This is a fault in nerbench: please report it."
            )
        # Another command may be writing the same bytes. Half a file fails its checksum.
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(content)
        except OSError as error:
            raise BenchError(f"Cannot keep {self.name}: {unwritable_cache(error)}.") from error
        return content


class NamedTogether:
    """The excerpts that one name stands for. Reading the first prepares them all.

    So the download is announced once, and a file that is missing stops a command before it trains.
    """

    def __init__(self, name: str, excerpts: Sequence[Excerpt]) -> None:
        self._name, self._unchecked = name, excerpts

    def prepare(self) -> None:
        if missing := [excerpt for excerpt in self._unchecked if excerpt._cached() is None]:
            fetch_all([pin for one in missing for pin in one.whole.files.values()], self._name)
            log.info("Preparing %d language(s) of %s, once.", len(missing), self._name)
            for excerpt in missing:
                excerpt._prepare()
        self._unchecked = ()


def _listed(numbers: str) -> list[int]:
    ranges = (text.split("-") for text in numbers.split(","))
    return [number for ends in ranges for number in range(int(ends[0]), int(ends[-1]) + 1)]


def _stored(sentence: Sentence) -> object:
    return sentence.tokens, [(s.start, s.end, s.type, s.repaired) for s in sentence.spans]


def _sentence(stored: tuple[list[str], list[tuple[int, int, str, bool]]]) -> Sentence:
    tokens, spans = stored
    return Sentence(tuple(map(sys.intern, tokens)), tuple([shared_span(*span) for span in spans]))
