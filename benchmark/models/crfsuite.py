"""`crfsuite`: the Yorùbá paper's model, on sklearn-crfsuite."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pycrfsuite
import sklearn_crfsuite

from benchmark.corpus.schemes import ScoredSpans, encode, scored_spans
from benchmark.corpus.types import Sentence, Span, entity_types
from benchmark.features.encoder import FeatureArrays, FeatureEncoder
from benchmark.features.groups import templates_for
from benchmark.features.numbering import UNSEEN
from benchmark.models.protocol import ConfidentTagger, Context

_MODEL_FILE = "model.crfsuite"


def _as_strings(
    features: FeatureArrays, sentences: Sequence[Sentence]
) -> Iterator[list[list[str]]]:
    """Each feature as its number, since CRFsuite gives `:` and NUL meanings of their own."""

    def strings(numbers: list[int]) -> list[str]:
        return [str(number) for number in numbers if number != UNSEEN]

    of_words = features.word_features.tolist()
    by_word = [strings(of_words[a:b]) for a, b in pairwise(features.word_starts.tolist())]
    first = 0
    for sentence in sentences:
        tokens = slice(first, first := first + len(sentence))
        rows = zip(features.words[tokens].tolist(), features.context[tokens].tolist(), strict=True)
        yield [by_word[word] + strings(context) for word, context in rows]


class CRFSuite(ConfidentTagger):
    def __init__(self, features: str, c1: float, c2: float, iterations: int) -> None:
        self.features = features
        self.c1, self.c2, self.iterations = c1, c2, iterations

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        iterations = self.iterations

        class Reporting(pycrfsuite.Trainer):  # type: ignore[misc]
            def message(self, message: str) -> None:
                if self.logparser.feed(message) == "iteration":
                    context.progress(self.logparser.last_iteration["num"] / iterations)

        self.encoder = FeatureEncoder(templates_for(self.features, context.unit, train[0]))
        self.types = entity_types(train)
        # Types are users' text as well.
        numbers = {kind: str(number) for number, kind in enumerate(self.types)}
        tags = (
            encode([Span(e.start, e.end, numbers[e.type]) for e in s.spans], len(s)) for s in train
        )
        self.crf = sklearn_crfsuite.CRF(
            algorithm="lbfgs",
            c1=self.c1,
            c2=self.c2,
            max_iterations=iterations,
            all_possible_transitions=True,
            trainer_cls=Reporting,
        )
        self.crf.fit(_as_strings(self.encoder.encode(train, fit=True), train), tags)
        context.details["features"] = self.encoder.feature_count

    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]:
        results = []
        for features in _as_strings(self.encoder.encode(sentences), sentences):
            tags = self.crf.predict_single(features)
            marginal = self.crf.tagger_.marginal
            marginals = [min(1.0, marginal(tag, at)) for at, tag in enumerate(tags)]
            found = scored_spans(tags, marginals, "BIO")
            results.append([(replace(s, type=self.types[int(s.type)]), sure) for s, sure in found])
        return results

    def save(self, folder: Path) -> None:
        shutil.copyfile(self.crf.modelfile.name, folder / _MODEL_FILE)
        self.encoder.save(folder)
        (folder / "types.json").write_text(json.dumps(self.types), "utf-8")

    def load(self, folder: Path, context: Context) -> None:
        self.crf = sklearn_crfsuite.CRF(model_filename=str(folder / _MODEL_FILE))
        self.encoder = FeatureEncoder.load(folder)
        self.types = json.loads((folder / "types.json").read_text("utf-8"))
