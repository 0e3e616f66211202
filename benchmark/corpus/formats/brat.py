"""brat's standoff format: each document is a `.txt` file, with its entities in an `.ann` file."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmark.corpus.reading.archives import name_of
from benchmark.corpus.reading.columns import each
from benchmark.corpus.reading.entries import FileEntry
from benchmark.corpus.reading.files import InputFile, quoted, read_pieces
from benchmark.corpus.reading.folders import data_files, documents
from benchmark.corpus.reading.mentions import Mention
from benchmark.corpus.reading.offsets import OffsetRule, find_in_text, trim
from benchmark.corpus.text.tokens import TypedRange
from benchmark.corpus.types import Note, Place
from benchmark.problems import BenchError

_ENTITY = re.compile(r"(T\S*)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
_TRIGGER = re.compile(r"E\S*\s+\S+:(T\S*)")
_OTHER_ANNOTATION = re.compile(r"[REAMN#*]\S*\s")


def _annotation_files(path: Path) -> list[Path]:
    if path.is_dir():
        return documents(path, lambda file: file.suffix == ".ann")
    is_pair = path.suffix == ".txt" and path.with_suffix(".ann").is_file()
    return [path.with_suffix(".ann")] if is_pair or path.suffix == ".ann" else []


def claims(file: InputFile) -> bool:
    return bool(_annotation_files(file.path))


def read(file: InputFile) -> Iterator[FileEntry]:
    for path in data_files(file.path) if file.path.is_dir() else ():
        if path.suffix == ".txt":
            message = "a text without an .ann file was left out"
            file.notes.append(Note("unannotated", name_of(path), message))
    for path in _annotation_files(file.path):
        source = path.with_suffix(".txt")
        text = "".join(read_pieces(source, file.options.encoding))
        entities = list(each(partial(_entity, text=text), _text_bound(path, file)))
        yield from _lines(text, sorted(entities), source)


def _text_bound(path: Path, file: InputFile) -> Iterator[tuple[str, str]]:
    """The lines that may be entities, each after its place. Relations and the like are not."""
    lines = list(InputFile(path, file.options).lines())
    triggers = {found[1] for line in lines if (found := _TRIGGER.match(line))}
    for number, line in enumerate(lines, 1):
        place = f"{name_of(path)}:{number}"
        if line.partition("\t")[0] in triggers:
            file.notes.append(Note("event", place, "the trigger of an event is not an entity"))
        elif line.strip() and not _OTHER_ANNOTATION.match(line):
            yield place, line


def _entity(placed: tuple[str, str], text: str) -> TypedRange:
    place, line = placed
    if not (found := _ENTITY.fullmatch(line)):
        raise BenchError(f"{place}: {quoted(line)} is not an entity such as 'T1 PER 0 3 Adé'.")
    _, kind, ranges, name = found.groups()
    # An entity over a line break is written in fragments, and then its text shows it whole.
    start, *inner, end = map(int, re.split("[ ;]", ranges))
    for mark in (0, 1):  # brat counts a byte order mark, which is not in `text`.
        mention = Mention(kind, (start - mark, end - mark), name)
        if (offsets := find_in_text(mention, text, OffsetRule())) and (name or not inner):
            return *trim(text, *offsets), kind
    if inner:
        raise BenchError(
            f"{place}: the entity {quoted(name)} has a gap. Mark it whole, or in parts."
        )
    raise BenchError(
        f"{place}: the offsets {start} to {end} mark {quoted(text[start:end])}, not {quoted(name)}."
    )


def _lines(text: str, entities: list[TypedRange], source: Path) -> Iterator[FileEntry]:
    """A line is a sentence, and runs on where an entity does."""
    name = name_of(source)
    start = first = 0
    line = 1
    while start < len(text):
        end, last = start - 1, first
        while end < max([start, *(stop for _, stop, _ in entities[first:last])]):
            end = found if (found := text.find("\n", end + 1)) >= 0 else len(text)
            last = bisect_left(entities, (end,))
        own = [
            {"start": at - start, "end": stop - start, "type": kind, "text": text[at:stop]}
            for at, stop, kind in entities[first:last]
        ]
        if own or text[start:end].strip():
            values = {"text": text[start:end], "entities": own, "document": source.stem}
            yield FileEntry(values, Place(name, line))
        line += text.count("\n", start, end + 1)
        start, first = end + 1, last
