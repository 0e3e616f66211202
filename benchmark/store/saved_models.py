"""A saved model's folder: an index, and a folder of parts that the index names."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from benchmark import features
from benchmark.corpus.text.marks import Diacritics
from benchmark.corpus.types import Unit
from benchmark.models.protocol import Settings
from benchmark.problems import BenchError, explained
from benchmark.store.files import Files, OwnedFiles, check_writable, owned_files

FORMAT = 2
"""Format 1 has no tokenizer, calibration or hashes of what the model learnt from."""
CODE = "code"
"""The part that holds a plug-in's packages."""
TOKENIZER = "tokenizer"

_INDEX = "bench-model.json"
_PARTS = "parts-"


@dataclass(frozen=True)
class SavedIndex:
    """All that a saved model says of itself. Format 1 lacks some of the fields with defaults."""

    model: str
    """What `--model` took to find it."""
    plugin: Mapping[str, Any] | None
    features: str | None
    settings: Settings
    unit: Unit
    diacritics: Diacritics
    annotators: Sequence[str]
    """By kind, which is also the name of each one's part."""
    command: str
    seed: int
    scores: Mapping[str, Any]
    about: Mapping[str, Any]
    key: str = ""
    read: str = ""
    """A hash of the files that a plug-in opened by itself."""
    types: Sequence[str] = ()
    map: Mapping[str, str] = field(default_factory=dict)
    """The renamings that its types have been through."""
    versions: Mapping[str, str] = field(default_factory=dict)
    uses: Sequence[str] = ()
    """What it learnt from, as a row of any table would name that."""
    sources: Sequence[Mapping[str, str]] = ()
    """The name, licence and citation of each other corpus among those."""
    refit: bool = False
    scores_before_refit: Mapping[str, Any] | None = None
    calibration: Mapping[str, float] | None = None
    format: int = FORMAT
    parts: str = f"{_PARTS}1"

    def as_json(self) -> str:
        values = {"format": self.format, **asdict(self)}
        if not self.refit:
            del values["scores_before_refit"]
        return json.dumps(values, indent=1, ensure_ascii=False)


def _index(folder: Path) -> SavedIndex | None:
    if not (folder / _INDEX).is_file():
        return None
    values = json.loads((folder / _INDEX).read_bytes())
    if values["format"] not in range(1, FORMAT + 1):
        raise BenchError(f"{folder} was saved by a newer nerbench.")
    return SavedIndex(**values)


def read_index(folder: Path) -> SavedIndex:
    with explained(f"Cannot load {folder}."):
        index = _index(folder)
    if not index:
        raise BenchError(f"{folder} holds no model. `bench run --save DIR` makes one.")
    if index.versions.get("features", "1") != features.VERSION:
        raise BenchError(f"{folder} was saved by a nerbench with other features than this one.")
    return index


def check_room(folder: Path, keys: Sequence[str], force: bool, read: str | None = None) -> None:
    """Refuse a folder that holds a model with another key, or one that `read` other files."""
    check_writable(folder)
    if OwnedFiles(folder).is_foreign(_INDEX):
        raise BenchError(f"{folder / _INDEX} is not ours, or was edited. Save elsewhere.")
    old = _index(folder)
    if old and not force and (old.key not in keys or read not in (None, old.read)):
        made = f"seed {old.seed}" + (", refitted" if old.refit else "")
        raise BenchError(
            f"{folder} holds another model, from `{old.command}` ({made}). "
            "Save elsewhere, or give --force to replace it."
        )


def write_draft(folder: Path, index: SavedIndex, parts: Files) -> None:
    """A model that can be loaded, in a scratch folder."""
    files = {f"{index.parts}/{name}": content for name, content in parts.items()}
    files[_INDEX] = index.as_json().encode(errors="backslashreplace")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write(folder: Path, index: SavedIndex, parts: Files, force: bool) -> None:
    """The parts go into a new folder and the index last, so a kill leaves the old model whole."""
    with owned_files(folder) as files:
        check_room(folder, [index.key], force, index.read)
        _tidy(files)
        new = next(f"{_PARTS}{n}" for n in count(1) if not (folder / f"{_PARTS}{n}").exists())
        try:
            for name, content in parts.items():
                files.write(f"{new}/{name}", content)
            files.write(_INDEX, replace(index, parts=new).as_json())
        finally:
            _tidy(files)


def _tidy(files: OwnedFiles) -> None:
    """Remove the parts that the index does not name: an earlier model's, or a broken save's."""
    used = index.parts if (index := _index(files.root)) else None
    files.remove_drafts(_PARTS)
    files.remove(lambda name: name.startswith(_PARTS) and Path(name).parts[0] != used)
