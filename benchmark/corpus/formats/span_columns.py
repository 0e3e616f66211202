"""Spans as Hugging Face datasets hold them: `{"start": [...], "end": [...], "label": [...]}`."""

from collections.abc import Iterator
from typing import Any

from benchmark.corpus.formats.entries import Entries, Entry
from benchmark.corpus.formats.mentions import OFFSET_KEYS


def _holds_columns(value: object) -> bool:
    return (
        isinstance(value, dict)
        and any(start in value and end in value for start, end in OFFSET_KEYS)
        and all(isinstance(column, list) for column in value.values())
        and len(set(map(len, value.values()))) == 1
    )


def wrote(values: dict[str, Any]) -> bool:
    return any(map(_holds_columns, values.values()))


def rewrite(entries: Entries) -> Iterator[Entry]:
    for entry in entries.all:
        yield entry.but({key: _rows(x) for key, x in entry.values.items() if _holds_columns(x)})


def _rows(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
