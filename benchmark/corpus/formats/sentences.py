"""Parsed columns to checked sentences, with notes on what was odd but kept."""

import gc
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import repeat

from benchmark.corpus import limits
from benchmark.corpus.formats.decoding import decode_column
from benchmark.corpus.formats.parsed import Column, Parsed, notes_at
from benchmark.corpus.formats.tags import PLACEHOLDERS
from benchmark.corpus.tokenize import nfc
from benchmark.corpus.types import Note, Sentence
from benchmark.problems import BenchError

_SUSPECT_LENGTH = 200
_FEWEST_SENTENCES = 5
"""Fewer than this may all be of one token by chance."""
_LONE_SHARE = 0.95
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Built:
    """The sentences of a file, once for each layer of tags."""

    layers: list[tuple[Sentence, ...]]
    is_iob1: bool
    notes: list[Note]
    parsed: Parsed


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
    parsed: Parsed, labels: str | None, allow_iob1: bool, token_map: Callable[[str], str] | None
) -> Built:
    if not parsed.bounds:
        raise BenchError(f"{parsed.name} holds no sentences.")
    cleaned, notes = _clean_tokens(parsed.tokens, token_map)
    tokens = _by_sentence(cleaned, parsed)
    pos: Iterable[tuple[str, ...] | None] = repeat(None)
    if parsed.pos and (found := parsed.pos.distinct()) - PLACEHOLDERS:
        _refuse_surrogates(parsed.pos, found)
        pos = _by_sentence(parsed.pos.translate({x: nfc(x.strip()) or "_" for x in found}), parsed)
    decoded = []
    for column in parsed.layers:
        spans, scheme, odd = decode_column(column, parsed.bounds, labels, allow_iob1=allow_iob1)
        decoded.append(spans)
        notes += odd
        allow_iob1 = scheme == "IOB1"
    places = [partial(_place, parsed.tokens.place, start) for start, _ in parsed.bounds]
    origin = parsed.groups or repeat(None), parsed.lines, parsed.offsets or repeat(None)
    # In the order of the fields: keywords would slow the reading of large files.
    others = pos, iter(dict, None), *origin, repeat(()), repeat(None), places
    layers = [
        tuple(map(Sentence, tokens, spans, *others)) for spans in decoded or [[()] * len(tokens)]
    ]
    if len(tokens) == 1 and len(tokens[0]) > _SUSPECT_LENGTH:
        message = "the whole file is one sentence; it may lack sentence breaks"
        notes.append(Note("one-sentence", parsed.tokens.place(parsed.bounds[0][0]), message))
    return Built(layers, allow_iob1, parsed.notes + notes, parsed)


def _place(in_file: Callable[[int], str], start: int, token: int) -> str:
    return in_file(start + token)


def refuse_lone_tokens(built: Built) -> None:
    """Gold of one-token sentences shows sentence breaks that were not understood."""
    sentences = built.layers[0]
    lone = sum(len(sentence.tokens) == 1 for sentence in sentences)
    if lone >= max(_FEWEST_SENTENCES, _LONE_SHARE * len(sentences)):
        raise BenchError(
            f"{built.parsed.name}:{sentences[0].line}: {lone:,} of {len(sentences):,} sentences "
            "would have one token each. Put empty lines between sentences only, and in JSON one "
            "whole sentence in each record. If a column numbers the rows, skip it with --columns."
        )


def _by_sentence(column: Column, parsed: Parsed) -> list[tuple[str, ...]]:
    values = column.expand()
    return [values[start:end] for start, end in parsed.bounds]


def _refuse_surrogates(column: Column, values: set[str]) -> None:
    if _SURROGATE.search("".join(values)):
        column.refuse(set(filter(_SURROGATE.search, values)), "{} holds half of a surrogate pair.")


def _clean_tokens(
    column: Column, token_map: Callable[[str], str] | None
) -> tuple[Column, list[Note]]:
    raw = column.distinct()
    most = limits.TOKEN_CHARACTERS
    long = {token for token in raw if len(token) > most}
    column.refuse(long, f"the token {{}} passes the limit of {most:,} characters.")
    _refuse_surrogates(column, raw)
    clean = {token: nfc(token.strip(" ") or token) for token in raw}
    changed = {token for token, cleaned in clean.items() if token != cleaned}
    padded = {token for token in changed if token != token.strip(" ")}
    decomposed = {token for token in changed if token != nfc(token)}
    notes = column.summary("edge-space", padded, "spaces round a token were trimmed")
    kind, message = "not-nfc", "tokens that are not in Unicode NFC were read as NFC"
    if not {clean[token] for token in decomposed}.isdisjoint(raw):
        kind, message = "mixed-forms", "the same words stand in two Unicode forms, read as NFC"
    notes += column.summary(kind, decomposed, message)
    if "" in raw:
        empty = list(column.positions({""}))
        notes += notes_at("empty-token", empty, column.place, "an empty token, which is kept")
    if token_map:
        clean = {token: nfc(token_map(cleaned)) for token, cleaned in clean.items()}
    return column.translate(clean), notes
