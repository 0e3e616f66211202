"""Gazetteers: a name on each line, with or without a type."""

import csv
from pathlib import Path

from benchmark.corpus.formats.schema import ReadOptions
from benchmark.corpus.formats.text import InputFile
from benchmark.corpus.tokenize import tokenize
from benchmark.corpus.types import Unit
from benchmark.problems import BenchError, printable


def read_names(path: Path, unit: Unit, encoding: str | None) -> list[tuple[tuple[str, ...], str]]:
    """Names with their types. A name without one takes the file's name as its type.

    A tab stands between name and type; in a `.csv` file, a comma or a semicolon.
    """
    lines = list(InputFile(path, ReadOptions(encoding=encoding)).lines())
    if path.suffix.lower() == ".csv":
        separator = max(",;\t", key="".join(lines[:100]).count)
        rows = list(csv.reader(lines, delimiter=separator))
    else:
        rows = [line.split("\t") for line in lines]
    names = []
    for number, row in enumerate(rows, 1):
        cells = [cell.strip() for cell in row if cell.strip()]
        if len(cells) > 2:
            raise BenchError(f"{path}:{number}: expected a name, or a name and its type.")
        if cells and (tokens := tokenize(cells[0], unit).tokens):
            names.append((tokens, cells[1] if cells[1:] else printable(path.stem)))
    if not names:
        raise BenchError(f"{path} holds no names.")
    return names
