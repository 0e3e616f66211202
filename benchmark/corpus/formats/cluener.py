"""CLUENER: `{type: {name: [[start, end], ...]}}` under `label`, with the end included."""

from collections.abc import Iterator
from typing import Any

from benchmark.corpus.formats.entries import Entries, Entry
from benchmark.corpus.formats.parsed import each
from benchmark.corpus.formats.text import quoted
from benchmark.problems import BenchError


def wrote(values: dict[str, Any]) -> bool:
    label = values.get("label")
    return isinstance(label, dict) and any(isinstance(names, dict) for names in label.values())


def rewrite(entries: Entries) -> Iterator[Entry]:
    return each(_with_entities, entries.all)


def _with_entities(entry: Entry) -> Entry:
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
