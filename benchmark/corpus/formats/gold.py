"""Which fields of a corpus file hold its tags and its POS. Among several, the user chooses."""

from dataclasses import replace

from benchmark.corpus.formats.detection import Survey
from benchmark.corpus.formats.roles import named_for, says
from benchmark.corpus.formats.schema import Field, Schema
from benchmark.corpus.formats.tags import PLACEHOLDERS
from benchmark.corpus.formats.token_rows import CONLLU_WIDTH

_MOST_POS_TAGS = 300
_CONLLU_UPOS = 3


def gold_schema(found: Survey) -> Schema:
    """The schema of a corpus file."""
    schema = found.schema
    tags = [schema.tag] if schema.tag else _gold_fields(found)
    if not tags or not (schema.token or schema.text):
        raise found.lacks("tag column or key")
    schemas = [
        replace(schema, tag=tag, pred=None, pos=schema.pos or _find_pos(found, tag)) for tag in tags
    ]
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


def _find_pos(found: Survey, tag: Field) -> Field | None:
    fields, token = found.schema.fields, found.schema.token
    if not token or not found.guesses_pos:
        return None
    later = [f for f in fields[token.index + 1 :] if f not in (tag, found.schema.group)]
    if found.schema.id and len(fields) >= CONLLU_WIDTH:
        later.sort(key=lambda f: f.index != _CONLLU_UPOS)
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
            and (column.index < tag.index or all(value.isupper() for _, value in pairs))
        ):
            return column
    return None
