"""Rules by which an adapter mends its corpus's own oddities. `bench check` counts what each did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from benchmark.corpus.reading.columns import ParsedFile
from benchmark.corpus.types import Note

TaggedToken = tuple[str, str]
"""A token and its tag, as the file spells them."""


@dataclass(frozen=True)
class Mend:
    rule: str
    """What it does, as `bench check` says it."""
    apply: Callable[[list[TaggedToken]], list[TaggedToken]]
    """From the rows of one sentence to as many mended ones."""


def of_tags(rule: str, mend_tag: Callable[[str], str]) -> Mend:
    """A rule that looks at each tag alone."""
    return Mend(rule, lambda rows: [(token, mend_tag(tag)) for token, tag in rows])


def mended(parsed: ParsedFile, mends: Sequence[Mend]) -> ParsedFile:
    """The file after each rule in turn, with a note that counts the rows that the rule changed."""
    if not mends:
        return parsed
    (tags,) = parsed.layers
    rows = list(zip(parsed.tokens.expand(), tags.expand(), strict=True))
    notes = list(parsed.notes)
    changes: dict[int, TaggedToken] = {}
    for mend in mends:
        changed = []
        for start, end in parsed.bounds:
            old = rows[start:end]
            if (new := mend.apply(old)) != old:
                changed += [start + at for at in range(len(old)) if new[at] != old[at]]
                rows[start:end] = new
        if changed:
            notes.append(Note.at("mended", tags.place(changed[0]), mend.rule, len(changed)))
            changes |= {position: rows[position] for position in changed}
    return replace(
        parsed,
        tokens=parsed.tokens.changed({at: token for at, (token, _) in changes.items()}),
        layers=[tags.changed({at: tag for at, (_, tag) in changes.items()})],
        notes=notes,
    )
