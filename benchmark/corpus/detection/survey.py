"""From a sample of a file to a survey of its fields, and from that to a corpus file's schema.

Where several fields may hold the tags, the user chooses.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from benchmark.corpus.reading.cells import Cells, comment_key
from benchmark.corpus.reading.entries import NESTS, FileEntries
from benchmark.corpus.reading.files import NoCorpus, quoted
from benchmark.corpus.reading.roles import (
    Roles,
    column_label,
    column_named,
    named_for,
    roles_by_name,
    says,
    stated_roles,
)
from benchmark.corpus.reading.schema import (
    Break,
    Field,
    FieldKind,
    ReadOptions,
    Schema,
    WantedTags,
    option,
)
from benchmark.corpus.reading.tables import CONLLU_HEAD, CONLLU_UPOS, CONLLU_WIDTH
from benchmark.corpus.reading.tags import INTEGER_TAG, PLACEHOLDERS, holds_tags, split_tags
from benchmark.corpus.types import Place
from benchmark.problems import BenchError, unknown

_NUMBERING = re.compile(r"(sent(ence)?\W*|s)?\d+([-.]\d+)?|", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d*[.,]?\d+(e-?\d+)?")
_LIKE_A_TAG = re.compile(r"(^|[=|])[BISU][-_]\w|[-_]B$|^B?(PER|LOC|ORG)")
_CHUNK_TYPES = {"NP", "VP", "NC"}

_MOST_POS_TAGS = 300
_FEWEST_TELLING = 3
_NO_POS = "-X-"
_OUTSIDE = {"O", "o", "0", *PLACEHOLDERS}
_NOUNS = {"PROPN", "NOUN", "N", "NN", "NNP", "NP", "NR", "PN"}


@dataclass(frozen=True)
class Survey:
    """A file's schema, but for the choice among the fields that may hold entities."""

    place: Place
    schema: Schema
    """Its `tag` and `pred` are set only where `--columns` gave them."""
    clear: list[Field]
    """Fields that plainly hold entities."""
    fallback: list[Field]
    """Fields that may, such as bare types that are seldom O. They count if others are lacking."""
    unclear: list[Field]
    """Fields that may be a system's output in a form that we do not read."""
    guesses_pos: bool = False
    """Neither names nor options tell of POS, so a column's contents may."""

    def refusal(self, question: str, among: Sequence[Field], choices: Iterable[str]) -> BenchError:
        advice = " or ".join(option("columns", choice) for choice in list(choices)[:12])
        return BenchError(f"{self.place}: {question}: {_listed(among)}. Choose with {advice}")

    def lacks(self, what: str) -> BenchError:
        return NoCorpus(
            f"{self.place}: found no {what} among {_listed(self.schema.fields)}. Expected tokens "
            "with tags such as O or B-PER, or text with entities; --columns names them."
        )


def _listed(fields: Sequence[Field]) -> str:
    return ", ".join(f"{f.label} ({quoted(f.example)})" for f in fields[:12]) or "nothing"


def survey(contents: Cells | FileEntries, options: ReadOptions, wanted: WantedTags) -> Survey:
    if isinstance(contents, Cells):
        return _survey_columns(contents, options, wanted)
    return _survey_keys(contents, options, wanted)


def _field(
    at: int, header: Sequence[str], kind: FieldKind, sample: list[str], example: object
) -> Field:
    name = header[at] if at < len(header) else str(at + 1)
    return Field(at, name, column_label(at, header), kind, sample, example)


def _kind(values: Sequence[str]) -> FieldKind:
    counts = Counter(values)
    commonest = max(counts.values(), default=0)
    # Offsets vary from token to token, whereas most tags are the number of O.
    if all(map(INTEGER_TAG.fullmatch, counts)) and 2 * commonest >= len(values):
        return "integer tags"
    if not holds_tags(values):
        return "words"
    return "chunks" if any(value[2:] in _CHUNK_TYPES for value in counts) else "tags"


