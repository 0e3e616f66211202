"""An entry for each sentence, as formats give them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from benchmark.corpus.formats.schema import Field
from benchmark.corpus.formats.text import NoCorpus
from benchmark.corpus.types import Note
from benchmark.problems import BenchError

NESTS = ("data", "meta", "metadata")
"""Where Label Studio and doccano keep the text and a document's own fields."""
_SAMPLED_ENTRIES = 1000


@dataclass(frozen=True, slots=True)
class Entry:
    """A JSON object or a table row that holds a whole sentence."""

    values: dict[str, Any]
    line: int
    place: str

    def but(self, values: dict[str, Any]) -> "Entry":
        return Entry(self.values | values, self.line, self.place)

    def get(self, field: Field | str | None) -> Any:
        return self.values.get(field.name) if isinstance(field, Field) else None

    def text(self, field: Field | str | None) -> str | None:
        value = self.get(field)
        return None if value in (None, "") else str(value).strip()


class Entries:
    """The entries of a file as a stream, with the first ones kept for detection.

    Whoever makes the stream adds to `notes` while it is read.
    """

    def __init__(self, name: str, entries: Iterable[Entry], notes: list[Note]) -> None:
        stream = map(_flatten, entries)
        self.name, self.notes = name, notes
        self.sample: list[Entry] = []
        size = 0
        for entry in islice(stream, _SAMPLED_ENTRIES):
            self.sample.append(entry)
            size += sum(len(v) for v in entry.values.values() if isinstance(v, str | list))
            if size > 1000 * _SAMPLED_ENTRIES:
                break
        if not self.sample:
            why = f" {notes[0]}." if notes else ""
            raise NoCorpus(f"{name} holds no sentences.{why}")
        self.all: Iterable[Entry] = chain(self.sample, stream)


def _flatten(entry: Entry) -> Entry:
    for nest in NESTS:
        if isinstance(inner := entry.values.get(nest), dict):
            entry = Entry(inner | entry.values, entry.line, entry.place)
    return entry


def task_of(entry: Entry, key: str) -> tuple[str, int] | None:
    """Joined exports number their tasks anew, so the text tells tasks apart too."""
    if entry.values.get(key) in (None, ""):
        return None
    return str(entry.values[key]), hash(str(entry.values.get("text")))


def one_per_task(
    entries: Iterable[Entry], key: str, version: Callable[[Entry], object], notes: list[Note]
) -> Iterator[Entry]:
    """Tools write an entry for each annotator. Those with one `key` must have one `version`."""
    seen: dict[tuple[str, int], tuple[object, str]] = {}
    for entry in entries:
        if not (task := task_of(entry, key)):
            yield entry
            continue
        own = version(entry), entry.place
        first = seen.setdefault(task, own)
        if first is own:
            yield entry
        elif first[0] == own[0]:
            notes.append(Note("repeated-task", entry.place, "an equal annotation was left out"))
        else:
            raise BenchError(
                f"{entry.place}: this annotation and that of the same task at {first[1]} "
                "disagree. Keep one. `bench review` on this file lists all disagreements."
            )
