"""The files that a user's model read by itself. Its run holds only while they are unchanged."""

from collections.abc import Iterable
from pathlib import Path

from benchmark.corpus.download import file_sha256
from benchmark.corpus.types import digest
from benchmark.store.records import Record


def content_hash(path: Path) -> str:
    """Of a file's bytes, or of the names of a folder's files. Empty if there is neither."""
    try:
        if path.is_dir():
            return digest(sorted(file.name for file in path.glob("[!.]*") if file.is_file()))
        return file_sha256(path) if path.is_file() else ""
    except OSError:
        return ""


def agreeing(records: Iterable[Record]) -> list[Record]:
    """The records, less those that read a file otherwise than a later run of their recipe did."""
    latest: dict[tuple[str, str], dict[str, str]] = {}
    kept = []
    for record in sorted(records, key=lambda record: record.stored_at, reverse=True):
        known = latest.setdefault((record.spec.recipe, record.spec.system), {})
        if all(known.get(path, content) == content for path, content in record.opened.items()):
            known.update(record.opened)
            kept.append(record)
    return kept[::-1]
