"""The formats, and opening a file as the first that claims it.

A format is a module with `claims(file: InputFile) -> bool` and `read(file: InputFile)`, which
gives the `Cells` of a table or a `FileEntry` for each sentence.

A layout is what one tool makes of entries, be they JSON, a table's rows or a Hugging Face dataset.
Its module has `wrote(values) -> bool`, and `rewrite(entries)`, which gives plain entries.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from benchmark.corpus.detection.header import with_body
from benchmark.corpus.detection.survey import survey
from benchmark.corpus.formats.sentence_rows import has_sentence_rows, sentence_rows
from benchmark.corpus.reading.cells import Cells
from benchmark.corpus.reading.entries import FileEntries
from benchmark.corpus.reading.files import InputFile, NoCorpus
from benchmark.corpus.reading.folders import unwrapped
from benchmark.corpus.reading.mending import Mend, mended
from benchmark.corpus.reading.pre_labels import checked_column
from benchmark.corpus.reading.records import read_entries
from benchmark.corpus.reading.schema import ReadOptions, Schema, WantedTags
from benchmark.corpus.reading.sentences import CheckedFile, build
from benchmark.corpus.reading.tables import read_token_rows
from benchmark.problems import BenchError

FORMATS = (
    "workbooks",
    "unread",
    "brat",
    "webanno",
    "stanza",
    "json_objects",
    "spacy",
    "delimited",
)
"""`delimited` claims any file, so it stands last."""
LAYOUTS = (
    "label_studio",
    "prodigy",
    "doccano",
    "gliner",
    "cluener",
    "spacy",
    "hub",
    "token_objects",
)


class IsFolder(BenchError):
    """What was given as one file is a folder, or an archive of several."""


class OpenFile:
    """What a file holds, and what detection makes of it."""

    def __init__(
        self, contents: Cells | FileEntries, options: ReadOptions, wanted: WantedTags
    ) -> None:
        if isinstance(contents, FileEntries):
            contents = _plain(contents)
        self.name, self.contents, self.options = contents.name, contents, options
        self.survey = survey(contents, options, wanted)
        rivals = [*(self.survey.clear or self.survey.fallback), *self.survey.unclear]
        if isinstance(contents, FileEntries) and wanted == "predicted" and len(rivals) > 1:
            contents.all = list(contents.all)  # Each is read, to compare it with gold.

    def read(
        self,
        schema: Schema,
        allow_iob1: bool = True,
        token_map: Callable[[str], str] | None = None,
        mends: Sequence[Mend] = (),
    ) -> CheckedFile:
        if isinstance(self.contents, Cells):
            parsed = read_token_rows(self.contents, schema)
        else:
            parsed = read_entries(self.contents, schema, self.options)
        return build(mended(parsed, mends), self.options.labels, allow_iob1, token_map)


def format_of(file: InputFile) -> ModuleType | None:
    return next((module for module in _modules(FORMATS) if module.claims(file)), None)


def _modules(names: Iterable[str]) -> Iterator[ModuleType]:
    return (import_module(f"benchmark.corpus.formats.{name}") for name in names)


def _plain(entries: FileEntries) -> FileEntries:
    for layout in _modules(LAYOUTS):
        if any(layout.wrote(entry.values) for entry in entries.sample):
            return FileEntries(entries.name, layout.rewrite(entries), entries.notes)
    return entries


def open_file(path: Path, options: ReadOptions, wanted: WantedTags) -> OpenFile:
    return OpenFile(read_contents(path, options, wanted), options, wanted)


def read_contents(path: Path, options: ReadOptions, wanted: WantedTags) -> Cells | FileEntries:
    """What a file holds, before a tool's layout is applied."""
    with unwrapped(path) as unpacked:
        file = InputFile(unpacked, options)
        if not (module := format_of(file)):
            advice = "" if unpacked == path else f" Name one file in it, as {file.name}/NAME."
            raise IsFolder(f"Cannot read {file.name}: it is a folder.{advice}")
        found = module.read(file)
        if isinstance(found, Cells):
            return _sorted(found, options, wanted)
        # Entries are read as they are asked for, and an unpacked file is gone by then.
        return FileEntries(file.name, found if unpacked == path else list(found), file.notes)


def _sorted(cells: Cells, options: ReadOptions, wanted: WantedTags) -> Cells | FileEntries:
    """A table has a token or a sentence to each row."""
    cells = with_body(cells, options.columns)
    if not cells.data:
        raise NoCorpus(f"{cells.name} holds no sentences.")
    by_sentence = checked_column(cells) is None and has_sentence_rows(cells)
    if cells.read_on:
        if not by_sentence:  # A file without sentence breaks is refused before the rest is read.
            read_token_rows(cells, survey(cells, options, wanted).schema)
        return _sorted(cells.read_on(), options, wanted)
    return FileEntries(cells.name, sentence_rows(cells), cells.notes) if by_sentence else cells
