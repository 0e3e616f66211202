"""What a column or JSON key is for, by its name or by `--columns`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from benchmark.corpus.reading.schema import Field, WantedTags
from benchmark.corpus.text.tokens import nfc
from benchmark.corpus.types import Place
from benchmark.problems import BenchError, unknown

Roles = dict[str, int]

# The earlier name wins, so `word,tag,ner` has its entities in `ner`.
_NAMES = {
    "token": "token tokens tokenizedtext word words form orth char chars character characters text "
    "content sentence sentences data 字 词",
    "pred": "pred preds predicted prediction predictions predtag predtags predlabel predlabels "
    "predictedtag predictedtags predictedlabel predictedlabels prednertags predictednertags "
    "predictedentities predentities ypred",
    "tag": "gold goldtag goldtags goldlabel goldlabels true truetag truetags truelabel truelabels "
    "ytrue nertags nertag ner ne netag netags nerlabel nerlabels namedentity entitytag bio biotag "
    "biotags iob iobtag iob2 tags tag labels label entities entity ents spans annotations "
    "annotation 标签",
    "pos": "pos upos postag postags upostag partofspeech xpos 词性",
    "sentence": "sentenceid sentid sentence sent sentenceno sentno sentencenumber sentencenum "
    "sentnum sentenceidx sentenceindex sentidx sid",
    "id": "id",
}
_RANKS = {
    role: {name: rank for rank, name in enumerate(names.split())} for role, names in _NAMES.items()
}
_ROLE_OF = {name: role for role, names in _RANKS.items() for name in names} | {"group": "group"}
_SKIPPED = {"", "chunk", "lemma", "index"}

# What a name that is not listed above may still say, matched against its words.
Hint = Literal["gold", "predicted", "output", "no entities", "document"]
_HINTS: dict[Hint, str] = {
    # Unlike `ner_tags` or `label`, which systems also call their output.
    "gold": r"^(?!.*pred).*\b(gold|y?true|(ground)?truth|(reference|ref|expected|actual)\b)",
    "predicted": "pred(?!icate)",
    "output": "pred|output|propos|hypoth|guess|respons|answer|completion",
    "no entities": r"\b(chunk|[ux]?pos|postag|lemma|lang|language|offset|mask|score|conf|prob|"
    r"confidence|probabilitie|relation|comment|draft)s?\b|(token|word)s?$|(token|word|input).* ids",
    "document": r"^((new ?)?doc(ument)? ?(id|no|num|number|name|key|index|start)?|article ?id)$",
}


class UnfitColumns(BenchError):
    """`--columns` names columns that a file lacks."""


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`Sentence #`, `ner_tags` and `CONLL:NER` become `sentence`, `nertags` and `ner`."""
    return re.sub(r"[\W_]", "", nfc(name).rstrip(": ").rpartition(":")[2].casefold())


def names_for(role: str, names: Sequence[str]) -> list[str]:
    """Those of `names` that suggest the role, the likeliest first."""
    ranks = _RANKS[role]
    return sorted((n for n in names if plain_name(n) in ranks), key=lambda n: ranks[plain_name(n)])


def named_for(role: str, fields: Sequence[Field]) -> list[Field]:
    names = names_for(role, [field.name for field in fields])
    return sorted((f for f in fields if f.name in names), key=lambda f: names.index(f.name))


