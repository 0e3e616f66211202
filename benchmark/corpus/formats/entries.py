"""Files with an entry for each sentence: tokens and tags, or text and character offsets."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from benchmark.corpus import limits
from benchmark.corpus.diacritics import letters
from benchmark.corpus.formats.mentions import Mention, Remark, cut_and_tag, parse_mentions
from benchmark.corpus.formats.parsed import Column, Distinct, Parsed, marked_documents, notes_at
from benchmark.corpus.formats.roles import names_for
from benchmark.corpus.formats.schema import Field, Schema
from benchmark.corpus.formats.tags import split_tags, standard_tag
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.schemes import decode
from benchmark.corpus.tokenize import Offsets, is_unspaced, squeeze
from benchmark.corpus.types import Unit
from benchmark.problems import BenchError

UNKNOWN_TOKEN = "<unk>"
"""Stands for each token where predictions give tags alone."""
NESTS = ("data", "meta", "metadata")
"""Where Label Studio and doccano keep the text and a document's own fields."""
_SAMPLED_ENTRIES = 1000
_SAMPLED_TEXTS = 200

_Cut = tuple[list[list[str]], Offsets | None, list[Remark]]
"""A sentence's tokens, tags and POS; where the tokens stood; and what was odd."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A JSON object or a table row that holds a whole sentence."""

    values: dict[str, Any]
    line: int
    place: str

    def get(self, field: Field | str | None) -> Any:
        return self.values.get(field.name) if isinstance(field, Field) else None

    def text(self, field: Field | str | None) -> str | None:
        value = self.get(field)
        return None if value in (None, "") else str(value).strip()


class Entries:
    """The entries of a file as a stream, with the first ones kept for detection."""

    def __init__(self, name: str, entries: Iterable[Entry]) -> None:
        stream = map(_flatten, entries)
        self.name = name
        self.sample: list[Entry] = []
        size = 0
        for entry in islice(stream, _SAMPLED_ENTRIES):
            self.sample.append(entry)
            size += sum(len(v) for v in entry.values.values() if isinstance(v, str | list))
            if size > 1000 * _SAMPLED_ENTRIES:
                break
        if not self.sample:
            raise BenchError(f"{name} holds no sentences.")
        self.all: Iterable[Entry] = chain(self.sample, stream)


def _flatten(entry: Entry) -> Entry:
    for nest in NESTS:
        if isinstance(inner := entry.values.get(nest), dict):
            entry = Entry(inner | entry.values, entry.line, entry.place)
    return entry


def read_entries(entries: Entries, schema: Schema, unit: Unit | None) -> Parsed:
    name, layers, cut_by = entries.name, len(schema.layers), None
    if schema.offsets:
        if layers > 1:
            raise BenchError(f"{name}: give gold and predicted offsets as two files.")
        sample = "".join(
            _raw_text(entry, schema)[:500] for entry in entries.sample[:_SAMPLED_TEXTS]
        )
        cut_by = unit or ("character" if is_unspaced(sample) else "token")
    gathered: list[Distinct[str]] = [Distinct() for _ in range(layers + 2)]
    bounds: list[tuple[int, int]] = []
    places, lines, groups, ids, offsets = [], [], [], [], []
    remarks: defaultdict[Remark, list[str]] = defaultdict(list)
    for entry in entries.all:
        parallel, cuts, odd = _cut(entry, schema, cut_by) if cut_by else _tagged(entry, schema)
        if not parallel[0]:
            odd = odd or [("empty-record", "a record without text was left out")]
        for remark in odd:
            remarks[remark].append(entry.place)
        start, length = len(gathered[0].order), len(parallel[0])
        if length > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(entry.place)
        if start > limits.FILE_ROWS:
            raise limits.passed(name, "the file", limits.FILE_ROWS, "tokens")
        if length:
            for distinct, values in zip(gathered, parallel, strict=False):
                distinct.add(values)
            bounds.append((start, start + length))
            places.append(entry.place)
            lines.append(entry.line)
            groups.append(entry.text(schema.group))
            ids.append(entry.text(schema.id))
            offsets.append(cuts)

    def place(position: int) -> str:
        return places[bisect_right(bounds, position, key=lambda bound: bound[0]) - 1]

    tokens, *tags, pos = (Column(list(found.index), found.order, place) for found in gathered)
    notes = [
        note
        for (kind, message), where in remarks.items()
        for note in notes_at(kind, range(len(where)), where.__getitem__, message)
    ]
    documents = groups if schema.group_asked else marked_documents(groups, name)
    return Parsed(name, bounds, lines, tokens, tags, pos, documents, ids, notes, offsets, cut_by)


