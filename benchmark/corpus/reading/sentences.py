"""Checked sentences: from parsed columns, with notes on what was odd but kept, or from Python.

Those that were made in Python are held to what the readers ask of files.
"""

import gc
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import filterfalse, repeat
from typing import Any

from benchmark.corpus import limits
from benchmark.corpus.reading.columns import ParsedFile, TokenColumn, notes_at
from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.tags import PLACEHOLDERS, decode_column, type_problem
from benchmark.corpus.schemes import OUTSIDE
from benchmark.corpus.text.tokens import nfc
from benchmark.corpus.types import Note, Place, Sentence, Span
from benchmark.problems import BenchError

_SUSPECT_LENGTH = 200
_FEWEST_SENTENCES = 5
"""Fewer than this may all be of one token by chance."""
_LONE_SHARE = 0.95
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class LazySentences(Sequence[Sentence]):
    """Scoring mostly needs the spans alone, and making sentences is a quarter of reading."""

    parsed: ParsedFile
    """With its tokens and POS cleaned."""
    spans: Sequence[tuple[Span, ...]]

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: Any) -> Any:
        return self.sentences[index]

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        parsed = self.parsed
        pos: Iterable[Any] = self._by_sentence(parsed.pos) if parsed.pos else repeat(None)
        places = [partial(_place, parsed.tokens.place, start) for start, _ in parsed.bounds]
        origin = parsed.groups or repeat(None), parsed.lines, parsed.offsets or repeat(None)
        # In the order of the fields: keywords would slow the reading of large files.
        others: tuple[Any, ...] = pos, iter(dict, None), *origin, repeat(()), repeat(None), places
        return tuple(map(Sentence, self._by_sentence(parsed.tokens), self.spans, *others))

    def _by_sentence(self, column: TokenColumn) -> list[tuple[str, ...]]:
        values = column.expand()
        return [values[start:end] for start, end in self.parsed.bounds]


def spans_of(sentences: Sequence[Sentence]) -> Sequence[tuple[Span, ...]]:
    return sentences.spans if isinstance(sentences, LazySentences) else [s.spans for s in sentences]


def have_same_tokens(ours: Sequence[Sentence], theirs: Sequence[Sentence]) -> bool:
    """Whether these are two files with the same tokens on the same rows."""
    return (
        isinstance(ours, LazySentences)
        and isinstance(theirs, LazySentences)
        and ours.parsed.bounds == theirs.parsed.bounds
        and ours.parsed.tokens.expand() == theirs.parsed.tokens.expand()
    )


def _place(in_file: Callable[[int], Place], start: int, token: int) -> Place:
    return in_file(start + token)


@dataclass(frozen=True)
class CheckedFile:
    """The sentences of a file, once for each layer of tags."""

    layers: list[LazySentences]
    is_iob1: bool
    notes: list[Note]
    parsed: ParsedFile


