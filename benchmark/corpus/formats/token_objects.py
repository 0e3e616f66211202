"""Sentences whose `tokens` are objects, each with its text and its tag."""

from collections.abc import Iterator
from typing import Any

from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.roles import names_for
from benchmark.corpus.types import Place
from benchmark.problems import BenchError


def is_token(item: object) -> bool:
    if not isinstance(item, dict):
        return False
    keys = [key for key, value in item.items() if isinstance(value, str)]
    return bool(names_for("token", keys) and (names_for("tag", keys) or names_for("pred", keys)))


def as_lists(tokens: object, place: Place) -> dict[str, list[Any]]:
    """A list for each key that holds text. A token that lacks one has `_`, or no word."""
    if not isinstance(tokens, list) or not all(isinstance(token, dict) for token in tokens):
        raise BenchError(f"{place}: expected a list of token objects, not {quoted(tokens)}.")
    keys = {key: None for token in tokens for key, x in token.items() if isinstance(x, str)}
    keys.pop("id", None)
    words = names_for("token", list(keys))
    return {key: [t.get(key, None if key in words else "_") for t in tokens] for key in keys}


def wrote(values: dict[str, Any]) -> bool:
    """Beside a list of entities, a token's `tag` is its POS."""
    match values:
        case {"tokens": [first, *_]} if not names_for("tag", list(values)):
            return is_token(first)
    return False


def rewrite(entries: FileEntries) -> Iterator[FileEntry]:
    for entry in entries.all:
        if (tokens := entry.values.get("tokens")) != []:
            lists = as_lists(tokens, entry.place)
            yield entry.but({"tokens": None, **lists})
