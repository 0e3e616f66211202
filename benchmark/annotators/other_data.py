"""Other corpora made fit to learn from, for annotators and zero-shot runs alike."""

from collections.abc import Iterable, Sequence

from benchmark.corpus.dataset import Dataset, PosSource
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Sentence, Unit, entity_types
from benchmark.problems import BenchError, log


def usable(sentences: Sequence[Sentence], name: str, barred: Sentences, unit: Unit) -> Sentences:
    """The sentences of the corpus `name` that share no text with the target's `barred` ones."""
    from benchmark.corpus.overlap import without_overlap

    kept = tuple(without_overlap(sentences, barred, unit))
    if left_out := len(sentences) - len(kept):
        log.info("Left out %d sentence(s) of %s that the target has too.", left_out, name)
    return kept


def first_tokens(sentences: Iterable[Sentence], tokens: int) -> Sentences:
    """The first sentences that hold at most this many tokens together."""
    taken = []
    for sentence in sentences:
        tokens -= len(sentence)
        if tokens < 0:
            break
        taken.append(sentence)
    return tuple(taken)


def require_entities(sentences: Sequence[Sentence], name: str, option: str) -> None:
    if not any(sentence.spans for sentence in sentences):
        raise BenchError(
            f"{option}: {name} has no entities left to learn from without the target's own "
            "sentences. Name other corpora."
        )


def unmatched_types(name: str, theirs: Sentences, target: str, types: Sequence[str]) -> list[str]:
    """Warn of the types that only one side has, and give those lines."""
    if not types:  # The target has no labels yet.
        return []
    their_types = set(entity_types(theirs))
    sides = [(name, target, their_types - set(types)), (target, name, set(types) - their_types)]
    lines = [
        f"{a} has types that {b} lacks: {', '.join(sorted(only))}" for a, b, only in sides if only
    ]
    for line in lines:
        log.warning("%s. --map OLD=NEW matches types up.", line)
    return lines


def credit(name: str, corpus: Dataset | PosSource) -> dict[str, str]:
    return {"name": name, "licence": corpus.licence, "citation": corpus.citation}
