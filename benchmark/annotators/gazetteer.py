"""The user's own name lists, as hints."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from benchmark.annotators.name_list import Name, NameList, as_matched, listed_forms
from benchmark.annotators.protocol import Annotator, Material, Request
from benchmark.corpus.download import file_sha256
from benchmark.corpus.name_lists import ListedNames, read_names
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.text.phrases import count_phrases
from benchmark.corpus.types import Sentence, Unit, digest, log_notes
from benchmark.problems import BenchError, log, printable


def _paths(request: Request) -> list[Path]:
    paths = [Path(name).expanduser() for name in request.options["gazetteer"]]
    if missing := next((path for path in paths if not path.is_file()), None):
        raise BenchError(f"--gazetteer: there is no file '{missing}'.")
    return paths


@lru_cache(maxsize=4)
def _read(
    files: tuple[tuple[Path, str], ...], train: Sentences, unit: Unit, encoding: str | None
) -> dict[Path, ListedNames]:
    """Lists are read for their counts and for the fit. Their hashes keep an edited one out."""
    from benchmark.models.tokenizer.model import CorpusTokenizer

    tokenizer = CorpusTokenizer.learn(train, unit) if train else None
    return {path: read_names(path, unit, encoding, tokenizer) for path, _ in files}


def _lists(request: Request) -> dict[Path, ListedNames]:
    """Cut into tokens as the target is."""
    files = tuple((path, file_sha256(path)) for path in _paths(request))
    return _read(files, request.train_text(), request.unit, request.options["encoding"])


def _occurring(names: Sequence[Name], request: Request) -> int:
    """How many of the names stand in train."""
    listed, train = as_matched(names, request.train_text(), request.unit)
    found = count_phrases(listed, train)
    return sum(name in found for name in listed)


def _report(request: Request) -> None:
    """The counts show a list that was misread, or that is of no use for this corpus."""
    for path, (names, notes) in _lists(request).items():
        log_notes(notes)
        types = Counter(kind for _, kind in names)
        log.info(
            "%s: %d name(s) of %d type(s) (%s); %d occur in train.",
            printable(path),
            len(names),
            len(types),
            ", ".join(f"{kind} {count}" for kind, count in types.most_common(10)),
            _occurring(names, request),
        )


@dataclass(frozen=True)
class Gazetteer(Annotator):
    version = "3"
    gives = ("hints",)

    names: NameList

    @classmethod
    def material(cls, request: Request) -> Material:
        _report(request)  # Here, since a cached annotator is not fitted.
        paths = _paths(request)
        files = [(path.stem, file_sha256(path)) for path in paths]
        resource = "name lists: " + ", ".join(path.name for path in paths)
        cut_as = digest([sentence.tokens for sentence in request.train_text()])
        return Material([files, request.unit, request.options["encoding"], cut_as], resource)

    @classmethod
    def listed_names(cls, request: Request) -> list[Name]:
        return [name for found in _lists(request).values() for name in found.names]

    @classmethod
    def fit(cls, request: Request, sentences: Sentences) -> Self:
        names = cls.listed_names(request)
        forms = listed_forms(names, request.train_text(), request.unit)
        return cls(NameList.learn(names, {}, forms))

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        hints = self.names.hints(sentences, "gazetteer")
        return [
            replace(s, hints={**s.hints, **own}) for s, own in zip(sentences, hints, strict=True)
        ]

    def save(self, folder: Path) -> None:
        self.names.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(NameList.load(folder))
