"""One file of any format."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from benchmark.corpus.formats.body import Body, find_body
from benchmark.corpus.formats.columns import read_columns
from benchmark.corpus.formats.grid import Grid, text_grid
from benchmark.corpus.formats.json_records import Record, json_records, looks_like_json
from benchmark.corpus.formats.keys import Keys, find_keys
from benchmark.corpus.formats.options import Layer, ReadOptions
from benchmark.corpus.formats.records import read_records
from benchmark.corpus.formats.sentence_rows import has_sentence_rows, sentence_rows
from benchmark.corpus.formats.sheets import WORKBOOK_SUFFIXES, sheet_grid
from benchmark.corpus.formats.tagged import Tagged
from benchmark.corpus.formats.text import read_pieces, within_file_limit
from benchmark.problems import BenchError

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_PACKED_SUFFIXES = {".gz", ".zip", ".bz2", ".xz", ".docx", ".pdf", ".parquet", ".arrow"}


@dataclass(frozen=True)
class Records:
    """A file with a sentence to each record."""

    name: str
    keys: Keys
    records: Iterator[Record]


def read_file(path: Path, options: ReadOptions, layer: Layer) -> Tagged:
    return parse(open_file(path, options, layer), options, layer)


def parse(source: Body | Records, options: ReadOptions, layer: Layer) -> Tagged:
    if isinstance(source, Body):
        return read_columns(source, options, layer)
    return read_records(source.records, source.name, source.keys, options.unit)


def open_file(path: Path, options: ReadOptions, layer: Layer) -> Body | Records:
    """Rows with a token each, or records with a sentence each."""

    def keyed(records: Iterator[Record]) -> Records:
        return Records(str(path), *find_keys(records, str(path), options, layer))

    def open_grid(grid: Grid) -> Body | Records:
        body = find_body(grid, options.columns)
        if not body.data:
            raise BenchError(f"{path} holds no sentences.")
        return keyed(sentence_rows(body, options.columns)) if has_sentence_rows(body) else body

    def probe(grid: Grid) -> None:
        if isinstance(body := open_grid(grid), Body):
            read_columns(body, options, layer)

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
        return keyed(json_records(str(path), pieces))
    return open_grid(text_grid(path, head, pieces, probe))
