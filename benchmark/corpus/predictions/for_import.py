"""An outside system's predictions, laid over our sentences for `bench import`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from benchmark.corpus.opening import open_file
from benchmark.corpus.predictions.choice import read_prediction
from benchmark.corpus.predictions.lineup import Aligned, fold, line_up, other_text, unpaired
from benchmark.corpus.predictions.placing import match_mentions
from benchmark.corpus.reading.columns import each, shortened
from benchmark.corpus.reading.entries import FileEntries
from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.mentions import name_types
from benchmark.corpus.reading.offsets import MarkedText, better_counting, find_counting
from benchmark.corpus.reading.records import UNKNOWN_TOKEN, mentions_of
from benchmark.corpus.reading.schema import DEFAULTS, ReadOptions, Schema, option
from benchmark.corpus.reading.sentences import CheckedFile, gc_paused
from benchmark.corpus.text.tokens import (
    Offsets,
    characters_of,
    join_tokens,
    nfc,
    sentence_at,
    squeeze,
    token_offsets,
)
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import Note, Place, Sentence, Unit
from benchmark.problems import BenchError

_SAME_TEXT_RATIO = 0.7


@gc_paused()
def read_predictions(
    path: Path,
    gold: Sequence[Sentence],
    ids: Sequence[str],
    unit: Unit = "token",
    options: ReadOptions = DEFAULTS,
    type_map: Mapping[str, str] | None = None,
) -> Aligned:
    """Read tags, character offsets or entity strings, in gold's order or by sentence id."""
    file = open_file(path, replace(options, group=None), "predicted")
    renamed = type_map or {}

    def read(schema: Schema) -> Aligned:
        if isinstance(file.contents, FileEntries) and schema.has_mentions:
            aligned = _align_mentions(file.contents, schema, gold, ids, unit, options.labels)
        else:
            aligned = _align_tags(file.read(schema, allow_iob1=False), gold, ids, unit)
        return replace(aligned, predicted=map_types(aligned.predicted, renamed))

    aligned, columns = read_prediction(file.survey, read)
    lost = [tuple(renamed.get(kind, kind) for kind in kinds) for kinds in aligned.unmatched]
    note = Note("scored", file.name, f"scored as with {option('columns', columns)}")
    return replace(aligned, unmatched=lost or [()] * len(gold), notes=[note, *aligned.notes])


def _order(
    given: Sequence[str | None], places: Sequence[Place], ids: Sequence[str], *, has_text: bool
) -> Sequence[int]:
    """The index of each gold sentence's prediction. A file's own ids leave it as it stands."""
    wanted = set(ids)
    if not any(given) or (has_text and wanted.isdisjoint(given)):
        return range(len(given))
    found: dict[str, int] = {}
    for index, name in enumerate(given):
        if name is None or name not in wanted:
            raise BenchError(
                f"{places[index]}: the id {quoted(name)} is not one of {ids[0]} to {ids[-1]}. "
                "Use the ids that `bench export` gives for this split."
            )
        if found.setdefault(name, index) != index:
            raise BenchError(f"{places[index]}: the id {name} stands at {places[found[name]]} too.")
    if missing := [name for name in ids if name not in found]:
        raise BenchError(
            f"{places[-1]}: the file ends with no prediction for {len(missing)} of {len(ids)} "
            f"sentences, first {missing[0]}. A sentence without entities needs its record too."
        )
    return [found[name] for name in ids]


def _align_tags(
    built: CheckedFile, gold: Sequence[Sentence], ids: Sequence[str], unit: Unit
) -> Aligned:
    parsed = built.parsed
    has_text = parsed.tokens.distinct != {UNKNOWN_TOKEN}
    places = [Place(parsed.name, line) for line in parsed.lines]
    order = _order(parsed.ids or [None] * len(places), places, ids, has_text=has_text)
    predicted = [built.layers[0][index] for index in order]
    aligned = line_up(gold, predicted, parsed.name, unit == "character" and has_text)
    if not has_text:
        return Aligned(aligned.gold, aligned.predicted, built.notes)
    return replace(aligned, notes=built.notes + aligned.notes)


def _align_mentions(
    contents: FileEntries,
    schema: Schema,
    gold: Sequence[Sentence],
    ids: Sequence[str],
    unit: Unit,
    labels: str | None,
) -> Aligned:
    entries = list(contents.all)
    places = [entry.place for entry in entries]
    given = [entry.text(schema.id) for entry in entries]
    order = _order(given, places, ids, has_text=schema.text is not None)
    if len(order) != len(gold):
        raise unpaired(places[min(len(gold), len(places) - 1)], len(order), len(gold))
    listed = list(each(lambda entry: mentions_of(entry, schema.layers[0], schema), entries))
    name_types(list(zip(places, listed, strict=True)), labels)
    records, cuts, spelled = [], [], []
    for number, (sentence, index) in enumerate(zip(gold, order, strict=True), 1):
        entry, mentions, tokens = entries[index], listed[index], sentence.tokens
        text, offsets = join_tokens(tokens, unit)
        written = entry.get(schema.text)
        if isinstance(written, str) and written != text:
            located = _locate(tokens, written)
            needs_offsets = any(mention.offsets for mention in mentions)
            if (needs_offsets and not located) or not _is_same_text(written, text):
                raise other_text(entry.place, f"sentence {number}", written, text)
            if located:
                text, offsets, tokens = written, located, sentence_at(written, located).tokens
        if schema.offsets == "tokens" and isinstance(own := entry.get(schema.token), list):
            tokens = tuple(nfc(str(token)) for token in own)  # They count in these.
        records.append(MarkedText(text, list(sentence.tokens), mentions, entry.place))
        cuts.append(offsets)
        spelled.append(Sentence(tokens, line=entry.place.line))
    aligned = line_up(gold, spelled, contents.name, by_character=False)
    # A system's offsets may be wrong, so how well they fit only advises, and never decides.
    way = find_counting(records, schema.offsets or "characters", contents.name)
    matched = [
        match_mentions(record.words, record.text or "", offsets, record.mentions, way)
        for record, offsets in zip(records, cuts, strict=True)
    ]
    predicted = [replace(s, spans=spans) for s, (spans, _) in zip(spelled, matched, strict=True)]
    notes = [*shortened(contents.notes), *aligned.notes]
    unmatched = [lost for _, lost in matched]
    if lost_at := [record.place for record, lost in zip(records, unmatched, strict=True) if lost]:
        message = "entities that fit no free range of tokens count as false positives"
        if better := better_counting(records, way):
            message += f"; more would fit with {option('offsets', better)}"
        notes.append(Note.at("unmatched", lost_at[0], message, sum(map(len, unmatched))))
    return replace(aligned, predicted=predicted, notes=notes, unmatched=unmatched)


def _is_same_text(written: str, text: str) -> bool:
    theirs, ours = fold(squeeze(written)), fold(squeeze(text))
    if theirs == ours:
        return True
    return SequenceMatcher(None, theirs[:500], ours[:500], False).ratio() >= _SAME_TEXT_RATIO


def _locate(tokens: Sequence[str], text: str) -> Offsets | None:
    """Where the tokens stand in a text with the same letters, but other spaces or marks."""
    letters = token_offsets(text, "character")
    sizes = [len(token_offsets(token, "character")) for token in tokens]
    if sum(sizes) != len(letters):
        return None
    offsets = []
    first = end = 0
    for size in sizes:
        start, end = characters_of(letters, first, first + size) if size else (end, end)
        offsets.append((start, end))
        first += size
    return tuple(offsets)
