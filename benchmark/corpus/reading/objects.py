"""Sentences that were made in Python, held to what the readers ask of files."""

from collections.abc import Iterator, Mapping, Sequence

from benchmark.corpus import limits
from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.tags import type_problem
from benchmark.corpus.schemes import OUTSIDE
from benchmark.corpus.types import Sentence
from benchmark.problems import BenchError


def check_sentences(sentences: Sequence[Sentence], name: str, type_map: Mapping[str, str]) -> None:
    """Refuse the first broken sentence, as `name[index]`. Types count as `type_map` has them."""
    types: set[str] = set()
    for index, sentence in enumerate(sentences):
        place = f"{name}[{index}]"
        check_values(sentence, place)
        if len(sentence) > limits.SENTENCE_TOKENS:
            raise limits.passed(place, "this sentence", limits.SENTENCE_TOKENS, "tokens")
        if max(map(len, sentence.tokens), default=0) > limits.TOKEN_CHARACTERS:
            raise limits.passed(place, "a token", limits.TOKEN_CHARACTERS, "characters")
        for kind in sorted({span.type for span in sentence.spans} - types):
            _check_type(kind, place, type_map)
            types.add(kind)
    if len(types) > limits.ENTITY_TYPES:
        raise limits.passed(name, "it", limits.ENTITY_TYPES, "entity types")


def check_values(sentence: Sentence, place: str) -> None:
    """Refuse fields that are not of their declared types, or lack a value for each token."""
    if problem := next(_problems(sentence), None):
        raise BenchError(f"{place}: {problem}.")


def _problems(sentence: Sentence) -> Iterator[str]:
    if isinstance(sentence.tokens, str) and " " in sentence.tokens:
        yield "the tokens are one string. Give a tuple of them"
    hints = {f"hints '{name}'": values for name, values in sentence.hints.items()}
    for what, values in {"tokens": sentence.tokens, "POS tags": sentence.pos, **hints}.items():
        if values is None:
            continue
        try:
            "".join(values).encode()
        except (TypeError, UnicodeEncodeError):
            yield f"the {what} must be strings of whole characters, not {quoted(values)}"
        if len(values) != len(sentence):
            yield f"{len(sentence)} tokens have {len(values)} {what}"
    for span in sentence.spans:
        if not isinstance(span.type, str):
            yield f"{span} needs a string as its type"


def _check_type(kind: str, place: str, type_map: Mapping[str, str]) -> None:
    if kind in type_map:
        return
    if kind.strip() in (OUTSIDE, ""):
        raise BenchError(
            f"{place}: a span has the type {quoted(kind)}, which means no entity. "
            "Give spans for entities only."
        )
    if problem := type_problem(kind):
        raise BenchError(f"{place}: the type {quoted(kind)} {problem}.")
