"""Annotators' versions of the same sentences: read from one export, and paired token by token."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from benchmark.corpus.detection.survey import gold_schema
from benchmark.corpus.formats import label_studio, prodigy
from benchmark.corpus.opening import IsFolder, OpenFile, read_contents
from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.reading.tasks import task_of
from benchmark.corpus.text.recutting import split_tokens
from benchmark.corpus.text.tokens import cut_at, squeeze
from benchmark.corpus.types import Corpus, Sentence

_NUMBER = "annotation number"


class Paired(NamedTuple):
    pairs: list[tuple[Sentence, Sentence]]
    alone: tuple[list[Sentence], list[Sentence]]
    """Each side's sentences that the other lacks."""


def pair_up(first: Sequence[Sentence], second: Sequence[Sentence], by_group: bool) -> Paired:
    """Sentences pair up by their text, whatever their order, spaces and Unicode form."""

    def key(sentence: Sentence) -> tuple[str | None, str]:
        return sentence.group if by_group else None, squeeze("".join(sentence.tokens))

    waiting: defaultdict[object, deque[Sentence]] = defaultdict(deque)
    for sentence in second:
        waiting[key(sentence)].append(sentence)
    pairs, alone = [], []
    for sentence in first:
        if partners := waiting[key(sentence)]:
            pairs.append(_cut_alike(sentence, partners.popleft()))
        else:
            alone.append(sentence)
    left = {id(sentence) for sentences in waiting.values() for sentence in sentences}
    return Paired(pairs, (alone, [sentence for sentence in second if id(sentence) in left]))


def _cut_alike(first: Sentence, second: Sentence) -> tuple[Sentence, Sentence]:
    """A reader splits a word where an entity starts or ends in it, so tokens may differ."""
    if first.tokens == second.tokens:
        return first, second
    edges = [list(accumulate(map(len, map(squeeze, s.tokens)), initial=0)) for s in (first, second)]
    cuts = sorted({*edges[0], *edges[1]})
    text = "".join(map(squeeze, first.tokens))

    def cut(sentence: Sentence, own: list[int]) -> Sentence:
        pieces = [[text[a:b] for a, b in cut_at([word], cuts) if a < b] for word in pairwise(own)]
        return split_tokens(sentence, pieces)

    return cut(first, edges[0]), cut(second, edges[1])


def read_annotations(path: Path, options: ReadOptions) -> Corpus | None:
    """A split for each annotator, or None if no task has two annotations.

    Only the tasks with several are kept, and a sentence's `group` names its task.
    """
    try:
        contents = read_contents(path, options, "gold")
    except IsFolder:
        return None
    if not isinstance(contents, FileEntries):
        return None
    by_task: defaultdict[object, dict[str, FileEntry]] = defaultdict(dict)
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
    file = OpenFile(
        FileEntries(contents.name, entries, []), replace(options, group=_NUMBER), "gold"
    )
    built = file.read(gold_schema(file.survey))
    by_annotator: defaultdict[str, list[Sentence]] = defaultdict(list)
    for sentence in built.layers[0]:
        task, annotator, _ = found[int(sentence.group or "")]
        by_annotator[annotator].append(replace(sentence, group=task))
    splits = {annotator: tuple(by_annotator[annotator]) for annotator in sorted(by_annotator)}
    return Corpus(splits, built.parsed.cut_by or "token")


def _add(entries: dict[str, FileEntry], annotator: object, entry: FileEntry) -> None:
    """One account may have annotated a task twice."""
    name = usual = "annotator" if annotator in (None, "") else f"annotator {annotator}"
    times = 1
    while name in entries:
        times += 1
        name = f"{usual} ({times})"
    entries[name] = entry
