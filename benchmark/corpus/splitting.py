"""Splits, folds, subsets and samples. All go by hashes of text, so labels move nothing."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from benchmark.corpus.types import Sentence
from benchmark.problems import BenchError

Sentences = tuple[Sentence, ...]

TEST_SHARE = 0.2
DEV_SHARE = 0.1


def _text(sentence: Sentence) -> str:
    return "\t".join(sentence.tokens)


def _rank(salt: str, text: str) -> bytes:
    return hashlib.blake2b(f"{salt}\n{text}".encode(), digest_size=8).digest()


def _blocks(sentences: Sequence[Sentence], salt: str) -> list[list[int]]:
    """The indexes that must stay together (a document, or equal sentences), in hash order."""
    blocks = defaultdict(list)
    for index, sentence in enumerate(sentences):
        blocks[_text(sentence) if sentence.group is None else sentence.group].append(index)
    return [blocks[name] for name in sorted(blocks, key=lambda name: _rank(salt, name))]


def _cut(sentences: Sequence[Sentence], shares: Sequence[float], salt: str) -> list[Sentences]:
    """Parts that end at the cumulative `shares`, and the rest. None is empty."""
    blocks = _blocks(sentences, salt)
    if len(blocks) <= len(shares):
        raise BenchError(
            f"Cannot make {len(shares) + 1} parts of {len(blocks)} distinct sentence(s) or "
            "document(s). Does the file have blank lines between its sentences?"
        )
    sizes = list(accumulate(map(len, blocks)))
    edges = [0]
    for done, share in enumerate(shares):
        possible = range(edges[-1] + 1, len(blocks) - len(shares) + done + 1)
        edges.append(min(possible, key=lambda end: abs(sizes[end - 1] - share * sizes[-1])))
    return [
        tuple(sentences[i] for i in sorted(i for block in blocks[first:end] for i in block))
        for first, end in zip(edges, [*edges[1:], len(blocks)], strict=True)
    ]


def train_and_test(sentences: Sequence[Sentence], salt: str = "") -> dict[str, Sentences]:
    test, train = _cut(sentences, [TEST_SHARE], "test" + salt)
    return {"train": train, "test": test}


def train_and_dev(train: Sequence[Sentence]) -> tuple[Sentences, Sentences]:
    if len(_blocks(train, "dev")) < 2:
        return tuple(train), ()
    dev, rest = _cut(train, [DEV_SHARE], "dev")
    return rest, dev


def folds(sentences: Sequence[Sentence], count: int) -> list[Sentences]:
    return _cut(sentences, [fold / count for fold in range(1, count)], "fold")


def _drawn(sentences: Sequence[Sentence], salt: str) -> list[int]:
    return sorted(range(len(sentences)), key=lambda i: _rank(salt, _text(sentences[i])))


def subset_size(sentences: int, fraction: float) -> int:
    return max(1, round(sentences * fraction))


def subset(train: Sequence[Sentence], fraction: float, seed: int) -> list[int]:
    """Indexes of a share of `train`. For one seed, a larger share holds every smaller one."""
    if fraction == 1:
        return list(range(len(train)))
    return sorted(_drawn(train, f"subset{seed}")[: subset_size(len(train), fraction)])


def sample(sentences: Sequence[Sentence], tokens: int, seed: int) -> Sentences:
    """Whole sentences with at most `tokens` tokens in all, and as near to that as fits."""
    chosen = []
    for index in _drawn(sentences, f"sample{seed}"):
        if len(sentences[index]) <= tokens:
            tokens -= len(sentences[index])
            chosen.append(index)
    return tuple(sentences[index] for index in sorted(chosen))
