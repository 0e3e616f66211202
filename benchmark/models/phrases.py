"""Typed phrases, found in sentences by the longest match from the left."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from benchmark.corpus.types import Span

TypedPhrase = tuple[Sequence[str], str]


class Phrases:
    def __init__(self, rows: Iterable[TypedPhrase]) -> None:
        self._types = {tuple(words): kind for words, kind in rows}
        lengths = defaultdict(set)
        for words in self._types:
            lengths[words[0]].add(len(words))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    @classmethod
    def commonest(cls, mentions: Iterable[tuple[tuple[str, ...], str]]) -> "Phrases":
        """Give each phrase the type that it has most often."""
        return cls(mention for mention, _ in reversed(Counter(mentions).most_common()))

    def rows(self) -> list[TypedPhrase]:
        return list(self._types.items())

    def find(self, words: tuple[str, ...]) -> list[Span]:
        spans = []
        free_from = 0
        for start, word in enumerate(words):
            for length in self._lengths.get(word, ()) if start >= free_from else ():
                end = start + length
                if end <= len(words) and (kind := self._types.get(words[start:end])):
                    spans.append(Span(start, end, kind))
                    free_from = end
                    break
        return spans
