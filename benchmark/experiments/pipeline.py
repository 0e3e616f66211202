"""What happens to a sentence before a model sees it, in `run`, `--save` and `tag` alike."""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from benchmark.corpus.diacritics import Diacritics, change_diacritics
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Sentence

_ANNOTATORS = {
    "pos": "benchmark.models.pos_tagger:PosTagger",
    "gazetteer": "benchmark.models.gazetteer:Gazetteer",
    "transfer": "benchmark.models.transfer:Transfer",
}


class Annotator(Protocol):
    """Adds POS or hints to sentences. Its class has `load(folder)`."""

    def annotate(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]: ...

    def save(self, folder: Path) -> None: ...


def load_annotator(kind: str, folder: Path) -> Annotator:
    annotator: Annotator = pkgutil.resolve_name(_ANNOTATORS[kind]).load(folder)
    return annotator


@dataclass(frozen=True)
class Pipeline:
    diacritics: Diacritics
    keeps_pos: bool
    annotators: Mapping[str, Annotator]
    seconds: float = 0.0
    """What the annotators took to train."""

    def prepare(
        self, sentences: Sequence[Sentence], diacritics: Diacritics | None = None
    ) -> Sentences:
        sentences = change_diacritics(sentences, diacritics or self.diacritics)
        if not self.keeps_pos:
            sentences = [s if s.pos is None else replace(s, pos=None) for s in sentences]
        for annotator in self.annotators.values():
            sentences = annotator.annotate(sentences)
        return tuple(sentences)
