"""Hugging Face datasets, by name or from a folder.

They hold spans as `{"start": [...], "end": [...], "label": [...]}`, and so do their JSON exports.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.folders import name_splits
from benchmark.corpus.reading.mentions import OFFSET_KEYS
from benchmark.corpus.types import UNSPLIT, Place
from benchmark.problems import BenchError, require_extra

HUB_PREFIX = "hf:"


def is_saved_dataset(path: Path) -> bool:
    return any((path / name).is_file() for name in ("dataset_dict.json", "state.json"))


def hub_splits(loaded: Any, source: str) -> Iterator[tuple[str, FileEntries]]:
    parts = loaded if isinstance(loaded, dict) else {UNSPLIT: loaded}
    for split, part in name_splits({str(name): name for name in parts}, source).items():
        name = f"{source}/{part}"
        yield split, FileEntries(name, _entries(parts[part], name), [])


def load_hub(source: str) -> Any:
    require_extra("hub", "Reading a Hugging Face dataset")
    import datasets

    name, _, config = (source, "", "") if Path(source).exists() else source.partition(":")
    try:
        if is_saved_dataset(Path(name)):
            return datasets.load_from_disk(name)
        return datasets.load_dataset(name, config or None)
    except Exception as error:  # Its failures share no base class.
        reason = str(error).strip().partition("\n")[0]
        raise BenchError(
            f"Cannot load {HUB_PREFIX}{source}: {reason} Give hf:ID, hf:ID:CONFIG or a folder. "
            "Datasets that need a loading script cannot be loaded; download their files instead."
        ) from None


def _entries(dataset: Any, name: str) -> Iterator[FileEntry]:
    names = _label_names(dataset.features)
    rows = (row for batch in dataset.with_format("arrow").iter(1000) for row in batch.to_pylist())
    for number, row in enumerate(rows, 1):
        yield FileEntry(_named(row, names), Place(name, number))


def _label_names(feature: Any) -> Any:
    """A feature's own names of labels by number, or those of its fields by key."""
    if isinstance(feature, dict):
        return {key: names for key, inner in feature.items() if (names := _label_names(inner))}
    if isinstance(feature, list) or hasattr(feature, "feature"):
        return _label_names(feature[0] if isinstance(feature, list) else feature.feature)
    return dict(enumerate(getattr(feature, "names", ())))


def _named(value: Any, names: Any) -> Any:
    if isinstance(value, dict):
        return value | {key: _named(value[key], inner) for key, inner in names.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return [_named(item, names) for item in value]
    # -1, for no label, stays a number and is refused.
    return (
        list(map(names.get, value, value)) if isinstance(value, list) else names.get(value, value)
    )


def _holds_columns(value: object) -> bool:
    return (
        isinstance(value, dict)
        and any(start in value and end in value for start, end in OFFSET_KEYS)
        and all(isinstance(column, list) for column in value.values())
        and len(set(map(len, value.values()))) == 1
    )


def wrote(values: dict[str, Any]) -> bool:
    return any(map(_holds_columns, values.values()))


def rewrite(entries: FileEntries) -> Iterator[FileEntry]:
    for entry in entries.all:
        yield entry.but({key: _rows(x) for key, x in entry.values.items() if _holds_columns(x)})


def _rows(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
