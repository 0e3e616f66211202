"""A frozen Hugging Face encoder's vector for each token."""

import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from benchmark.annotators.protocol import Annotator, Material, Request
from benchmark.corpus.download import content_of
from benchmark.corpus.types import Sentence, Vectors, digest
from benchmark.models.hub import hub_revision, warn_of_unknown
from benchmark.models.protocol import Context
from benchmark.problems import BenchError, log, require_extra

if TYPE_CHECKING:
    from benchmark.annotators.vector_cache import VectorCache
    from benchmark.models.neural.hf.frozen import FrozenEncoder

Words = tuple[str, ...]

_DESCRIPTION, _COPY = "encoder.json", "files"
_TOKENS_IN_A_FILE = 20_000
_SECONDS_BETWEEN_REPORTS = 20


def _revision(request: Request) -> str | None:
    """A hub model's commit; None for a folder."""
    name = request.options["encoder"]
    if os.path.isfile(os.path.expanduser(f"{name}/config.json")):
        return None
    return _hub_commit(name)


@cache  # Each corpus of a command asks.
def _hub_commit(name: str) -> str:
    if revision := hub_revision(name):
        return revision
    raise BenchError(
        f"--encoder: '{name}' is neither a folder with a config.json nor a model that the "
        "Hugging Face hub gives. Check the name or path, and the network."
    )


def _context(request: Request) -> Context:
    return Context(unit=request.unit, device=request.options["device"])


def _inputs(request: Request) -> list[object]:
    from benchmark.models.neural.hf.integers import arithmetic

    content = request.once(_revision) or content_of(Path(request.options["encoder"]).expanduser())
    return [content, request.unit, arithmetic(_context(request))]


def _in_portions(sentences: Sequence[Words]) -> Iterator[list[Words]]:
    portion: list[Words] = []
    tokens = 0
    for words in sentences:
        portion.append(words)
        tokens += len(words)
        if tokens >= _TOKENS_IN_A_FILE:
            yield portion
            portion, tokens = [], 0
    if portion:
        yield portion


@dataclass
class Encoder(Annotator):
    version = "1"
    gives = ("vectors",)
    is_cached = False
    works_ahead = True
    suits_any_language = True

    name: str
    revision: str | None
    context: Context
    cache: "VectorCache | None" = None
    """None in a saved model: text that is only tagged is not kept."""
    has_warned: bool = False
    has_begun: bool = False

    @classmethod
    def material(cls, request: Request) -> Material:
        require_extra("encoder", "--encoder")
        from benchmark.annotators.vector_cache import limit_in_gigabytes

        limit_in_gigabytes()
        inputs, name = request.once(_inputs), request.options["encoder"]
        return Material(inputs, f"frozen encoder {name}", revision=inputs[0])

    @classmethod
    def fit(cls, request: Request, sentences: Sequence[Sentence]) -> Self:
        from benchmark.annotators.vector_cache import VectorCache

        cache = VectorCache(digest([cls.version, request.once(_inputs)]))
        return cls(request.options["encoder"], request.once(_revision), _context(request), cache)

    def on(self, device: str) -> Self:
        return replace(self, context=replace(self.context, device=device))

    @cached_property
    def _model(self) -> "FrozenEncoder":
        from benchmark.models.neural.hf.frozen import FrozenEncoder

        return FrozenEncoder(self.name, self.revision, self.context)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        texts = [sentence.tokens for sentence in sentences]
        rows, unknown = self._through(self.cache, texts) if self.cache else self._directly(texts)
        if not self.has_warned:
            self.has_warned = warn_of_unknown(self.name, unknown / max(sum(map(len, texts)), 1))
        return [
            replace(sentence, vectors=(*sentence.vectors, Vectors("encoder", own)))
            for sentence, own in zip(sentences, rows, strict=True)
        ]

    def _directly(self, texts: Sequence[Words]) -> tuple[list[Any], int]:
        """Each sentence's rows, and the number of unknown words."""
        rows, bounds = self._model.vectors(texts), pairwise(accumulate(map(len, texts), initial=0))
        return [rows[first:end] for first, end in bounds], sum(self._model.unknown_counts(texts))

    def _through(self, cache: "VectorCache", texts: Sequence[Words]) -> tuple[list[Any], int]:
        from benchmark.annotators.vector_cache import StoredRows

        if missing := [words for words in dict.fromkeys(texts) if not cache.find(words)]:
            self._fill(cache, missing)
        rows, unknown = [], 0
        for words in texts:
            entry = cache.find(words)
            assert entry
            rows.append(StoredRows.at(entry.path, entry.first, entry.first + len(words)))
            unknown += entry.unknown_words
        return rows, unknown

    def _fill(self, cache: "VectorCache", missing: list[Words]) -> None:

        from benchmark.annotators.vector_cache import limit_in_gigabytes

        if not self.has_begun:
            self.has_begun = True
            message = "Encoding with %s, once for each sentence. %s holds %.2f GB, of at most %g."
            log.info(message, self.name, cache.root, cache.trim(), limit_in_gigabytes())
        model, total, done = self._model, sum(map(len, missing)), 0
        started = reported = time.monotonic()
        # Sentences of one length share batches.
        for portion in _in_portions(sorted(missing, key=len)):
            cache.add(portion, model.vectors(portion), model.unknown_counts(portion))
            cache.trim()
            now = time.monotonic()
            done += sum(map(len, portion))
            if done < total and now - reported > _SECONDS_BETWEEN_REPORTS:
                minutes, reported = (now - started) * (total - done) / done / 60, now
                log.info("Encoded %.0f%%, about %.1f minutes left.", 100 * done / total, minutes)

    def save(self, folder: Path) -> None:
        """A hub model is saved as its name and commit, and a folder as a copy."""
        description = {"name": self.name, "revision": self.revision, "unit": self.context.unit}
        (folder / _DESCRIPTION).write_text(json.dumps(description), "utf-8")
        if self.revision is None:
            source = Path(self.name).expanduser()
            shutil.copytree(source, folder / _COPY, ignore=shutil.ignore_patterns(".*"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        require_extra("encoder", "This model's encoder")
        saved = json.loads((folder / _DESCRIPTION).read_text("utf-8"))
        name = saved["name"] if saved["revision"] else str(folder / _COPY)
        return cls(name, saved["revision"], Context(unit=saved["unit"]))
