"""Tags as people write them: telling them from other text, and reading a column of them as spans.

`--labels` names the tags and types that a file gives as integers.
"""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from benchmark.corpus import limits
from benchmark.corpus.reading.columns import TokenColumn, first_of_many, notes_at
from benchmark.corpus.reading.files import read_pieces
from benchmark.corpus.schemes import OUTSIDE, Scheme, decode, guess_scheme, parse_tag
from benchmark.corpus.text.tokens import nfc
from benchmark.corpus.type_names import plain_type
from benchmark.corpus.types import Note, Span
from benchmark.problems import BenchError

PLACEHOLDERS = frozenset({"", "_", "-", "*"})
USUAL_TYPES = frozenset(
    re.findall(
        r"\w+",
        "PER PERS PERSON LOC LOCATION PLACE CITY TOWN COUNTRY GPE ORG ORGANIZATION ORGANISATION "
        "COMPANY DATE TIME EVENT MISC",
    )
)
_STAND_INS_FOR_O = frozenset({"0", "OUT"})
"""They mean O in a file that has none."""
INTEGER_TAG = re.compile(r"(LABEL_)?-?[0-9]{1,9}")

# Word processors turn the hyphen into a dash.
_PREFIXED = re.compile(r"([BIMELSU])[-_‐‑–—]\s*(\S.*)", re.IGNORECASE)
UNTYPED = "ENTITY"

_OTHER_SPELLINGS = (
    re.compile(r"(?P<type>.+)[-_](?P<role>[BIMELSU])"),
    re.compile(r"(?P<role>[BIMELSU])(?:[ .:/](?P<type>.+))?"),
)
_CONTINUING = {"I", "M", "E", "L"}
# What no type holds, and so shows a format that was not understood. `E-MAIL` is a type.
_NOT_TYPES = {
    r"(^|[,;|+#/: ])[BI][-_]\w|[,;|+#] ?([MELSU][-_]\w|O$)|^O[,;|+#]|[-_][BI][,;|+#]": (
        "holds a second tag. Keep one tag for each token, without nested entities, and no prefix "
        "such as B- in the name of a type"
    ),
    r"\w=|\[\d+\]": (
        "holds key= or [1], as no type does, so the file is in a format that is not read. Rewrite "
        "its tags as O, B-PER and I-PER"
    ),
    r"^\*$": "marks an entity without a type. Give it one",
}
_NUMBERED = re.compile(r"(\d+)\s*=\s*(.+)")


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
    plain = sum(
        n for value, n in filled.items() if value in _STAND_INS_FOR_O or standard_tag(value)
    )
    if plain and 2 * plain >= sum(filled.values()):
        return True
    return OUTSIDE in filled and all(value == value.upper() for value in filled)


def decode_column(
    column: TokenColumn, bounds: Sequence[tuple[int, int]], labels: str | None, *, allow_iob1: bool
) -> tuple[list[tuple[Span, ...]], Scheme, list[Note]]:
    """Each sentence's spans, the scheme and notes. Without `allow_iob1`, I- cannot start one."""
    column, bare, notes = _standardise(column, bounds, labels)
    tags = column.expand()

    def read(scheme: Scheme) -> list[tuple[Span, ...]]:
        return [decode(tags[start:end], scheme) for start, end in bounds]

    def illegal(spans: list[tuple[Span, ...]]) -> list[int]:
        pairs = zip(bounds, spans, strict=True)
        return [
            start + span.start for (start, _), found in pairs for span in found if span.repaired
        ]

    scheme: Scheme = "IOB1" if bare else guess_scheme(column.distinct)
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


