"""Stanza's JSON: each sentence is a list of token objects."""

import json
import re
from collections.abc import Iterator
from typing import Any

from benchmark.corpus.formats.json_objects import placed_values
from benchmark.corpus.formats.token_objects import as_lists, is_token
from benchmark.corpus.reading.entries import FileEntry
from benchmark.corpus.reading.files import InputFile

# A list of sentences, or a sentence on each line.
_START = re.compile(r"\s*\[\s*(?:\[\s*\]\s*,\s*)*\[\s*(?=\{)|\s*\[\s*(?=\{.*\}\s*\]\s*\n\s*\[)")


def claims(file: InputFile) -> bool:
    if not (start := _START.match(file.head)):
        return False
    try:
        return is_token(json.JSONDecoder().raw_decode(file.head, start.end())[0])
    except (ValueError, RecursionError):
        return False


def read(file: InputFile) -> Iterator[FileEntry]:
    for place, tokens in placed_values(file, keep_lists=True):
        if tokens != []:
            yield FileEntry(as_lists(_without_words_of_ranges(tokens), place), place)


def _without_words_of_ranges(tokens: Any) -> Any:
    """A token with the id `[3, 4]` has the tag, and its words 3 and 4 follow without one."""
    if not isinstance(tokens, list):
        return tokens
    kept, words = [], range(0)
    for token in tokens:
        match token:
            case {"id": [int(first), int(last)]}:
                words = range(first, last + 1)
            case {"id": int(number)} if number in words:
                continue
        kept.append(token)
    return kept
