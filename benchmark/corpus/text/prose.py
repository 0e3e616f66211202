"""Running text cut into sentences, in constant memory."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import regex

_LONGEST_SENTENCE = 2000
"""In characters. Some scripts, and some writers, mark no sentence's end."""

_CLOSING = r"""[\p{STerm}\p{Pe}\p{Pf}"'\p{Bidi_Control}]*+"""
_END = regex.compile(
    rf"(?:(?P<word>(?<![\w.])\w[\w.]*?)?\.|[!?…]){_CLOSING}(?=\s++[^\p{{Ll}}\p{{Term}}])"
    # No space need follow the stops of other scripts. Amharic is often typed with ፡፡ for ።.
    rf"|(?:(?![.!?])\p{{STerm}}|፡፡|[།༎]){_CLOSING}(?=\s*+[^\p{{Term}}])"
    r"|(?=\n[^\S\n]*\n|\u2029)"
)
_INITIALS_OR_TITLE = regex.compile(r"\p{Lu}\p{M}*|(?:\p{L}\.)+\p{L}|Dr|Mr|Mrs|Ms|Prof|St")
_TEXT = regex.compile(r"[^\s\x1c-\x1f]")


class Passage(NamedTuple):
    text: str
    line: int
    start: int
    """Its offset in the whole text."""


def learn_abbreviations(sentences: Sequence[Sequence[str]]) -> list[str]:
    """The words that mostly have a full stop after them, and yet do not end their sentence."""
    uses: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for tokens in sentences:
        for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
            uses[token.removesuffix(".")] += 1
            if token.endswith(".") and following:
                inside[token[:-1]] += 1
        inside.update(a for a, b in pairwise(tokens[:-1]) if b == ".")
    return sorted(w for w, n in inside.items() if w[:1].isalpha() and n > max(1, uses[w] / 2))


def split_prose(pieces: Iterable[str], abbreviations: Collection[str]) -> Iterator[list[Passage]]:
    """For each piece of a text, the sentences that it completes. A blank line ends one too."""
    text, line, offset = "", 1, 0
    for piece in chain(pieces, ["\n\n"]):
        text += piece
        passages, done = [], 0
        while first := _TEXT.search(text, done):
            start = first.start()
            if (end := _end(text, start, abbreviations)) is None:
                break
            line += text.count("\n", done, start)
            passages.append(Passage(text[start:end].rstrip(), line, offset + start))
            line += text.count("\n", start, end)
            done = end
        kept = first.start() if first else len(text)
        line += text.count("\n", done, kept)
        text, offset = text[kept:], offset + kept
        yield passages


def _end(text: str, start: int, abbreviations: Collection[str]) -> int | None:
    """Where the sentence ends; None if that depends on text still to come."""
    limit = start + _LONGEST_SENTENCE
    for match in _END.finditer(text, start, limit):
        word = match["word"] or ""
        is_number = word.isdecimal() and match.start() == start  # As in a list.
        if not (word in abbreviations or is_number or _INITIALS_OR_TITLE.fullmatch(word)):
            return int(match.end())
    if len(text) < limit:
        return None
    breaks = (text.rfind(space, start + 1, limit) for space in "\n ፡\u200b")
    return next((at for at in breaks if at > 0), limit)
