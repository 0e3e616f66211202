"""Which keys of sentence records hold the text, the entities, POS and the id."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from benchmark.corpus.formats.json_records import Record
from benchmark.corpus.formats.options import Layer, ReadOptions
from benchmark.corpus.formats.prediction import Candidate, Candidates, choose_pair, may_be_output
from benchmark.corpus.formats.roles import (
    column_label,
    column_named,
    is_positional,
    names_for,
    predicted_roles,
    roles_from_header,
    says_document,
    says_gold,
    words_of,
)
from benchmark.corpus.formats.tags import holds_chunks, holds_tags, split_tags, standard_tag
from benchmark.problems import BenchError, unknown

_SAMPLED_RECORDS = 1000
_NESTS = ("data", "meta", "metadata")
_NOT_ENTITIES = re.compile(
    r"\b(chunk|[ux]?pos|postag|lemma|lang|language|offset|mask|score|conf|confidence|prob|"
    r"probabilitie|relation|comment|draft)s?\b|(token|word)s?$|(token|word|input).* ids"
)

Samples = dict[str, list[Any]]
"""The values that each key has in the first records, without the empty ones."""


@dataclass(frozen=True)
class Keys:
    names: list[str]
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
    document: str | None
    """A key that names documents although no --group asks for it."""
    candidates: Candidates | None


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
    lists = {key for record in head for key, value in record.fields.items() if value == []}
    return _choose(samples, lists, head[0].place, options, layer), chain(head, records)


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


def _choose(
    samples: Samples, lists: set[str], place: str, options: ReadOptions, layer: Layer
) -> Keys:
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
    others = [key for key in names if key not in (tokens, text, pos, identifier, *_NESTS)]
    unnamed = [
        key
        for key in others
        if shapes[key] in ("tags", "mentions", "list")
        and key not in (*gold, *predicted)
        and (_is_spelled_out(samples[key], shapes[key]) or not _names_no_entities(key))
    ]
    surely_gold = [key for key in (*gold, *unnamed) if says_gold(key) and ranks[shapes[key]] == 0]
    if len(surely_gold) == 1 and "tag" not in stated:
        gold = list(dict.fromkeys([*surely_gold, *gold]))
    layers = (gold or predicted or unnamed)[:1]
    found = twin = None
    if layers and layer != "gold":
        usable = [*gold, *names_for("tag", others), *unnamed]
        clear = {key for key in usable if ranks[shapes[key]] == 0} | set(predicted)
        if len(clear) < (2 if layer == "both" else 1) or (layer == "both" and "tag" in stated):
            clear |= set(gold[:1] or unnamed)
        if "ner_tags" in clear and clear <= {"ner_tags", "entities"} and not predicted:
            clear = {"ner_tags"}
            twin = "entities" if "entities" in names else None
        unclear = [
            key
            for key in others
            if key not in (*clear, twin)
            and (key in lists or samples[key])
            and not (key == "predictions" and "data" in names)  # Label Studio's, left empty.
            and _may_hold_output(key, samples[key])
        ]

        def candidate(key: str) -> Candidate:
            at = names.index(key)
            example = samples[key][0] if samples[key] else []
            return Candidate(at, "" if key.isdecimal() else key, column_label(at, names), example)

        found = Candidates(
            place,
            [candidate(key) for key in names if key in clear],
            list(map(candidate, unclear)),
            *(names.index(stated[role]) if role in stated else None for role in ("tag", "pred")),
        )
        layers = [names[c.index] for c in (choose_pair(found) if layer == "both" else found.clear)]
    if not layers or (layer != "predicted" and not tokens and not text):
        raise BenchError(
            f"{place}: expected tokens with {'gold and predicted ' * (layer == 'both')}tags, or "
            f"text with entities, among {', '.join(names) or 'no keys'}. "
            "Name them with --columns token=KEY,tag=KEY."
        )
    mentions = frozenset(key for key in names if shapes[key] in ("mentions", "empty"))
    group = _group(names, options.group)
    documents = [key for key in names if says_document(key) and key not in (tokens, text)]
    document = None if group else first(documents, str) or first(documents, int)
    return Keys(
        names, tokens, text, layers, mentions, twin, pos, identifier, group, document, found
    )


def _names_no_entities(key: str) -> bool:
    return bool(_NOT_ENTITIES.search(" ".join(words_of(key))))


def _is_spelled_out(values: Sequence[Any], shape: str) -> bool:
    """Whether a key holds tags such as B-PER, which no name can explain away."""
    rows = (split_tags(v) if isinstance(v, str) else v for v in values if isinstance(v, str | list))
    return shape == "tags" and any(
        (standard_tag(str(tag)) or "O") != "O" for row in rows for tag in row
    )


def _may_hold_output(key: str, values: Sequence[Any]) -> bool:
    match next(iter(values), []):
        case int() | float() | [float(), *_]:
            return False
        case _ if may_be_output(key):
            return True
        case str(text):
            return text.startswith(("[", "{", "```"))
        case dict(inner):
            return any(isinstance(value, list) for value in inner.values())
    return not _names_no_entities(key)


def _stated(names: list[str], place: str, columns: str | None, layer: Layer) -> dict[str, str]:
    roles = roles_from_header(columns, names, len(names)) if columns else {}
    if roles is None and columns and layer == "predicted":
        roles = predicted_roles(columns, names, len(names), place)
    if roles is None and columns and not is_positional(columns):
        raise BenchError(f"{place}: --columns {columns} does not fit the keys {', '.join(names)}.")
    return {role: names[index] for role, index in (roles or {}).items()}


def _group(names: list[str], group: str | None) -> str | None:
    if not group:
        return None
    index = column_named(group, names)
    if index is None:
        raise unknown("--group column", group, names)
    return names[index]
