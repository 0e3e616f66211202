"""Raw text, less the sentences that would be of no use to annotate."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from pathlib import Path

from benchmark.corpus.tagging import TextForm, Untagged, stream_untagged
from benchmark.corpus.text.sameness import letters_only
from benchmark.corpus.text.tokens import Tokenizer
from benchmark.corpus.types import Sentence, Unit
from benchmark.experiments.preparation.gate import Gate
from benchmark.models.tokenizer.model import CorpusTokenizer

# So many tokens in a row seldom recur by chance.
_RUN: dict[Unit, int] = {"token": 3, "character": 6}
_REPEATED_SHARE = 0.5


@dataclass(frozen=True)
class Pool:
    lines: list[Untagged]
    skipped: dict[str, int]
    """How many were left out, by the reason."""


def pool_of(text: Path, form: TextForm, encoding: str | None, gate: Gate) -> Pool:
    """The file's sentences, cut into tokens as the labelled ones are."""
    labelled = gate.trains[0]
    tokenizer = CorpusTokenizer.learn(labelled, gate.unit) if labelled else Tokenizer(gate.unit)
    lines = list(chain.from_iterable(stream_untagged(text, tokenizer, form, encoding)))
    known = set(letters_only(labelled))
    skipped = dict.fromkeys(["without_words", "labelled", "repeated", "dev_or_test"], 0)
    new: dict[str, Untagged] = {}
    for line, letters in zip(lines, letters_only([line.sentence for line in lines]), strict=True):
        if not letters:
            skipped["without_words"] += 1
        elif letters in known:
            skipped["labelled"] += 1
        elif new.setdefault(letters, line) is not line:
            skipped["repeated"] += 1
    usable = list(compress(new.values(), gate.is_apart([line.sentence for line in new.values()])))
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
