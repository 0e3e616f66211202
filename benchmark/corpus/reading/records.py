"""Records with a sentence each, read by their schema: tokens and tags, or text and offsets."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from benchmark.corpus import limits
from benchmark.corpus.reading.columns import (
    Distinct,
    ParsedFile,
    TokenColumn,
    each,
    marked_documents,
    shortened,
)
from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.mentions import Mention, name_types, parse_mentions
from benchmark.corpus.reading.offsets import (
    MarkedText,
    OffsetRule,
    cut_and_tag,
    find_counting,
    tag_tokens,
)
from benchmark.corpus.reading.roles import names_for
from benchmark.corpus.reading.schema import Counting, Field, ReadOptions, Schema, option
from benchmark.corpus.reading.tags import split_tags, standard_tag
from benchmark.corpus.reading.tasks import annotated, annotated_mentions, holds_annotations
from benchmark.corpus.schemes import decode
from benchmark.corpus.text.marks import letters
from benchmark.corpus.text.tokens import Offsets, is_unspaced, nfc, squeeze
from benchmark.corpus.types import Note, Place, Unit
from benchmark.problems import BenchError

UNKNOWN_TOKEN = "<unk>"
"""Stands for each token where predictions give tags alone."""
_SAMPLED_TEXTS = 200


class _EntryColumns(NamedTuple):
    entry: FileEntry
    parallel: list[list[str]]
    """Its tokens, the tags of each layer, and perhaps POS."""
    offsets: Offsets | None = None


def read_entries(entries: FileEntries, schema: Schema, options: ReadOptions) -> ParsedFile:
    name, notes = entries.name, list[Note]()
    cut_by = counting = None
    if schema.has_mentions:
        rows, cut_by, counting = _from_offsets(entries, schema, options, notes)
    else:
        rows = each(partial(_tagged, schema=schema), entries.all)
    gathered: list[Distinct[str]] = [Distinct() for _ in range(len(schema.layers) + 2)]
    bounds: list[tuple[int, int]] = []
    places, groups, ids, offsets = [], [], [], []
    for entry, parallel, cuts in rows:
        start, length = len(gathered[0].order), len(parallel[0])
        if length > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(entry.place)
        if start > limits.FILE_ROWS:
            raise limits.passed(name, "the file", limits.FILE_ROWS, "tokens")
        if not length:
            notes.append(Note.at("empty-record", entry.place, "a record without text was left out"))
            continue
        for distinct, values in zip(gathered, parallel, strict=False):
            distinct.add(values)
        bounds.append((start, start + length))
        places.append(entry.place)
        groups.append(entry.text(schema.group))
        ids.append(entry.text(schema.id))
        offsets.append(cuts)

    def place(position: int) -> Place:
        return places[bisect_right(bounds, position, key=lambda bound: bound[0]) - 1]

    tokens, *tags, pos = (TokenColumn(list(found.index), found.order, place) for found in gathered)
    documents = groups if schema.group_asked else marked_documents(groups, name)
    lines = [found.line for found in places]
    notes = shortened([*entries.notes, *notes])
    return ParsedFile(
        name, bounds, lines, tokens, tags, pos, documents, ids, notes, offsets, cut_by, counting
    )


def _from_offsets(
    entries: FileEntries, schema: Schema, options: ReadOptions, notes: list[Note]
) -> tuple[Iterator[_EntryColumns], Unit | None, Counting]:
    """The rows, the unit in which raw text is cut, and what the offsets count."""
    if len(schema.layers) > 1:
        raise BenchError(f"{entries.name}: give gold and predicted offsets as two files.")
    [layer] = schema.layers
    done = annotated(entries, layer.name, notes)
    found = list(each(partial(_marked, schema=schema), done))
    marked = [record for _, record in found]
    name_types([(record.place, record.mentions) for record in marked], options.labels)
    way = find_counting(marked, schema.offsets, entries.name)
    if way != OffsetRule(schema.offsets or "characters"):
        end = "included" if way.end_included else "excluded"
        said = f"{option('offsets', way.counting)}, the end {end}"
        notes.append(Note("offsets", entries.name, f"the entities fit as with {said}"))
    sample = "".join((record.text or "")[:500] for record in marked[:_SAMPLED_TEXTS])
    unit = options.unit or ("character" if is_unspaced(sample) else "token")

    def cut(item: tuple[FileEntry, MarkedText]) -> _EntryColumns:
        entry, record = item
        if way.counting == "tokens":
            tokens = record.words
            tags = tag_tokens(record, way.end_included)
            return _EntryColumns(entry, [tokens, tags, *_pos(entry, schema, len(tokens))])
        offsets, tags = cut_and_tag(record, way, unit, notes)
        text = record.text or ""
        return _EntryColumns(entry, [[text[start:end] for start, end in offsets], tags], offsets)

    return each(cut, found), None if way.counting == "tokens" else unit, way.counting


def _marked(entry: FileEntry, schema: Schema) -> tuple[FileEntry, MarkedText]:
    """A whole file waits until its offsets are understood, so only what is needed is kept."""
    text = entry.get(schema.text)
    has_tokens = schema.token and isinstance(entry.get(schema.token), list)
    tokens = _strings(entry, schema.token) if schema.token and has_tokens else None
    if not isinstance(text, str) and tokens is None:
        raise BenchError(f"{entry.place}: offsets need the text or the tokens that they count in.")
    if isinstance(text, str) and len(text) > 100 * limits.SENTENCE_TOKENS:
        raise limits.long_sentence(entry.place)
    mentions = mentions_of(entry, schema.layers[0], schema)
    record = MarkedText(text if isinstance(text, str) else None, tokens, mentions, entry.place)
    kept = {
        f.name: entry.get(f) for f in (schema.group, schema.id, schema.pos) if isinstance(f, Field)
    }
    return FileEntry(kept, entry.place), record


def mentions_of(entry: FileEntry, field: Field, schema: Schema) -> list[Mention]:
    """Tools leave the key out where there are no entities, and files may mix its names."""
    keys = [field.name]
    if field.name not in entry.values and not schema.has_rivals:
        roles = [role for role in ("tag", "pred") if names_for(role, keys)]
        keys += [key for role in roles for key in names_for(role, list(entry.values))]
    items = next((entry.values[key] for key in keys if key in entry.values), None)
    if holds_annotations(items):
        return annotated_mentions(items, entry.place)
    return [] if items in (None, "") else parse_mentions(items, entry.place)


def _strings(entry: FileEntry, field: Field) -> list[str]:
    value = entry.get(field)
    if isinstance(value, str):
        return split_tags(value)
    if not isinstance(value, list) or not (kinds := set(map(type, value))) <= {str, int, float}:
        problem = f"'{field.name}' should be a list of strings: {quoted(value)}"
        raise BenchError(f"{entry.place}: {problem}.")
    return value if kinds == {str} else list(map(str, value))


def _check_length(entry: FileEntry, field: Field, values: list[str], length: int) -> None:
    if len(values) != length:
        raise BenchError(
            f"{entry.place}: {length} tokens, but {len(values)} values in '{field.name}'."
        )


def _pos(entry: FileEntry, schema: Schema, length: int) -> list[list[str]]:
    if not schema.pos:
        return []
    if entry.get(schema.pos) in (None, "", []):
        return [["_"] * length]
    pos = _strings(entry, schema.pos)
    _check_length(entry, schema.pos, pos, length)
    return [pos]


def _tagged(entry: FileEntry, schema: Schema) -> _EntryColumns:
    fields = schema.layers
    layers = [_strings(entry, field) for field in fields]
    tokens = _tokens(entry, schema.token or schema.text, len(layers[0]))
    for field, tags in zip(fields, layers, strict=True):
        _check_length(entry, field, tags, len(tokens))
    if schema.twin:
        _check_twin(entry, schema.twin, schema, tokens, layers[0])
    return _EntryColumns(entry, [tokens, *layers, *_pos(entry, schema, len(tokens))])


def _tokens(entry: FileEntry, field: Field | None, tag_count: int) -> list[str]:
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
    entry: FileEntry, key: Field, schema: Schema, tokens: list[str], tags: list[str]
) -> None:
    """An export holds gold twice: whoever rewrote one form must not be scored on the other."""
    text, twin = str(entry.get(schema.text) or ""), mentions_of(entry, key, schema)
    spans = decode([standard_tag(tag) or "O" for tag in tags])
    by_tags = [(s.type, squeeze("".join(tokens[s.start : s.end]))) for s in spans]
    # Without the space before it, a token's stray first mark joins the letter before.
    by_entities = [
        (m.type, nfc(squeeze(m.text or text[slice(*m.offsets or (0, 0))]))) for m in twin
    ]
    if sorted(by_tags) != sorted(by_entities):
        raise BenchError(
            f"{entry.place}: 'ner_tags' and 'entities' disagree. Remove the one that is not the "
            "prediction, or choose with --columns pred=ner_tags or pred=entities."
        )
