"""Which keys of sentence records hold the text, the entities, POS and the id."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from benchmark.corpus.formats.json_records import Record
from benchmark.corpus.formats.options import Layer, ReadOptions
from benchmark.corpus.formats.roles import (
    column_named,
    is_positional,
    names_for,
    plain_name,
    roles_from_header,
)
from benchmark.corpus.formats.tags import holds_chunks, holds_tags, split_tags
from benchmark.problems import BenchError, unknown

_SAMPLED_RECORDS = 1000
_NESTS = ("data", "meta", "metadata")
_NOT_ENTITIES = re.compile(
    "chunk|pos|token|word|lemma|lang|offset|mask|ids|score|conf|prob|relation|comment|draft"
)

Samples = dict[str, list[Any]]
"""The values that each key has in the first records, without the empty ones."""


@dataclass(frozen=True)
class Keys:
    tokens: str | None
    text: str | None
    layers: list[str]
    mentions: frozenset[str]
    """The keys that hold lists of entities, not tags."""
    twin: str | None
    """Entities beside predicted tags, as in our exports, where either may be the prediction."""
    pos: str | None
    id: str | None
    group: str | None


def find_keys(
    records: Iterator[Record], name: str, options: ReadOptions, layer: Layer
) -> tuple[Keys, Iterator[Record]]:
    """The keys, chosen from the first records, and all the records again."""
    records = map(_flatten, records)
    head, size = [], 0
    for record in islice(records, _SAMPLED_RECORDS):
        head.append(record)
        size += sum(len(v) for v in record.fields.values() if isinstance(v, str | list))
        if size > 1000 * _SAMPLED_RECORDS:
            break
    if not head:
        raise BenchError(f"{name} holds no sentences.")
    samples: Samples = {}
    for record in head:
        for key, value in record.fields.items():
            samples.setdefault(key, []).extend([] if value in (None, "", []) else [value])
    return _choose(samples, head[0].place, options, layer), chain(head, records)


def _flatten(record: Record) -> Record:
    """Label Studio and doccano keep the text and a document's own fields one level down."""
    for nest in _NESTS:
        if isinstance(inner := record.fields.get(nest), dict):
            record = Record(inner | record.fields, record.line, record.place)
    return record


def _shape(values: Sequence[Any]) -> str:
    if not values:
        return "empty"
    if all(isinstance(value, str) for value in values):
        items = [tag for value in values[:100] for tag in split_tags(value)]
        return "tags" if holds_tags(items) else "text"
    items = [item for value in values[:100] if isinstance(value, list) for item in value]
    if not items:
        return "other"
    if isinstance(items[0], dict | list):
        return "mentions"
    tags = list(map(str, items))
    return "tags" if holds_tags(tags) and not holds_chunks(tags) else "list"


def _choose(samples: Samples, place: str, options: ReadOptions, layer: Layer) -> Keys:
    names = list(samples)
    shapes = {key: _shape(values) for key, values in samples.items()}
    stated = _stated(names, place, options.columns, layer)

    def candidates(role: str) -> list[str]:
        return [stated[role]] if role in stated else names_for(role, names)

    def first(keys: Sequence[str], kind: type) -> str | None:
        return next((k for k in keys if samples[k] and isinstance(samples[k][0], kind)), None)

    pos = next(iter(candidates("pos")), None) if "pos" in stated or not stated else None
    identifier = next(iter(names_for("id", names) + names_for("sentence", names)), None)
    sources = candidates("token") or [
        key
        for key in names
        if shapes[key] in ("text", "list")
        and key not in (pos, identifier, *candidates("tag"), *candidates("pred"))
        and not all(str(value).isdecimal() for value in samples[key])
    ]
    tokens = first([key for key in sources if shapes[key] != "mentions"], list)
    text = first(sources, str) or first(names_for("token", names), str)
    identifier = None if identifier in (text, tokens) else identifier
    # A named key may be empty throughout, or hold bare types that are seldom O.
    ranks = {"tags": 0, "mentions": 0, "list": 1, "empty": 2, "text": 3, "other": 4}
    gold = sorted(candidates("tag"), key=lambda key: ranks[shapes[key]])
    predicted = [k for k in candidates("pred") if shapes[k] != "empty" or "data" not in names]
    unnamed = [
        key
        for key in names
        if shapes[key] in ("tags", "mentions", "list")
        and key not in (*gold, *predicted, tokens, text, pos, identifier)
        and not _NOT_ENTITIES.search(plain_name(key))
    ]
    layers = _layers(names, gold, predicted, unnamed, layer)
    if not layers or (layer != "predicted" and not tokens and not text):
        raise BenchError(
            f"{place}: expected tokens with {'gold and predicted ' * (layer == 'both')}tags, or "
            f"text with entities, among {', '.join(names) or 'no keys'}. "
            "Name them with --columns token=KEY,tag=KEY."
        )
    mentions = frozenset(key for key in names if shapes[key] in ("mentions", "empty"))
    twin = None
    if (
        layer == "predicted"
        and {"ner_tags", "entities"} <= set(gold)
        and layers[0] in gold
        and not predicted
    ):
        layers, twin = ["ner_tags"], "entities"
    return Keys(tokens, text, layers, mentions, twin, pos, identifier, _group(names, options.group))


def _stated(names: list[str], place: str, columns: str | None, layer: Layer) -> dict[str, str]:
    roles = roles_from_header(columns, names) if columns else {}
    if roles is None and columns and not is_positional(columns) and layer != "predicted":
        raise BenchError(f"{place}: --columns {columns} does not fit the keys {', '.join(names)}.")
    return {role: names[index] for role, index in (roles or {}).items()}


def _layers(
    names: list[str], gold: list[str], predicted: list[str], unnamed: list[str], layer: Layer
) -> list[str]:
    if layer == "gold":
        return (gold or predicted or unnamed)[:1]
    # As in a column file, what was added last is the prediction.
    later = [key for key in unnamed if not gold or names.index(key) > names.index(gold[0])]
    if layer == "predicted":
        return predicted[:1] or later[-1:] or gold[:1]
    pair = (gold[:1] + later + predicted[:1]) if gold else (later + predicted[:1])[-2:]
    return [pair[0], pair[-1]] if len(pair) > 1 else []


def _group(names: list[str], group: str | None) -> str | None:
    if not group:
        return None
    index = column_named(group, names)
    if index is None:
        raise unknown("--group column", group, names)
    return names[index]
