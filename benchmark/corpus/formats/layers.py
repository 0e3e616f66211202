"""A file's sentences with one of its layers of tags, made only if they are needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import repeat
from typing import Any

from benchmark.corpus.formats.parsed import Column, Parsed
from benchmark.corpus.types import Sentence, Span


@dataclass(frozen=True, eq=False)
class Layer(Sequence[Sentence]):
    """Scoring mostly needs the spans alone, and making sentences is a quarter of reading."""

    parsed: Parsed
    """With its tokens and POS cleaned."""
    spans: Sequence[tuple[Span, ...]]

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: Any) -> Any:
        return self.sentences[index]

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        parsed = self.parsed
        pos: Iterable[Any] = self._by_sentence(parsed.pos) if parsed.pos else repeat(None)
        places = [partial(_place, parsed.tokens.place, start) for start, _ in parsed.bounds]
        origin = parsed.groups or repeat(None), parsed.lines, parsed.offsets or repeat(None)
        # In the order of the fields: keywords would slow the reading of large files.
        others: tuple[Any, ...] = pos, iter(dict, None), *origin, repeat(()), repeat(None), places
        return tuple(map(Sentence, self._by_sentence(parsed.tokens), self.spans, *others))

    def _by_sentence(self, column: Column) -> list[tuple[str, ...]]:
        values = column.expand()
        return [values[start:end] for start, end in self.parsed.bounds]


def spans_of(sentences: Sequence[Sentence]) -> Sequence[tuple[Span, ...]]:
    return sentences.spans if isinstance(sentences, Layer) else [s.spans for s in sentences]


def have_same_tokens(ours: Sequence[Sentence], theirs: Sequence[Sentence]) -> bool:
    """Whether these are two files with the same tokens on the same rows."""
    return (
        isinstance(ours, Layer)
        and isinstance(theirs, Layer)
        and ours.parsed.bounds == theirs.parsed.bounds
        and ours.parsed.tokens.expand() == theirs.parsed.tokens.expand()
    )


def _place(in_file: Callable[[int], str], start: int, token: int) -> str:
    return in_file(start + token)
