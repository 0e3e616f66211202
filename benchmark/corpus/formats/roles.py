"""What a column or JSON key is for, by its name or by `--columns`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from benchmark.corpus.tokenize import nfc
from benchmark.problems import BenchError, unknown

Roles = dict[str, int]

# The earlier name wins, so `word,tag,ner` has its entities in `ner`.
_NAMES = {
    "token": "token tokens word words form char chars character characters text content sentence "
    "sentences data 字 词",
    "pred": "pred preds predicted prediction predictions predtag predtags predlabel predlabels "
    "predictedtag predictedtags predictedlabel predictedlabels prednertags predictednertags "
    "predictedentities predentities ypred",
    "tag": "gold goldtag goldtags goldlabel goldlabels true truetag truetags truelabel truelabels "
    "ytrue nertags nertag ner ne netag netags nerlabel nerlabels namedentity entitytag bio biotag "
    "biotags iob iobtag iob2 tags tag labels label entities entity spans annotations annotation "
    "标签",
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
_GOLD_WORDS = {"gold", "golden", "true", "truth", "reference", "ref", "expected", "actual"}
_DOCUMENT = re.compile(
    r"(new)?doc(ument)?(id|no|num|number|name|key|idx|index)?|docstart|articleid"
)


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`Sentence #`, `ner_tags` and `CONLL:NER` become `sentence`, `nertags` and `ner`."""
    return re.sub(r"[\W_]", "", nfc(name).rstrip(": ").rpartition(":")[2].casefold())


def names_for(role: str, names: Sequence[str]) -> list[str]:
    """Those of `names` that suggest the role, the likeliest first."""
    ranks = _RANKS[role]
    return sorted((n for n in names if plain_name(n) in ranks), key=lambda n: ranks[plain_name(n)])


def words_of(name: str) -> list[str]:
    """`goldTags` and `gold_tags` both give `gold` and `tags`."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def says_predicted(name: str) -> bool:
    return bool(re.search("pred(?!icate)", plain_name(name)))


def says_gold(name: str) -> bool:
    """Unlike `ner_tags` or `label`, which systems also call their output."""
    plain = plain_name(name)
    return not says_predicted(name) and (
        plain.startswith(("gold", "true", "ytrue", "groundtruth"))
        or not _GOLD_WORDS.isdisjoint(words_of(name))
    )


def says_document(name: str) -> bool:
    return bool(_DOCUMENT.fullmatch(plain_name(name)))


def column_label(index: int, header: Sequence[str]) -> str:
    """What --columns calls a column: its name if that finds it, or else its number."""
    name = header[index].strip() if index < len(header) else ""
    usable = re.fullmatch(r"[^,=]+", name) and name.isprintable()
    return name if usable and column_named(name, header) == index else str(index + 1)


def of_gold(columns: str | None) -> str | None:
    """The part of --columns that describes the gold file, where predictions have their own."""
    items = column_items(columns or "")
    roles = [_ROLE_OF.get(plain_name(item.partition("=")[0])) for item in items]
    kept = [
        item for item, role in zip(items, roles, strict=True) if role != "pred" or "=" not in item
    ]
    rest = ",".join(kept)
    if "pred" in roles and "tag" not in roles and ("=" in rest or is_positional(rest)):
        return None
    return rest or None


def predicted_roles(columns: str, header: Sequence[str], width: int, place: str) -> Roles:
    """Where --columns does not fit a system's file, what it says of the prediction still must."""
    own = [
        item
        for item in column_items(columns)
        if "=" in item and says_predicted(item.partition("=")[0])
    ]
    roles = roles_from_header(",".join(own), header, width) if own else {}
    if roles is None or not (own or of_gold(columns)):
        found = ", ".join(header) or f"{width} columns"
        raise BenchError(f"{place}: --columns {columns} does not fit {found}.")
    return roles


def roles_by_name(header: Sequence[str]) -> Roles:
    roles: Roles = {}
    for role in _RANKS:
        free = [
            i for name in names_for(role, header) if (i := header.index(name)) not in roles.values()
        ]
        if free:
            roles[role] = free[0]
    return roles


def column_named(name: str, header: Sequence[str]) -> int | None:
    exact = [nfc(cell.strip()) for cell in header]
    if nfc(name) in exact:
        return exact.index(nfc(name))
    names = list(map(plain_name, header))
    return names.index(plain_name(name)) if plain_name(name) in set(names) - {""} else None


def column_items(columns: str) -> list[str]:
    return [item.strip() for item in columns.split(",")]


def roles_from_header(columns: str, header: Sequence[str], width: int = 0) -> Roles | None:
    """The roles that `--columns` gives by this header's names, or by numbers up to `width`."""
    pairs = [item.rpartition("=")[::2] for item in column_items(columns) if item != "_"]
    numbers = {str(index + 1): index for index in range(width)}
    named = [column_named(name, header) for _, name in pairs]
    named = [
        numbers.get(name) if role and at is None else at
        for (role, name), at in zip(pairs, named, strict=True)
    ]
    indexes = [index for index in named if index is not None]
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
    found = roles_by_name(header)
    # Naming columns one by one leaves POS out, but must not lose the sentence breaks.
    kept = (
        found.keys() - {"pred"}
        if any(role for role, _ in pairs)
        else found.keys() & {"sentence", "id"}
    )
    if "pred" in given:
        kept -= {"tag"}
    return {role: found[role] for role in kept if found[role] not in given.values()} | given


def roles_in_order(columns: str) -> Roles:
    roles: Roles = {}
    for index, item in enumerate(column_items(columns)):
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


def is_positional(columns: str) -> bool:
    known = _ROLE_OF.keys() | _SKIPPED
    return "=" not in columns and all(plain_name(item) in known for item in column_items(columns))


def _role(name: str) -> str:
    if plain_name(name) not in _ROLE_OF:
        raise unknown("--columns role", name, [*_RANKS, "group", "_"])
    return _ROLE_OF[plain_name(name)]
