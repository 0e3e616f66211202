"""What CoNLL-U adds to a token on each row: tags in MISC, ranges of words and empty nodes."""

import re
from collections import defaultdict
from collections.abc import Iterable

from benchmark.corpus.formats.cells import Cells, WordRange
from benchmark.corpus.formats.parsed import Column
from benchmark.corpus.formats.tags import PLACEHOLDERS, standard_tag
from benchmark.corpus.schemes import OUTSIDE, parse_tag
from benchmark.problems import BenchError

CONLLU_WIDTH = 10
CONLLU_UPOS, CONLLU_HEAD = 3, 6
_NOT_A_WORD = re.compile(r"(\d{1,9})([-.])(\d{1,9})")
_ITEM = re.compile(r"([^|= ]+)=(.+?)(?=\||$| [^|= ]+=)")
_ENTITY_KEYS = {"ne", "ner", "name"}


def drop_multiword_rows(cells: Cells) -> bool:
    """Ranges (`1-2`) and empty nodes (`1.1`) stand beside the words themselves. Were there any?"""
    dropped = {at: m for at, row in cells.data.items() if (m := _NOT_A_WORD.fullmatch(row[0]))}
    if not dropped or len(dropped) == len(cells.data):
        return False
    ranges, position = [], 0
    for index in cells.order:
        if (found := dropped.get(index)) is None:
            position += 1
        elif found[2] == "-":
            words = range(position, position + int(found[3]) - int(found[1]) + 1)
            ranges.append(WordRange(words, cells.data[index]))
    cells.ranges = ranges
    cells.keep([index not in dropped for index in cells.order])
    cells.data = {index: row for index, row in cells.data.items() if index not in dropped}
    return True


def tag_column(cells: Cells, index: int, width: int) -> Column:
    """The tags of the words, be they in a column of their own, in MISC or on a range's row."""
    column = cells.column(index)
    of_ranges = [found.row[index] for found in cells.ranges]
    is_misc = width == CONLLU_WIDTH == index + 1
    if is_misc and (tags := _tags_in_misc({*column.distinct(), *of_ranges}, cells.name)):
        column, of_ranges = column.translate(tags), [tags[cell] for cell in of_ranges]
    changes: dict[int, str] = {}
    for (words, _), cell in zip(cells.ranges, of_ranges, strict=True):
        own = [column.values[at] for at in column.order[words.start : words.stop]]
        if own and cell not in PLACEHOLDERS and set(own) <= {OUTSIDE, *PLACEHOLDERS}:
            changes.update(zip(words, _spread(cell, len(own)), strict=False))
    return column.changed(changes) if changes else column


def _spread(cell: str, count: int) -> list[str]:
    """One tag as the tags of several words."""
    role, kind = parse_tag(standard_tag(cell) or OUTSIDE)
    if not kind or count == 1:
        return [cell] * count
    first, last = "B" if role in "BS" else "I", "E" if role in "ES" else "I"
    return [f"{prefix}-{kind}" for prefix in first + "I" * (count - 2) + last]


def _tags_in_misc(values: Iterable[str], name: str) -> dict[str, str] | None:
    """Each cell's tag, under the one key that has a name such as `NE` or holds only tags."""
    items = {value: {k.casefold(): x for k, x in _ITEM.findall(value)} for value in values}
    held = defaultdict(set)
    for found in items.values():
        for key, item in found.items():
            held[key].add(standard_tag(item))
    tagged = {key for key, tags in held.items() if None not in tags and tags != {OUTSIDE}}
    named = _ENTITY_KEYS & held.keys()
    keys = named & tagged or named or tagged
    if len(keys) > 1:
        raise BenchError(f"{name}: MISC holds tags under {' and '.join(sorted(keys))}. Keep one.")
    if not keys:
        return None
    [key] = keys
    return {value: found.get(key, OUTSIDE) for value, found in items.items()}
