"""The labelled sentences that a saved model has seen, as hashes, which give no text away."""

import hashlib
import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from benchmark.corpus.sameness import plain_texts
from benchmark.corpus.types import Sentence, digest
from benchmark.experiments.planning.tasks import Task

FILE = "seen.json"

_STOCK_PHRASE = 20
"""Unrelated corpora share sentences with fewer letters and no entity, such as "Thank you"."""


def _hashes(sentences: Sequence[Sentence]) -> list[str]:
    texts = plain_texts(sentences)
    return [hashlib.blake2b(text.encode(), digest_size=8).hexdigest() for text in texts]


class Seen(NamedTuple):
    train: list[str]
    """With the corpora of `--transfer-from`."""
    dev: list[str]
    test_set: str | None
    """The one that it was scored on, unless it then trained on that."""

    @classmethod
    def of(cls, task: Task, refit: bool) -> Self:
        data, target = task.preparation.data, task.preparation.targets[0]
        train = [*data.trains[0], *_transferred(task)] if task.system.model.info.trains else []
        dev = [*data.dev, *target.gold.get("dev", ())]
        test_set = None if refit else digest(_hashes(target.gold["test"]))
        return cls(sorted(set(_hashes(train))), sorted(set(_hashes(dev))), test_set)

    def to_bytes(self) -> bytes:
        return json.dumps(self._asdict()).encode()

    @classmethod
    def load(cls, parts: Path) -> Self:
        return cls(**json.loads((parts / FILE).read_bytes()))

    def is_own_test_set(self, test: Sequence[Sentence]) -> bool:
        return digest(_hashes(test)) == self.test_set


def among(sentences: Sequence[Sentence], hashes: Collection[str]) -> list[Sentence]:
    """The sentences that have one of the hashes, stock phrases aside."""
    known = set(hashes)
    found = [s for s, hashed in zip(sentences, _hashes(sentences), strict=True) if hashed in known]
    pairs = zip(found, plain_texts(found), strict=True)
    return [sentence for sentence, text in pairs if sentence.spans or len(text) >= _STOCK_PHRASE]


def _transferred(task: Task) -> list[Sentence]:
    annotations = task.preparation.annotations
    return [sentence for one in annotations for sentence in one.annotator.labelled(one.request)]
