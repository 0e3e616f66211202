"""The user's own name lists, as hints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmark.corpus.types import Sentence
from benchmark.models.name_list import Name, NameList


@dataclass(frozen=True)
class Gazetteer:
    names: NameList

    @classmethod
    def train(cls, names: Sequence[Name]) -> "Gazetteer":
        return cls(NameList.learn(names, {}))

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        hints = self.names.hints(sentences, "gazetteer")
        return [replace(s, hints=own) for s, own in zip(sentences, hints, strict=True)]

    def save(self, folder: Path) -> None:
        self.names.save(folder)

    @classmethod
    def load(cls, folder: Path) -> "Gazetteer":
        return cls(NameList.load(folder))
