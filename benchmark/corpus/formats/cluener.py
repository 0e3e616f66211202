"""CLUENER: `{type: {name: [[start, end], ...]}}` under `label`, with the end included."""

from collections.abc import Iterator
from typing import Any

from benchmark.corpus.reading.columns import each
from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.files import quoted
from benchmark.problems import BenchError


def wrote(values: dict[str, Any]) -> bool:
    label = values.get("label")
    return isinstance(label, dict) and any(isinstance(names, dict) for names in label.values())


def rewrite(entries: FileEntries) -> Iterator[FileEntry]:
    return each(_with_entities, entries.all)


def _with_entities(entry: FileEntry) -> FileEntry:
    label = entry.values.get("label") or {}
    try:
        entities = [
            {"type": kind, "text": name, "start": start, "end": last + 1}
            for kind, names in label.items()
            for name, places in names.items()
            for start, last in places
        ]
    except (AttributeError, TypeError, ValueError):
        expected = '{"PER": {"Adé": [[0, 2]]}}'
        raise BenchError(f"{entry.place}: expected {expected}, not {quoted(label)}.") from None
    return entry.but({"label": entities})
