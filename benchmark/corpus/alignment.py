"""An outside system's predictions, laid over our sentences for `bench import`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from benchmark.corpus.formats.files import Records, candidates_of, narrowed, open_file, parse
from benchmark.corpus.formats.lineup import fold, line_up, other_text, unpaired
from benchmark.corpus.formats.options import DEFAULTS, ReadOptions
from benchmark.corpus.formats.prediction import Candidate, as_option, choose_prediction
from benchmark.corpus.formats.records import UNKNOWN_TOKEN, field_text, record_mentions
from benchmark.corpus.formats.sentences import build, gc_paused
from benchmark.corpus.formats.tagged import Tagged
from benchmark.corpus.formats.text import file_name, quoted
from benchmark.corpus.matching import match_mentions, squeeze
from benchmark.corpus.tokenize import Offsets, join_tokens, sentence_at, token_offsets
from benchmark.corpus.types import Note, Sentence, Span, Unit
from benchmark.problems import BenchError

_SAME_TEXT_RATIO = 0.7


@dataclass(frozen=True)
class Aligned:
    spans: list[tuple[Span, ...]]
    """For each gold sentence."""
    unmatched: list[tuple[str, ...]]
    """For each gold sentence, the types of the predictions that fit no range of its tokens."""
    respelled: int
    notes: list[Note]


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
    options = replace(options, group=None)
    source = open_file(path, options, "predicted")
    rename = (type_map or {}).get

    @cache
    def read(field: Candidate) -> Aligned:
        one = narrowed(source, field)
        if isinstance(one, Records) and one.keys.layers[0] in one.keys.mentions:
            aligned = _align_mentions(one, gold, ids, unit)
        else:
            aligned = _align_tags(parse(one, options, "predicted"), gold, ids, unit, options.labels)
        return replace(
            aligned,
            spans=[
                tuple(replace(s, type=rename(s.type, s.type)) for s in x) for x in aligned.spans
            ],
            unmatched=[tuple(rename(kind, kind) for kind in kinds) for kinds in aligned.unmatched],
        )

    expected = [sentence.spans for sentence in gold]
    chosen = choose_prediction(candidates_of(source), lambda field: (expected, read(field).spans))
    note = Note("scored", file_name(path), f"scored as with {as_option(f'pred={chosen.label}')}")
    return replace(read(chosen), notes=[note, *read(chosen).notes])


def _order(
    given: Sequence[str | None], places: Sequence[str], ids: Sequence[str], *, has_text: bool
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
    tagged: Tagged, gold: Sequence[Sentence], ids: Sequence[str], unit: Unit, labels: str | None
) -> Aligned:
    built = build(tagged, labels, allow_iob1=False)
    has_text = tagged.tokens.distinct() != {UNKNOWN_TOKEN}
    places = [f"{tagged.name}:{line}" for line in tagged.lines]
    order = _order(tagged.ids or [None] * len(places), places, ids, has_text=has_text)
    predicted = [built.layers[0][index] for index in order]
    lined = line_up(gold, predicted, tagged.name, by_character=unit == "character" and has_text)
    return Aligned(
        [sentence.spans for sentence in lined.predicted],
        [()] * len(gold),
        lined.respelled if has_text else 0,
        built.notes + (lined.notes if has_text else []),
    )


def _align_mentions(
    source: Records, gold: Sequence[Sentence], ids: Sequence[str], unit: Unit
) -> Aligned:
    keys, records = source.keys, list(source.records)
    places = [record.place for record in records]
    given = [field_text(record, keys.id) for record in records]
    order = _order(given, places, ids, has_text=keys.text is not None)
    spans, unmatched, notes = [], [], []
    respelled = 0
    for number, (sentence, index) in enumerate(zip(gold, order, strict=False), 1):
        record = records[index]
        mentions = record_mentions(record, keys.layers[0], keys)
        text, offsets = join_tokens(sentence.tokens, unit)
        written = record.fields.get(keys.text or "")
        if isinstance(written, str) and written != text:
            located = _locate(sentence.tokens, written)
            needs_offsets = any(mention.offsets for mention in mentions)
            if (needs_offsets and not located) or not _is_same_text(written, text):
                raise other_text(record.place, f"sentence {number}", written, text)
            if located:
                text, offsets = written, located
                spelled = sentence_at(text, offsets).tokens
                respelled += sum(a != b for a, b in zip(spelled, sentence.tokens, strict=True))
        found, lost = match_mentions(sentence.tokens, text, offsets, mentions)
        spans.append(found)
        unmatched.append(lost)
    if len(order) != len(gold):
        raise unpaired(places[min(len(gold), len(places) - 1)], len(order), len(gold))
    if lost_at := [places[index] for index, lost in zip(order, unmatched, strict=True) if lost]:
        message = "entities that fit no free range of tokens count as false positives"
        notes.append(Note("unmatched", lost_at[0], message, sum(map(len, unmatched))))
    if respelled:
        message = "tokens spelled otherwise than in gold"
        notes.append(Note("respelled", source.name, message, respelled))
    return Aligned(spans, unmatched, respelled, notes)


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
        start, end = (letters[first][0], letters[first + size - 1][1]) if size else (end, end)
        offsets.append((start, end))
        first += size
    return tuple(offsets)
