"""Tag schemes: the one decoder from tags to spans, and the encoder back."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from benchmark.corpus.types import Span

Scheme = Literal["BIO", "IOB1", "BIOES", "BILOU", "BMES"]
ScoredSpans = list[tuple[Span, float]]

OUTSIDE = "O"

# The prefixes of a first, an inner, a last and a lone token.
_PREFIXES: dict[Scheme, str] = {
    "BIO": "BIIB",
    "IOB1": "IIII",
    "BIOES": "BIES",
    "BILOU": "BILU",
    "BMES": "BMES",
}
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}

shared_span = lru_cache(maxsize=1 << 14)(Span)
"""Few spans differ, and finding one again is several times quicker than making it."""


@lru_cache(maxsize=4096)
def parse_tag(tag: str) -> tuple[str, str]:
    """A tag's role (B, I, E, S or O) and type. Raises ValueError for anything else."""
    if tag in ("O", "o"):
        return OUTSIDE, ""
    role = _ROLES.get(tag[:1].upper())
    if role is None or len(tag) < 3 or tag[1] not in "-_":
        raise ValueError(f"'{tag}' is not a tag such as O, B-PER or I-PER")
    return role, tag[2:]


def guess_scheme(tags: Iterable[str]) -> Scheme:
    """The family of a set of tags. It decides only which spans count as repaired."""
    roles = {parse_tag(tag)[0] for tag in set(tags)}
    return "BIOES" if roles & {"E", "S"} else "BIO"


def decode(tags: Sequence[str], scheme: Scheme = "BIO") -> tuple[Span, ...]:
    """Read spans as conlleval does, marking those that are illegal in `scheme`."""
    if tags.count(OUTSIDE) == len(tags):
        return ()
    needs_end = _PREFIXES[scheme][2] != "I"
    spans: list[Span] = []
    start = end = 0
    open_type = ""
    repaired = False
    for index, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        role, kind = parse_tag(tag)
        if not kind:
            continue
        if not (role in "IE" and kind == open_type and index == end):
            if open_type:
                spans.append(shared_span(start, end, open_type, repaired or needs_end))
            start, open_type = index, kind
            repaired = role in "IE" and scheme != "IOB1"
        end = index + 1
        if role in "ES":
            spans.append(shared_span(start, end, kind, repaired))
            open_type = ""
    if open_type:
        spans.append(shared_span(start, end, open_type, repaired or needs_end))
    return tuple(spans)


def encode(spans: Iterable[Span], length: int, scheme: Scheme = "BIO") -> list[str]:
    """One tag per token for spans that are in order and do not overlap."""
    first, inner, last, lone = list(_PREFIXES[scheme])
    tags = [OUTSIDE] * length
    for span in spans:
        size = span.end - span.start
        prefixes = lone if size == 1 else first + inner * (size - 2) + last
        if scheme == "IOB1" and span.start and tags[span.start - 1][2:] == span.type:
            prefixes = "B" + prefixes[1:]
        tags[span.start : span.end] = [f"{prefix}-{span.type}" for prefix in prefixes]
    return tags


def scored_spans(
    tags: Sequence[str], probabilities: Sequence[float], scheme: Scheme
) -> ScoredSpans:
    """A span is as sure as its least sure tag."""
    return [(span, min(probabilities[span.start : span.end])) for span in decode(tags, scheme)]
