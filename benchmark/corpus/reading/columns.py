"""What every format is parsed into: a column for tokens and for each field, not yet checked."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count, islice
from operator import itemgetter
from typing import Generic, TypeVar, cast

from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.schema import Counting
from benchmark.corpus.text.tokens import Offsets
from benchmark.corpus.types import Note, Place, Unit
from benchmark.problems import BenchError

_LISTED_PLACES = 20
_Value = TypeVar("_Value", bound=Hashable)
_Item = TypeVar("_Item")
_Read = TypeVar("_Read")


class Distinct(Generic[_Value]):
    """A growing sequence that keeps each distinct value once."""

    def __init__(self) -> None:
        self.index: defaultdict[_Value, int] = defaultdict(count().__next__)
        self.order: list[int] = []

    def add(self, values: Iterable[_Value]) -> None:
        self.order += map(self.index.__getitem__, values)


def picked(values: Sequence[_Item], indexes: Sequence[int]) -> tuple[_Item, ...]:
    """The value at each index. A tuple of indexes is used as it is, and a list is copied."""
    if len(indexes) < 2:  # `itemgetter`, which is twice as quick, would give no tuple.
        return tuple(values[index] for index in indexes)
    return cast(tuple[_Item, ...], itemgetter(*indexes)(values))


@dataclass(frozen=True)
class TokenColumn:
    """A value per position, stored as indexes so that work is done once per distinct value."""

    values: Sequence[str | None]
    """None stands for a line that holds no token."""
    order: Sequence[int]
    place: Callable[[int], Place]

    @classmethod
    def of(cls, values: Iterable[str], place: Callable[[int], Place]) -> "TokenColumn":
        found: Distinct[str] = Distinct()
        found.add(values)
        return cls(list(found.index), found.order, place)

    @cached_property
    def distinct(self) -> set[str]:
        found = set(self.values)
        found.discard(None)
        return cast(set[str], found)

    def translate(self, changes: Mapping[str, str]) -> "TokenColumn":
        """Values that are not among `changes` stay."""
        if all(old == new for old, new in changes.items()):
            return self
        values = cast(list[str], self.values)
        return replace(self, values=list(map(changes.get, values, values)))

    def changed(self, changes: Mapping[int, str]) -> "TokenColumn":
        """With other values at these positions."""
        values = (changes.get(position, value) for position, value in enumerate(self.expand()))
        return TokenColumn.of(values, self.place)

    def expand(self) -> tuple[str, ...]:
        return cast(tuple[str, ...], picked(self.values, self.order))

    def positions(self, wanted: Collection[str]) -> Iterator[int]:
        hits = list(map(set(wanted).__contains__, self.values))
        return compress(count(), map(hits.__getitem__, self.order))

    def refuse(self, wrong: Collection[str], problem: str) -> None:
        """Raise at the earliest of the `wrong` values, if any. It stands for `{}` in `problem`."""
        if wrong:
            first, *rest = self.positions(wrong)
            value = quoted(self.values[self.order[first]])
            raise first_of_many(f"{self.place(first)}: {problem.format(value)}", len(rest))

    def summary(self, kind: str, wanted: Collection[str], message: str) -> list[Note]:
        """One note for all of `wanted`, at the earliest."""
        found = list(self.positions(wanted)) if wanted else []
        return [Note.at(kind, self.place(found[0]), message, len(found))] if found else []


@dataclass(frozen=True)
class ParsedFile:
    """The sentences of one file, unchecked, as ranges of positions in parallel columns."""

    name: str
    bounds: list[tuple[int, int]]
    lines: list[int]
    tokens: TokenColumn
    layers: list[TokenColumn]
    """The tags of each of the schema's layers."""
    pos: TokenColumn | None
    groups: Sequence[str | None] | None
    ids: Sequence[str | None]
    notes: list[Note]
    offsets: Sequence[Offsets | None] | None = None
    cut_by: Unit | None = None
    """Set when the tokens were cut from raw text."""
    counting: Counting | None = None
    """How the entities' offsets were found to count."""


def first_of_many(problem: object, more: int) -> BenchError:
    """The error for the first broken place, so that the user knows how much is left to mend."""
    return BenchError(f"{problem} ({more:,} more further on.)" if more else str(problem))


def each(read: Callable[[_Item], _Read], items: Iterable[_Item]) -> Iterator[_Read]:
    """Like `map`, but an error also counts the later items that fail."""
    first, more = None, 0
    for item in items:
        try:
            found = read(item)
        except BenchError as error:
            first, more = first or error, more + bool(first)
        else:
            if not first:
                yield found
    if first:
        raise first_of_many(first, more)


def marked_documents(marks: Sequence[str | None], file: str) -> list[str | None] | None:
    """Each sentence's document, if two or more are marked. A mark holds until the next."""
    if len(set(filter(None, marks))) < 2:
        return None
    current = file
    return [current := mark or current for mark in marks]


def notes_at(
    kind: str, positions: Sequence[int], place: Callable[[int], Place | str], message: str
) -> list[Note]:
    """A note for each of the first positions, and one for all the rest."""
    notes = [
        Note.at(kind, place(position), message) for position in islice(positions, _LISTED_PLACES)
    ]
    rest = positions[_LISTED_PLACES:]
    if rest:
        notes.append(Note.at(kind, place(rest[0]), f"{message}, here and further on", len(rest)))
    return notes


def shortened(notes: Iterable[Note]) -> list[Note]:
    """The same for notes that are already made, of any kinds."""
    places = defaultdict(list)
    for note in notes:
        places[note.kind, note.message].append(note.place)
    return [
        note
        for (kind, message), where in places.items()
        for note in notes_at(kind, range(len(where)), where.__getitem__, message)
    ]