def _standardise(
    column: TokenColumn, bounds: Sequence[tuple[int, int]], labels: str | None
) -> tuple[TokenColumn, bool, list[Note]]:
    """The column in prefixed tags, whether it held bare types, and notes."""
    column = _name_integers(column, labels)
    values = column.distinct
    tags = {value: tag for value in values if (tag := standard_tag(value))}
    notes: list[Note] = []
    written = values & _STAND_INS_FOR_O
    blank = written or {value for value in values if value.strip() in PLACEHOLDERS}
    if blank and OUTSIDE not in tags.values() and len(blank) == 1 and values != {""}:
        what = f"{min(written)} means" if written else "blank tags mean"
        notes += column.summary("blank-tags", blank, f"the file has no O, so {what} O")
        tags |= dict.fromkeys(blank, OUTSIDE)
    rest = values - tags.keys()
    bare, untyped = False, set()
    if rest and set(tags.values()) <= {OUTSIDE}:
        unprefixed, bare = _unprefixed_tags([value for value in rest if _could_be_type(value)])
        tags |= unprefixed
        if bare:
            message = "tags are bare types, so neighbours of one type are one entity"
            notes += column.summary("bare-types", unprefixed, message)
    elif untyped := rest & _CONTINUING:
        tags |= {value: value for value in untyped}
    wrong = values - tags.keys()
    column.refuse(set(filter(str.strip, wrong)), "{} is not a tag such as O, B-PER or I-PER.")
    column.refuse(wrong, "the tag is empty; use one such as O, B-PER or I-PER.")
    _check_types(column, {value: tag for value, tag in tags.items() if value not in untyped})
    column = column.translate(tags)
    if untyped:
        column = _continued(column, untyped, bounds)
    return _in_one_spelling(column, notes), bare, notes


def _name_integers(column: TokenColumn, labels: str | None) -> TokenColumn:
    values = column.distinct
    filled = values - PLACEHOLDERS
    if not filled or not all(map(INTEGER_TAG.fullmatch, filled)):
        return column
    if labels is None:
        advice = "Give their names in order with --labels, such as --labels O,B-PER,I-PER."
        column.refuse(filled, f"the tags are integers. {advice}")
    listed = label_names(labels or "")
    names = {prefix + number: name for prefix in ("", "LABEL_") for number, name in listed.items()}
    column.refuse(values - names.keys(), f"tag {{}} has no name; --labels names {len(listed)}.")
    return column.translate(names)


def _could_be_type(value: str) -> bool:
    return any(map(str.isalpha, value)) and value[1:].strip() not in ("-", "_")


def _unprefixed_tags(values: Collection[str]) -> tuple[dict[str, str], bool]:
    """Tags for `PER-B`, a plain `B` or `BPER`, or else for bare types, and whether they were."""
    for spelling in _OTHER_SPELLINGS:
        matches = [m for value in values if (m := spelling.fullmatch(value.strip()))]
        if len(matches) == len(values) and any(m["role"] in "BSU" for m in matches):
            pairs = zip(values, matches, strict=True)
            return {v: f"{m['role']}-{nfc(m['type'] or UNTYPED)}" for v, m in pairs}, False
    if glued := _glued_tags(values):
        return glued, False
    return {value: f"I-{nfc(value.strip())}" for value in values}, True


def _glued_tags(values: Collection[str]) -> dict[str, str]:
    """`BPER` and `IPER`, as opposed to `BRAND` and `ITEM`. Values that do not fit are left out."""
    parts = {v: (v.strip()[0], nfc(v.strip()[1:])) for v in values if v.strip()[1:2].isalpha()}
    begun = {kind for role, kind in parts.values() if role == "B"}
    paired = {role for role, kind in parts.values() if role in _CONTINUING and kind in begun}
    is_usual = any(role in "BI" and kind.upper() in USUAL_TYPES for role, kind in parts.values())
    if not (paired or is_usual):
        return {}
    roles = "BISU" if paired & {"E", "L"} else "BI"
    return {
        value: f"{role}-{kind}"
        for value, (role, kind) in parts.items()
        if role in roles or (role in paired and kind in begun)
    }


