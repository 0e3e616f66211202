"""A saved model's folder: an index, and a folder of parts that the index names."""

import json
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from benchmark import features
from benchmark.problems import BenchError
from benchmark.store.files import Files, OwnedFiles, check_writable, owned_files

FORMAT = 2
"""Format 1 has no tokenizer, calibration or hashes of what the model learnt from."""
CODE = "code"
"""The part that holds a plug-in's packages."""
TOKENIZER = "tokenizer"

_INDEX = "bench-model.json"
_PARTS = "parts-"


def _index(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / _INDEX).read_bytes())) if (folder / _INDEX).is_file() else {}


def read_index(folder: Path) -> dict[str, Any]:
    if not (index := _index(folder)):
        raise BenchError(f"{folder} holds no model. `bench run --save DIR` makes one.")
    if index["format"] not in range(1, FORMAT + 1):
        raise BenchError(f"{folder} was saved by a newer nerbench.")
    if index.get("versions", {}).get("features", "1") != features.VERSION:
        raise BenchError(f"{folder} was saved by a nerbench with other features than this one.")
    return index


def check_room(folder: Path, keys: Sequence[str], force: bool, read: str | None = None) -> None:
    """Refuse a folder that holds a model with another key, or one that `read` other files."""
    check_writable(folder)
    if OwnedFiles(folder).is_foreign(_INDEX):
        raise BenchError(f"{folder / _INDEX} is not ours, or was edited. Save elsewhere.")
    old = _index(folder)
    if old and not force and (old.get("key") not in keys or read not in (None, old["read"])):
        made = f"seed {old['seed']}" + (", refitted" if old.get("refit") else "")
        raise BenchError(
            f"{folder} holds another model, from `{old['command']}` ({made}). "
            "Save elsewhere, or give --force to replace it."
        )


def write_draft(folder: Path, index: dict[str, Any], parts: Files) -> None:
    """A model that can be loaded, in a scratch folder."""
    files = {f"{_PARTS}1/{name}": content for name, content in parts.items()}
    files[_INDEX] = json.dumps({"format": FORMAT, **index, "parts": f"{_PARTS}1"}).encode()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write(folder: Path, index: dict[str, Any], parts: Files, force: bool) -> None:
    """The parts go into a new folder and the index last, so a kill leaves the old model whole."""
    with owned_files(folder) as files:
        check_room(folder, [index["key"]], force, index["read"])
        _tidy(files)
        new = next(f"{_PARTS}{n}" for n in count(1) if not (folder / f"{_PARTS}{n}").exists())
        try:
            for name, content in parts.items():
                files.write(f"{new}/{name}", content)
            index = {"format": FORMAT, **index, "parts": new}
            files.write(_INDEX, json.dumps(index, indent=1, ensure_ascii=False))
        finally:
            _tidy(files)


def _tidy(files: OwnedFiles) -> None:
    """Remove the parts that the index does not name: an earlier model's, or a broken save's."""
    used = _index(files.root).get("parts")
    files.remove_drafts(_PARTS)
    files.remove(lambda name: name.startswith(_PARTS) and Path(name).parts[0] != used)
