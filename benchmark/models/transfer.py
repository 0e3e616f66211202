"""Other languages' labels, as a list of names and as a CRF that the target's CRF builds on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from benchmark.corpus.types import Prior, Sentence, Unit
from benchmark.linear_chain import kernel
from benchmark.models.catalogue import CRF
from benchmark.models.crf import FeatureCRF
from benchmark.models.name_list import NameList
from benchmark.models.protocol import Context

_PRIOR_WEIGHT = 0.85
# Word pairs seldom cross languages, and would be most of the weights.
_SOURCE_FEATURES = "CF-conjunctions"
# Many corpora need few epochs and little dropout; a small source gets the usual epochs.
_SOURCE_SETTINGS = {"dropout": 0.1, "lexical_dropout": 0.1}
_FEWEST_EPOCHS = 3
_TOKENS_TO_SEE = 2_000_000


def _source_crf(tokens: int = 1) -> FeatureCRF:
    epochs = min(int(CRF.settings["epochs"]), max(_FEWEST_EPOCHS, _TOKENS_TO_SEE // tokens))
    settings: dict[str, Any] = {**CRF.settings, **_SOURCE_SETTINGS, "epochs": epochs}
    return FeatureCRF(_SOURCE_FEATURES, **settings)


@dataclass(frozen=True)
class Transfer:
    names: NameList
    crf: FeatureCRF

    @classmethod
    def train(cls, sentences: Sequence[Sentence], unit: Unit) -> "Transfer":
        names = [(s.tokens[e.start : e.end], e.type) for s in sentences for e in s.spans]
        words = Counter(chain.from_iterable(sentence.tokens for sentence in sentences))
        words -= Counter(chain.from_iterable(tokens for tokens, _ in names))
        labelled = [Sentence(s.tokens, s.spans) for s in sentences if s.spans]
        crf = _source_crf(sum(map(len, labelled)))
        crf.fit(labelled, (), Context(unit=unit))
        return cls(NameList.learn(names, words), crf)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        scores = _PRIOR_WEIGHT * self.crf.chain.scores(sentences)
        labels = tuple(self.crf.labels.names)
        bounds = pairwise(kernel.starts_of([len(sentence) for sentence in sentences]).tolist())
        return [
            replace(sentence, hints=hints, prior=Prior(labels, scores[first:end]))
            for sentence, hints, (first, end) in zip(
                sentences, self.names.hints(sentences, "names"), bounds, strict=True
            )
        ]

    def save(self, folder: Path) -> None:
        self.names.save(folder)
        self.crf.save(folder)

    @classmethod
    def load(cls, folder: Path) -> "Transfer":
        crf = _source_crf()
        crf.load(folder, Context())
        return cls(NameList.load(folder), crf)