def says(hint: Hint, name: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return bool(re.search(_HINTS[hint], " ".join(words).lower()))


def roles_by_name(header: Sequence[str]) -> Roles:
    roles: Roles = {}
    for role in _RANKS:
        free = [
            i for name in names_for(role, header) if (i := header.index(name)) not in roles.values()
        ]
        if free:
            roles[role] = free[0]
    return roles


def column_named(name: str, header: Sequence[str], width: int = 0) -> int | None:
    """The column with this name, or else with this number up to `width`."""
    exact, plain = [nfc(cell.strip()) for cell in header], list(map(plain_name, header))
    if nfc(name) in exact:
        return exact.index(nfc(name))
    if plain_name(name) and plain_name(name) in plain:
        return plain.index(plain_name(name))
    return int(name) - 1 if name.isdecimal() and 0 < int(name) <= width else None


def column_label(index: int, header: Sequence[str]) -> str:
    """What `--columns` calls a column: its name if that finds it, or else its number."""
    name = header[index].strip() if index < len(header) else ""
    usable = re.fullmatch(r"[^,=]+", name) and name.isprintable()
    return name if usable and column_named(name, header) == index else str(index + 1)


def _items(columns: str) -> list[str]:
    return [item.strip() for item in columns.split(",")]


def _chooses_prediction(item: str) -> bool:
    return "=" in item and says("predicted", item.partition("=")[0])


def names_prediction(columns: str | None) -> bool:
    """Whether `--columns` says where a prediction stands."""
    return any(says("predicted", item.partition("=")[0]) for item in _items(columns or ""))


def of_gold(columns: str | None) -> str | None:
    """The part of `--columns` that describes the gold file, where predictions have their own."""
    items = _items(columns or "")
    roles = [_ROLE_OF.get(plain_name(item.partition("=")[0])) for item in items]
    rest = ",".join(item for item in items if not _chooses_prediction(item))
    if "pred" in roles and "tag" not in roles and ("=" in rest or _is_positional(rest)):
        return None
    return rest or None


def stated_roles(
    columns: str | None, header: Sequence[str], width: int, wanted: WantedTags, place: Place
) -> Roles:
    """The roles that `--columns` gives. JSON keys have no order, and so a `width` of 0."""
    if not columns:
        return {}
    count = max(len(header), width)
    roles = roles_from_header(columns, header, count)
    in_order = _is_positional(columns) or (not header and "=" not in columns)
    if roles is None and in_order and len(_items(columns)) == width:
        roles = _roles_in_order(columns)
    if roles is None and wanted == "predicted":
        # The option may describe gold alone, but what it says of the prediction must fit.
        if own := ",".join(filter(_chooses_prediction, _items(columns))):
            roles = roles_from_header(own, header, count)
        elif of_gold(columns):
            roles = {}
    elif roles is None and in_order and not width:
        roles = {}
    if roles is None:
        found = ", ".join(header) or f"{width} columns"
        raise UnfitColumns(f"{place}: --columns {columns} does not fit {found}.")
    return roles


def roles_from_header(columns: str, header: Sequence[str], width: int = 0) -> Roles | None:
    """The roles that `--columns` gives by this header's names, or by numbers up to `width`."""
    pairs = [item.rpartition("=")[::2] for item in _items(columns) if item != "_"]
    indexes = [at for _, name in pairs if (at := column_named(name, header, width)) is not None]
    if len(indexes) < len(pairs) or not pairs:
        return None
    given = {_role(role): index for (role, _), index in zip(pairs, indexes, strict=True) if role}
    if not given:
        names = [name for _, name in pairs]
        given = {role: indexes[at] for role, at in roles_by_name(names).items()}
        rest = [index for index in indexes if index not in given.values()]
        if rest and "token" not in given:
            given["token"] = rest.pop(0)
        if rest and "tag" not in given:
            given["tag"] = rest.pop()
        if rest and len(names) == 3:
            given.setdefault("pos", rest[0])
    return given


def _roles_in_order(columns: str) -> Roles:
    roles: Roles = {}
    for index, item in enumerate(_items(columns)):
        if plain_name(item) in _SKIPPED:
            continue
        role = _role(item)
        if role == "tag" and "tag" in roles:
            role = "pred"
        if role in roles:
            raise BenchError(f"--columns {columns} names two {role} columns. Use _ to skip one.")
        roles[role] = index
    if "token" not in roles:
        raise BenchError(f"--columns {columns} names no token column. Try token,pos,_,tag.")
    return roles


def _is_positional(columns: str) -> bool:
    known = _ROLE_OF.keys() | _SKIPPED
    return "=" not in columns and all(plain_name(item) in known for item in _items(columns))


def _role(name: str) -> str:
    if plain_name(name) not in _ROLE_OF:
        raise unknown("--columns role", name, [*_RANKS, "group", "_"])
    return _ROLE_OF[plain_name(name)]
