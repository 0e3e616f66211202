"""spaCy's text formats.

Its `.iob` has a sentence on each line, as `word|TAG` or `word|POS|TAG`. Its JSON for training has
documents of paragraphs of sentences of tokens.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmark.corpus.formats.delimited import first_lines, split_line
from benchmark.corpus.formats.token_objects import as_lists
from benchmark.corpus.reading.columns import each
from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.files import InputFile, quoted
from benchmark.corpus.reading.tags import standard_tag
from benchmark.corpus.types import Place
from benchmark.problems import BenchError

# Its `tag` is a fine POS, and never the entity's.
_KEYS = {"orth": "tokens", "ner": "ner", "tag": "pos", "pos": "pos"}


def claims(file: InputFile) -> bool:
    """The suffix says nothing, for files with a token on each line have it too."""
    lines = [split_line(line, " ")[:50] for line in first_lines(file)]
    several = [items for items in lines if len(items) > 1 and all(map(_is_tagged, items[:2]))]
    return 2 * len(several) > len(lines)


def _is_tagged(item: str) -> bool:
    word, _, tag = item.rpartition("|")
    return bool(word and standard_tag(tag))


def read(file: InputFile) -> Iterator[FileEntry]:
    # A word may hold a bar itself, so most items decide.
    bars = [item.count("|") for line in first_lines(file) for item in line.split()]
    keys = ("tokens", "pos", "tags") if 2 * bars.count(1) < len(bars) else ("tokens", "tags")
    lines = (item for item in enumerate(file.lines(), 1) if item[1].strip())
    return each(partial(_iob_entry, name=file.name, keys=keys), lines)


def _iob_entry(numbered: tuple[int, str], name: str, keys: tuple[str, ...]) -> FileEntry:
    line, text = numbered
    items = [item.rsplit("|", len(keys) - 1) for item in split_line(text.lstrip(" \t"), " ")]
    if short := next((item for item in items if len(item) < len(keys)), None):
        form = "word|POS|TAG" if "pos" in keys else "word|TAG"
        raise BenchError(f"{name}:{line}: {quoted('|'.join(short))} is not {form}.")
    columns = map(list, zip(*items, strict=True))
    return FileEntry(dict(zip(keys, columns, strict=True)), Place(name, line))


def wrote(values: dict[str, Any]) -> bool:
    match values:
        case {"paragraphs": [{"sentences": [{"tokens": list()}, *_]}, *_]}:
            return True
    return False


def rewrite(entries: FileEntries) -> Iterator[FileEntry]:
    for entry in entries.all:
        try:
            sentences = [s["tokens"] for p in entry.values["paragraphs"] for s in p["sentences"]]
        except (KeyError, TypeError):
            raise BenchError(
                f"{entry.place}: expected paragraphs of sentences of tokens."
            ) from None
        for number, tokens in enumerate(sentences, 1):
            detail = ", ".join(filter(None, [entry.place.detail, f"sentence {number}"]))
            place = entry.place._replace(detail=detail)
            lists = as_lists(tokens, place)
            values = {new: lists[old] for old, new in _KEYS.items() if old in lists}
            if tokens:
                yield FileEntry({**values, "document": entry.values.get("id")}, place)