@contextmanager
def gc_paused() -> Iterator[None]:
    """Reading makes millions of objects and no cycles; collecting would double its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # Moves the new objects to the oldest generation without a pass over them.
            gc.freeze()
            gc.unfreeze()
        if enabled:
            gc.enable()


def build(
    parsed: ParsedFile, labels: str | None, allow_iob1: bool, token_map: Callable[[str], str] | None
) -> CheckedFile:
    if not parsed.bounds:
        raise BenchError(f"{parsed.name} holds no sentences.")
    tokens, notes = _clean_tokens(parsed.tokens, token_map)
    pos = None
    if parsed.pos and (found := parsed.pos.distinct) - PLACEHOLDERS:
        _refuse_surrogates(parsed.pos, "".join(found))
        pos = parsed.pos.translate({x: nfc(x.strip()) or "_" for x in found})
    cleaned = replace(parsed, tokens=tokens, pos=pos)
    layers = []
    for column in parsed.layers:
        spans, scheme, odd = decode_column(column, parsed.bounds, labels, allow_iob1=allow_iob1)
        layers.append(LazySentences(cleaned, spans))
        notes += odd
        allow_iob1 = scheme == "IOB1"
    start, end = parsed.bounds[0]
    if len(parsed.bounds) == 1 and end - start > _SUSPECT_LENGTH:
        message = "the whole file is one sentence; it may lack sentence breaks"
        notes.append(Note.at("one-sentence", parsed.tokens.place(start), message))
    layers = layers or [LazySentences(cleaned, [()] * len(parsed.bounds))]
    return CheckedFile(layers, allow_iob1, parsed.notes + notes, parsed)


def refuse_lone_tokens(built: CheckedFile) -> None:
    """Gold of one-token sentences shows sentence breaks that were not understood."""
    parsed = built.parsed
    lone, count = sum(end - start == 1 for start, end in parsed.bounds), len(parsed.bounds)
    if lone >= max(_FEWEST_SENTENCES, _LONE_SHARE * count):
        raise BenchError(
            f"{parsed.name}:{parsed.lines[0]}: {lone:,} of {count:,} sentences "
            "would have one token each. Put empty lines between sentences only, and in JSON one "
            "whole sentence in each record. If a column numbers the rows, skip it with --columns."
        )


def _refuse_surrogates(column: TokenColumn, joined: str) -> None:
    try:
        joined.encode()
    except UnicodeEncodeError:
        wrong = set(filter(_SURROGATE.search, column.distinct))
        column.refuse(wrong, "{} holds half of a surrogate pair.")


def _clean_tokens(
    column: TokenColumn, token_map: Callable[[str], str] | None
) -> tuple[TokenColumn, list[Note]]:
    raw = list(filter(None, column.values))
    joined, most = "".join(raw), limits.TOKEN_CHARACTERS
    if max(map(len, raw), default=0) > most:
        long = {token for token in raw if len(token) > most}
        column.refuse(long, f"the token {{}} passes the limit of {most:,} characters.")
    _refuse_surrogates(column, joined)
    padded = {t for t in raw if t.strip(" ") not in (t, "")} if " " in joined else set()
    decomposed = {token for token in filterfalse(str.isascii, raw) if token != nfc(token)}
    clean = {token: nfc(token.strip(" ")) for token in padded | decomposed}
    notes = column.summary("edge-space", padded, "spaces round a token were trimmed")
    kind, message = "not-nfc", "tokens that are not in Unicode NFC were read as NFC"
    if decomposed and not {clean[token] for token in decomposed}.isdisjoint(raw):
        kind, message = "mixed-forms", "the same words stand in two Unicode forms, read as NFC"
    notes += column.summary(kind, decomposed, message)
    if "" in column.values:
        empty = list(column.positions({""}))
        notes += notes_at("empty-token", empty, column.place, "an empty token, which is kept")
    if token_map:
        clean = {token: nfc(token_map(clean.get(token, token))) for token in column.distinct}
    return column.translate(clean), notes


def check_sentences(sentences: Sequence[Sentence], name: str, type_map: Mapping[str, str]) -> None:
    """Refuse the first broken sentence, as `name[index]`. Types count as `type_map` has them."""
    types: set[str] = set()
    for index, sentence in enumerate(sentences):
        place = f"{name}[{index}]"
        check_fields(sentence, place)
        if len(sentence) > limits.SENTENCE_TOKENS:
            raise limits.passed(place, "this sentence", limits.SENTENCE_TOKENS, "tokens")
        if max(map(len, sentence.tokens), default=0) > limits.TOKEN_CHARACTERS:
            raise limits.passed(place, "a token", limits.TOKEN_CHARACTERS, "characters")
        for kind in sorted({span.type for span in sentence.spans} - types):
            _check_type(kind, place, type_map)
            types.add(kind)
    if len(types) > limits.ENTITY_TYPES:
        raise limits.passed(name, "it", limits.ENTITY_TYPES, "entity types")


def check_fields(sentence: Sentence, place: str) -> None:
    """Refuse fields that are not of their declared types, or lack a value for each token."""
    if problem := next(_problems(sentence), None):
        raise BenchError(f"{place}: {problem}.")


def _problems(sentence: Sentence) -> Iterator[str]:
    if isinstance(sentence.tokens, str) and " " in sentence.tokens:
        yield "the tokens are one string. Give a tuple of them"
    hints = {f"hints '{name}'": values for name, values in sentence.hints.items()}
    for what, values in {"tokens": sentence.tokens, "POS tags": sentence.pos, **hints}.items():
        if values is None:
            continue
        try:
            "".join(values).encode()
        except (TypeError, UnicodeEncodeError):
            yield f"the {what} must be strings of whole characters, not {quoted(values)}"
        if len(values) != len(sentence):
            yield f"{len(sentence)} tokens have {len(values)} {what}"
    for span in sentence.spans:
        if not isinstance(span.type, str):
            yield f"{span} needs a string as its type"


def _check_type(kind: str, place: str, type_map: Mapping[str, str]) -> None:
    if kind in type_map:
        return
    if kind.strip() in (OUTSIDE, ""):
        raise BenchError(
            f"{place}: a span has the type {quoted(kind)}, which means no entity. "
            "Give spans for entities only."
        )
    if problem := type_problem(kind):
        raise BenchError(f"{place}: the type {quoted(kind)} {problem}.")