def _continued(
    column: TokenColumn, untyped: set[str], bounds: Sequence[tuple[int, int]]
) -> TokenColumn:
    """A plain `I` takes the type of the open entity."""
    tags, starts = column.expand(), {start for start, _ in bounds}
    typed: dict[int, str] = {}
    loose = []
    for at in column.positions(untyped):
        role, kind = parse_tag(OUTSIDE if at in starts else typed.get(at - 1, tags[at - 1]))
        typed[at] = f"{tags[at]}-{kind or UNTYPED}"
        if role not in "BI":
            loose.append(at)
    if loose:
        problem = f"'{tags[loose[0]]}' has no type, and no open entity to take one from."
        raise first_of_many(f"{column.place(loose[0])}: {problem}", len(loose) - 1)
    return column.changed(typed)


def _in_one_spelling(column: TokenColumn, notes: list[Note]) -> TokenColumn:
    """`B-PER I-per` is one entity. Whole entities get their usual spelling later."""
    types = {tag[2:] for tag in column.distinct}
    if len(set(map(plain_type, types))) == len(types):
        return column
    changed: dict[int, str] = {}
    for at, (before, tag) in enumerate(pairwise(column.expand()), 1):
        kind = changed.get(at - 1, before or OUTSIDE)[2:]
        is_stray = tag and tag[0] in _CONTINUING and tag[2:] != kind
        if is_stray and plain_type(tag[2:]) == plain_type(kind):
            changed[at] = tag[:2] + kind
    message = "this tag spells its type otherwise than the one before, and was read as that"
    notes += notes_at("tag-spelling", list(changed), column.place, message)
    return column.changed(changed)


def type_problem(kind: str) -> str | None:
    """Why no file could give an entity this type, to follow "the type ... "."""
    if not kind.isprintable():
        return "holds an invisible character"
    return next((why for pattern, why in _NOT_TYPES.items() if re.search(pattern, kind)), None)


def _check_types(column: TokenColumn, tags: dict[str, str]) -> None:
    types = {value: tag[2:] for value, tag in tags.items() if tag != OUTSIDE}
    hidden = {value for value, kind in types.items() if not kind.isprintable()}
    column.refuse(hidden, "the tag {} holds an invisible character.")
    if len(set(types.values())) > limits.ENTITY_TYPES:
        place = column.place(next(column.positions(types)))
        advice = "If it does not hold the tags, name the one that does with --columns."
        raise limits.passed(place, "this column", limits.ENTITY_TYPES, "entity types", advice)
    for pattern, problem in _NOT_TYPES.items():
        wrong = {value for value, kind in types.items() if re.search(pattern, kind)}
        column.refuse(wrong, f"the tag {{}} {problem}.")


def labels_as_text(given: str | Path | Iterable[str] | Mapping[int, str]) -> str:
    """Python's forms, such as a list of names or an `id2label`, as the option spells them."""
    if isinstance(given, str | Path):
        return str(given)
    numbered = dict(given) if isinstance(given, Mapping) else dict(enumerate(given))
    if not numbered or not all(str(number).isdecimal() for number in numbered):
        raise BenchError("labels= takes the names in order, or a dict from numbers to names.")
    return ",".join(f"{number}={name}" for number, name in numbered.items())


def label_names(labels: str) -> dict[str, str]:
    """Each name by its number. A plain list counts from 0."""
    is_list = "," in labels or _NUMBERED.fullmatch(labels)
    text = labels if is_list else "".join(read_pieces(Path(labels), None))
    if re.match(r"\s*(\[\s*)?\{", text):
        return _from_json(text, labels)
    items = re.split(r"[,\n]", text.strip().strip("[]").strip())
    names = [item.strip().strip("'\"") for item in items if item.strip()]
    pairs = [(pair[1], pair[2]) for name in names if (pair := _NUMBERED.fullmatch(name))]
    return dict(pairs) if len(pairs) == len(names) else {str(n): x for n, x in enumerate(names)}


def _from_json(text: str, labels: str) -> dict[str, str]:
    """A model's `config.json`, its `id2label` alone, or doccano's export of labels."""
    try:
        loaded = json.loads(text)
        if isinstance(loaded, list):
            loaded = {label["id"]: label["text"] for label in loaded}
        return {str(int(n)): str(name) for n, name in loaded.get("id2label", loaded).items()}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise BenchError(f'--labels {labels}: expected {{"0": "O", "1": "B-PER", ...}}.') from None
