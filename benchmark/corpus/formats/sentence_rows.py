"""Tables with a whole sentence to a row."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from benchmark.corpus.formats.label_studio import respelled
from benchmark.corpus.reading.cells import Cells
from benchmark.corpus.reading.entries import FileEntry
from benchmark.corpus.reading.tags import split_tags, standard_tag

_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
# As Python and numpy print them; numpy leaves the commas out.
_STRINGS = re.compile(rf"\[\s*(?>(?:(?:{_STRING.pattern})[\s,]*)*)\]")
_INTEGERS = re.compile(r"\[[-\d\s,]+\]")
_ENTITIES = re.compile(r"\[\s*[\[({]")


def _is_sequence(cell: str) -> bool:
    if _STRINGS.fullmatch(cell) or _ENTITIES.match(cell):
        return True
    tags = split_tags(cell)
    return len(tags) > 1 and (
        all(standard_tag(tag) or tag.isupper() for tag in tags)
        or ("O" in tags and 2 * tags.count("O") >= len(tags))
        or ("0" in tags and all(map(str.isdecimal, tags)))
    )


def has_sentence_rows(cells: Cells) -> bool:
    if cells.separator == "spaces":
        return False
    for column in cells.sampled_columns(cells.width):
        filled = [cell for cell in column[:200] if cell]
        if filled and 2 * sum(map(_is_sequence, filled)) >= len(filled):
            return True
    return False


def sentence_rows(cells: Cells) -> Iterator[FileEntry]:
    names = [*respelled(cells.header), *map(str, range(len(cells.header) + 1, cells.width + 1))]
    names = [
        name if names.index(name) == at else f"{name} {at + 1}" for at, name in enumerate(names)
    ]
    for position, index in enumerate(cells.order):
        if row := cells.data.get(index):
            values = dict.fromkeys(names, "") | dict(zip(names, map(_value, row), strict=False))
            yield FileEntry(values, cells.place(position))


def _value(cell: str) -> Any:
    """A list where the cell spells one; otherwise the cell."""
    if not cell.startswith("["):
        return cell
    if _INTEGERS.fullmatch(cell):
        return split_tags(cell)
    flat = _STRINGS.fullmatch(cell)
    if flat or _ENTITIES.match(cell):
        source = f"[{','.join(_STRING.findall(cell))}]" if flat else cell
        for parse in (json.loads, _python_list):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(source)
    return cell


def _python_list(source: str) -> list[Any]:
    with warnings.catch_warnings(action="ignore"):
        return [list(x) if isinstance(x, tuple) else x for x in ast.literal_eval(source)]
