"""`tag` and `load`."""

import os
import re
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Self, TypedDict, Unpack

from benchmark.corpus.tagging import (
    Entity,
    Tagged,
    TextForm,
    Untagged,
    split_texts,
    stream_untagged,
    with_entities,
)
from benchmark.experiments.saved.loading import load_tokenizer, open_finder
from benchmark.options import Device, Encoding, Options
from benchmark.parameters import Option, check_values, command, parameters_of
from benchmark.problems import BenchError

_FILE_NAME = re.compile(r"\S+\.(?:txt|text|conllu?|iob2?|tsv|csv|jsonl?|md)", re.IGNORECASE)

ModelFolder = Annotated[str | Path, Option("A folder written by --save.", positional=True)]
Text = Annotated[str | Iterable[str] | Path | None, Option("What to tag.")]


class LoadingOptions(TypedDict, total=False):
    device: Device
    trust_code: Annotated[bool, Option("Load a model that holds code or a pickle.", default=False)]


class TextOptions(TypedDict, total=False):
    input: Annotated[
        TextForm,
        Option("A sentence a line, running text, spaced tokens or a column.", default="text"),
    ]
    encoding: Encoding


class TaggingOptions(TextOptions, LoadingOptions, total=False):
    """What `tag` takes."""


_TEXT_OPTIONS = parameters_of(TextOptions)


class Tagger:
    """A saved model in memory, as `load` gives it. A plug-in has a process, which `close` ends."""

    def __init__(self, folder: Path, device: str, trust_code: bool) -> None:
        stack = ExitStack()
        self._close = weakref.finalize(self, stack.close)
        self._find = stack.enter_context(open_finder(folder, device, trust_code))
        self._tokenizer = load_tokenizer(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._close()

    def __call__(self, sentence: str) -> list[Entity]:
        """The entities of one sentence."""
        if not isinstance(sentence, str):
            raise BenchError("A tagger is called with one string. Give anything else to its `tag`.")
        return [entity for line in self.tag(sentence) for entity in line.entities]

    def tag(self, text: Text, **options: Unpack[TextOptions]) -> Iterator[Tagged]:
        """As `benchmark.tag`, without loading the model again."""
        return (line for batch in self._batches(text, **options) for line in batch)

    def _batches(self, text: Text, **options: Unpack[TextOptions]) -> Iterator[list[Tagged]]:
        """The sentences that were read together are tagged together."""
        check_values(options, _TEXT_OPTIONS, "option")
        kind = options.get("input") or "text"
        if text is None or isinstance(text, Path):
            batches = stream_untagged(text, self._tokenizer, kind, options.get("encoding"))
        else:
            texts = [text] if isinstance(text, str) else text
            _refuse_file_names(texts)
            batches = split_texts(texts, self._tokenizer, kind)
        return map(self._tagged, batches)

    def _tagged(self, batch: list[Untagged]) -> list[Tagged]:
        if not self._close.alive:
            raise BenchError("This tagger is closed. Load the model again.")
        found = self._find([one.sentence for one in batch if one.sentence.tokens])
        return with_entities(batch, found, self._tokenizer.separators)


def _refuse_file_names(texts: Iterable[str]) -> None:
    """Tagging the name of a file would find nothing, and say nothing."""
    if isinstance(texts, list | tuple) and texts and all(map(_names_a_file, texts)):
        raise BenchError(
            f"'{texts[0]}' looks like the name of a file. To tag a file, give it alone, as "
            f"pathlib.Path({str(texts[0])!r}). To tag the name itself, put a space after it."
        )


def _names_a_file(text: str | Path) -> bool:
    return os.path.isfile(text) or bool(_FILE_NAME.fullmatch(str(text)))


@command
def load(model: ModelFolder, **options: Unpack[LoadingOptions]) -> Tagger:
    """Load a saved model once, to tag with many times."""
    device = Options(options)["device"]
    return Tagger(Path(model).expanduser(), device, options.get("trust_code", False))


@command
def tag(model: ModelFolder, text: Text, **options: Unpack[TaggingOptions]) -> Iterator[Tagged]:
    """Tag text with a saved model, a batch at a time.

    Example: bench tag model news.txt --input prose --format jsonl

    A string, or each of several, is tagged as a whole. A `Path`, or None for standard input, is
    tagged line by line. With `input="prose"`, either is cut into sentences.
    """
    return (line for batch in tag_in_batches(model, text, options) for line in batch)


def tag_in_batches(
    model: str | Path, text: Text, options: TaggingOptions
) -> Iterator[list[Tagged]]:
    """Loads the model now, and closes it after the last batch."""
    device, trust_code = Options(options)["device"], options.get("trust_code", False)
    tagger = load(model, device=device, trust_code=trust_code)
    kind, encoding = options.get("input", "text"), options.get("encoding")
    tagged = tagger._batches(text, input=kind, encoding=encoding)

    def batches() -> Iterator[list[Tagged]]:
        with tagger:
            yield from tagged

    return batches()
