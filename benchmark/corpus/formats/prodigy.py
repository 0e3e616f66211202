"""Prodigy's `db-out`: a record for each answer, of which only the accepted ones are gold."""

from collections.abc import Iterator
from typing import Any

from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.mentions import parse_mentions
from benchmark.corpus.reading.tasks import one_per_task
from benchmark.corpus.types import Note

TASK_KEY = "_input_hash"
_REFUSALS = ("reject", "ignore")


def wrote(values: dict[str, Any]) -> bool:
    return values.get("answer") in ("accept", *_REFUSALS)


def rewrite(entries: FileEntries) -> Iterator[FileEntry]:
    def version(entry: FileEntry) -> object:
        spans = parse_mentions(entry.values["spans"], entry.place)
        return {(span.type, span.offsets) for span in spans}

    return one_per_task(_accepted(entries), TASK_KEY, version, entries.notes)


def annotations(entry: FileEntry) -> Iterator[tuple[object, FileEntry]]:
    """The entry with its annotator, if it is an accepted answer."""
    if entry.values.get("answer") == "accept":
        yield entry.values.get("_annotator_id") or entry.values.get("_session_id"), entry


def _accepted(entries: FileEntries) -> Iterator[FileEntry]:
    for entry in entries.all:
        if (answer := entry.values.get("answer")) in _REFUSALS:
            message = f"a record with the answer '{answer}' was left out"
            entries.notes.append(Note.at("not-accepted", entry.place, message))
            continue
        if entry.values.get("_view_id") == "ner":
            message = "a yes to one suggestion, so other entities in this text may be unmarked"
            entries.notes.append(Note.at("binary-answer", entry.place, message))
        spans = entry.values.get("spans") or []
        if isinstance(spans, list):  # A span may have an answer of its own.
            spans = [s for s in spans if not (isinstance(s, dict) and s.get("answer") in _REFUSALS)]
        # Its tokens have offsets too, and must not pass for entities.
        unused = ("answer", "tokens") if "text" in entry.values else ("answer",)
        yield entry.but({"spans": spans, **dict.fromkeys(unused)})