def _sort_fields(
    place: Place, schema: Schema, guesses: list[Field], options: ReadOptions, wanted: WantedTags
) -> Survey:
    """Sorts the fields that have no other role. `guesses` are the format's last resort."""
    taken = {schema.token, schema.text, schema.pos, schema.sentence, schema.id, schema.group}
    free = [f for f in schema.fields if f not in taken and f not in schema.breaks]
    # No name explains away tags such as B-PER.
    other = [f for f in free if says("no entities", f.name) and not says("output", f.name)]
    free = [f for f in free if f.kind == "tags" or f not in other]
    named = named_for("tag", free)
    # Lists before strings, and filled lists before empty ones.
    named.sort(key=lambda f: (not isinstance(f.example, list), f.kind == "empty"))
    spelled = [f for f in free if f.kind in ("tags", "mentions")]
    integers = [f for f in free if f.kind == "integer tags"]
    if wanted == "gold":
        integers = [f for f in integers if holds_tags(f.sample)]
    if spelled and not options.labels:  # Then a column of 0 and 1 among others is a feature.
        last = None if wanted == "gold" else schema.fields[-1]
        integers = [f for f in integers if f in named or f is last]
    clear = {*spelled, *integers} or {f for f in free if f.kind == "chunks" and f not in named}
    clear |= {f for f in named_for("pred", free) if f.kind != "empty" or not _is_task(schema)}
    clear |= set(schema.layers)
    fallback = named[:1] or [f for f in guesses if f in free]
    unclear = [f for f in free if f not in clear and _may_be_output(f, schema)]
    return Survey(place, schema, [f for f in schema.fields if f in clear], fallback, unclear)


def _is_task(schema: Schema) -> bool:
    """Label Studio's tasks have a key for predictions even where there are none."""
    return any(f.name == "data" for f in schema.fields)


def _may_be_output(found: Field, schema: Schema) -> bool:
    if found.kind == "empty":
        return found.example == [] and not _is_task(schema)
    if found.kind == "other" or all(map(_NUMBER.fullmatch, found.sample)):
        return found.kind == "integer tags"
    if says("output", found.name) or not isinstance(found.example, str):
        return True
    if schema.text or not schema.token or isinstance(schema.token.example, list):
        return found.example.startswith(("[", "{", "```"))
    # A column: a named one of chunks, types among blanks, or words where systems append output.
    if found.kind == "chunks" and not found.name.isdecimal():
        return True
    filled = [value for value in found.sample if value not in PLACEHOLDERS]
    if 2 * len(filled) <= len(found.sample):
        return bool(filled) and all(map(str.isupper, filled))
    return found is schema.fields[-1]


def _given(fields: list[Field], stated: Roles, options: ReadOptions, wanted: WantedTags) -> Schema:
    """The roles that the options give, and then those that names suggest."""
    names = [f.name for f in fields]
    if wanted == "predicted":  # They describe gold, and a system may put its tags anywhere.
        stated = {role: index for role, index in stated.items() if role not in ("tag", "pos")}
    skipped = {"tag", "pred"}
    if stated and "=" not in (options.columns or ""):
        skipped.add("pos")  # A list of columns leaves POS out, but keeps the sentence breaks.
    named = roles_by_name(names).items()
    indexes = {r: at for r, at in named if r not in skipped and at not in stated.values()} | stated
    if options.group and (at := column_named(options.group, names, len(names))) is not None:
        indexes.setdefault("group", at)
    given: dict[str, Any] = {role: fields[index] for role, index in indexes.items()}
    given |= {"group_asked": bool(options.group or "group" in stated), "pos_asked": "pos" in stated}
    return Schema(fields, offsets=options.offsets, **given)


def _with_documents(schema: Schema) -> Schema:
    named = (f for f in schema.fields if says("document", f.name))
    marks = (f for f in named if f not in (schema.token, schema.text))
    group = next((f for f in marks if isinstance(f.example, str | int)), None)
    return schema if schema.group_asked else replace(schema, group=group)


def _survey_keys(entries: FileEntries, options: ReadOptions, wanted: WantedTags) -> Survey:
    """A file with a sentence to each JSON object or row."""
    values: dict[str, list[Any]] = {}
    for entry in entries.sample:
        for key, value in entry.values.items():
            values.setdefault(key, []).append(value)
    names, place = list(values), entries.sample[0].place
    fields = [_key(index, names, values[name]) for index, name in enumerate(names)]
    width = len(names) if all(map(str.isdecimal, names)) else 0
    stated = stated_roles(options.columns, names, width, wanted, place)
    schema = _given(fields, stated, options, wanted)
    if options.group and not schema.group:
        raise unknown("--group column", options.group, names)
    identifier = schema.id or next(iter(named_for("sentence", fields)), None)
    named = named_for("token", fields)
    taken = [schema.pos, identifier, *schema.layers, *named_for("tag", fields)]
    taken += named_for("pred", fields)
    unnamed = [f for f in fields if f.kind == "words" and f not in taken]
    sources = [fields[stated["token"]]] if "token" in stated else named or unnamed
    lists = (f for f in sources if f.kind not in ("mentions", "empty"))
    token = next((f for f in lists if isinstance(f.example, list)), None)
    text = next((f for f in sources + named if f.example and isinstance(f.example, str)), None)
    identifier = None if identifier in (token, text) else identifier
    schema = _with_documents(replace(schema, token=token, text=text, id=identifier, sentence=None))
    guesses = [f for f in fields if isinstance(f.example, list) and f.kind != "empty"]
    return _sort_fields(place, schema, guesses, options, wanted)


