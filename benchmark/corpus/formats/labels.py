"""`--labels`: the names of tags and types that a file gives as integers."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from benchmark.corpus.formats.text import read_pieces
from benchmark.problems import BenchError

_NUMBERED = re.compile(r"(\d+)\s*=\s*(.+)")


def labels_as_text(given: str | Path | Iterable[str] | Mapping[int, str]) -> str:
    """Python's forms, such as a list of names or an `id2label`, as the option spells them."""
    if isinstance(given, str | Path):
        return str(given)
    numbered = dict(given) if isinstance(given, Mapping) else dict(enumerate(given))
    if not numbered or not all(str(number).isdecimal() for number in numbered):
        raise BenchError("labels= takes the names in order, or a dict from numbers to names.")
    return ",".join(f"{number}={name}" for number, name in numbered.items())


def label_names(labels: str) -> dict[str, str]:
    """Each name by its number. A plain list counts from 0."""
    is_list = "," in labels or _NUMBERED.fullmatch(labels)
    text = labels if is_list else "".join(read_pieces(Path(labels), None))
    if re.match(r"\s*(\[\s*)?\{", text):
        return _from_json(text, labels)
    items = re.split(r"[,\n]", text.strip().strip("[]").strip())
    names = [item.strip().strip("'\"") for item in items if item.strip()]
    pairs = [(pair[1], pair[2]) for name in names if (pair := _NUMBERED.fullmatch(name))]
    return dict(pairs) if len(pairs) == len(names) else {str(n): x for n, x in enumerate(names)}


def _from_json(text: str, labels: str) -> dict[str, str]:
    """A model's `config.json`, its `id2label` alone, or doccano's export of labels."""
    try:
        loaded = json.loads(text)
        if isinstance(loaded, list):
            loaded = {label["id"]: label["text"] for label in loaded}
        return {str(int(n)): str(name) for n, name in loaded.get("id2label", loaded).items()}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise BenchError(f'--labels {labels}: expected {{"0": "O", "1": "B-PER", ...}}.') from None
