"""Label Studio: whole tasks in JSON, and a row for each annotation in JSON-MIN, CSV and TSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from benchmark.corpus.formats.entries import Entries, Entry, one_per_task
from benchmark.corpus.formats.mentions import Mention, parse_mentions
from benchmark.corpus.formats.pre_labels import MODEL, none_checked
from benchmark.corpus.formats.roles import plain_name
from benchmark.corpus.types import Note
from benchmark.problems import BenchError

TASK_KEY = "id"
HOW = "In Label Studio, submit each task that is done, and then export the project as JSON."
_OWN_COLUMNS = {plain_name(name): name for name in (TASK_KEY, "annotation_id", "annotator")}


def respelled(header: Sequence[str]) -> Sequence[str]:
    """A header that someone has tidied, with Label Studio's own columns as it names them."""
    names = [_OWN_COLUMNS.get(plain_name(name), name) for name in header]
    return names if wrote(dict.fromkeys(names)) else header


def wrote(values: dict[str, Any]) -> bool:
    return "annotation_id" in values and "annotator" in values


def rewrite(entries: Entries) -> Iterator[Entry]:
    def done() -> Iterator[Entry]:
        for entry in entries.all:
            if entry.values.get("annotation_id") in (None, ""):
                entries.notes.append(_unannotated(entry))
            else:
                yield entry

    return one_per_task(done(), TASK_KEY, _regions, entries.notes)


def annotations(entry: Entry) -> Iterator[tuple[object, Entry]]:
    """Each annotator of a task or row, with an entry that holds that annotation alone."""
    if wrote(entry.values):
        if entry.values["annotation_id"] not in (None, ""):
            yield entry.values["annotator"], entry
    elif holds_annotations(found := entry.values.get("annotations")):
        for annotation in _submitted(found):
            who = annotation.get("completed_by")
            name = who.get("email") or who.get("id") if isinstance(who, dict) else who
            yield name, entry.but({"annotations": [annotation]})


def _submitted(annotations: Any) -> list[dict[str, Any]]:
    return [a for a in annotations if isinstance(a, dict) and not a.get("was_cancelled")]


def _regions(entry: Entry) -> object:
    lists = [(key, items) for key, items in entry.values.items() if isinstance(items, list)]
    return {
        (key, str([item.get(part) for part in ("start", "end", "labels", "taxonomy")]))
        for key, items in lists
        for item in items
        if isinstance(item, dict) and "start" in item
    }


def _unannotated(entry: Entry) -> Note:
    return Note("unannotated", entry.place, "a task that nobody annotated was left out")


def annotated(entries: Entries, key: str, notes: list[Note]) -> Iterator[Entry]:
    """Without the whole tasks that nobody annotated, where `key` would read them as gold."""
    kept = pre_labelled = 0
    for entry in entries.all:
        if _awaits_annotation(entry.values, key):
            pre_labelled += bool(entry.values.get("predictions"))
            notes.append(_unannotated(entry))
        else:
            kept += 1
            yield entry
    if pre_labelled and not kept:
        raise none_checked(entries.name, HOW)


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


def mentions(annotations: Any, place: str) -> list[Mention]:
    done = _submitted(annotations)
    chosen = [a for a in done if a.get("ground_truth")] or done
    versions = [_spans(annotation.get("result"), place) for annotation in chosen]
    if len(set(map(frozenset, versions))) > 1:
        raise BenchError(
            f"{place}: this task has {len(versions)} annotations that disagree. "
            "Keep one, or mark one as ground truth. `bench review` on this file lists them all."
        )
    return versions[0] if versions else []


def _spans(results: object, place: str) -> list[Mention]:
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
