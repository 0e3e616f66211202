"""WebAnno TSV 3, as INCEpTION exports it: a column for each feature of each layer."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.corpus.reading.cells import trimmed
from benchmark.corpus.reading.columns import each
from benchmark.corpus.reading.entries import FileEntry
from benchmark.corpus.reading.files import InputFile, quoted
from benchmark.corpus.reading.folders import documents
from benchmark.corpus.reading.offsets import OffsetRule, in_text, split_word_note
from benchmark.corpus.schemes import OUTSIDE
from benchmark.corpus.text.tokens import cut_at
from benchmark.corpus.types import Place
from benchmark.problems import BenchError

_FORMAT = "#FORMAT=WebAnno TSV 3"
_ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t([^\t]*)\t?(.*)")
_VALUE = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)\])?")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*])")
_BUILT_IN = "de.tudarmstadt.ukp."
_ENTITY = "NamedEntity.value"
_NO_VALUE = "*"


class _TokenRow(NamedTuple):
    line: int
    sentence: str
    is_part: bool
    """A sub-token, which follows the row of its token."""
    start: int
    end: int
    text: str
    cells: list[str]


def _is_document(path: Path) -> bool:
    """By its bytes, since a folder's other files may be in any encoding."""
    if path.suffix != ".tsv" or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream:
        return _FORMAT.encode() in stream.read(64)


def claims(file: InputFile) -> bool:
    if file.path.is_dir():
        return bool(documents(file.path, _is_document))
    return file.head.lstrip().startswith(_FORMAT)


def read(file: InputFile) -> Iterator[FileEntry]:
    paths = documents(file.path, _is_document) if file.path.is_dir() else []
    parts = (InputFile(path, file.options) for path in paths) if paths else [file]
    found = [sentence for part in parts for sentence in _sentences(part, file)]
    types: defaultdict[str, set[str]] = defaultdict(set)
    for _, layers in found:
        for key, tags in layers.items():
            types[key].update(tag[2:] for tag in tags if tag != OUTSIDE)
    # A file declares layers that it does not use, and features that nobody filled in.
    used = [key for key in types if types[key] - {_NO_VALUE}]
    used = used or [key for key in types if types[key]][:1] or [_ENTITY]
    for entry, layers in found:
        blank = [OUTSIDE] * len(entry.values["tokens"])
        yield entry.but({key: layers.get(key, blank) for key in used})


def _columns(header: Sequence[str]) -> tuple[dict[str, int], list[int], int]:
    """The columns that may hold entities, by name; those of POS, the finest first; how many."""
    layers, pos, count = {}, list[int](), 0
    for line in header:
        kind, (layer, *features) = line[3:5], line[6:].rstrip().split("|")
        for before, feature in pairwise(["", *(features or [""])]):
            key = f"{layer.rpartition('.')[2]}.{feature}"
            is_link = "ROLE_" in (before[:5], feature[:5])
            is_own = not layer.startswith(_BUILT_IN) and feature != "identifier"
            if feature in ("PosValue", "coarseValue"):
                pos.insert(0 if feature == "PosValue" else len(pos), count)
            elif kind == "SP" and not is_link and (is_own or key == _ENTITY):
                layers[key] = count
            count += 1
    return layers, pos, count


def _sentences(
    part: InputFile, whole: InputFile
) -> Iterator[tuple[FileEntry, dict[str, list[str]]]]:
    """Each sentence of one document, and its tags in each layer."""
    lines = list(enumerate(part.lines(), 1))
    layers, pos, width = _columns([text for _, text in lines if text.startswith("#T_")])

    def parse(numbered: tuple[int, str]) -> _TokenRow:
        line, text = numbered
        found = _ROW.fullmatch(text)
        cells = found[6].split("\t") if found else []
        if not found or len(trimmed(cells)) != width:
            problem = f"is not a token's row with the header's {width + 3} columns"
            raise BenchError(f"{part.name}:{line}: {quoted(text)} {problem}.")
        word = _ESCAPE.sub(r"\1", found[5])
        return _TokenRow(line, found[1], bool(found[2]), int(found[3]), int(found[4]), word, cells)

    rows = each(parse, (item for item in lines if item[1].strip() and item[1][0] != "#"))
    open_spans: dict[str, set[Any]] = {key: set() for key in layers}
    for _, group in groupby(rows, lambda row: row.sentence):
        sentence = list(group)
        pieces = list(_pieces(sentence, list(layers.values())))
        place = Place(part.name, sentence[0].line)
        if len(pieces) > sum(not row.is_part for row in sentence):
            whole.notes.append(split_word_note(place))
        values: dict[str, Any] = {"tokens": [text for text, _ in pieces], "document": part.name}
        tags = {
            key: [_tag(covering, column, key, open_spans[key]) for _, covering in pieces]
            for key, column in layers.items()
        }
        if pos:
            values["pos"] = [_pos(covering[0], pos) for _, covering in pieces]
        yield FileEntry(values, place), tags


def _pieces(
    rows: Sequence[_TokenRow], columns: Sequence[int]
) -> Iterator[tuple[str, list[_TokenRow]]]:
    """Tokens, split where an entity starts or ends inside one, with the rows that cover each."""
    starts = [at for at, row in enumerate(rows) if not row.is_part]
    for at, end in pairwise([*starts, len(rows)]):
        token = rows[at]
        parts = [row for row in rows[at + 1 : end] if any(row.cells[c] != "_" for c in columns)]
        if not parts:
            yield token.text, [token]
            continue
        edges = sorted({edge for row in parts for edge in (row.start, row.end)})
        for start, stop in cut_at([(token.start, token.end)], edges):
            offsets = in_text(
                token.text, (start - token.start, stop - token.start), OffsetRule("utf-16")
            )
            text = token.text[slice(*offsets or (0, 0))]
            yield text, [token, *(row for row in parts if row.start <= start < row.end)]


def _tag(rows: Sequence[_TokenRow], column: int, key: str, open_spans: set[Any]) -> str:
    """Stacked entities keep all their tags, which are refused if this layer is the one read."""
    spans = {
        number or (label, row.line): _ESCAPE.sub(r"\1", label)
        for row in rows
        if row.cells[column] != "_"
        for label, number in _VALUE.findall(row.cells[column])
    }
    layer, _, feature = key.partition(".")
    tags = [
        f"{'I' if span in open_spans else 'B'}-{label if feature else layer}"
        for span, label in spans.items()
    ]
    open_spans.clear()
    open_spans.update(spans)
    return "|".join(tags) or OUTSIDE


def _pos(row: _TokenRow, columns: Sequence[int]) -> str:
    values = (found[1] for at in columns if (found := _VALUE.match(row.cells[at])))
    return _ESCAPE.sub(r"\1", next((x for x in values if x not in ("_", _NO_VALUE)), "_"))
