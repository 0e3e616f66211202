"""The formats, and opening a file as the first that claims it.

A format is a module with `claims(file: InputFile) -> bool` and `read(file: InputFile)`, which
gives the `Cells` of a table or an `Entry` for each sentence.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from benchmark.corpus.formats.body import find_body
from benchmark.corpus.formats.cells import Cells
from benchmark.corpus.formats.detection import survey
from benchmark.corpus.formats.entries import Entries, read_entries
from benchmark.corpus.formats.schema import ReadOptions, Schema, Wanted
from benchmark.corpus.formats.sentence_rows import has_sentence_rows, sentence_rows
from benchmark.corpus.formats.sentences import Built, build
from benchmark.corpus.formats.text import InputFile
from benchmark.corpus.formats.token_rows import read_token_rows
from benchmark.problems import BenchError

FORMATS = ("workbooks", "json_objects", "delimited")
"""`delimited` claims any file, so it stands last."""


class OpenFile:
    """What a file holds, and what detection makes of it."""

    def __init__(self, contents: Cells | Entries, options: ReadOptions, wanted: Wanted) -> None:
        if isinstance(contents, Cells):
            contents = _sorted(contents, options, wanted)
        self.name, self.contents, self.options = contents.name, contents, options
        self.survey = survey(contents, options, wanted)
        rivals = [*(self.survey.clear or self.survey.fallback), *self.survey.unclear]
        if isinstance(contents, Entries) and wanted == "predicted" and len(rivals) > 1:
            contents.all = list(contents.all)  # Each is read, to compare it with gold.

    def read(
        self, schema: Schema, allow_iob1: bool = True, token_map: Callable[[str], str] | None = None
    ) -> Built:
        if isinstance(self.contents, Cells):
            parsed = read_token_rows(self.contents, schema)
        else:
            parsed = read_entries(self.contents, schema, self.options.unit)
        return build(parsed, self.options.labels, allow_iob1, token_map)


def format_of(file: InputFile) -> ModuleType | None:
    modules = (import_module(f"{__package__}.{name}") for name in FORMATS)
    return next((module for module in modules if module.claims(file)), None)


def open_file(path: Path, options: ReadOptions, wanted: Wanted) -> OpenFile:
    file = InputFile(path, options)
    if not (module := format_of(file)):
        raise BenchError(f"Cannot read {file.name}: it is a folder.")
    found = module.read(file)
    contents = found if isinstance(found, Cells) else Entries(file.name, found)
    return OpenFile(contents, options, wanted)


def _sorted(cells: Cells, options: ReadOptions, wanted: Wanted) -> Cells | Entries:
    """A table has a token or a sentence to each row."""
    find_body(cells, options.columns)
    if not cells.data:
        raise BenchError(f"{cells.name} holds no sentences.")
    by_sentence = has_sentence_rows(cells)
    if cells.read_on:
        if not by_sentence:  # A file without sentence breaks is refused before the rest is read.
            read_token_rows(cells, survey(cells, options, wanted).schema)
        return _sorted(cells.read_on(), options, wanted)
    return Entries(cells.name, sentence_rows(cells)) if by_sentence else cells
