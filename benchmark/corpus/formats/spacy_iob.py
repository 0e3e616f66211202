"""spaCy's `.iob`: a sentence on each line, as `word|TAG` or `word|POS|TAG`."""

from collections.abc import Iterator
from functools import partial

from benchmark.corpus.formats.delimited import first_lines, split_line
from benchmark.corpus.formats.entries import Entry
from benchmark.corpus.formats.parsed import each
from benchmark.corpus.formats.tags import standard_tag
from benchmark.corpus.formats.text import InputFile, quoted
from benchmark.problems import BenchError


def claims(file: InputFile) -> bool:
    """The suffix says nothing, for files with a token on each line have it too."""
    lines = [split_line(line, " ")[:50] for line in first_lines(file)]
    several = [items for items in lines if len(items) > 1 and all(map(_is_tagged, items[:2]))]
    return 2 * len(several) > len(lines)


def _is_tagged(item: str) -> bool:
    word, _, tag = item.rpartition("|")
    return bool(word and standard_tag(tag))


def read(file: InputFile) -> Iterator[Entry]:
    # A word may hold a bar itself, so most items decide.
    bars = [item.count("|") for line in first_lines(file) for item in line.split()]
    keys = ("tokens", "pos", "tags") if 2 * bars.count(1) < len(bars) else ("tokens", "tags")
    lines = (item for item in enumerate(file.lines(), 1) if item[1].strip())
    return each(partial(_entry, name=file.name, keys=keys), lines)


def _entry(numbered: tuple[int, str], name: str, keys: tuple[str, ...]) -> Entry:
    line, text = numbered
    items = [item.rsplit("|", len(keys) - 1) for item in split_line(text.lstrip(" \t"), " ")]
    if short := next((item for item in items if len(item) < len(keys)), None):
        form = "word|POS|TAG" if "pos" in keys else "word|TAG"
        raise BenchError(f"{name}:{line}: {quoted('|'.join(short))} is not {form}.")
    columns = map(list, zip(*items, strict=True))
    return Entry(dict(zip(keys, columns, strict=True)), line, f"{name}:{line}")
