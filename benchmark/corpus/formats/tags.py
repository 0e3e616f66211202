"""Tags as people write them, to tags that the decoder knows, and on to spans."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from benchmark.corpus import limits
from benchmark.corpus.formats.parsed import Column, notes_at
from benchmark.corpus.formats.text import read_pieces
from benchmark.corpus.schemes import OUTSIDE, Scheme, decode, guess_scheme, parse_tag
from benchmark.corpus.tokenize import nfc
from benchmark.corpus.types import Note, Span
from benchmark.problems import BenchError

UNTYPED = "ENTITY"
PLACEHOLDERS = frozenset({"", "_", "-", "*"})
INTEGER_TAG = re.compile(r"(LABEL_)?-?[0-9]{1,9}")

# Word processors turn the hyphen into a dash.
_PREFIXED = re.compile(r"([BIMELSU])[-_‐‑–—]\s*(\S.*)", re.IGNORECASE)
_OTHER_SPELLINGS = (
    re.compile(r"(?P<type>.+)[-_](?P<role>[BIMELSU])"),
    re.compile(r"(?P<role>[BIMELSU])(?:[ .:/](?P<type>.+))?"),
)


@lru_cache(maxsize=4096)
def standard_tag(value: str) -> str | None:
    """The usual spelling of O or of a prefixed tag; None for anything else."""
    value = value.strip()
    if value in ("O", "o"):
        return OUTSIDE
    match = _PREFIXED.fullmatch(value)
    return f"{match[1].upper()}-{nfc(match[2])}" if match else None


def split_tags(cell: str) -> list[str]:
    """The tags of a whole sentence, written in one string."""
    tags = cell.strip().strip("[]").split()
    if len(tags) == 1:
        return tags[0].split(",") if len(tags[0]) > 1 else tags
    # Among POS tags a comma may be a tag of its own.
    return [tag.removesuffix(",") or tag for tag in tags]


def holds_tags(values: Iterable[str]) -> bool:
    """Whether a column reads as tags: prefixed, bare or integer."""
    counts = Counter(values)
    filled = {value: n for value, n in counts.items() if value not in PLACEHOLDERS}
    if len(filled) > 8 * limits.ENTITY_TYPES:
        return counts[OUTSIDE] * 2 > counts.total()
    plain = sum(n for value, n in filled.items() if value == "0" or standard_tag(value))
    if plain and 2 * plain >= sum(filled.values()):
        return True
    return OUTSIDE in filled and all(value == value.upper() for value in filled)


def _label_names(labels: str) -> list[str]:
    text = labels if "," in labels else "".join(read_pieces(Path(labels), None))
    if not text.lstrip().startswith("{"):
        names = re.split(r"[,\n]", text.strip().strip("[]").strip())
        return [name.strip().strip("'\"") for name in names if name.strip()]
    try:
        loaded = json.loads(text)
        by_number = loaded.get("id2label", loaded)
        return [str(by_number[str(number)]) for number in range(len(by_number))]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise BenchError(f'--labels {labels}: expected {{"0": "O", "1": "B-PER", ...}}.') from None


def _name_integers(column: Column, labels: str | None) -> Column:
    values = column.distinct()
    filled = values - PLACEHOLDERS
    if not filled or not all(map(INTEGER_TAG.fullmatch, filled)):
        return column
    if labels is None:
        advice = "Give their names in order with --labels, such as --labels O,B-PER,I-PER."
        column.refuse(filled, f"the tags are integers. {advice}")
    listed = list(enumerate(_label_names(labels or "")))
    names = {f"{prefix}{number}": name for prefix in ("", "LABEL_") for number, name in listed}
    last = len(listed) - 1
    column.refuse(values - names.keys(), f"tag {{}} has no name; --labels names 0 to {last}.")
    return column.translate(names)


def _unprefixed_tags(values: Collection[str]) -> tuple[dict[str, str], bool]:
    """Tags for `PER-B` or a plain `B`, or else for bare types, and whether they were bare."""
    for spelling in _OTHER_SPELLINGS:
        matches = [m for value in values if (m := spelling.fullmatch(value.strip()))]
        if len(matches) == len(values) and any(m["role"] in "BSU" for m in matches):
            pairs = zip(values, matches, strict=True)
            return {v: f"{m['role']}-{nfc(m['type'] or UNTYPED)}" for v, m in pairs}, False
    return {value: f"I-{nfc(value.strip())}" for value in values}, True


def decode_column(
    column: Column, bounds: Sequence[tuple[int, int]], labels: str | None, *, allow_iob1: bool
) -> tuple[list[tuple[Span, ...]], Scheme, list[Note]]:
    """Each sentence's spans, the scheme and notes. Without `allow_iob1`, I- cannot start one."""
    column, bare, notes = _standardise(_name_integers(column, labels))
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


def _standardise(column: Column) -> tuple[Column, bool, list[Note]]:
    values = column.distinct()
    tags = {value: tag for value in values if (tag := standard_tag(value))}
    notes: list[Note] = []
    blank = {value for value in values if value.strip() in PLACEHOLDERS}
    if blank and OUTSIDE not in tags.values() and len(blank) == 1 and values != {""}:
        notes += column.summary("blank-tags", blank, "the file has no O, so blank tags mean O")
        tags |= dict.fromkeys(blank, OUTSIDE)
    rest = values - tags.keys()
    bare = False
    if rest and set(tags.values()) <= {OUTSIDE}:
        unprefixed, bare = _unprefixed_tags([value for value in rest if _could_be_type(value)])
        tags |= unprefixed
        if bare:
            message = "tags are bare types, so neighbours of one type are one entity"
            notes += column.summary("bare-types", unprefixed, message)
    wrong = values - tags.keys()
    column.refuse(set(filter(str.strip, wrong)), "{} is not a tag such as O, B-PER or I-PER.")
    column.refuse(wrong, "the tag is empty; use one such as O, B-PER or I-PER.")
    column = column.translate(tags)
    _check_types(column)
    return column, bare, notes


def _could_be_type(value: str) -> bool:
    return any(map(str.isalpha, value)) and value[1:].strip() not in ("-", "_")


def _check_types(column: Column) -> None:
    tags = column.distinct()
    unprintable = {tag for tag in tags if not "".join(tag.split(" ")).isprintable()}
    column.refuse(unprintable, "the tag {} holds an invisible character.")
    if len({parse_tag(tag)[1] for tag in tags} - {""}) > limits.ENTITY_TYPES:
        place = column.place(next(column.positions(tags - {OUTSIDE})))
        advice = "If it does not hold the tags, name the one that does with --columns."
        raise limits.passed(place, "this column", limits.ENTITY_TYPES, "entity types", advice)
