"""An export in which several people annotated one task, read with all of their annotations."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from benchmark.corpus.formats import label_studio, prodigy
from benchmark.corpus.formats.catalogue import OpenFile, read_contents
from benchmark.corpus.formats.entries import Entries, Entry, task_of
from benchmark.corpus.formats.gold import gold_schema
from benchmark.corpus.formats.schema import ReadOptions
from benchmark.corpus.types import Corpus, Sentence

_NUMBER = "annotation number"


def read_annotations(path: Path, options: ReadOptions) -> Corpus | None:
    """A split for each annotator, or None if no task has two annotations.

    Only the tasks with several are kept, and a sentence's `group` names its task.
    """
    contents = read_contents(path, options, "gold")
    if not isinstance(contents, Entries):
        return None
    by_task: defaultdict[object, dict[str, Entry]] = defaultdict(dict)
    for entry in contents.all:
        for tool in (label_studio, prodigy):
            for annotator, own in tool.annotations(entry):
                _add(by_task[task_of(entry, tool.TASK_KEY) or entry.place], annotator, own)
    found = [
        (str(task), annotator, entry)
        for task, entries in enumerate(by_task.values())
        for annotator, entry in entries.items()
        if len(entries) > 1
    ]
    if not found:
        return None
    # Without the keys of their tasks, they are read as unrelated sentences.
    apart = dict.fromkeys([label_studio.TASK_KEY, prodigy.TASK_KEY])
    entries = (entry.but({**apart, _NUMBER: at}) for at, (_, _, entry) in enumerate(found))
    file = OpenFile(Entries(contents.name, entries, []), replace(options, group=_NUMBER), "gold")
    built = file.read(gold_schema(file.survey))
    by_annotator: defaultdict[str, list[Sentence]] = defaultdict(list)
    for sentence in built.layers[0]:
        task, annotator, _ = found[int(sentence.group or "")]
        by_annotator[annotator].append(replace(sentence, group=task))
    splits = {annotator: tuple(by_annotator[annotator]) for annotator in sorted(by_annotator)}
    return Corpus(splits, built.parsed.cut_by or "token")


def _add(entries: dict[str, Entry], annotator: object, entry: Entry) -> None:
    """One account may have annotated a task twice."""
    name = usual = "annotator" if annotator in (None, "") else f"annotator {annotator}"
    times = 1
    while name in entries:
        times += 1
        name = f"{usual} ({times})"
    entries[name] = entry
