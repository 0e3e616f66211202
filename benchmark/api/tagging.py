"""`tag`."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypedDict, Unpack

from benchmark.corpus.formats import stream_untagged
from benchmark.corpus.formats.untagged import Input, Untagged, split_texts
from benchmark.corpus.types import Sentence, Span
from benchmark.experiments.tagger import Tagger, open_tagger
from benchmark.options import Device, Encoding, Options
from benchmark.parameters import Option, command

_BATCH_SENTENCES = 2000


SavedModel = Annotated[str | Path, Option("A folder written by --save.", positional=True)]


class TaggingOptions(TypedDict, total=False):
    input: Annotated[Input, Option("Raw text, spaced tokens or a column.", default="text")]
    encoding: Encoding
    device: Device
    trust_code: Annotated[bool, Option("Load a model that holds code or a pickle.", default=False)]


class Entity(NamedTuple):
    start: int
    """A character offset into the original text, as `end` is."""
    end: int
    type: str
    text: str
    confidence: float | None


@dataclass(frozen=True)
class Tagged:
    """A line of text with the entities found in it."""

    line: int
    text: str
    entities: list[Entity]
    sentence: Sentence
    """The tokens, with the entities as spans."""

    def as_dict(self) -> dict[str, Any]:
        entities = [entity._asdict() for entity in self.entities]
        return {"line": self.line, "text": self.text, "entities": entities}


@command
def tag(
    model: SavedModel,
    text: Annotated[str | Iterable[str] | Path | None, Option("What to tag.")],
    **options: Unpack[TaggingOptions],
) -> Iterator[Tagged]:
    """Tag text with a saved model, a batch at a time.

    A string, or each of several, is tagged as a whole. A `Path`, or None for standard input, is
    tagged line by line.
    """
    folder, kind = Path(model).expanduser(), options.get("input", "text")
    stack = ExitStack()
    opened = open_tagger(folder, Options(options)["device"], options.get("trust_code", False))
    unit, tagger = stack.enter_context(opened)
    if text is None or isinstance(text, Path):
        batches = stream_untagged(text, unit, kind, options.get("encoding"))
    else:
        found = split_texts([text] if isinstance(text, str) else text, unit, kind, "text")
        batches = iter(lambda: list(islice(found, _BATCH_SENTENCES)), [])

    def lines() -> Iterator[Tagged]:
        with stack:
            for batch in batches:
                yield from _tagged(tagger, batch)

    return lines()


def _tagged(tagger: Tagger, batch: list[Untagged]) -> Iterator[Tagged]:
    with_tokens = [sentence for _, sentence in batch if sentence.tokens]
    predictions = iter(tagger(with_tokens))
    for text, sentence in batch:
        found = next(predictions) if sentence.tokens else ()
        entities = [_entity(text, sentence, span, confidence) for span, confidence in found]
        spans = tuple(span for span, _ in found)
        yield Tagged(sentence.line, text, entities, Sentence(sentence.tokens, spans))


def _entity(text: str, sentence: Sentence, span: Span, confidence: float | None) -> Entity:
    assert sentence.offsets is not None
    start, end = sentence.offsets[span.start][0], sentence.offsets[span.end - 1][1]
    return Entity(start, end, span.type, text[start:end], confidence and round(confidence, 4))
