"""One file of any format."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from benchmark.corpus.formats.body import Body, find_body
from benchmark.corpus.formats.columns import read_columns
from benchmark.corpus.formats.grid import Grid, text_grid
from benchmark.corpus.formats.json_records import Record, json_records, looks_like_json
from benchmark.corpus.formats.keys import Keys, find_keys
from benchmark.corpus.formats.layout import Layout, find_layout
from benchmark.corpus.formats.options import Layer, ReadOptions
from benchmark.corpus.formats.prediction import Candidate, Candidates
from benchmark.corpus.formats.records import read_records
from benchmark.corpus.formats.sentence_rows import has_sentence_rows, sentence_rows
from benchmark.corpus.formats.sheets import WORKBOOK_SUFFIXES, sheet_grid
from benchmark.corpus.formats.tagged import Tagged
from benchmark.corpus.formats.text import file_name, read_pieces, within_file_limit
from benchmark.problems import BenchError

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_PACKED_SUFFIXES = {".gz", ".zip", ".bz2", ".xz", ".docx", ".pdf", ".parquet", ".arrow"}


@dataclass(frozen=True)
class Records:
    """A file with a sentence to each record."""

    name: str
    keys: Keys
    records: Iterable[Record]


@dataclass(frozen=True)
class Columns:
    """A file with a token to each row."""

    body: Body
    layout: Layout


def read_file(path: Path, options: ReadOptions, layer: Layer) -> Tagged:
    return parse(open_file(path, options, layer), options, layer)


def parse(source: Columns | Records, options: ReadOptions, layer: Layer) -> Tagged:
    if isinstance(source, Columns):
        return read_columns(source.body, source.layout, options, layer)
    return read_records(iter(source.records), source.name, source.keys, options.unit)


def candidates_of(source: Columns | Records) -> Candidates:
    found = source.layout.candidates if isinstance(source, Columns) else source.keys.candidates
    assert found
    return found


def narrowed(source: Columns | Records, field: Candidate) -> Columns | Records:
    """The file with one field as its tags."""
    if isinstance(source, Columns):
        return replace(source, layout=replace(source.layout, tags=[field.index]))
    return replace(source, keys=replace(source.keys, layers=[source.keys.names[field.index]]))


def open_file(path: Path, options: ReadOptions, layer: Layer) -> Columns | Records:
    """Rows with a token each, or records with a sentence each."""
    name = file_name(path)

    def keyed(records: Iterator[Record]) -> Records:
        keys, records = find_keys(records, name, options, layer)
        # Several candidates are each read, to compare them with gold.
        again = keys.candidates and len(keys.candidates.clear + keys.candidates.unclear) > 1
        return Records(name, keys, list(records) if again else records)

    def open_grid(grid: Grid) -> Columns | Records:
        body = find_body(grid, options.columns)
        if not body.data:
            raise BenchError(f"{path} holds no sentences.")
        if has_sentence_rows(body):
            return keyed(sentence_rows(body, options.columns))
        return Columns(body, find_layout(body, options, layer))

    def probe(grid: Grid) -> None:
        if isinstance(source := open_grid(grid), Columns):
            parse(source, options, layer)

    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        return open_grid(sheet_grid(path, options.sheet, probe))
    if suffix in _PACKED_SUFFIXES:
        raise BenchError(
            f"{path}: {suffix} files are not read. Unpack it or save it as text; a folder of "
            "Parquet or Arrow files is read as hf:FOLDER."
        )
    pieces = within_file_limit(read_pieces(path, options.encoding), path)
    head = next(pieces)
    pieces = chain([head], pieces)
    if suffix in _JSON_SUFFIXES or looks_like_json(head):
        return keyed(json_records(name, pieces))
    return open_grid(text_grid(path, head, pieces, probe))
