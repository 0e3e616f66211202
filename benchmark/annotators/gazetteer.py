"""The user's own name lists, as hints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from benchmark.annotators.name_list import NameList
from benchmark.annotators.protocol import Annotator, Material, Request
from benchmark.corpus.download import file_sha256
from benchmark.corpus.formats.name_lists import read_names
from benchmark.corpus.types import Sentence
from benchmark.problems import BenchError


def _paths(request: Request) -> list[Path]:
    paths = [Path(name).expanduser() for name in request.options["gazetteer"]]
    if missing := next((path for path in paths if not path.is_file()), None):
        raise BenchError(f"--gazetteer: there is no file '{missing}'.")
    return paths


@dataclass(frozen=True)
class Gazetteer(Annotator):
    version = "1"
    gives = ("hints",)

    names: NameList

    @classmethod
    def material(cls, request: Request) -> Material:
        paths = _paths(request)
        files = [(path.stem, file_sha256(path)) for path in paths]
        resource = "name lists: " + ", ".join(path.name for path in paths)
        return Material([files, request.unit, request.options["encoding"]], resource)

    @classmethod
    def fit(cls, request: Request) -> Self:
        unit, encoding = request.unit, request.options["encoding"]
        names = [name for path in _paths(request) for name in read_names(path, unit, encoding)]
        return cls(NameList.learn(names, {}))

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        hints = self.names.hints(sentences, "gazetteer")
        return [replace(s, hints=own) for s, own in zip(sentences, hints, strict=True)]

    def save(self, folder: Path) -> None:
        self.names.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(NameList.load(folder))
