"""Entities given by character offsets or by their text, as tools and language models do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from benchmark.corpus.diacritics import strip_marks
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.schemes import encode
from benchmark.corpus.tokenize import Offsets, nfc, token_offsets
from benchmark.corpus.types import Span, Unit
from benchmark.problems import BenchError

Remark = tuple[str, str]
"""The kind and the message of a note."""

_TRIMMED = "edge-space", "spaces at the edge of an entity were trimmed"
_INSIDE_WORD = "split-word", "an entity starts or ends inside a word, which was split there"
_TYPE_KEYS = ("type", "label", "labels", "entity_group", "entity_type", "tag", "category", "entity")
_TEXT_KEYS = ("text", "word", "mention", "name", "span", "entity")
_OFFSET_KEYS = (
    ("start", "end"),
    ("start_offset", "end_offset"),
    ("start_char", "end_char"),
    ("startOffset", "endOffset"),
    ("begin", "end"),
)


@dataclass(frozen=True, slots=True)
class Mention:
    type: str
    offsets: tuple[int, int] | None = None
    text: str | None = None


def parse_mentions(items: Any, place: str) -> list[Mention]:
    if not isinstance(items, list):
        raise BenchError(f"{place}: expected a list of entities, not {quoted(items)}.")
    if any(isinstance(item, dict) and "result" in item for item in items):
        return _label_studio_mentions(items, place)
    return [_mention(item, place) for item in items]


def _label_studio_mentions(annotations: list[Any], place: str) -> list[Mention]:
    done = [a for a in annotations if isinstance(a, dict) and not a.get("was_cancelled")]
    versions = []
    for annotation in [a for a in done if a.get("ground_truth")] or done:
        results = annotation.get("result")
        if not isinstance(results, list) or not all(isinstance(r, dict) for r in results):
            raise BenchError(f"{place}: an annotation's result is not a list of objects.")
        # Relations and choices for the whole text stand in the same list.
        spans = [r.get("value") for r in results if r.get("type", "labels") == "labels"]
        versions.append([_mention(span, place) for span in spans])
    if len(set(map(frozenset, versions))) > 1:
        raise BenchError(
            f"{place}: this task has {len(versions)} annotations that disagree. "
            "Keep one, or mark one as ground truth."
        )
    return versions[0] if versions else []


def _mention(item: Any, place: str) -> Mention:
    kind = text = start = end = None
    match item:
        case [int(), int(), _, *_]:
            start, end, kind = item[:3]
        case [str(), str()]:
            text, kind = item
        case dict():
            type_key = next((key for key in _TYPE_KEYS if key in item), None)
            kind = item.get(type_key)
            text = next((item[key] for key in _TEXT_KEYS if key in item and key != type_key), None)
            start, end = next(
                ((item[a], item[b]) for a, b in _OFFSET_KEYS if a in item and b in item),
                (None, None),
            )
    if isinstance(kind, list) and len(kind) == 1:
        kind = kind[0]
    kind = nfc(str(kind).strip()) if type(kind) in (str, int) else ""
    offsets = (start, end) if type(start) is int and type(end) is int else None
    text = text if isinstance(text, str) else None
    if not kind or not kind.isprintable() or (offsets is None and text is None):
        raise BenchError(
            f"{place}: {quoted(item)} is not an entity. Expected [start, end, type], or an "
            'object with one "type" and with "start" and "end" or a "text".'
        )
    return Mention(kind, offsets, text)


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    inside = text[start:end]
    start += len(inside) - len(inside.lstrip())
    return start, start + len(inside.strip())


def with_true_offsets(mention: Mention, text: str) -> Mention:
    """Offsets are dropped if they miss the mention's own text. Browsers count UTF-16 units."""
    if mention.offsets is None or mention.text is None:
        return mention
    start, end = mention.offsets
    wanted = nfc(mention.text).split()
    if nfc(text[start:end]).split() == wanted:
        return mention
    units = text.encode("utf-16le", "surrogatepass")
    start, end = (len(units[: 2 * at].decode("utf-16le", "ignore")) for at in (start, end))
    return replace(
        mention, offsets=(start, end) if nfc(text[start:end]).split() == wanted else None
    )


def cut_and_tag(
    text: str, mentions: Sequence[Mention], unit: Unit, place: str
) -> tuple[Offsets, list[str], list[Remark]]:
    """Tokens that break at entity edges, their BIO tags, and what was odd about them."""
    exact = {(*_checked_offsets(mention, text, place), mention.type) for mention in mentions}
    entities = sorted({(*trim(text, start, end), kind) for start, end, kind in exact})
    for before, after in pairwise(entities):
        if after[0] < before[1]:
            raise BenchError(
                f"{place}: the entities {list(before)} and {list(after)} overlap. Keep one."
            )
    edges = {edge for entity in entities for edge in entity[:2]}
    offsets = token_offsets(text, unit, edges)
    starts = {start: index for index, (start, _) in enumerate(offsets)}
    ends = {end: index + 1 for index, (_, end) in enumerate(offsets)}
    spans = [Span(starts[start], ends[end], kind) for start, end, kind in entities]
    remarks = [_TRIMMED for _ in exact.difference(entities)]
    if unit == "token":
        inner = edges & starts.keys() & ends.keys()
        remarks += [_INSIDE_WORD for edge in inner if text[edge - 1 : edge + 1].isalpha()]
    return offsets, encode(spans, len(offsets)), remarks


def _checked_offsets(mention: Mention, text: str, place: str) -> tuple[int, int]:
    if mention.offsets is None:
        raise BenchError(f"{place}: the entity {quoted(mention.text)} has no character offsets.")
    offsets = with_true_offsets(mention, text).offsets
    start, end = offsets or mention.offsets
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        raise BenchError(
            f"{place}: the offsets {start} to {end} mark nothing in this text of "
            f"{len(text)} characters."
        )
    if offsets is None:
        raise BenchError(
            f"{place}: the offsets {start} to {end} mark {quoted(text[start:end])}, "
            f"not {quoted(mention.text)}."
        )
    for pair in (text[max(edge - 1, 0) : edge + 1] for edge in (start, end)):
        if len(pair) == 2 and pair[0].isalpha() and strip_marks(pair) == strip_marks(pair[0]):
            raise BenchError(
                f"{place}: the offsets {start} to {end} part a letter from its mark. Was the text "
                "changed to another Unicode form after it was annotated?"
            )
    return start, end
