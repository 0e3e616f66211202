"""Which field of a file is the prediction. A system's output often holds a copy of gold too."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import permutations

from benchmark.corpus.detection.survey import Survey
from benchmark.corpus.predictions.lineup import Aligned
from benchmark.corpus.reading.roles import named_for, says
from benchmark.corpus.reading.schema import Field, Schema
from benchmark.problems import BenchError

_Likeness = tuple[float, float]
"""F1 against gold without types, which may be named otherwise, and with them."""
_NEARLY_GOLD = 0.9, 0.0
"""From here on, a field may be another version of gold."""


def pair_schema(found: Survey) -> Schema:
    """The schema of one file that holds both gold and predicted tags."""
    found, schema = _with_twin(found), found.schema
    fields = found.clear
    if len(fields) < 2:
        fields = sorted({*fields, *found.fallback}, key=lambda f: f.index)
    predicted = _named(schema, [f for f in fields if f is not schema.tag])
    rest = [f for f in fields if f not in predicted]
    gold = [schema.tag] if schema.tag else [f for f in rest if says("gold", f.name)]
    not_predicted = gold or _usually_gold(rest)
    gold = not_predicted or rest
    predicted = predicted or [f for f in rest if f not in not_predicted]
    if len(gold) == len(predicted) == 1 and gold != predicted and (schema.token or schema.text):
        return replace(schema, tag=gold[0], pred=predicted[0])
    fields = list(dict.fromkeys(fields + found.unclear))
    if len(fields) < 2 or not (schema.token or schema.text):
        raise found.lacks("pair of gold and predicted tags")
    pairs = (f"tag={a.label},pred={b.label}" for a, b in permutations(fields, 2))
    raise found.refusal("several fields may be gold and predicted", fields, pairs)


def read_prediction(
    found: Survey, read: Callable[[Schema], Aligned], gold_columns: str | None = None
) -> tuple[Aligned, str]:
    """The one field that is not gold, as `read` gives it, and the `--columns` that chooses it."""
    found = _with_twin(found)
    fields = found.clear or found.fallback
    if not fields:
        raise found.lacks("tag column or key")
    schema = replace(found.schema, has_rivals=len(fields) > 1)
    offered = sorted({*fields, *found.unclear}, key=lambda f: f.index)
    choices = {f: ",".join(filter(None, [gold_columns, f"pred={f.label}"])) for f in offered}
    named = _named(schema, fields)
    fields = named or [f for f in fields if not says("gold", f.name)] or fields
    unclear = [f for f in found.unclear if f not in fields and not named]
    read_field = cache(lambda field: read(replace(schema, pred=field)))
    if len(fields) > 1 or unclear:
        readings = {}
        for field in fields:
            with suppress(BenchError):  # Raised again if this field is chosen.
                readings[field] = read_field(field)
        likeness = {f: _likeness(reading) for f, reading in readings.items()}
        spans = [reading.spans for reading in readings.values()]
        all_agree = spans == spans[:1] * len(fields)
        fields = fields[-1:] if all_agree else named or _not_gold(fields, likeness)
        # What looks like gold is not scored while another field may be the real prediction.
        if len(fields) != 1 or (unclear and fields[0] in _closest(likeness)):
            raise found.refusal("several fields may be the prediction", offered, choices.values())
    return read_field(fields[0]), choices[fields[0]]


def _with_twin(found: Survey) -> Survey:
    """Our exports hold their entities in two forms, which count as one field."""
    by_name = {f.name: f for f in found.schema.fields}
    tags, twin = by_name.get("ner_tags"), by_name.get("entities")
    if found.schema.pred or not tags or not twin or set(found.clear) - {twin} != {tags}:
        return found
    unclear = [f for f in found.unclear if f is not twin]
    return replace(found, schema=replace(found.schema, twin=twin), clear=[tags], unclear=unclear)


def _named(schema: Schema, fields: list[Field]) -> list[Field]:
    return [schema.pred] if schema.pred else [f for f in fields if says("predicted", f.name)]


def _usually_gold(fields: list[Field]) -> list[Field]:
    """By a name such as `ner_tags`, or as in conlleval's `token gold predicted`."""
    if len(fields) == 2 and all(f.name.isdecimal() for f in fields):
        return fields[:1]
    return named_for("tag", fields)


def _not_gold(fields: list[Field], likeness: Mapping[Field, _Likeness]) -> list[Field]:
    copies = [f for f in likeness if likeness[f] == (1, 1)]
    # Another version of gold is known by its name or place, unless its content speaks against it.
    versions = [f for f in _usually_gold(fields) if f not in likeness or f in _closest(likeness)]
    return [f for f in fields if f not in (copies or versions)]


def _closest(likeness: Mapping[Field, _Likeness]) -> list[Field]:
    return [f for f in likeness if likeness[f] == max(_NEARLY_GOLD, *likeness.values())]


def _likeness(aligned: Aligned) -> _Likeness:
    ours, theirs = (
        {(n, span.start, span.end): span.type for n, s in enumerate(side) for span in s.spans}
        for side in (aligned.gold, aligned.predicted)
    )
    total = len(ours) + len(theirs)
    if not total:
        return 1, 1
    return 2 * len(ours.keys() & theirs) / total, 2 * len(ours.items() & theirs.items()) / total
