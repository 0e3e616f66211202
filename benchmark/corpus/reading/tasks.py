"""Annotation tasks: one text with what several people, or a model, marked in it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.mentions import Mention, parse_mentions
from benchmark.corpus.reading.pre_labels import HOW_IN_LABEL_STUDIO, MODEL, none_checked
from benchmark.corpus.types import Note, Place
from benchmark.problems import BenchError


def task_of(entry: FileEntry, key: str) -> tuple[str, int] | None:
    """Joined exports number their tasks anew, so the text tells tasks apart too."""
    if entry.values.get(key) in (None, ""):
        return None
    return str(entry.values[key]), hash(str(entry.values.get("text")))


def one_per_task(
    entries: Iterable[FileEntry],
    key: str,
    version: Callable[[FileEntry], object],
    notes: list[Note],
) -> Iterator[FileEntry]:
    """Tools write an entry for each annotator. Those with one `key` must have one `version`."""
    seen: dict[tuple[str, int], tuple[object, Place]] = {}
    for entry in entries:
        if not (task := task_of(entry, key)):
            yield entry
            continue
        own = version(entry), entry.place
        first = seen.setdefault(task, own)
        if first is own:
            yield entry
        elif first[0] == own[0]:
            notes.append(Note.at("repeated-task", entry.place, "an equal annotation was left out"))
        else:
            raise BenchError(
                f"{entry.place}: this annotation and that of the same task at {first[1]} "
                "disagree. Keep one. `bench review` on this file lists all disagreements."
            )


def submitted(annotations: Any) -> list[dict[str, Any]]:
    return [a for a in annotations if isinstance(a, dict) and not a.get("was_cancelled")]


def unannotated_note(entry: FileEntry) -> Note:
    return Note.at("unannotated", entry.place, "a task that nobody annotated was left out")


def annotated(entries: FileEntries, key: str, notes: list[Note]) -> Iterator[FileEntry]:
    """Without the whole tasks that nobody annotated, where `key` would read them as gold."""
    kept = pre_labelled = 0
    for entry in entries.all:
        if _awaits_annotation(entry.values, key):
            pre_labelled += bool(entry.values.get("predictions"))
            notes.append(unannotated_note(entry))
        else:
            kept += 1
            yield entry
    if pre_labelled and not kept:
        raise none_checked(entries.name, HOW_IN_LABEL_STUDIO)


def _awaits_annotation(task: dict[str, Any], key: str) -> bool:
    match key, task:
        case "annotations", {"data": dict(), "annotations": list(found)}:
            return all(isinstance(item, dict) and item.get("was_cancelled") for item in found)
        case "annotations", {"data": dict(), "predictions": list()}:
            return True
        case "predictions", {"data": dict(), "predictions": [{"model_version": model}]}:
            return bool(model == MODEL)
    return False


def holds_annotations(items: object) -> bool:
    return isinstance(items, list) and any(isinstance(x, dict) and "result" in x for x in items)


def annotated_mentions(annotations: Any, place: Place) -> list[Mention]:
    done = submitted(annotations)
    chosen = [a for a in done if a.get("ground_truth")] or done
    versions = [_spans(annotation.get("result"), place) for annotation in chosen]
    if len(set(map(frozenset, versions))) > 1:
        raise BenchError(
            f"{place}: this task has {len(versions)} annotations that disagree. "
            "Keep one, or mark one as ground truth. `bench review` on this file lists them all."
        )
    return versions[0] if versions else []


def _spans(results: object, place: Place) -> list[Mention]:
    """Relations, and choices for the whole text or for a span, stand in the same list."""
    if not isinstance(results, list) or not all(isinstance(r, dict) for r in results):
        raise BenchError(f"{place}: an annotation's result is not a list of objects.")
    kinds = [(str(r.get("type", "labels")), r.get("value")) for r in results]
    labelled = parse_mentions([value for kind, value in kinds if kind.endswith("labels")], place)
    values = [value for kind, value in kinds if kind == "taxonomy" and isinstance(value, dict)]
    # On a labelled span, a taxonomy only says more about it.
    taken = [mention.offsets for mention in labelled] if values else []
    spans = [v for v in values if "start" in v and (v["start"], v.get("end")) not in taken]
    return labelled + parse_mentions(spans, place)
