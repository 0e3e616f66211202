"""The user's own name lists, as hints."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self

from benchmark.annotators.name_list import Name, NameList, plain_forms
from benchmark.annotators.protocol import Annotator, Material, Request
from benchmark.corpus.download import file_sha256
from benchmark.corpus.name_lists import ListedNames, read_names
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.text.phrases import count_phrases
from benchmark.corpus.types import Sentence, Unit, log_notes
from benchmark.problems import BenchError, log, printable


def _paths(request: Request) -> list[Path]:
    paths = [Path(name).expanduser() for name in request.options["gazetteer"]]
    if missing := next((path for path in paths if not path.is_file()), None):
        raise BenchError(f"--gazetteer: there is no file '{missing}'.")
    return paths


@lru_cache(maxsize=16)
def _read(path: Path, sha256: str, unit: Unit, encoding: str | None) -> ListedNames:
    """A list is read for its counts and for the fit. The hash keeps an edited one out."""
    return read_names(path, unit, encoding)


def _lists(request: Request) -> dict[Path, ListedNames]:
    unit, encoding = request.unit, request.options["encoding"]
    return {path: _read(path, file_sha256(path), unit, encoding) for path in _paths(request)}


def _occurring(names: Sequence[Name], sentences: Sequence[Sentence]) -> int:
    """How many of the names stand in the sentences, matched as hints match them."""
    texts = [*(tokens for tokens, _ in names), *(sentence.tokens for sentence in sentences)]
    plain = plain_forms(chain.from_iterable(texts))
    texts = [tuple(map(plain.__getitem__, tokens)) for tokens in texts]
    found = count_phrases(texts[: len(names)], texts[len(names) :])
    return sum(name in found for name in texts[: len(names)])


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
            _occurring(names, request.train_text()),
        )


@dataclass(frozen=True)
class Gazetteer(Annotator):
    version = "2"
    gives = ("hints",)

    names: NameList

    @classmethod
    def material(cls, request: Request) -> Material:
        _report(request)  # Here, since a cached annotator is not fitted.
        paths = _paths(request)
        files = [(path.stem, file_sha256(path)) for path in paths]
        resource = "name lists: " + ", ".join(path.name for path in paths)
        return Material([files, request.unit, request.options["encoding"]], resource)

    @classmethod
    def listed_names(cls, request: Request) -> list[Name]:
        return [name for found in _lists(request).values() for name in found.names]

    @classmethod
    def fit(cls, request: Request, sentences: Sentences) -> Self:
        return cls(NameList.learn(cls.listed_names(request), {}))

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
