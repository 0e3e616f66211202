"""The values that every layer passes around."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from benchmark.problems import log

Unit = Literal["token", "character"]

UNSPLIT = "all"
"""The only split of a corpus that came as one file."""


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """An entity over the tokens `start` to `end`, the end excluded."""

    start: int
    end: int
    type: str
    repaired: bool = field(default=False, compare=False, repr=False)
    """Read from an illegal tag sequence. Strict scoring drops it."""

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise ValueError(f"a span needs 0 <= start < end, not {self.start} and {self.end}")
        if not self.type:
            raise ValueError("a span needs a type")

    def __reduce__(self) -> tuple[object, ...]:
        # Jobs carry their sentences, and the default for slots is several times slower.
        return Span, (self.start, self.end, self.type, self.repaired)


class Place(NamedTuple):
    """Where something stands in the user's file. It prints as `FILE:LINE`."""

    file: str
    line: int = 0
    """0 in what has no lines, such as a Python list."""
    detail: str = ""
    """Such as `cell B12 of sheet 'train'`, where the line alone would not find it."""

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return f"{where} ({self.detail})" if self.detail else where


class Vectors(NamedTuple):
    """Numbers that an annotator gives a sentence's tokens."""

    name: str
    values: Any
    """An array with a row for each token."""
    labels: tuple[str, ...] = ()
    """If its columns are scores of BIOES labels, those labels."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """NFC tokens and their entities, which are in order and do not overlap."""

    tokens: tuple[str, ...]
    spans: tuple[Span, ...] = ()
    pos: tuple[str, ...] | None = None
    hints: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False, repr=False)
    """The values that annotators give its tokens, by the name of the hint."""
    group: str | None = field(default=None, compare=False, repr=False)
    """The document, when documents must stay on one side of a split."""
    line: int = field(default=0, compare=False, repr=False)
    """Where the sentence starts in its file, or 0."""
    offsets: Sequence[tuple[int, int]] | None = field(default=None, compare=False, repr=False)
    """Each token's characters in the raw text that it was cut from, before NFC."""
    vectors: tuple[Vectors, ...] = field(default=(), compare=False, repr=False)
    unmarked: "Sentence | None" = field(default=None, compare=False, repr=False)
    """In training, the same sentence without its diacritics, as annotators then see it."""
    locate: Callable[[int], Place] | None = field(default=None, compare=False, repr=False)
    """Gives a token's place in its file. `place_of` reads it; jobs do not carry it."""

    def __post_init__(self) -> None:
        if self.pos is not None and len(self.pos) != len(self.tokens):
            raise ValueError(f"{len(self.tokens)} tokens have {len(self.pos)} POS tags")
        end = 0
        for span in self.spans:
            if span.start < end:
                raise ValueError(f"{span} overlaps or precedes the span before it")
            end = span.end
        if end > len(self.tokens):
            raise ValueError(f"{self.spans[-1]} ends past the {len(self.tokens)} tokens")

    def __len__(self) -> int:
        return len(self.tokens)

    def __reduce__(self) -> tuple[object, ...]:
        origin, added = (self.group, self.line, self.offsets), (self.vectors, self.unmarked)
        return Sentence, (self.tokens, self.spans, self.pos, self.hints, *origin, *added)

    def unlabelled(self) -> "Sentence":
        return Sentence(self.tokens, (), self.pos, self.hints, vectors=self.vectors)


@dataclass(frozen=True)
class Note:
    """Something that a reader met and kept, for `bench check` to report."""

    kind: str
    place: str
    message: str
    count: int = 1

    @classmethod
    def at(cls, kind: str, place: Place | str, message: str, count: int = 1) -> "Note":
        """A note holds its place as text, as `--json` prints it."""
        return cls(kind, str(place), message, count)

    def __str__(self) -> str:
        text = ": ".join(filter(None, [self.place, self.message]))
        return text if self.count == 1 else f"{text} ({self.count} times)"


def log_notes(notes: Iterable[Note]) -> None:
    """One line for each kind: its first place, and how often it occurs."""
    by_kind: dict[str, Note] = {}
    for note in notes:
        first = by_kind.get(note.kind)
        by_kind[note.kind] = replace(first, count=first.count + note.count) if first else note
    for note in by_kind.values():
        log.info("%s", note)


@dataclass(frozen=True)
class Corpus:
    """Sentences by split: `train`, `test` and perhaps `dev`, or `UNSPLIT` alone."""

    splits: Mapping[str, tuple[Sentence, ...]]
    unit: Unit = "token"
    notes: tuple[Note, ...] = field(default=(), compare=False)
    files: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Where each split was read from."""

    @cached_property
    def hash(self) -> str:
        """Covers tokens, spans and POS, so it does not depend on the file format.

        It also covers `hash_extras`, which only a corpus made in Python can have.
        """
        by_split = {
            name: [
                hash_sentences(sentences),
                [s.pos for s in sentences if s.pos],
                *hash_extras(sentences),
            ]
            for name, sentences in self.splits.items()
        }
        return digest([self.unit, by_split])

    @property
    def has_pos(self) -> bool:
        return all(s.pos is not None for split in self.splits.values() for s in split)

    @property
    def types(self) -> list[str]:
        return entity_types(s for split in self.splits.values() for s in split)


def digest(value: object) -> str:
    """A stable hash of anything that JSON can hold."""
    text = json.dumps(value, sort_keys=True, check_circular=False)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def hash_sentences(sentences: Iterable[Sentence]) -> str:
    """The identity of a test set: its tokens and gold spans."""
    return digest([(s.tokens, [(e.start, e.end, e.type) for e in s.spans]) for s in sentences])


def hash_extras(sentences: Iterable[Sentence]) -> list[str]:
    """A hash for each sentence with more than tokens and POS for a model to see, such as hints."""
    return [
        digest([number, dict(s.hints), repr(s.unmarked), [_as_json(own) for own in s.vectors]])
        for number, s in enumerate(sentences)
        if s.hints or s.vectors or s.unmarked
    ]


def _as_json(vectors: Vectors) -> object:
    import numpy as np  # Most commands meet no vectors, and so need not wait for this.

    values = np.asarray(vectors.values, np.float64)
    return vectors.name, vectors.labels, values.shape, hashlib.sha256(values.tobytes()).hexdigest()


def entity_types(sentences: Iterable[Sentence]) -> list[str]:
    return sorted({span.type for sentence in sentences for span in sentence.spans})


def place_of(sentence: Sentence, token: int = 0) -> Place | None:
    """The token's own line or cell, or its sentence's if that has one line. None without a file."""
    return sentence.locate(token) if sentence.locate else None
