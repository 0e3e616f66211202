"""`tag`."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.corpus.formats import stream_untagged
from benchmark.corpus.formats.untagged import Input, Untagged, split_texts
from benchmark.corpus.types import Sentence, Span
from benchmark.experiments.saving import Tagger, open_saved

_BATCH_SENTENCES = 2000


class Entity(NamedTuple):
    start: int
    """A character offset into the original text, as `end` is."""
    end: int
    type: str
    text: str
    confidence: float | None


@dataclass(frozen=True)
class Tagged:
    line: int
    text: str
    entities: list[Entity]
    sentence: Sentence
    """The tokens, with the entities as spans."""

    def as_dict(self) -> dict[str, Any]:
        entities = [entity._asdict() for entity in self.entities]
        return {"line": self.line, "text": self.text, "entities": entities}


def tag(
    model: str | Path,
    text: str | Iterable[str] | Path | None,
    *,
    input: Input = "text",
    encoding: str | None = None,
    device: str = "auto",
    trust_code: bool = False,
) -> Iterator[Tagged]:
    """Tag with a model kept by `save`, a batch at a time.

    `text` is a string or strings, each tagged as a whole; or a `Path`, or None for standard
    input, which are tagged line by line.
    """
    stack = ExitStack()
    unit, tagger = stack.enter_context(open_saved(Path(model).expanduser(), device, trust_code))
    if text is None or isinstance(text, Path):
        batches = stream_untagged(text, unit, input, encoding)
    else:
        found = split_texts([text] if isinstance(text, str) else text, unit, input, "text")
        batches = iter(lambda: list(islice(found, _BATCH_SENTENCES)), [])

    def lines() -> Iterator[Tagged]:
        with stack:
            for batch in batches:
                yield from _tagged(tagger, batch)

    return lines()


def _tagged(tagger: Tagger, batch: list[Untagged]) -> Iterator[Tagged]:
    with_tokens = [sentence for _, sentence in batch if sentence.tokens]
    predictions = iter(tagger(with_tokens) if with_tokens else ())
    for text, sentence in batch:
        found = next(predictions) if sentence.tokens else ()
        entities = [_entity(text, sentence, span, confidence) for span, confidence in found]
        spans = tuple(span for span, _ in found)
        yield Tagged(sentence.line, text, entities, Sentence(sentence.tokens, spans))


def _entity(text: str, sentence: Sentence, span: Span, confidence: float | None) -> Entity:
    assert sentence.offsets is not None
    start, end = sentence.offsets[span.start][0], sentence.offsets[span.end - 1][1]
    return Entity(start, end, span.type, text[start:end], confidence and round(confidence, 4))