def _key(index: int, names: list[str], values: list[Any]) -> Field:
    filled = [value for value in values if value not in (None, "", [])][:100]
    items = [item for value in filled if isinstance(value, list) for item in value]
    sample = list(map(str, items))
    kind: FieldKind
    match filled:
        case []:
            return _field(index, names, "empty", [], [] if [] in values else None)
        case _ if items:
            kind = "mentions" if isinstance(items[0], dict | list) else _kind(sample)
        case [str(), *_] if not all(str(value).isdecimal() for value in filled):
            sample = [tag for value in filled for tag in split_tags(str(value))]
            kind = _kind(sample)
        case [dict(inner), *_] if names[index] not in NESTS:
            sample = [str(key) for key, value in inner.items() if isinstance(value, list)]
            kind = "words" if sample else "other"
        case _:
            kind = "other"
    return _field(index, names, kind, sample, filled[0])


def _survey_columns(cells: Cells, options: ReadOptions, wanted: WantedTags) -> Survey:
    """A file with a token to each row."""
    place, width = cells.place_of_row(next(iter(cells.data))), cells.width
    if options.columns and "=" not in options.columns and cells.separator != "spaces":
        longest = max(width, *map(len, cells.data.values()))  # The last cells may mostly be blank.
        width = longest if options.columns.count(",") + 1 == longest else width
    stated = stated_roles(options.columns, cells.header, width, wanted, place)
    samples = cells.sampled_columns(width)
    fields = [_field(at, cells.header, _kind(x), x, x[0]) for at, x in enumerate(samples)]
    if width == CONLLU_WIDTH and not cells.header and fields[CONLLU_HEAD].kind == "integer tags":
        fields[CONLLU_HEAD] = replace(fields[CONLLU_HEAD], kind="other")
    schema = _with_token_and_breaks(cells, _given(fields, stated, options, wanted))
    if not schema.group:
        keys = dict.fromkeys(map(comment_key, cells.comments.values()))
        marks = (key for key in keys if says("document", key))
        schema = replace(schema, group=options.group or next(marks, None))
    guesses = fields[-1:] if width > 1 and _may_hold_tags(set(fields[-1].sample)) else []
    found = _sort_fields(place, schema, guesses, options, wanted)
    named = roles_by_name(cells.header).keys()
    is_told = named & {"tag", "pred"} or any(says("gold", name) for name in cells.header)
    if wanted == "gold" and len(found.clear) > 1 and not is_told:
        found = replace(found, clear=_with_entities(cells, found.clear))
    return replace(found, guesses_pos=not stated and not named)


def _with_token_and_breaks(cells: Cells, schema: Schema) -> Schema:
    fields = [f for f in schema.fields if f is not schema.group]
    taken = {*schema.layers, schema.token, schema.pos, schema.sentence, schema.id}
    taken |= {*named_for("tag", fields)[:1], *named_for("pred", fields)[:1]}
    free = [f for f in fields if f not in taken]
    token = schema.token or (_find_token(cells, free, fields) if free else None)
    before = [f for f in free if token and f.index < token.index and _is_numbering(cells, f)]
    numbering = [f for f in fields if f in before or f is schema.id]
    breaks = {f: _break_of(cells, f) for f in numbering}
    if schema.sentence:
        breaks = {schema.sentence: "change"}
    identifier = schema.id or next(iter(numbering), None)
    return _with_documents(replace(schema, token=token, id=identifier, breaks=breaks))


def _with_entities(cells: Cells, layers: list[Field]) -> list[Field]:
    """A column of O alone, as for nested entities in a corpus that has none, is no rival."""
    rows = cells.data.values()
    return [f for f in layers if any(r[f.index] != "O" for r in rows if f.index < len(r))] or layers


def _may_hold_tags(values: set[str]) -> bool:
    """Whether a column may hold tags that are mostly not O."""
    return (
        not values.isdisjoint({"O", "o"})
        or all(map(INTEGER_TAG.fullmatch, values))
        or any(map(_LIKE_A_TAG.search, values))
    )


def _find_token(cells: Cells, free: list[Field], fields: list[Field]) -> Field:
    tagged = [f for f in fields if holds_tags(f.sample)]
    if free[0] in tagged and len(tagged) > 1 and not _is_numbering(cells, free[0]):
        return free[0]
    words = [f for f in free if f not in tagged and any(f.sample)]
    # The last column is the tag's unless another is.
    words = words if tagged else words[:-1]
    fallback = words[-1] if words else free[0]
    if len(cells.data) == 1:
        return next((f for f in words if f.sample != ["1"]), fallback)
    varied = (f for f in words if not _is_numbering(cells, f) and not _repeats(cells, f, 30))
    return next(varied, fallback)


