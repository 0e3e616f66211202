"""Feature groups (WIF, WEF, CF), the named parts that they hold, and each part's templates.

A template is written `bare@-1 bare`: values of `parts.py`, of `pos` or of a hint, each at an
offset from the token.
"""

import re
from dataclasses import dataclass

from benchmark.corpus.types import Sentence, Unit
from benchmark.problems import BenchError, unknown

POS = "pos"
HINT_PREFIX = "hint:"
WINDOW = 2

Template = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class NamedPart:
    description: str
    token: str
    character: str | None = None
    """Templates for character corpora, where they differ."""


NAMED_PARTS = {
    "word": NamedPart("the word, as written and lower-cased", "word, lower", "word"),
    "shape": NamedPart("capitals, digits, hyphens and punctuation", "shape, outline", "shape"),
    "length": NamedPart("the number of letters", "length", ""),
    "affixes": NamedPart(
        "prefixes and suffixes of 1 to 5 letters, and inner 3- and 4-grams",
        "prefix1, prefix2, prefix3, prefix4, prefix5, "
        "suffix1, suffix2, suffix3, suffix4, suffix5, ngrams",
        "",
    ),
    "position": NamedPart(
        "whether the word opens or ends the sentence", "present@-1 shape, present@1"
    ),
    "diacritics": NamedPart(
        "the form without tones, the form without any marks, tone pattern and under-dots",
        "toneless, bare, tones, under-dots",
        "bare",
    ),
    "syllables": NamedPart(
        "consonant, vowel and tone of a Yi or Ethiopic character; its range in Unicode",
        "",
        "consonant, vowel, syllable-tone, block",
    ),
    "pos": NamedPart(
        "POS within ±2, alone and in conjunctions",
        "pos, pos@-1, pos@1, pos@-2, pos@2, pos@-1 pos, pos pos@1, pos@-1 pos pos@1",
    ),
    "neighbours": NamedPart(
        "words and shapes within ±2",
        "bare@-2, bare@-1, bare@1, bare@2, shape@-2, shape@-1, shape@1, shape@2",
        "word@-2, word@-1, word@1, word@2, shape@-1, shape@1, block@-1, block@1",
    ),
    "conjunctions": NamedPart(
        "word n-grams, and words paired with shapes and POS",
        "bare@-1 bare, bare bare@1, shape@-1 shape shape@1, bare@-1 shape, shape bare@1, "
        "bare@-1 pos, pos bare@1",
        "word@-2 word@-1, word@-1 word, word word@1, word@1 word@2, word@-1 word@1, "
        "word@-1 word word@1, shape@-1 shape shape@1, word pos",
    ),
}

_INTERNAL = ("word", "shape", "length", "affixes", "position", "diacritics", "syllables")
GROUPS = {"WIF": _INTERNAL, "WEF": (POS,), "CF": tuple(NAMED_PARTS)}
DEFAULT_GROUP = "CF"

_HINT_TEMPLATES = "{0}, {0}@-1, {0}@1, {0} shape"


def _terms(expression: str) -> list[tuple[str, str]]:
    spellings = {name.lower(): name for name in (*GROUPS, *NAMED_PARTS)}
    pieces = ["+", *re.split(r"([+-])", expression.replace(" ", ""))]
    for name in pieces[1::2]:
        if name.lower() not in spellings:
            raise unknown("feature group or part", name, spellings.values())
    return [(sign, spellings[n.lower()]) for sign, n in zip(pieces[::2], pieces[1::2], strict=True)]


def canonical(expression: str) -> str:
    """`cf - Diacritics` as `CF-diacritics`."""
    named_parts(expression)
    return "".join(sign + name for sign, name in _terms(expression))[1:]


def named_parts(expression: str) -> list[str]:
    chosen: set[str] = set()
    for sign, name in _terms(expression):
        members = set(GROUPS.get(name, (name,)))
        chosen = chosen | members if sign == "+" else chosen - members
    if not chosen:
        raise BenchError(f"--features {expression} leaves no features.")
    return [name for name in NAMED_PARTS if name in chosen]


def uses_pos(expression: str) -> bool:
    return POS in named_parts(expression)


def needs_pos(expression: str) -> bool:
    """Whether POS is what the expression is about, so that it cannot run without."""
    return uses_pos(expression) and any(
        sign == "+" and name in ("WEF", POS) for sign, name in _terms(expression)
    )


def parse_templates(text: str) -> list[Template]:
    return [
        tuple((name, int(at or 0)) for name, _, at in (c.partition("@") for c in cells.split()))
        for cells in text.split(",")
        if cells.strip()
    ]


def templates_for(expression: str, unit: Unit, example: Sentence) -> list[Template]:
    """The templates for sentences that have POS and hints if `example` has."""
    names = named_parts(expression)
    texts = ["present"]
    for part in map(NAMED_PARTS.__getitem__, names):
        own = part.character if unit == "character" else None
        texts.append(part.token if own is None else own)
    text = ",".join(texts)
    if "diacritics" not in names:
        # Otherwise the ablated forms would come back through the neighbours.
        text = text.replace("bare", "lower")
    text += "".join(
        "," + _HINT_TEMPLATES.format(HINT_PREFIX + hint) for hint in sorted(example.hints)
    )
    with_pos = example.pos is not None and POS in names
    return [t for t in parse_templates(text) if with_pos or all(name != POS for name, _ in t)]
