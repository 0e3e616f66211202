"""Typed phrases, and where they stand in sentences."""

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

    def occurrences(self, words: tuple[str, ...]) -> list[tuple[int, tuple[str, ...]]]:
        """Each phrase in `words` after its start, overlapping ones too, and the longer first."""
        return [
            (start, phrase)
            for start, word in enumerate(words)
            if word in self._lengths
            for length in self._lengths[word]
            if (phrase := words[start : start + length]) in self._types and len(phrase) == length
        ]

    def find(self, words: tuple[str, ...]) -> list[Span]:
        """The longest matches from the left."""
        spans: list[Span] = []
        for start, phrase in self.occurrences(words):
            if not spans or start >= spans[-1].end:
                spans.append(Span(start, start + len(phrase), self._types[phrase]))
        return spans


def count_phrases(
    phrases: Iterable[tuple[str, ...]], sentences: Iterable[Sequence[str]]
) -> Counter[tuple[str, ...]]:
    """How often each of the phrases stands in the sentences."""
    wanted = Phrases((phrase, "") for phrase in phrases)
    return Counter(phrase for words in sentences for _, phrase in wanted.occurrences(tuple(words)))
