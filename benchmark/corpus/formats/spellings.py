"""Tags as people write them, to tags that the decoder knows."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from benchmark.corpus import limits
from benchmark.corpus.formats.labels import label_names
from benchmark.corpus.formats.parsed import Column, first_of_many, notes_at
from benchmark.corpus.formats.tags import INTEGER_TAG, PLACEHOLDERS, USUAL_TYPES, standard_tag
from benchmark.corpus.schemes import OUTSIDE, parse_tag
from benchmark.corpus.tokenize import nfc
from benchmark.corpus.type_names import plain_type
from benchmark.corpus.types import Note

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


def standardise(
    column: Column, bounds: Sequence[tuple[int, int]], labels: str | None
) -> tuple[Column, bool, list[Note]]:
    """The column in prefixed tags, whether it held bare types, and notes."""
    column = _name_integers(column, labels)
    values = column.distinct()
    tags = {value: tag for value in values if (tag := standard_tag(value))}
    notes: list[Note] = []
    blank = values & {"0"} or {value for value in values if value.strip() in PLACEHOLDERS}
    if blank and OUTSIDE not in tags.values() and len(blank) == 1 and values != {""}:
        what = "0 means" if blank == {"0"} else "blank tags mean"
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


def _name_integers(column: Column, labels: str | None) -> Column:
    values = column.distinct()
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


def _continued(column: Column, untyped: set[str], bounds: Sequence[tuple[int, int]]) -> Column:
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


def _in_one_spelling(column: Column, notes: list[Note]) -> Column:
    """`B-PER I-per` is one entity. Whole entities get their usual spelling later."""
    types = {tag[2:] for tag in column.distinct()}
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


def _check_types(column: Column, tags: dict[str, str]) -> None:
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