def _is_numbering(cells: Cells, column: Field) -> bool:
    values = column.sample
    return any(values) and (
        all(map(_NUMBERING.fullmatch, values))
        or (all(re.search(r"\d|^$", value) for value in values) and _repeats(cells, column, 1))
    )


def _repeats(cells: Cells, column: Field, least: int) -> bool:
    """Whether most rows repeat the row above, as ids of sentences do and tokens do not."""
    top = [cell for cell in cells.top(column.index, 500) if cell is not None]
    repeats = sum(after in (before, "") for before, after in pairwise(top))
    return repeats >= least and 2 * repeats >= len(top) - 1 and len(set(column.sample)) > 1


def _break_of(cells: Cells, column: Field) -> Break:
    """Numbers of tokens or rows restart at a new sentence, and those of sentences change."""
    top = cells.top(column.index, 5000)
    steps = [step for step in pairwise(top) if None not in step]
    steps = steps or list(pairwise(filter(None, top)))  # Every other line may be empty.
    repeated = [before for before, after in steps if after in (before, "")]
    # Token numbers repeat only where a sentence has one token.
    counts_up = set(repeated) <= {"0", "1"} and 2 * len(repeated) < len(steps)
    return "restart" if counts_up else "change"


def gold_schema(found: Survey) -> Schema:
    """The schema of a corpus file."""
    schema = found.schema
    tags = [schema.tag] if schema.tag else _gold_fields(found)
    if not tags or not (schema.token or schema.text):
        raise found.lacks("tag column or key")
    schemas = [_with_pos(found, replace(schema, tag=tag, pred=None), tag) for tag in tags]
    if len(tags) > 1:
        numbers = " and ".join(str(tag.index + 1) for tag in tags)
        raise found.refusal(f"columns {numbers} all hold tags", tags, map(Schema.columns, schemas))
    return schemas[0]


def _gold_fields(found: Survey) -> list[Field]:
    if stated := [f for f in found.clear if says("gold", f.name)]:
        return stated
    if named := named_for("tag", found.clear) or named_for("tag", found.fallback):
        # Entities that stand beside their tags are only another form of them.
        first, *rest = named
        same_kind = [f for f in rest if f.kind == first.kind == "tags"]
        return [first, *(f for f in same_kind if f.sample != first.sample)]
    return named_for("pred", found.clear) or found.clear or found.fallback


def _with_pos(found: Survey, schema: Schema, tag: Field) -> Schema:
    if schema.pos_asked:
        return schema
    telltale = None
    for field in [schema.pos] if schema.pos else _like_pos(found, tag):
        if not _gives_away(field, tag):
            return replace(schema, pos=field, telltale=telltale)
        telltale = telltale or field
    return replace(schema, pos=None, telltale=telltale)


def _like_pos(found: Survey, tag: Field) -> Iterator[Field]:
    fields, token = found.schema.fields, found.schema.token
    if not token or not found.guesses_pos:
        return
    later = [f for f in fields[token.index + 1 :] if f not in (tag, found.schema.group)]
    if found.schema.id and len(fields) >= CONLLU_WIDTH:
        later.sort(key=lambda f: f.index != CONLLU_UPOS)
    for column in later:
        values = column.sample
        pairs = list(zip(token.sample, values, strict=True))
        pairs = [(word, value) for word, value in pairs if any(map(str.isalpha, value))]
        lemmas = sum(word.casefold() == value.casefold() for word, value in pairs)
        if (
            column.kind == "words"
            and 2 * len(pairs) >= sum(value not in PLACEHOLDERS for value in values)
            and 2 * len(pairs) >= len(values) // 2
            and 3 * lemmas < len(pairs)
            and len(set(values)) <= _MOST_POS_TAGS
            and set(values) != {_NO_POS}
            and (column.index < tag.index or all(value.isupper() for _, value in pairs))
        ):
            yield column


def _gives_away(field: Field, tag: Field) -> bool:
    """Whether a field's value all but settles if a token is in an entity."""
    if len(field.sample) != len(tag.sample):
        return False
    inside: Counter[str] = Counter()
    outside: Counter[str] = Counter()
    for value, cell in zip(field.sample, tag.sample, strict=True):
        (outside if cell in _OUTSIDE else inside)[value] += 1
    # In a small corpus every proper noun may well be an entity.
    if inside.total() < _FEWEST_TELLING or inside.most_common(1)[0][0].upper() in _NOUNS:
        return False
    return 10 * (inside & outside).total() < min(inside.total(), outside.total())
