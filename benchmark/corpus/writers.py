"""Sentences as CoNLL or JSON Lines, in forms that the readers read back."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal

from benchmark.corpus.schemes import Scheme, encode
from benchmark.corpus.text.tokens import characters_of, join_tokens
from benchmark.corpus.types import Sentence, Unit
from benchmark.problems import BenchError

ExportFormat = Literal["conll", "jsonl"]

_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def render(
    sentences: Iterable[Sentence],
    format: ExportFormat,
    scheme: Scheme = "BIO",
    ids: Sequence[str] | None = None,
    unit: Unit = "token",
) -> str:
    """The text of a file. Write it with `newline=""`, so that no token is changed."""
    sentences = list(sentences)
    named = zip([None] * len(sentences) if ids is None else ids, sentences, strict=True)
    if format == "jsonl":
        return "".join(_json_line(name, sentence, scheme, unit) for name, sentence in named)
    with_pos = all(sentence.pos for sentence in sentences)
    lines = []
    for number, (name, sentence) in enumerate(named, 1):
        _check_tokens(number, sentence)
        if name is not None:
            lines.append(f"# sent_id = {name}")
        pos = [sentence.pos] if with_pos and sentence.pos else []
        tags = encode(sentence.spans, len(sentence), scheme)
        lines += [*map("\t".join, zip(sentence.tokens, *pos, tags, strict=True)), ""]
    return "".join(line + "\n" for line in lines)


def _check_tokens(number: int, sentence: Sentence) -> None:
    joined = "".join(sentence.tokens)
    if any(character in joined for character in "\t\n\r\0") or "-DOCSTART-" in sentence.tokens:
        raise BenchError(
            f"Sentence {number} has a token that CoNLL cannot hold: a tab, a line break "
            "or -DOCSTART-. Use the jsonl format."
        )


def _json_line(name: str | None, sentence: Sentence, scheme: Scheme, unit: Unit) -> str:
    text, offsets = join_tokens(sentence.tokens, unit)
    entities = []
    for span in sentence.spans:
        start, end = characters_of(offsets, span.start, span.end)
        entities.append({"start": start, "end": end, "type": span.type, "text": text[start:end]})
    row = {
        "id": name,
        "tokens": sentence.tokens,
        "ner_tags": encode(sentence.spans, len(sentence), scheme),
        "pos": sentence.pos,
        "text": text,
        "entities": entities,
    }
    return json_line({k: v for k, v in row.items() if v is not None})


def json_line(row: object) -> str:
    line = _to_json(row)
    # `str.splitlines`, which other programs use on JSON Lines, breaks at these.
    for separator in "\x85\u2028\u2029":
        if separator in line:
            line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
