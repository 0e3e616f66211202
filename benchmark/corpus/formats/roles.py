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


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`Sentence #`, `ner_tags` and `CONLL:NER` become `sentence`, `nertags` and `ner`."""
    return re.sub(r"[\W_]", "", nfc(name).rstrip(": ").rpartition(":")[2].casefold())


def names_for(role: str, names: Sequence[str]) -> list[str]:
    """Those of `names` that suggest the role, the likeliest first."""
    ranks = _RANKS[role]
    return sorted((n for n in names if plain_name(n) in ranks), key=lambda n: ranks[plain_name(n)])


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


def roles_from_header(columns: str, header: Sequence[str]) -> Roles | None:
    """The roles that `--columns` gives, if it is made of this header's names."""
    pairs = [item.rpartition("=")[::2] for item in column_items(columns) if item != "_"]
    indexes = [index for _, name in pairs if (index := column_named(name, header)) is not None]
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
    kept = found if any(role for role, _ in pairs) else found.keys() & {"sentence", "id"}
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
