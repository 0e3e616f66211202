"""Checking that predictions are of the gold sentences, token for token."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from benchmark.corpus.reading.files import quoted
from benchmark.corpus.text.marks import strip_marks
from benchmark.corpus.text.recutting import split_characters
from benchmark.corpus.types import Note, Place, Sentence, Span
from benchmark.problems import BenchError

_UNREADABLE = re.compile(r"[<\[_]+unk(nown)?[>\]_]+|unk|.+\?.*|\?.+|.*\ufffd.*")


class OtherText(BenchError):
    """Predictions whose tokens line up with gold, but are other words."""


@dataclass(frozen=True)
class Aligned:
    """Gold sentences, and for each the sentence with its predicted spans."""

    gold: Sequence[Sentence]
    predicted: Sequence[Sentence]
    notes: list[Note]
    respelled: int = 0
    unmatched: Sequence[tuple[str, ...]] = ()
    """For each sentence, the types of the predictions that fit no range of its tokens."""

    @property
    def spans(self) -> list[tuple[Span, ...]]:
        return [sentence.spans for sentence in self.predicted]


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """Without what systems change on their way in: case, diacritics and digits."""
    return re.sub(r"\d", "0", strip_marks(text.casefold()))


def unpaired(place: Place, predicted: int, gold: int) -> BenchError:
    return BenchError(
        f"{place}: {predicted} predicted sentences against {gold} in gold. "
        f"The first without a partner is sentence {min(predicted, gold) + 1}."
    )


def other_text(place: Place, sentence: str, written: str, gold: str) -> OtherText:
    return OtherText(
        f"{place}: {sentence} is other text than the gold sentence: {quoted(written)} "
        f"against {quoted(gold)}. Are these predictions for this split and version of the data?"
    )


def line_up(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    name: str,
    by_character: bool,
    gold_name: str | None = None,
    accept_other_text: bool = False,
) -> Aligned:
    """With `by_character`, a pair that is cut into other tokens is compared as characters."""
    gold, predicted = list(gold), list(predicted)
    respelled = 0
    example: Note | None = None
    foreign: list[BenchError] = []

    def label(index: int) -> str:
        where = f" ({gold_name}:{gold[index].line})" if gold_name else ""
        return f"sentence {index + 1}{where}"

    for index, (ours, theirs) in enumerate(zip(gold, predicted, strict=False)):
        if ours.tokens == theirs.tokens:
            continue
        if by_character:
            ours, theirs = gold[index], predicted[index] = _as_characters(ours, theirs)
        place = Place(name, theirs.line)
        if len(ours) != len(theirs):
            raise BenchError(
                f"{place}: {label(index)} has {len(theirs)} tokens in the predictions and "
                f"{len(ours)} in gold. Were they made for another version of the data, or cut "
                "to a maximum length?"
            )
        pairs = [
            pair for pair in zip(theirs.tokens, ours.tokens, strict=True) if pair[0] != pair[1]
        ]
        different = sum(fold(a) != fold(b) and not _UNREADABLE.fullmatch(fold(a)) for a, b in pairs)
        if 2 * different > len(ours) and not accept_other_text:
            texts = " ".join(theirs.tokens), " ".join(ours.tokens)
            foreign.append(other_text(place, label(index), *texts))
            # One word alone may only be respelled.
            if different > 1 or 2 * len(foreign) > len(gold):
                raise foreign[-1 if different > 1 else 0]
        respelled += len(pairs)
        if pairs and example is None:
            spellings = " for ".join(map(quoted, pairs[0]))
            message = f"tokens spelled otherwise than in gold, such as {spellings}"
            example = Note.at("respelled", place, message)
    if len(gold) != len(predicted):
        last = predicted[min(len(gold), len(predicted) - 1)]
        raise unpaired(Place(name, last.line), len(predicted), len(gold))
    notes = [replace(example, count=respelled)] if example else []
    return Aligned(gold, predicted, notes, respelled)


def _as_characters(ours: Sentence, theirs: Sentence) -> tuple[Sentence, Sentence]:
    split_ours, split_theirs = split_characters([ours, theirs])
    if len(split_ours) != len(split_theirs) and len(ours) == len(theirs):
        return ours, theirs  # Such as <unk> for one character.
    return split_ours, split_theirs
