"""Raw text, less the sentences that would be of no use to annotate."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from benchmark.corpus.formats.untagged import Untagged
from benchmark.corpus.overlap import without_overlap
from benchmark.corpus.sameness import letters_only
from benchmark.corpus.types import Sentence, Unit

# So many tokens in a row seldom recur by chance.
_RUN: dict[Unit, int] = {"token": 3, "character": 6}
_REPEATED_SHARE = 0.5


@dataclass(frozen=True)
class Pool:
    lines: list[Untagged]
    skipped: dict[str, int]
    """How many were left out, by the reason."""


def pool_of(
    lines: Sequence[Untagged],
    labelled: Sequence[Sentence],
    held_out: Sequence[Sentence],
    unit: Unit,
) -> Pool:
    known = set(letters_only(labelled))
    skipped = dict.fromkeys(["without_words", "labelled", "repeated", "dev_or_test"], 0)
    new: dict[str, Untagged] = {}
    for line, text in zip(lines, letters_only([line.sentence for line in lines]), strict=True):
        if not text:
            skipped["without_words"] += 1
        elif text in known:
            skipped["labelled"] += 1
        elif new.setdefault(text, line) is not line:
            skipped["repeated"] += 1
    usable = list(new.values())
    if held_out:
        kept = set(map(id, without_overlap([line.sentence for line in usable], held_out, unit)))
        usable = [line for line in usable if id(line.sentence) in kept]
    skipped["dev_or_test"] = len(new) - len(usable)
    return Pool(usable, skipped)


def near_repeats_last(
    order: Iterable[int], pool: Sequence[Sentence], labelled: Sequence[Sentence], unit: Unit
) -> Iterator[int]:
    """A sentence waits if half of its wording is in labelled ones, or in those before it."""

    def runs(sentence: Sentence) -> set[tuple[str, ...]]:
        words = [token.casefold() for token in sentence.tokens if any(map(str.isalnum, token))]
        return set(zip(*(words[start:] for start in range(_RUN[unit])), strict=False))

    seen = set(chain.from_iterable(map(runs, labelled)))
    waiting = []
    for index in order:
        own = runs(pool[index])
        if own and len(own & seen) >= _REPEATED_SHARE * len(own):
            waiting.append(index)
        else:
            seen |= own
            yield index
    yield from waiting
