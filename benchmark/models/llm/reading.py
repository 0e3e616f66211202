"""The entities in an answer, as models really write it. An answer is read whole or not at all."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from benchmark.corpus.reading.mentions import Mention, parse_mentions
from benchmark.problems import BenchError

# Some servers put the opening mark into the prompt, so only the closing one is in the answer.
_THOUGHTS_END = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]")
_THOUGHTS_START = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]")
_OPENING = re.compile(r"[\[{]")
_STRING_OR_BRACKET = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|[\[\]{}]""")
_QUOTED_OR_EMPTY = re.compile(r"""["']|^.\s*.$""")


def entities_in(answer: str) -> list[Mention] | None:
    """None if it holds no list of entities, a broken one, or several that disagree."""
    answer = _THOUGHTS_END.split(answer)[-1]
    if _THOUGHTS_START.search(answer):
        return None
    try:
        # Other brackets, as in "[1]" or "[see below]", are prose.
        values = [_parsed(text) for text in _bracketed(answer) if _QUOTED_OR_EMPTY.search(text)]
        if values and all(map(_is_entity, values)):  # One on each line, without a list.
            values = [values]
        lists = [parse_mentions(_items(value), "") for value in values]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, BenchError):
        return None
    filled = {tuple(mentions) for mentions in lists if mentions}
    if not lists or len(filled) > 1:
        return None
    return list(filled.pop()) if filled else []


def _bracketed(text: str) -> Iterator[str]:
    """The outermost stretches in brackets. What stands inside a broken list is never read alone."""
    end = 0
    while opening := _OPENING.search(text, end):
        depth = 0
        for found in _STRING_OR_BRACKET.finditer(text, opening.start()):
            if found[0] in ("[", "{"):
                depth += 1
            elif found[0] in ("]", "}"):
                depth -= 1
            if not depth:
                break
        else:
            raise ValueError("a bracket is never closed")
        end = found.end()
        yield text[opening.start() : end]


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:  # Python's spelling has single quotes, tuples and commas at the end.
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)


def _is_entity(value: Any) -> bool:
    """Whether an object is one entity, rather than a holder of lists of them."""
    kinds = set(map(type, value.values())) if isinstance(value, dict) else set()
    return str in kinds and list not in kinds


def _items(value: Any) -> Any:
    """A list as it is, the list under `entities`, or the pairs of `{"PER": ["Adé"]}`."""
    if not isinstance(value, dict):
        return value
    for key, inside in value.items():
        if str(key).lower().endswith("entities"):
            return _items(inside)
    if not all(isinstance(names, list) for names in value.values()):
        return None
    return [
        [name, kind] if isinstance(name, str) else name
        for kind, names in value.items()
        for name in names
    ]
