"""JSON Lines and JSON files as a stream of objects that know their line."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from benchmark.corpus import limits
from benchmark.corpus.reading.entries import FileEntry
from benchmark.corpus.reading.files import PIECE_BYTES, InputFile, quoted
from benchmark.corpus.reading.roles import names_for
from benchmark.corpus.types import Place
from benchmark.problems import BenchError

_SENTENCE_ID = re.compile(r"[a-z]+-\d+")

_FENCE = r"```\w*"
_STARTS_JSON = re.compile(rf'\s*(?:{_FENCE}\s*)?(?:\[\s*)?\{{\s*"[^"\n]*"\s*:')
# What stands between records: an array's own punctuation, and a language model's code fences.
_BETWEEN = re.compile(rf'(?:[\s,\]\ufeff]|{_FENCE}|\[(?!\s*")){{0,1000}}')
_BETWEEN_LISTS = re.compile(r"(?:[\s,\]\ufeff]|\[(?=\s*\[)){0,1000}")


def claims(file: InputFile) -> bool:
    return file.suffix in {".json", ".jsonl", ".ndjson"} or bool(_STARTS_JSON.match(file.head))


def read(file: InputFile) -> Iterator[FileEntry]:
    for place, item in placed_values(file):
        match item:
            case dict():
                yield FileEntry(item, place)
            case [str(text), dict(annotation)]:  # spaCy's training pairs.
                yield FileEntry({"text": text, **annotation}, place)
            case _:
                raise BenchError(f"{place}: expected a JSON object, not {quoted(item)}.")


def placed_values(file: InputFile, keep_lists: bool = False) -> Iterator[tuple[Place, Any]]:
    """Each record after its place. With `keep_lists`, an innermost list is one."""
    previous_line = number = 0
    between = _BETWEEN_LISTS if keep_lists else _BETWEEN
    for line, value in _values(file.name, file.pieces(), between):
        for item in _unwrap(value):
            number += 1
            place = Place(file.name, line, f"record {number}" if line == previous_line else "")
            previous_line = line
            yield place, item


def _values(
    name: str, pieces: Iterator[str], between: re.Pattern[str]
) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder().raw_decode
    text, position, line, more, unclosed = "", 0, 1, True, 0
    while True:
        while more and len(text) - position <= limits.RECORD_CHARACTERS:
            # The window always holds the longest record that is allowed.
            read = "".join(islice(pieces, limits.RECORD_CHARACTERS // PIECE_BYTES + 1))
            text, position, more = text[position:] + read, 0, bool(read)
        gap = between.match(text, position)
        if gap and gap.group():
            line += gap.group().count("\n")
            unclosed += gap.group().count("[") - gap.group().count("]")
            position = gap.end()
            if unclosed > limits.JSON_DEPTH:
                raise _too_deep(f"{name}:{line}")
            continue
        if position == len(text):
            break
        try:
            value, end = decode(text, position)
        except RecursionError:
            raise _too_deep(f"{name}:{line}") from None
        except json.JSONDecodeError as error:
            if more and (error.pos > len(text) - 10 or error.msg.startswith("Unterminated")):
                raise limits.long_record(f"{name}:{line}") from None
            # A line that was cut short fails only at the start of the next one.
            line += text[position : error.pos].rstrip().count("\n")
            problem = error.msg.removesuffix(" at")
            raise BenchError(f"{name}:{line}: not valid JSON ({problem}).") from None
        except ValueError:
            raise BenchError(f"{name}:{line}: a number is too long.") from None
        if end - position > limits.RECORD_CHARACTERS:
            raise limits.long_record(f"{name}:{line}")
        if text.count("[", position, end) + text.count("{", position, end) > limits.JSON_DEPTH:
            _check_depth(value, f"{name}:{line}")
        yield line, value
        line += text.count("\n", position, end)
        position = end
    if unclosed:
        raise BenchError(f"{name}:{line}: the JSON array does not close. Was the file cut short?")


def _too_deep(place: str) -> BenchError:
    return BenchError(f"{place}: the JSON nests past the limit of {limits.JSON_DEPTH} levels.")


def _check_depth(value: Any, place: str) -> None:
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return
        level = [x for item in level for x in (item.values() if isinstance(item, dict) else item)]
    raise _too_deep(place)


def _unwrap(value: Any) -> list[Any]:
    """The records in `{"data": [...]}` or `{"test-1": [...], ...}`; any other value is one."""
    if not isinstance(value, dict) or not value:
        return [value]
    if all(map(_SENTENCE_ID.fullmatch, value)):
        return [
            {"id": key, **(item if isinstance(item, dict) else {"entities": item})}
            for key, item in value.items()
        ]
    lists = [item for item in value.values() if isinstance(item, list) and item]
    nested = [item for item in lists if _is_record(item[0])]
    if len(nested) == 1 and value.keys().isdisjoint({"id", "text"}):
        return nested[0]
    return [value]


def _is_record(item: Any) -> bool:
    match item:
        case [str(), dict()]:
            return True
        case dict():
            keys = names_for("tag", list(item)) + names_for("pred", list(item))
            return "start" not in item and any(isinstance(item[key], list) for key in keys)
    return False