def _raw_text(entry: Entry, schema: Schema) -> str:
    text = entry.get(schema.text)
    if not isinstance(text, str):
        raise BenchError(f"{entry.place}: character offsets need the text that they count in.")
    if len(text) > 100 * limits.SENTENCE_TOKENS:
        raise limits.long_sentence(entry.place)
    return text


def _cut(entry: Entry, schema: Schema, unit: Unit) -> _Cut:
    text, [layer] = _raw_text(entry, schema), schema.layers
    match entry.values:
        case {"data": dict(), "annotations": list(found)} if layer.name == "annotations":
            if all(isinstance(item, dict) and item.get("was_cancelled") for item in found):
                return [[]], None, [("unannotated", "a task that nobody annotated was left out")]
    offsets, tags, remarks = cut_and_tag(text, mentions_of(entry, layer, schema), unit, entry.place)
    return [[text[start:end] for start, end in offsets], tags], offsets, remarks


def mentions_of(entry: Entry, field: Field, schema: Schema) -> list[Mention]:
    """Tools leave the key out where there are no entities, and files may mix its names."""
    keys = [field.name]
    if field.name not in entry.values and not schema.has_rivals:
        roles = [role for role in ("tag", "pred") if names_for(role, keys)]
        keys += [key for role in roles for key in names_for(role, list(entry.values))]
    items = next((entry.values[key] for key in keys if key in entry.values), None)
    return [] if items in (None, "") else parse_mentions(items, entry.place)


def _strings(entry: Entry, field: Field) -> list[str]:
    value = entry.get(field)
    if isinstance(value, str):
        return split_tags(value)
    if not isinstance(value, list) or not (kinds := set(map(type, value))) <= {str, int, float}:
        problem = f"'{field.name}' should be a list of strings: {quoted(value)}"
        raise BenchError(f"{entry.place}: {problem}.")
    return value if kinds == {str} else list(map(str, value))


def _tagged(entry: Entry, schema: Schema) -> _Cut:
    fields = schema.layers
    parallel = [_strings(entry, field) for field in fields]
    tokens = _tokens(entry, schema.token or schema.text, len(parallel[0]))
    if schema.pos:
        has_pos = entry.get(schema.pos) not in (None, "", [])
        fields.append(schema.pos)
        parallel.append(_strings(entry, schema.pos) if has_pos else ["_"] * len(tokens))
    for field, values in zip(fields, parallel, strict=True):
        if len(values) != len(tokens):
            raise BenchError(
                f"{entry.place}: {len(tokens)} tokens, but {len(values)} values in '{field.name}'."
            )
    if schema.twin:
        _check_twin(entry, schema.twin, schema, tokens, parallel[0])
    return [tokens, *parallel], None, []


def _tokens(entry: Entry, field: Field | None, tag_count: int) -> list[str]:
    if field is None:
        return [UNKNOWN_TOKEN] * tag_count
    text = entry.get(field)
    if not isinstance(text, str):
        return _strings(entry, field)
    words = [word for word in text.split(" ") if word]
    if len(words) == tag_count or tag_count not in range(len(words), len(text) + 1):
        return words
    # Character corpora write the text whole, with a tag for each character.
    readings = (letters(text), letters("".join(words)))
    return next((reading for reading in readings if len(reading) == tag_count), words)


def _check_twin(
    entry: Entry, key: Field, schema: Schema, tokens: list[str], tags: list[str]
) -> None:
    """An export holds gold twice: whoever rewrote one form must not be scored on the other."""
    text, twin = str(entry.get(schema.text) or ""), mentions_of(entry, key, schema)
    spans = decode([standard_tag(tag) or "O" for tag in tags])
    by_tags = [(s.type, squeeze("".join(tokens[s.start : s.end]))) for s in spans]
    by_entities = [(m.type, squeeze(m.text or text[slice(*m.offsets or (0, 0))])) for m in twin]
    if sorted(by_tags) != sorted(by_entities):
        raise BenchError(
            f"{entry.place}: 'ner_tags' and 'entities' disagree. Remove the one that is not the "
            "prediction, or choose with --columns pred=ner_tags or pred=entities."
        )
