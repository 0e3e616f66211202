"""Which columns hold the token, the tags, POS and the sentence breaks."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from benchmark.corpus.formats.body import Body
from benchmark.corpus.formats.options import Layer, ReadOptions
from benchmark.corpus.formats.prediction import Candidate, Candidates, choose_pair, may_be_output
from benchmark.corpus.formats.roles import (
    Roles,
    column_items,
    column_label,
    column_named,
    is_positional,
    predicted_roles,
    roles_by_name,
    roles_from_header,
    roles_in_order,
    says_document,
    says_gold,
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
    candidates: Candidates | None = None
    """Set where a prediction is looked for."""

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
    candidates = None
    if layer == "gold":
        tags = _gold_tags(body, roles, tagged, complete, numbered=bool(numbering), width=width)
    else:
        stated = roles if complete else {}
        later = [c for c in columns if c > token and c not in unusable]
        candidates = _candidates(body, roles, stated, tagged, later, layer, options)
        tags = [c.index for c in (choose_pair(candidates) if layer == "both" else candidates.clear)]
    pos = roles.get("pos")
    if pos is None and not complete and not roles_by_name(body.header):
        free = [c for c in columns if c > token and c not in {*taken, *tagged, *tags}]
        conllu = numbering and width >= CONLLU_WIDTH and _CONLLU_UPOS in free
        pos = _find_pos(body, token, tags[-1], [_CONLLU_UPOS, *free] if conllu else free)
    return Layout(width, token, tags, pos, roles.get("sentence"), numbering, group, candidates)


def _stated_roles(body: Body, columns: str | None, layer: Layer) -> tuple[Roles, int, bool]:
    """Roles from `--columns` or the header, the width, and whether the user gave them."""
    width = max(body.width, len(body.header))
    if columns:
        named = roles_from_header(columns, body.header, width)
        if named is not None:
            return named, width, True
        count = len(column_items(columns))
        # In a table the last columns may be blank in most rows.
        fits = count == width or (
            body.grid.kind != "spaces" and count == max(map(len, body.data.values()))
        )
        if fits and "=" not in columns and (is_positional(columns) or not body.header):
            return roles_in_order(columns), count, True
        place = body.place(next(iter(body.data)))
        if layer != "predicted":
            found = f"the columns {', '.join(body.header)}" if body.header else f"{width} columns"
            raise BenchError(f"{place}: --columns {columns} does not fit {found}.")
        # The option describes the gold file, and a system may write other columns.
        if named := predicted_roles(columns, body.header, width, place):
            return named, width, True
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


def _gold_tags(
    body: Body, roles: Roles, tagged: list[int], stated: bool, *, numbered: bool, width: int
) -> list[int]:
    named = [roles[role] for role in ("tag", "pred") if role in roles]
    if not (stated and "tag" in roles):
        gold = [c for c in tagged if c < len(body.header) and says_gold(body.header[c])]
        named = gold if len(gold) == 1 else named
    if named:
        return named[:1]
    tagged = [c for c in tagged if not holds_chunks(body.sampled(c))] or tagged
    if not tagged:
        return [_untold_tags(body, width)]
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


def _candidates(
    body: Body,
    roles: Roles,
    stated: Roles,
    tagged: list[int],
    later: list[int],
    layer: Layer,
    options: ReadOptions,
) -> Candidates:
    """`tagged` columns hold tags, and the `later` ones stand after the token."""
    width = max(body.width, len(body.header), *(index + 1 for index in roles.values()))
    names = [*body.header, *[""] * width]
    clear = {c for c in tagged if not holds_chunks(body.sampled(c))} or set(tagged)
    numbers = {c for c in {*clear, *later} if _holds_numbered_tags(body.sampled(c))}
    # Without --labels, a column of 0 and 1 before the tags is a feature.
    clear = (clear | numbers) - {c for c in numbers if not options.labels and c < width - 1}
    if "pred" in roles:
        clear.add(roles["pred"])
    if len(clear) < (2 if layer == "both" else 1) or (layer == "both" and "tag" in stated):
        clear |= {roles["tag"]} if "tag" in roles else numbers
    clear = clear or {_untold_tags(body, width)}
    unclear = [
        c
        for c in later
        if c not in clear
        and (
            c in numbers
            or may_be_output(names[c])
            or _holds_odd_tags(body.sampled(c), last=c == width - 1)
        )
        and not says_document(names[c])
        and not _SCORE.fullmatch(body.sampled(c)[0])
    ]

    def candidate(c: int) -> Candidate:
        return Candidate(c, names[c], column_label(c, body.header), body.sampled(c)[0])

    return Candidates(
        body.place(next(iter(body.data))),
        list(map(candidate, sorted(clear))),
        list(map(candidate, unclear)),
        stated.get("tag"),
        stated.get("pred"),
    )


def _holds_numbered_tags(values: Sequence[str]) -> bool:
    """Offsets vary from row to row, whereas most tags are the number of O."""
    count = max(Counter(values).values())
    return all(map(INTEGER_TAG.fullmatch, values)) and 2 * count >= len(values)


def _holds_odd_tags(values: Sequence[str], *, last: bool) -> bool:
    """Types among blanks, or any words where systems append their output."""
    commonest = Counter(values).most_common(1)[0][0]
    if commonest in PLACEHOLDERS:
        filled = set(values) - PLACEHOLDERS
        return bool(filled) and all(map(str.isupper, filled))
    return last and not INTEGER_TAG.fullmatch(commonest)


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
