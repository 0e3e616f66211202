"""GLiNER's training data: `tokenized_text`, and in `ner` token indexes with the end included."""

from collections.abc import Iterator
from typing import Any

from benchmark.corpus.reading.columns import each
from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.mentions import parse_mentions
from benchmark.corpus.reading.offsets import MarkedText, tag_tokens
from benchmark.problems import BenchError


def wrote(values: dict[str, Any]) -> bool:
    match values:
        case {"tokenized_text": list(), "ner": [list(), *_]}:
            return True
    return False


def rewrite(entries: FileEntries) -> Iterator[FileEntry]:
    return each(_with_tags, entries.all)


def _with_tags(entry: FileEntry) -> FileEntry:
    tokens = entry.values.get("tokenized_text")
    if not isinstance(tokens, list):
        raise BenchError(f"{entry.place}: 'tokenized_text' should be a list of strings.")
    mentions = parse_mentions(entry.values.get("ner") or [], entry.place)
    record = MarkedText(None, list(map(str, tokens)), mentions, entry.place)
    return entry.but({"ner": tag_tokens(record, end_included=True)})
