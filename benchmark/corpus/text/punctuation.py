"""Which punctuation splits words in a corpus, learnt from its tokens."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

import regex

from benchmark.corpus.text.phrases import count_phrases
from benchmark.corpus.text.tokens import CHARACTER, Offsets

Tokens = Sequence[Sequence[str]]
"""Each sentence's tokens."""

# A mark that stands alone may have had spaces around it, so a minority of uses inside words counts.
_INNER_SHARE = 0.2
_FEWEST_USES = 2
_MOST_EXCEPTIONS = 500
_SAME_MARKS = {"’": "'", "‘": "'", "‐": "-", "‑": "-"}
_START = r"[\p{L}\p{N}]"
_INSIDE = r"[\p{L}\p{N}\p{M}\u00ad\u200c\u200d]"
_MARK = regex.compile(rf"(?V1)[\S--{_INSIDE}]")
_CLITIC = re.compile(r"[-']\w\w?|\w\w?[-']")
_SUFFIX = re.compile(r"[-']\w+")


@dataclass(frozen=True)
class Punctuation:
    """The marks that belong to a word. The defaults hold where a corpus shows nothing."""

    between_letters: str = "-'_"
    between_digits: str = ".,:/"
    before: str = ""
    after: str = ""
    whole: list[str] = field(default_factory=list)
    """Tokens that those would cut, such as `Dr.`"""
    clitics: list[str] = field(default_factory=list)
    """Tokens that are written onto a word, such as `l'` and `'s`."""

    def offsets(self, texts: Iterable[str]) -> list[Offsets]:
        find = partial(self._pattern.finditer, concurrent=False)
        return [tuple([match.span() for match in find(_folded(text))]) for text in texts]

    @cached_property
    def _pattern(self) -> Any:
        prefixes = _any_of(c for c in self.clitics if c[-1] in "-'")
        suffixes = _any_of(c for c in self.clitics if c[0] in "-'")
        joint = (
            rf"(?<=\d){_any_of(self.between_digits)}(?=\d)"
            rf"|(?!(?<=\d).\d){_any_of(self.between_letters)}"
        )
        no_suffix = rf"(?!{suffixes}(?!{_INSIDE}))"
        joint = rf"{no_suffix}(?:{joint})(?<!(?<!{_INSIDE}){prefixes})"
        word = rf"{_START}{_INSIDE}*(?:{joint}{_INSIDE}+)*"
        exceptions = _any_of([*self.whole, *self.clitics])
        choices = [
            rf"{_START}{_INSIDE}*+(?!\S)",  # Most words, at less cost.
            rf"{exceptions}(?:(?<!{_INSIDE})|(?!{_INSIDE}))",
            rf"{_any_of(self.before)}{{0,3}}{word}(?:{no_suffix}{_any_of(self.after)}){{0,3}}",
            "፡፡",
            CHARACTER,
        ]
        return regex.compile("|".join(choices))


def _any_of(texts: Iterable[str]) -> str:
    forms = {unicodedata.normalize(form, text) for text in texts for form in ("NFC", "NFD")}
    longest_first = sorted(forms, key=lambda text: (-len(text), text))
    return f"(?:{'|'.join(map(regex.escape, longest_first)) or '(?!)'})"


def _folded(text: str) -> str:
    for variant, mark in _SAME_MARKS.items():
        text = text.replace(variant, mark)
    return text


def learn_punctuation(sentences: Tokens) -> Punctuation:
    folded = {token: _folded(token) for token in set(chain.from_iterable(sentences))}
    sentences = [[folded[token] for token in tokens] for tokens in sentences]
    counts = Counter(chain.from_iterable(sentences))
    marked = Counter({token: count for token, count in counts.items() if _MARK.search(token)})
    rules = _by_mark(sentences, marked, _clitics(marked))
    return replace(rules, whole=_cut_wrongly(rules, sentences, marked))


def _by_mark(sentences: Tokens, marked: Counter[str], clitics: list[str]) -> Punctuation:
    joined: defaultdict[str, Counter[str]] = defaultdict(Counter)
    alone: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for token, count in marked.items():
        for match in _MARK.finditer(token):
            if place := _place(token[: match.start()], token[match.end() :]):
                joined[place][match[0]] += count
    # Too many to list as clitics, these show that a word is cut before their mark.
    suffixes = {token for token in marked if _SUFFIX.fullmatch(token) and token.islower()}
    suffixes -= set(clitics)
    for tokens in sentences:
        for left, token, right in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            if len(token) == 1 and token in marked:
                alone[_place(left, right)][token] += 1
            elif token in suffixes and _place(left, token[1]) == "letters":
                alone["letters"][token[0]] += 1

    def inner(place: str, usual: str) -> str:
        inside, uses = joined[place], joined[place] + alone[place]
        marks = {*usual, *uses}
        return "".join(sorted(m for m in marks if inside[m] >= _INNER_SHARE * uses[m]))

    def outer(place: str) -> str:
        return "".join(sorted(m for m, count in joined[place].items() if count > marked[m] + 1))

    letters = inner("letters", Punctuation.between_letters)
    digits = inner("digits", Punctuation.between_digits + letters)
    return Punctuation(letters, digits, outer("before"), outer("after"), clitics=clitics)


def _place(left: str, right: str) -> str:
    """Where a mark stands, given the text on either side of it."""
    follows, precedes = (bool(side) and not _MARK.match(side) for side in (left[-1:], right[:1]))
    if follows and precedes:
        return "digits" if left[-1].isdecimal() and right[0].isdecimal() else "letters"
    return "after" if follows else "before" if precedes else ""


def _clitics(marked: Counter[str]) -> list[str]:
    """Tokens such as `l'` that stand alone far more often than they open or close a longer one."""
    in_longer: Counter[str] = Counter()
    for token, count in marked.items():
        for joint in re.finditer(r"(?<=.)[-'](?=.)", token):
            in_longer[token[: joint.end()]] += count
            in_longer[token[joint.start() :]] += count
    return [
        token
        for token, count in marked.most_common(_MOST_EXCEPTIONS)
        if _CLITIC.fullmatch(token) and in_longer[token] + 1 < _INNER_SHARE * count
    ]


def _cut_wrongly(rules: Punctuation, sentences: Tokens, marked: Counter[str]) -> list[str]:
    """The tokens that the rules would cut, and that the corpus has more often whole than cut."""
    cut = {
        token: pieces
        for token, count in marked.most_common()
        if count >= _FEWEST_USES and token == token.strip()
        if len(pieces := tuple(token[a:b] for a, b in rules.offsets([token])[0])) > 1
    }
    in_pieces = count_phrases(cut.values(), sentences)
    return [token for token in cut if marked[token] > in_pieces[cut[token]]][:_MOST_EXCEPTIONS]
