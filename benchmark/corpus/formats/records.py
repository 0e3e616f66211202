"""Records with a sentence each: tokens and tags, or text and character offsets."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Any

from benchmark.corpus import limits
from benchmark.corpus.diacritics import letters
from benchmark.corpus.formats.json_records import Record
from benchmark.corpus.formats.keys import Keys
from benchmark.corpus.formats.mentions import Mention, Remark, cut_and_tag, parse_mentions
from benchmark.corpus.formats.roles import names_for
from benchmark.corpus.formats.tagged import Column, Tagged, marked_documents, notes_at
from benchmark.corpus.formats.tags import split_tags, standard_tag
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.schemes import decode
from benchmark.corpus.tokenize import Offsets, is_unspaced, nfc
from benchmark.corpus.types import Unit
from benchmark.problems import BenchError

UNKNOWN_TOKEN = "<unk>"
"""Stands for each token where predictions give tags alone."""
_SAMPLED_TEXTS = 200


class _Values:
    """A column that grows by a sentence at a time."""

    def __init__(self) -> None:
        self.index: defaultdict[str, int] = defaultdict(count().__next__)
        self.order: list[int] = []

    def add(self, values: Iterable[str]) -> None:
        self.order += map(self.index.__getitem__, values)


class _Collector:
    def __init__(self, name: str, keys: Keys) -> None:
        self.name, self.keys = name, keys
        self.tokens, self.pos = _Values(), _Values()
        self.layers = [_Values() for _ in keys.layers]
        self.bounds: list[tuple[int, int]] = []
        self.places: list[str] = []
        self.lines: list[int] = []
        self.groups: list[str | None] = []
        self.ids: list[str | None] = []
        self.offsets: list[Offsets | None] = []
        self.remarks: defaultdict[Remark, list[str]] = defaultdict(list)

    def add(
        self,
        record: Record,
        tokens: Sequence[str],
        layers: Sequence[Sequence[str]],
        offsets: Offsets | None = None,
    ) -> None:
        if not tokens:
            self.remarks["empty-record", "a record without text was left out"].append(record.place)
            return
        if len(tokens) > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(record.place)
        start = len(self.tokens.order)
        if start > limits.FILE_ROWS:
            raise limits.large_file(self.name, limits.FILE_ROWS, "tokens")
        self.tokens.add(tokens)
        for column, tags in zip(self.layers, layers, strict=True):
            column.add(tags)
        self.bounds.append((start, start + len(tokens)))
        self.places.append(record.place)
        self.lines.append(record.line)
        self.groups.append(field_text(record, self.keys.group or self.keys.document))
        self.ids.append(field_text(record, self.keys.id))
        self.offsets.append(offsets)

    def place(self, position: int) -> str:
        return self.places[bisect_right(self.bounds, position, key=lambda bound: bound[0]) - 1]

    def finish(self, cut_by: Unit | None) -> Tagged:
        def column(values: _Values) -> Column:
            return Column(list(values.index), values.order, self.place)

        return Tagged(
            self.name,
            self.bounds,
            self.lines,
            column(self.tokens),
            list(map(column, self.layers)),
            column(self.pos) if self.pos.index.keys() - {"_"} else None,
            self.groups if self.keys.group else marked_documents(self.groups, self.name),
            self.ids,
            self.offsets,
            cut_by,
            [
                note
                for (kind, message), places in self.remarks.items()
                for note in notes_at(kind, range(len(places)), places.__getitem__, message)
            ],
        )


def field_text(record: Record, key: str | None) -> str | None:
    value = record.fields.get(key) if key else None
    return None if value in (None, "") else str(value).strip()


def read_records(records: Iterator[Record], name: str, keys: Keys, unit: Unit | None) -> Tagged:
    collector = _Collector(name, keys)
    if keys.mentions.isdisjoint(keys.layers):
        for record in records:
            _add_tagged(collector, record)
        return collector.finish(None)
    if len(keys.layers) > 1:
        raise BenchError(f"{name}: give gold and predicted offsets as two files.")
    head = list(islice(records, _SAMPLED_TEXTS))
    sample = "".join(_raw(record, keys)[0][:500] for record in head)
    unit = unit or ("character" if is_unspaced(sample) else "token")
    for record in chain(head, records):
        text, mentions = _raw(record, keys)
        remarks = [("unannotated", "a task that nobody annotated was left out")]
        if mentions is not None:
            offsets, tags, remarks = cut_and_tag(text, mentions, unit, record.place)
            collector.add(record, [text[start:end] for start, end in offsets], [tags], offsets)
        for remark in remarks:
            collector.remarks[remark].append(record.place)
    return collector.finish(unit)


def _raw(record: Record, keys: Keys) -> tuple[str, list[Mention] | None]:
    text = record.fields.get(keys.text or "")
    if not isinstance(text, str):
        raise BenchError(f"{record.place}: character offsets need the text that they count in.")
    if len(text) > 100 * limits.SENTENCE_TOKENS:
        raise limits.long_sentence(record.place)
    tasks = record.fields.get("annotations")
    is_task = isinstance(record.fields.get("data"), dict) and keys.layers == ["annotations"]
    if is_task and isinstance(tasks, list) and all(map(_cancelled, tasks)):
        return text, None
    return text, record_mentions(record, keys.layers[0], keys)


def _cancelled(annotation: Any) -> bool:
    return isinstance(annotation, dict) and bool(annotation.get("was_cancelled"))


def record_mentions(record: Record, key: str, keys: Keys) -> list[Mention]:
    """Tools leave the key out where there are no entities, and files may mix its names."""
    role = "tag" if names_for("tag", [key]) else "pred"
    has_rivals = keys.candidates and len(keys.candidates.clear) > 1  # One of them may be gold.
    if key not in record.fields and not has_rivals:
        key = next(iter(names_for(role, list(record.fields))), key)
    items = record.fields.get(key)
    return [] if items in (None, "") else parse_mentions(items, record.place)


def _strings(record: Record, key: str) -> list[str]:
    value = record.fields.get(key)
    if isinstance(value, str):
        return split_tags(value)
    kinds = set(map(type, value)) if isinstance(value, list) else {type(value)}
    if not isinstance(value, list) or not kinds <= {str, int, float}:
        raise BenchError(f"{record.place}: '{key}' should be a list of strings: {quoted(value)}.")
    return value if kinds == {str} else list(map(str, value))


def _add_tagged(collector: _Collector, record: Record) -> None:
    keys = collector.keys
    layers = [_strings(record, key) for key in keys.layers]
    tokens = _tokens(record, keys, len(layers[0]))
    parallel = dict(zip(keys.layers, layers, strict=True))
    if keys.pos:
        has_pos = record.fields.get(keys.pos) not in (None, "", [])
        parallel[keys.pos] = _strings(record, keys.pos) if has_pos else ["_"] * len(tokens)
    for key, values in parallel.items():
        if len(values) != len(tokens):
            raise BenchError(
                f"{record.place}: {len(tokens)} tokens, but {len(values)} values in '{key}'."
            )
    if keys.twin:
        _check_twin(record, keys, tokens, layers[0])
    collector.add(record, tokens, layers)
    if keys.pos:
        collector.pos.add(parallel[keys.pos])


def _tokens(record: Record, keys: Keys, tag_count: int) -> list[str]:
    key = keys.tokens or keys.text
    if key is None:
        return [UNKNOWN_TOKEN] * tag_count
    text = record.fields.get(key)
    if not isinstance(text, str):
        return _strings(record, key)
    words = [word for word in text.split(" ") if word]
    if len(words) == tag_count or tag_count not in range(len(words), len(text) + 1):
        return words
    # Character corpora write the text whole, with a tag for each character.
    readings = (letters(text), letters("".join(words)))
    return next((reading for reading in readings if len(reading) == tag_count), words)


def _check_twin(record: Record, keys: Keys, tokens: list[str], tags: list[str]) -> None:
    """An export holds gold twice: whoever rewrote one form must not be scored on the other."""
    text = field_text(record, keys.text) and str(record.fields[keys.text or ""])
    spans = decode([standard_tag(tag) or "O" for tag in tags])
    by_tags = [(s.type, nfc("".join("".join(tokens[s.start : s.end]).split()))) for s in spans]
    by_entities = [
        (m.type, nfc("".join((m.text or (text or "")[slice(*m.offsets or (0, 0))]).split())))
        for m in record_mentions(record, keys.twin or "", keys)
    ]
    if sorted(by_tags) != sorted(by_entities):
        raise BenchError(
            f"{record.place}: 'ner_tags' and 'entities' disagree. Remove the one that is not the "
            "prediction, or choose with --columns pred=ner_tags or pred=entities."
        )
