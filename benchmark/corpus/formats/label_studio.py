"""Label Studio: whole tasks in JSON, and a row for each annotation in JSON-MIN, CSV and TSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.roles import plain_name
from benchmark.corpus.reading.tasks import (
    holds_annotations,
    one_per_task,
    submitted,
    unannotated_note,
)

TASK_KEY = "id"
_OWN_COLUMNS = {plain_name(name): name for name in (TASK_KEY, "annotation_id", "annotator")}


def respelled(header: Sequence[str]) -> Sequence[str]:
    """A header that someone has tidied, with Label Studio's own columns as it names them."""
    names = [_OWN_COLUMNS.get(plain_name(name), name) for name in header]
    return names if wrote(dict.fromkeys(names)) else header


def wrote(values: dict[str, Any]) -> bool:
    return "annotation_id" in values and "annotator" in values


def rewrite(entries: FileEntries) -> Iterator[FileEntry]:
    def done() -> Iterator[FileEntry]:
        for entry in entries.all:
            if entry.values.get("annotation_id") in (None, ""):
                entries.notes.append(unannotated_note(entry))
            else:
                yield entry

    return one_per_task(done(), TASK_KEY, _regions, entries.notes)


def annotations(entry: FileEntry) -> Iterator[tuple[object, FileEntry]]:
    """Each annotator of a task or row, with an entry that holds that annotation alone."""
    if wrote(entry.values):
        if entry.values["annotation_id"] not in (None, ""):
            yield entry.values["annotator"], entry
    elif holds_annotations(found := entry.values.get("annotations")):
        for annotation in submitted(found):
            who = annotation.get("completed_by")
            name = who.get("email") or who.get("id") if isinstance(who, dict) else who
            yield name, entry.but({"annotations": [annotation]})


def _regions(entry: FileEntry) -> object:
    lists = [(key, items) for key, items in entry.values.items() if isinstance(items, list)]
    return {
        (key, str([item.get(part) for part in ("start", "end", "labels", "taxonomy")]))
        for key, items in lists
        for item in items
        if isinstance(item, dict) and "start" in item
    }
