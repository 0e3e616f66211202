"""The POS tagger: the feature CRF over plain labels."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from benchmark.annotators.protocol import Annotator, Material, OtherCorpus, Request, credit
from benchmark.corpus.corpora import read_pos
from benchmark.corpus.download import fetch
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.text.marks import change_diacritics
from benchmark.corpus.types import Sentence, Unit, digest
from benchmark.features.groups import DEFAULT_GROUP, templates_for
from benchmark.models.protocol import Cache
from benchmark.problems import BenchError

if TYPE_CHECKING:
    from benchmark.models.crf.chain import Chain


class _PosTags(list[tuple[str, ...]]):
    """Each sentence's POS, as the cache keeps it."""

    def save(self, folder: Path) -> None:
        (folder / "pos.json").write_text(json.dumps(self), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(map(tuple, json.loads((folder / "pos.json").read_bytes())))


@dataclass(frozen=True)
class PosTagger(Annotator):
    version = "1"
    gives = ("pos",)
    lesson = "text"
    minds_marks = True

    chain: "Chain"
    tags: list[str]
    cache: Cache | None = None

    @staticmethod
    def is_wanted(value: str) -> bool:
        return value == "predict"

    @classmethod
    def material(cls, request: Request) -> Material:
        source = request.find_pos_source()
        if request.unit != "token":
            raise BenchError("--pos predict works on words, and this corpus is character-level.")
        pins = [pin.sha256 for pin in source.files]
        inputs = [pins, request.barred_hash(cls.lesson, ()), request.options["diacritics"]]
        return Material(inputs, f"POS from {source.name}", [credit(source.name, source)])

    @classmethod
    def warm_up(cls) -> None:
        from benchmark.models.crf.chain import warm_up

        warm_up()

    @classmethod
    def read(cls, request: Request) -> list[OtherCorpus]:
        source = request.find_pos_source()
        return [OtherCorpus(source.name, [s for pin in source.files for s in read_pos(fetch(pin))])]

    @classmethod
    def fit(cls, request: Request, sentences: Sentences) -> Self:
        return cls.train(change_diacritics(sentences, request.options["diacritics"]))

    @classmethod
    def train(cls, sentences: Sequence[Sentence], unit: Unit = "token") -> Self:
        import numpy as np

        from benchmark.models.crf.chain import ChainSettings, margins, train_chain

        tags, gold = np.unique([tag for s in sentences for tag in s.pos or ()], return_inverse=True)
        chain = train_chain(
            sentences,
            gold.astype(np.int64),
            templates_for(DEFAULT_GROUP, unit, Sentence(())),
            np.ones((len(tags) + 1,) * 2, bool),
            margins(1 - np.eye(len(tags)), gold),
            ChainSettings(epochs=6, rate=0.2, dropout=0.3, lexical_dropout=0.2),
        )
        return cls(chain, tags.tolist())

    def keeping(self, cache: Cache) -> Self:
        return replace(self, cache=cache)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        tag = partial(self._tagged, sentences)
        if self.cache and sentences:
            tagged = self.cache(digest([s.tokens for s in sentences]), tag, _PosTags.load)
        else:
            tagged = tag()
        return [replace(s, pos=pos) for s, pos in zip(sentences, tagged, strict=True)]

    def _tagged(self, sentences: Sequence[Sentence]) -> _PosTags:
        import numpy as np

        from benchmark.linear_chain import kernel, labels

        lengths = [len(sentence) for sentence in sentences]
        transitions = self.chain.transitions
        allowed = np.ones(transitions.shape, bool)
        path = kernel.best_paths(self.chain.scores(sentences), lengths, transitions, allowed)
        return _PosTags(labels.names_by_sentence(self.tags, path, lengths))

    def save(self, folder: Path) -> None:
        self.chain.save(folder, self.tags)

    @classmethod
    def load(cls, folder: Path) -> Self:
        from benchmark.models.crf.chain import Chain

        return cls(*Chain.load(folder))
