"""Which columns hold the token, the tags, POS and the sentence breaks."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from benchmark.corpus.formats.body import Body
from benchmark.corpus.formats.options import Layer, ReadOptions
from benchmark.corpus.formats.roles import (
    Roles,
    column_items,
    column_named,
    is_positional,
    roles_by_name,
    roles_from_header,
    roles_in_order,
)
from benchmark.corpus.formats.tags import INTEGER_TAG, PLACEHOLDERS, holds_chunks, holds_tags
from benchmark.corpus.formats.text import quoted
from benchmark.problems import BenchError

_NUMBERING = re.compile(r"(sent(ence)?\W*|s)?\d+([-.]\d+)?|", re.IGNORECASE)
_SCORE = re.compile(r"-?\d*[.,]\d+(e-?\d+)?")
_MOST_POS_TAGS = 300
CONLLU_WIDTH = 10
_CONLLU_UPOS = 3


@dataclass(frozen=True)
class Layout:
    width: int
    token: int
    tags: list[int]
    pos: int | None
    sentence: int | None
    numbering: list[int]
    """Columns that may number tokens, sentences or only rows."""
    group: int | None

    @property
    def breaks(self) -> list[int]:
        """The columns that may show where a sentence starts."""
        return self.numbering if self.sentence is None else [self.sentence]


def find_layout(body: Body, options: ReadOptions, layer: Layer) -> Layout:
    roles, width, complete = _stated_roles(body, options.columns, layer)
    if layer == "predicted" and complete and "pred" not in roles:
        # The option describes gold, and a system may put its tags where gold has POS.
        roles.pop("pos", None)
        complete = False
    group = roles.get("group")
    if options.group and group is None:
        group = column_named(options.group, body.header)
        if group is None and options.group.isdecimal() and 0 < int(options.group) <= width:
            group = int(options.group) - 1
    if layer == "pos":
        return Layout(width, 0, [], width - 1, None, [], None)
    taken = {*roles.values(), group}
    columns = [column for column in range(width) if column != group]
    tagged = [column for column in columns if holds_tags(body.sampled(column))]
    token = roles.get("token")
    if token is None:
        token = _find_token(body, [column for column in columns if column not in taken], tagged)
    numbering = [
        column
        for column in columns
        if column == roles.get("id")
        or (column < token and column not in taken and _numbers(body, column))
    ]
    unusable = {token, *numbering, roles.get("pos"), roles.get("sentence")}
    tagged = [column for column in tagged if column not in unusable]
    if (
        complete
        and layer != "predicted"
        and "tag" in roles
        and (layer == "gold" or "pred" in roles)
    ):
        tagged = []
    if layer in ("predicted", "both") and tagged and "pred" not in roles and not complete:
        tagged += _unclear_predictions(
            body, [c for c in columns if c > tagged[-1] and c not in taken]
        )
    tags = _choose_tags(body, roles, tagged, layer, numbered=bool(numbering), width=width)
    pos = roles.get("pos")
    if pos is None and not complete and not roles_by_name(body.header):
        free = [c for c in columns if c > token and c not in {*taken, *tagged, *tags}]
        conllu = numbering and width >= CONLLU_WIDTH and _CONLLU_UPOS in free
        pos = _find_pos(body, token, tags[-1], [_CONLLU_UPOS, *free] if conllu else free)
    return Layout(width, token, tags, pos, roles.get("sentence"), numbering, group)


def _stated_roles(body: Body, columns: str | None, layer: Layer) -> tuple[Roles, int, bool]:
    """Roles from `--columns` or the header, the width, and whether the user gave them."""
    width = max(body.width, len(body.header))
    if columns:
        named = roles_from_header(columns, body.header)
        if named is not None:
            return named, width, True
        count = len(column_items(columns))
        # In a table the last columns may be blank in most rows.
        fits = count == width or (
            body.grid.kind != "spaces" and count == max(map(len, body.data.values()))
        )
        if fits and (is_positional(columns) or not body.header):
            return roles_in_order(columns), count, True
        # The option describes the gold file, and a system may write other columns.
        if layer != "predicted":
            found = f"the columns {', '.join(body.header)}" if body.header else f"{width} columns"
            place = body.place(next(iter(body.data)))
            raise BenchError(f"{place}: --columns {columns} does not fit {found}.")
    return roles_by_name(body.header), width, False


def _numbers(body: Body, column: int) -> bool:
    values = body.sampled(column)
    return any(values) and (
        all(map(_NUMBERING.fullmatch, values))
        or (all(re.search(r"\d|^$", value) for value in values) and _repeats(body, column, 1))
    )


def _repeats(body: Body, column: int, least: int) -> bool:
    """Whether most rows repeat the row above, as ids of sentences do and tokens do not."""
    rows = [body.data.get(index, ()) for index in body.grid.order[:500]]
    cells = [row[column] for row in rows if column < len(row)]
    repeats = sum(after in (before, "") for before, after in pairwise(cells))
    return repeats >= least and 2 * repeats >= len(cells) - 1 and len(set(body.sampled(column))) > 1


def _find_token(body: Body, columns: Sequence[int], tagged: Sequence[int]) -> int:
    if not columns:
        raise _no_tags(body, "token")
    words = [c for c in columns if c not in tagged and any(body.sampled(c))]
    if columns[0] in tagged and set(tagged) - {columns[0]} and not _numbers(body, columns[0]):
        return columns[0]
    # The last column is the tag's unless another is.
    candidates = words if tagged else words[:-1]
    fallback = candidates[-1] if candidates else columns[0]
    if len(body.data) == 1:
        return next((c for c in candidates if body.sampled(c) != ["1"]), fallback)
    words = [c for c in candidates if not _numbers(body, c) and not _repeats(body, c, 30)]
    return words[0] if words else fallback


def _choose_tags(
    body: Body, roles: Roles, tagged: list[int], layer: Layer, *, numbered: bool, width: int
) -> list[int]:
    named = [roles[role] for role in ("tag", "pred") if role in roles]
    if layer == "gold" and named:
        return named[:1]
    if "pred" in roles and (layer == "predicted" or len(named) == 2):
        return named[-1:] if layer == "predicted" else named
    tagged = sorted({*tagged, *named})
    if layer == "both":
        # With only one entity column, the one before it is CoNLL-2003's chunks, not gold.
        chunks = [holds_chunks(body.sampled(column)) for column in tagged[-2:]]
        if len(tagged) < 2 or chunks == [True, False]:
            raise _no_tags(body, "gold and predicted")
        pair = tagged[-2:]
        return pair[::-1] if pair[0] == roles.get("pred") or pair[1] == roles.get("tag") else pair
    tagged = [c for c in tagged if not holds_chunks(body.sampled(c))] or tagged
    if not tagged:
        return [_untold_tags(body, width)]
    if layer == "predicted":
        return tagged[-1:]
    # Universal NER and GermEval number their tokens, and put other layers after the main one.
    if numbered and width < CONLLU_WIDTH:
        return tagged[:1]
    tagged = [
        c for c in tagged if {row[c] for row in body.data.values() if c < len(row)} - {"O"}
    ] or tagged
    if len(tagged) > 1:
        numbers = " and ".join(str(column + 1) for column in tagged)
        raise BenchError(
            f"{body.place(next(iter(body.data)))}: columns {numbers} all hold tags. "
            "Choose one with --columns, such as token,tag,_."
        )
    return tagged


def _unclear_predictions(body: Body, later: Sequence[int]) -> list[int]:
    """A last column of odd tags must not be passed over for the copy of gold before it."""
    if not later or set(body.sampled(later[0])) <= PLACEHOLDERS:
        return []
    values = body.sampled(later[-1])
    commonest, count = Counter(values).most_common(1)[0]
    if commonest in PLACEHOLDERS or _SCORE.fullmatch(commonest):
        return []
    if INTEGER_TAG.fullmatch(commonest):
        # Offsets vary from row to row, whereas most tags are the number of O.
        return [later[-1]] if 2 * count >= len(values) else []
    raise BenchError(
        f"{body.place(next(iter(body.data)), later[-1])}: the last column holds "
        f"{quoted(commonest)}, which is no tag. Name the predicted column with --columns, "
        "such as token,pred,_."
    )


def _untold_tags(body: Body, width: int) -> int:
    """The last column, when it may hold tags that are mostly not O."""
    values = set(body.sampled(width - 1))
    if width > 1 and (
        values & {"O", "o"}
        or all(map(INTEGER_TAG.fullmatch, values))
        or any(re.search(r"(^|[=|])[BIS][-_]\w|[-_]B$|^(PER|LOC|ORG)", value) for value in values)
    ):
        return width - 1
    raise _no_tags(body, "tag")


def _no_tags(body: Body, what: str) -> BenchError:
    index, row = next(iter(body.data.items()))
    return BenchError(
        f"{body.place(index)}: found no {what} column{'s' * (' ' in what)} in rows like "
        f"{quoted(' '.join(row))}. Each row needs a token and a tag such as O or B-PER; "
        "--columns names them."
    )


def _find_pos(body: Body, token: int, tag: int, columns: Sequence[int]) -> int | None:
    tokens = body.sampled(token)
    for column in columns:
        values = body.sampled(column)
        pairs = [
            (word, value)
            for word, value in zip(tokens, values, strict=True)
            if any(map(str.isalpha, value))
        ]
        lemmas = sum(word.casefold() == value.casefold() for word, value in pairs)
        if (
            2 * len(pairs) >= sum(value not in PLACEHOLDERS for value in values)
            and 2 * len(pairs) >= len(values) // 2
            and 3 * lemmas < len(pairs)
            and len(set(values)) <= _MOST_POS_TAGS
            and not holds_chunks(values)
            and (column < tag or all(value.isupper() for _, value in pairs))
        ):
            return column
    return None
