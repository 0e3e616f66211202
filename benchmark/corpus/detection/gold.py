"""Which fields of a corpus file hold its tags and its POS. Among several, the user chooses."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from benchmark.corpus.detection.survey import Survey
from benchmark.corpus.reading.roles import named_for, says
from benchmark.corpus.reading.schema import Field, Schema
from benchmark.corpus.reading.tables import CONLLU_UPOS, CONLLU_WIDTH
from benchmark.corpus.reading.tags import PLACEHOLDERS

_MOST_POS_TAGS = 300
_FEWEST_TELLING = 3
_NO_POS = "-X-"
_OUTSIDE = {"O", "o", "0", *PLACEHOLDERS}
_NOUNS = {"PROPN", "NOUN", "N", "NN", "NNP", "NP", "NR", "PN"}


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
