"""Entities given by offsets or by their text, as tools and language models write them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.tags import label_names
from benchmark.corpus.text.tokens import Range, nfc
from benchmark.corpus.types import Place
from benchmark.problems import BenchError

_TYPE_KEYS = (
    "type",
    "label",
    "labels",
    "taxonomy",
    "entity_group",
    "entity_type",
    "tag",
    "category",
    "entity",
)
_TEXT_KEYS = ("text", "word", "mention", "name", "span", "entity")
_PAIR_KEYS = ("span", "offset", "offsets", "char_span", "position", "pos")
OFFSET_KEYS = (
    ("start", "end"),
    ("start_offset", "end_offset"),
    ("start_char", "end_char"),
    ("startOffset", "endOffset"),
    ("begin", "end"),
    ("start_idx", "end_idx"),
    ("start_index", "end_index"),
    ("start_pos", "end_pos"),
)
_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,15})(\.0*)?")


class Mention(NamedTuple):
    type: str
    offsets: Range | None = None
    text: str | None = None


def parse_mentions(items: Any, place: Place | str) -> list[Mention]:
    if not isinstance(items, list):
        raise BenchError(f"{place}: expected a list of entities, not {quoted(items)}.")
    return [_mention(item, place) for item in items]


def _mention(item: Any, place: Place | str) -> Mention:
    kind = text = start = end = None
    match item:
        case [start, end, kind, *_]:
            pass
        case [str(), str()]:
            text, kind = item
        case dict():
            type_key = next((key for key in _TYPE_KEYS if key in item), None)
            kind = item.get(type_key)
            texts = (item[key] for key in _TEXT_KEYS if key in item and key != type_key)
            text = next((found for found in texts if isinstance(found, str)), None)
            start, end = _offsets(item)
    if type(start) is not int or type(end) is not int:
        start, end = _whole(start), _whole(end)
    offsets = None if start is None or end is None else (start, end)
    kind = _type(kind)
    if not kind or not kind.isprintable() or (offsets is None and text is None):
        raise BenchError(
            f"{place}: {quoted(item)} is not an entity. Expected [start, end, type], or an "
            'object with one "type" and with "start" and "end" or a "text".'
        )
    return Mention(kind, offsets, text)


def _offsets(item: dict[str, Any]) -> Sequence[Any]:
    for start, end in OFFSET_KEYS:
        if start in item and end in item:
            return item[start], item[end]
    pairs = (pair for pair in map(item.get, _PAIR_KEYS) if isinstance(pair, list))
    return next((pair for pair in pairs if len(pair) == 2), (None, None))


def _whole(value: object) -> int | None:
    """Tables write the offset 25 as `25.0` or `"25"`."""
    found = _WHOLE_NUMBER.fullmatch(str(value))
    return int(found[1]) if found else None


def _type(value: object) -> str:
    match value:
        case str():
            return nfc(value.strip())
        case [list(path)]:  # In Label Studio's taxonomy.
            return "/".join(map(_type, path))
        case [only]:
            return _type(only)
    return "" if (number := _whole(value)) is None else str(number)


def name_types(records: Sequence[tuple[Place, list[Mention]]], labels: str | None) -> None:
    """If all types are integers, replace them by their names, in each list of mentions."""
    types = {mention.type for _, mentions in records for mention in mentions}
    if not types or not all(map(_WHOLE_NUMBER.fullmatch, types)):
        return
    names = label_names(labels) if labels else {}
    if unnamed := types - names.keys():
        place = next(at for at, mentions in records if any(m.type in unnamed for m in mentions))
        example = ",".join(f"{kind}={names.get(kind, 'NAME')}" for kind in sorted(types)[:20])
        raise BenchError(f"{place}: integer types need names. Give them with --labels {example}")
    for _, mentions in records:
        mentions[:] = [mention._replace(type=nfc(names[mention.type])) for mention in mentions]
