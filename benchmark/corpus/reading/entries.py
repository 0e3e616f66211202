"""An entry for each sentence, as formats give them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from benchmark.corpus.reading.files import NoCorpus
from benchmark.corpus.reading.schema import Field
from benchmark.corpus.types import Note, Place

NESTS = ("data", "meta", "metadata")
"""Where Label Studio and doccano keep the text and a document's own fields."""
_SAMPLED_ENTRIES = 1000


@dataclass(frozen=True, slots=True)
class FileEntry:
    """A JSON object or a table row that holds a whole sentence."""

    values: dict[str, Any]
    place: Place

    def but(self, values: dict[str, Any]) -> "FileEntry":
        return FileEntry(self.values | values, self.place)

    def get(self, field: Field | str | None) -> Any:
        return self.values.get(field.name) if isinstance(field, Field) else None

    def text(self, field: Field | str | None) -> str | None:
        value = self.get(field)
        return None if value in (None, "") else str(value).strip()


class FileEntries:
    """The entries of a file as a stream, with the first ones kept for detection.

    Whoever makes the stream adds to `notes` while it is read.
    """

    def __init__(self, name: str, entries: Iterable[FileEntry], notes: list[Note]) -> None:
        stream = map(_flatten, entries)
        self.name, self.notes = name, notes
        self.sample: list[FileEntry] = []
        size = 0
        for entry in islice(stream, _SAMPLED_ENTRIES):
            self.sample.append(entry)
            size += sum(len(v) for v in entry.values.values() if isinstance(v, str | list))
            if size > 1000 * _SAMPLED_ENTRIES:
                break
        if not self.sample:
            why = f" {notes[0]}." if notes else ""
            raise NoCorpus(f"{name} holds no sentences.{why}")
        self.all: Iterable[FileEntry] = chain(self.sample, stream)


def _flatten(entry: FileEntry) -> FileEntry:
    for nest in NESTS:
        if isinstance(inner := entry.values.get(nest), dict):
            entry = FileEntry(inner | entry.values, entry.place)
    return entry
