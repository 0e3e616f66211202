"""JSON Lines and JSON files as a stream of objects that know their line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchmark.corpus import limits
from benchmark.corpus.formats.roles import names_for
from benchmark.corpus.formats.text import quoted
from benchmark.problems import BenchError

_SENTENCE_ID = re.compile(r"[a-z]+-\d+")

_FENCE = r"```\w*"
_STARTS_JSON = re.compile(rf'\s*(?:{_FENCE}\s*)?(?:\[\s*)?\{{\s*"[^"\n]*"\s*:')
# What stands between records: an array's own punctuation, and a language model's code fences.
_BETWEEN = re.compile(rf'(?:[\s,\]\ufeff]|{_FENCE}|\[(?!\s*")){{0,1000}}')


@dataclass(frozen=True, slots=True)
class Record:
    """A JSON object or a table row that holds a whole sentence."""

    fields: dict[str, Any]
    line: int
    place: str


def looks_like_json(head: str) -> bool:
    return bool(_STARTS_JSON.match(head))


def json_records(name: str, pieces: Iterator[str]) -> Iterator[Record]:
    previous_line = number = 0
    for line, value in _values(name, pieces):
        for item in _unwrap(value):
            number += 1
            place = f"{name}:{line}" + (f" (record {number})" if line == previous_line else "")
            previous_line = line
            match item:
                case dict():
                    yield Record(item, line, place)
                case [str(text), dict(annotation)]:  # spaCy's training pairs.
                    yield Record({"text": text, **annotation}, line, place)
                case _:
                    raise BenchError(f"{place}: expected a JSON object, not {quoted(item)}.")


def _values(name: str, pieces: Iterator[str]) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder().raw_decode
    text, position, line, more, unclosed = "", 0, 1, True, 0
    while True:
        if more and len(text) - position <= limits.RECORD_CHARACTERS:
            text, more = _refill(text[position:], pieces)
            position = 0
        gap = _BETWEEN.match(text, position)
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
            raise _invalid(name, line, text[position : error.pos], error.msg) from None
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


def _invalid(name: str, line: int, read: str, problem: str) -> BenchError:
    # A line that was cut short fails only at the start of the next one.
    line += read.rstrip().count("\n")
    return BenchError(f"{name}:{line}: not valid JSON ({problem.removesuffix(' at')}).")


def _refill(rest: str, pieces: Iterator[str]) -> tuple[str, bool]:
    """Enough text for the longest record, and whether the file goes on."""
    parts, size = [rest], len(rest)
    for piece in pieces:
        parts.append(piece)
        size += len(piece)
        if size > 1.5 * limits.RECORD_CHARACTERS:
            return "".join(parts), True
    return "".join(parts), False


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
