"""A column of tags to spans, in the scheme that fits it."""

from collections.abc import Sequence

from benchmark.corpus.formats.parsed import Column, notes_at
from benchmark.corpus.formats.spellings import standardise
from benchmark.corpus.schemes import Scheme, decode, guess_scheme
from benchmark.corpus.types import Note, Span


def decode_column(
    column: Column, bounds: Sequence[tuple[int, int]], labels: str | None, *, allow_iob1: bool
) -> tuple[list[tuple[Span, ...]], Scheme, list[Note]]:
    """Each sentence's spans, the scheme and notes. Without `allow_iob1`, I- cannot start one."""
    column, bare, notes = standardise(column, bounds, labels)
    tags = column.expand()

    def read(scheme: Scheme) -> list[tuple[Span, ...]]:
        return [decode(tags[start:end], scheme) for start, end in bounds]

    def illegal(spans: list[tuple[Span, ...]]) -> list[int]:
        pairs = zip(bounds, spans, strict=True)
        return [
            start + span.start for (start, _), found in pairs for span in found if span.repaired
        ]

    scheme: Scheme = "IOB1" if bare else guess_scheme(column.distinct())
    spans = read(scheme)
    repaired = illegal(spans)
    if repaired and (fitting := _fitting_scheme(tags, bounds, spans, allow_iob1)) != scheme:
        scheme, spans = fitting, read(fitting)
        repaired = illegal(spans)
    message = f"an entity whose tags are illegal in {scheme}, read as conlleval does"
    return spans, scheme, notes + notes_at("illegal-tags", repaired, column.place, message)


def _fitting_scheme(
    tags: Sequence[str],
    bounds: Sequence[tuple[int, int]],
    spans: Sequence[tuple[Span, ...]],
    allow_iob1: bool,
) -> Scheme:
    total = closed = needless_b = 0
    for (start, _), found in zip(bounds, spans, strict=True):
        total += len(found)
        for span in found:
            first = start + span.start
            closed += tags[start + span.end - 1][0] in "ELSU"
            if tags[first][0] == "B":
                needless_b += first == start or tags[first - 1][2:] != span.type
    # A few stray E- tags do not make a BIO file BIOES, nor a few B- tags an IOB1 file BIO.
    if closed * 10 >= total:
        return "BIOES"
    return "IOB1" if allow_iob1 and needless_b * 20 < total else "BIO"
