"""`lookup`: memorises the training entities."""

import json
from collections.abc import Sequence
from pathlib import Path

from benchmark.corpus.text.phrases import Phrases
from benchmark.corpus.types import Sentence, Span
from benchmark.models.protocol import Context


class Lookup:
    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.phrases = Phrases.commonest(
            (s.tokens[span.start : span.end], span.type) for s in train for span in s.spans
        )

    def predict(self, sentences: Sequence[Sentence]) -> list[list[Span]]:
        return [self.phrases.find(sentence.tokens) for sentence in sentences]

    def save(self, folder: Path) -> None:
        (folder / "entities.json").write_text(json.dumps(self.phrases.rows()), "utf-8")

    def load(self, folder: Path, context: Context) -> None:
        self.phrases = Phrases(json.loads((folder / "entities.json").read_text("utf-8")))
