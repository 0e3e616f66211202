"""Parsed columns to checked sentences, with notes on what was odd but kept."""

import gc
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat

from benchmark.corpus import limits
from benchmark.corpus.formats.tagged import Column, Tagged, notes_at
from benchmark.corpus.formats.tags import decode_column
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.schemes import Scheme
from benchmark.corpus.tokenize import nfc
from benchmark.corpus.types import Note, Sentence
from benchmark.problems import BenchError

_SUSPECT_LENGTH = 200
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Built:
    """The sentences of a file, once for each layer of tags."""

    layers: list[tuple[Sentence, ...]]
    scheme: Scheme
    """Of the first layer."""
    notes: list[Note]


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


def check_lengths(bounds: Sequence[tuple[int, int]], place: Callable[[int], str]) -> None:
    for start, end in bounds:
        if end - start > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(place(start))


def build(
    tagged: Tagged,
    labels: str | None = None,
    *,
    allow_iob1: bool = True,
    token_map: Callable[[str], str] | None = None,
) -> Built:
    if not tagged.bounds:
        raise BenchError(f"{tagged.name} holds no sentences.")
    check_lengths(tagged.bounds, tagged.tokens.place)
    cleaned, notes = _clean_tokens(tagged.tokens, token_map)
    tokens = _by_sentence(cleaned, tagged)
    pos = _by_sentence(_clean_pos(tagged.pos), tagged) if tagged.pos else repeat(None)
    decoded = []
    for column in tagged.layers:
        decoded.append(decode_column(column, tagged.bounds, labels, allow_iob1=allow_iob1))
        allow_iob1 = decoded[0].scheme == "IOB1"
        notes += decoded[-1].notes
    groups, offsets = tagged.groups or repeat(None), tagged.offsets or repeat(None)
    layers = [
        tuple(map(Sentence, tokens, spans, pos, iter(dict, None), groups, tagged.lines, offsets))
        for spans in [layer.spans for layer in decoded] or [[()] * len(tokens)]
    ]
    if len(tokens) == 1 and len(tokens[0]) > _SUSPECT_LENGTH:
        message = "the whole file is one sentence; it may lack sentence breaks"
        notes.append(Note("one-sentence", tagged.tokens.place(tagged.bounds[0][0]), message))
    return Built(layers, decoded[0].scheme if decoded else "BIO", tagged.notes + notes)


def _by_sentence(column: Column, tagged: Tagged) -> list[tuple[str, ...]]:
    values = column.expand()
    return [values[start:end] for start, end in tagged.bounds]


def _clean_pos(column: Column) -> Column:
    _refuse_surrogates(column, column.distinct())
    return column.translate({pos: nfc(pos.strip()) or "_" for pos in column.distinct()})


def _refuse_surrogates(column: Column, values: set[str]) -> None:
    if _SURROGATE.search("".join(values)):
        place, value = column.first(set(filter(_SURROGATE.search, values)))
        raise BenchError(f"{place}: {quoted(value)} holds half of a surrogate pair.")


def _clean_tokens(
    column: Column, token_map: Callable[[str], str] | None
) -> tuple[Column, list[Note]]:
    raw = column.distinct()
    if max(map(len, raw)) > limits.TOKEN_CHARACTERS:
        place, token = column.first({t for t in raw if len(t) > limits.TOKEN_CHARACTERS})
        raise BenchError(
            f"{place}: the token {quoted(token)} passes the limit of "
            f"{limits.TOKEN_CHARACTERS:,} characters."
        )
    _refuse_surrogates(column, raw)
    clean = {token: nfc(token.strip(" ") or token) for token in raw}
    changed = {token for token, cleaned in clean.items() if token != cleaned}
    padded = {token for token in changed if token != token.strip(" ")}
    decomposed = {token for token in changed if token != nfc(token)}
    notes = column.summary("edge-space", padded, "spaces round a token were trimmed")
    if decomposed:
        mixed = not {clean[token] for token in decomposed}.isdisjoint(raw)
        notes += column.summary(
            "mixed-forms" if mixed else "not-nfc",
            decomposed,
            "the same words stand in two Unicode forms; all were read as NFC"
            if mixed
            else "tokens that are not in Unicode NFC were read as NFC",
        )
    if "" in raw:
        empty = list(column.positions({""}))
        notes += notes_at("empty-token", empty, column.place, "an empty token, which is kept")
    if token_map:
        clean = {token: nfc(token_map(cleaned)) for token, cleaned in clean.items()}
    return column.translate(clean), notes
