"""Text to be tagged, read a batch at a time in constant memory, and the entities found in it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from benchmark.corpus import limits
from benchmark.corpus.formats.delimited import split_line
from benchmark.corpus.reading.cells import DOCSTART
from benchmark.corpus.reading.files import STDIN, line_batches, read_pieces
from benchmark.corpus.text.marks import letters
from benchmark.corpus.text.prose import split_prose
from benchmark.corpus.text.tokens import (
    Tokenizer,
    characters_of,
    join_tokens,
    nfc,
    sentence_at,
    split_at_spaces,
    token_offsets,
)
from benchmark.corpus.types import Sentence, Span, Unit

TextForm = Literal["text", "prose", "tokens", "conll"]

_BATCH_SENTENCES = 2000
_COMMENT = re.compile(r"# +(?:[\w. ]+=|newdoc|newpar)")

_T = TypeVar("_T")


class Untagged(NamedTuple):
    text: str
    """What the sentence's offsets count in."""
    sentence: Sentence
    start: int | None = None
    """For a sentence of prose, its offset in the whole text."""


class Entity(NamedTuple):
    start: int
    """A character offset into the original text, as `end` is."""
    end: int
    type: str
    text: str
    confidence: float | None


@dataclass(frozen=True)
class Tagged:
    """A line of text, or a sentence of prose, with the entities found in it."""

    line: int
    text: str
    entities: list[Entity]
    sentence: Sentence
    """The tokens, with the entities as spans."""
    start: int | None = None
    """For a sentence of prose, its offset in the string or file."""

    def as_dict(self) -> dict[str, Any]:
        entities = [
            {"start": start, "end": end, "type": kind, "text": text, "confidence": confidence}
            for start, end, kind, text, confidence in self.entities
        ]
        start = {} if self.start is None else {"start": self.start}
        return {"line": self.line, **start, "text": self.text, "entities": entities}


def stream_untagged(
    path: Path | None, tokenizer: Tokenizer, kind: TextForm = "text", encoding: str | None = None
) -> Iterator[list[Untagged]]:
    """A batch for each read, so that a pipe is answered at once. No path is standard input."""
    name, pieces = path or STDIN, read_pieces(path, encoding)
    if kind == "prose":
        for passages in split_prose(pieces, tokenizer.ends):
            yield _of_prose(passages, tokenizer)
        return
    pending: list[str] = []
    first = 1
    for lines in chain(line_batches(pieces, name), [[""]]):
        pending += lines
        whole = len(pending)
        if kind == "conll":  # The last sentence may go on in the next read.
            whole = next((n for n in range(whole, 0, -1) if not pending[n - 1].strip(" \t")), 0)
            if len(pending) - whole > 2 * limits.SENTENCE_TOKENS:
                raise limits.long_sentence(f"{name}:{first + whole}")
        numbered = enumerate(pending[:whole], first)
        if kind == "conll":
            yield _checked(_first_column(numbered, tokenizer.unit), kind, name)
        else:
            yield _checked(_cut(numbered, tokenizer, kind), kind, name)
        del pending[:whole]
        first += whole


def split_texts(
    texts: Iterable[str], tokenizer: Tokenizer, kind: TextForm
) -> Iterator[list[Untagged]]:
    """Batches of strings that are already in memory, each of which counts as one line."""
    lines = enumerate(texts, 1)
    if kind == "prose":
        passages = (
            (text, line, start)
            for line, whole in lines
            for text, _, start in chain(*split_prose([whole], tokenizer.ends))
        )
        return (_of_prose(batch, tokenizer) for batch in _batches(passages))
    if kind == "conll":
        return (_checked(b, kind, "text") for b in _batches(_first_column(lines, tokenizer.unit)))
    return (_checked(_cut(batch, tokenizer, kind), kind, "text") for batch in _batches(lines))


def _batches(items: Iterator[_T]) -> Iterator[list[_T]]:
    return iter(lambda: list(islice(items, _BATCH_SENTENCES)), [])


def _cut(
    lines: Iterable[tuple[int, str]], tokenizer: Tokenizer, kind: TextForm
) -> Iterator[Untagged]:
    """Blank lines yield nothing."""
    by_line = {line: text for line, text in lines if text.strip()}
    texts = list(by_line.values())
    if kind == "text":
        sentences = map(tokenizer.sentence, texts, tokenizer.offsets(texts), by_line)
    elif tokenizer.unit == "token":
        sentences = map(split_at_spaces, texts, by_line)
    else:
        offsets = (token_offsets(text, "character") for text in texts)
        sentences = map(sentence_at, texts, offsets, by_line)
    return map(Untagged, texts, sentences)


def _checked(found: Iterable[Untagged], kind: TextForm, name: object) -> list[Untagged]:
    batch = list(found)
    for _, sentence, _ in batch:
        if len(sentence.tokens) > (most := limits.SENTENCE_TOKENS):
            place = f"{name}:{sentence.line}"
            if kind != "text":
                raise limits.long_sentence(place)
            advice = "Put a sentence on each line, or give bench tag --input prose."
            raise limits.passed(place, "this sentence", most, "tokens", advice)
    return batch


def _of_prose(passages: Sequence[tuple[str, int, int]], tokenizer: Tokenizer) -> list[Untagged]:
    batch = []
    found = tokenizer.offsets([text for text, _, _ in passages])
    # A script without spaces is wrapped inside its words too.
    pieces, join = str.split if tokenizer.joiner else str.splitlines, tokenizer.joiner.join
    for (text, line, start), offsets in zip(passages, found, strict=True):
        tokens = tuple([nfc(join(pieces(text[a:b]))) for a, b in offsets])
        batch.append(Untagged(text, Sentence(tokens, offsets=offsets, line=line), start))
    return batch


def _first_column(lines: Iterable[tuple[int, str]], unit: Unit) -> Iterator[Untagged]:
    tokens: list[str] = []
    start = 0
    for line, text in chain(lines, [(0, "")]):
        row = split_line(text, "\t")
        if row and row[0] != DOCSTART:
            if tokens or not _COMMENT.match(text):
                start = start if tokens else line
                tokens.append(row[0])
        elif tokens:
            if unit == "character":
                tokens = [letter for token in tokens for letter in letters(token) or [token]]
            joined, offsets = join_tokens(tokens, unit)
            yield Untagged(joined, sentence_at(joined, offsets, start))
            tokens = []


def with_entities(
    batch: Iterable[Untagged], found: Iterable[Iterable[tuple[Span, float | None]]], separators: str
) -> list[Tagged]:
    """`found` has the spans, each with its confidence, of every sentence that has tokens."""
    tagged, predictions = [], iter(found)
    for text, sentence, start in batch:
        entities, spans = [], []
        for span, confidence in next(predictions) if sentence.tokens else ():
            if entity := _entity(text, sentence, span, confidence, separators):
                entities.append(entity)
                spans.append(span)
        tokens = Sentence(sentence.tokens, tuple(spans))
        tagged.append(Tagged(sentence.line, text, entities, tokens, start))
    return tagged


def _entity(
    text: str, sentence: Sentence, span: Span, confidence: float | None, separators: str
) -> Entity | None:
    """None if the span holds nothing but separators."""
    assert sentence.offsets is not None
    start, end = characters_of(sentence.offsets, span.start, span.end)
    name = text[start:end]
    if separators and name.strip(separators + " ") != name:
        start = end - len(name.lstrip(separators + " "))
        name = name.strip(separators + " ")
    if not name:
        return None
    return Entity(start, start + len(name), span.type, name, confidence and round(confidence, 4))
