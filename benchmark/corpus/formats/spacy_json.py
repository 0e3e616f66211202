"""spaCy's JSON for training: documents of paragraphs of sentences of tokens."""

from collections.abc import Iterator
from typing import Any

from benchmark.corpus.formats.entries import Entries, Entry
from benchmark.corpus.formats.token_objects import as_lists
from benchmark.problems import BenchError

# Its `tag` is a fine POS, and never the entity's.
_KEYS = {"orth": "tokens", "ner": "ner", "tag": "pos", "pos": "pos"}


def wrote(values: dict[str, Any]) -> bool:
    match values:
        case {"paragraphs": [{"sentences": [{"tokens": list()}, *_]}, *_]}:
            return True
    return False


def rewrite(entries: Entries) -> Iterator[Entry]:
    for entry in entries.all:
        try:
            sentences = [s["tokens"] for p in entry.values["paragraphs"] for s in p["sentences"]]
        except (KeyError, TypeError):
            raise BenchError(
                f"{entry.place}: expected paragraphs of sentences of tokens."
            ) from None
        for number, tokens in enumerate(sentences, 1):
            place = f"{entry.place} (sentence {number})"
            lists = as_lists(tokens, place)
            values = {new: lists[old] for old, new in _KEYS.items() if old in lists}
            if tokens:
                yield Entry({**values, "document": entry.values.get("id")}, entry.line, place)
