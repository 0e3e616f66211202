"""Parsed columns to checked sentences, with notes on what was odd but kept."""

import gc
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import filterfalse

from benchmark.corpus import limits
from benchmark.corpus.formats.decoding import decode_column
from benchmark.corpus.formats.layers import Layer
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

    lazy_layers: list[Layer]
    is_iob1: bool
    notes: list[Note]
    parsed: Parsed

    @property
    def layers(self) -> list[tuple[Sentence, ...]]:
        return [layer.sentences for layer in self.lazy_layers]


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
    tokens, notes = _clean_tokens(parsed.tokens, token_map)
    pos = None
    if parsed.pos and (found := parsed.pos.distinct()) - PLACEHOLDERS:
        _refuse_surrogates(parsed.pos, "".join(found))
        pos = parsed.pos.translate({x: nfc(x.strip()) or "_" for x in found})
    cleaned = replace(parsed, tokens=tokens, pos=pos)
    layers = []
    for column in parsed.layers:
        spans, scheme, odd = decode_column(column, parsed.bounds, labels, allow_iob1=allow_iob1)
        layers.append(Layer(cleaned, spans))
        notes += odd
        allow_iob1 = scheme == "IOB1"
    start, end = parsed.bounds[0]
    if len(parsed.bounds) == 1 and end - start > _SUSPECT_LENGTH:
        message = "the whole file is one sentence; it may lack sentence breaks"
        notes.append(Note("one-sentence", parsed.tokens.place(start), message))
    layers = layers or [Layer(cleaned, [()] * len(parsed.bounds))]
    return Built(layers, allow_iob1, parsed.notes + notes, parsed)


def refuse_lone_tokens(built: Built) -> None:
    """Gold of one-token sentences shows sentence breaks that were not understood."""
    parsed = built.parsed
    lone, count = sum(end - start == 1 for start, end in parsed.bounds), len(parsed.bounds)
    if lone >= max(_FEWEST_SENTENCES, _LONE_SHARE * count):
        raise BenchError(
            f"{parsed.name}:{parsed.lines[0]}: {lone:,} of {count:,} sentences "
            "would have one token each. Put empty lines between sentences only, and in JSON one "
            "whole sentence in each record. If a column numbers the rows, skip it with --columns."
        )


def _refuse_surrogates(column: Column, joined: str) -> None:
    try:
        joined.encode()
    except UnicodeEncodeError:
        wrong = set(filter(_SURROGATE.search, column.distinct()))
        column.refuse(wrong, "{} holds half of a surrogate pair.")


def _clean_tokens(
    column: Column, token_map: Callable[[str], str] | None
) -> tuple[Column, list[Note]]:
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
        clean = {token: nfc(token_map(clean.get(token, token))) for token in column.distinct()}
    return column.translate(clean), notes
