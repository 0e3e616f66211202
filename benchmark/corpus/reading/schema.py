"""What a user can tell the readers, and what detection decides about a file."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from benchmark.corpus.types import Unit

WantedTags = Literal["gold", "predicted", "both"]
"""The tags that a caller wants of a file: the corpus's own, a system's, or one of each."""
FieldKind = Literal["tags", "chunks", "integer tags", "mentions", "words", "empty", "other"]
Break = Literal["change", "restart"]
Counting = Literal["characters", "utf-16", "graphemes", "tokens"]


@dataclass(frozen=True)
class ReadOptions:
    """Everything is found from the file unless it is given here."""

    columns: str | None = None
    """Roles in order (`token,pos,_,tag`), header names, or both (`token=Word,tag=NE`)."""
    encoding: str | None = None
    sheet: str | None = None
    labels: str | None = None
    """The names of integer tags, from 0: a comma-separated list, or a file of them."""
    unit: Unit | None = None
    group: str | None = None
    """The column, key or comment that names each sentence's document."""
    offsets: Counting | None = None
    """What the offsets of entities count."""


DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class Field:
    """A column of a table, or a key of JSON objects."""

    index: int
    name: str
    """Its number from 1, in a file without a header."""
    label: str
    """What `--columns` calls it."""
    kind: FieldKind
    sample: Sequence[str]
    """Some of its cells, or of the items in its lists."""
    example: object


@dataclass(frozen=True)
class Schema:
    """What each field of a file is for."""

    fields: Sequence[Field]
    token: Field | None = None
    text: Field | None = None
    """A whole sentence as one string."""
    pos: Field | None = None
    tag: Field | None = None
    pred: Field | None = None
    twin: Field | None = None
    """Entities that must agree with `pred`, because either may be the prediction."""
    has_rivals: bool = False
    """Other fields hold entities too, so none may stand in where `pred` is missing."""
    sentence: Field | None = None
    id: Field | None = None
    breaks: Mapping[Field, Break] = field(default_factory=dict)
    """Columns that end a sentence where their value changes, or their count restarts."""
    group: Field | str | None = None
    """The field, or the key of the comments, that names documents."""
    group_asked: bool = False
    """Without `--group`, one document alone counts as none."""
    pos_asked: bool = False
    telltale: Field | None = None
    """A field that is not taken for POS, because it gives the entities away."""
    offsets: Counting | None = None
    """What offsets count. None leaves it to the entities, which only a whole file can show."""

    @property
    def layers(self) -> list[Field]:
        """The fields whose entities are read; gold comes before predicted."""
        return [layer for layer in (self.tag, self.pred) if layer]

    @property
    def has_mentions(self) -> bool:
        """Whether entities are listed, by offsets or as strings, and not given as tags."""
        return any(f.kind in ("mentions", "empty") for f in self.layers)

    def columns(self) -> str:
        """The value of `--columns` that chooses these fields."""
        in_text = self.has_mentions and self.offsets != "tokens"
        token = self.text if in_text else self.token or self.text
        given = {"id": self.id, "sentence": self.sentence, "token": token}
        given |= {"pos": self.pos, "tag": self.tag, "pred": self.pred}
        roles = {chosen: role for role, chosen in given.items() if chosen}
        if all(f.name == str(f.index + 1) for f in self.fields):
            return ",".join(roles.get(f, "_") for f in self.fields)
        return ",".join(f"{role}={chosen.label}" for chosen, role in roles.items())


def option(name: str, value: str) -> str:
    """An option as it can be pasted into a shell."""
    return f"--{name} {shlex.quote(value)}"
