"""Where words end when spaces do not show it, learnt by the CRF from a word-level corpus."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Self

import numpy as np
import regex

from benchmark.corpus.schemes import encode
from benchmark.corpus.text.tokens import CHARACTER, UNSPACED, Offsets, is_unspaced, sentence_at
from benchmark.corpus.types import Sentence, Span
from benchmark.features.groups import parse_templates
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.crf.chain import Chain, ChainSettings, margins, train_chain

_SPACED = rf"(?!{UNSPACED})[\p{{L}}\p{{M}}]"
_LETTER = regex.compile(rf"\d+|{_SPACED}(?:(?!(?<=\p{{Ll}})\p{{Lu}}){_SPACED})*|{CHARACTER}")
_TEMPLATES = parse_templates(
    "present, word, shape, block, word@-2, word@-1, word@1, word@2, shape@-1 shape shape@1, "
    "word@-2 word@-1, word@-1 word, word word@1, word@1 word@2, word@-1 word@1, "
    "word@-2 word@-1 word, word@-1 word word@1, word word@1 word@2, "
    "hint:starts, hint:ends, hint:inside, hint:starts hint:ends hint:inside, hint:starts word, "
    "hint:ends word, hint:ends@-1 hint:starts, hint:ends hint:starts@1"
)
_SETTINGS = ChainSettings(epochs=20, rate=0.3, dropout=0.3, lexical_dropout=0)
_WRONG_COST = 2
_MISSED_NAME_COST = 4
"""A name that is cut like other words is mostly lost to the model that comes after."""
_FOLDS = 5
_LONGEST_HINT = 8
# Names are made of other letters than words are, so they have labels of their own.
_WORD, _NAME = "word", "name"
_LABELS = SpanLabels([_WORD, _NAME])
_WORDS_FILE = "words.json"

_Joins = Callable[[str, str, bool], bool]
"""Whether a word goes on, given the gap, the character after it, and whether the CRF says so."""


class _Lexicon:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = set(words)
        self._openings = {word[:end] for word in self.words for end in range(1, len(word))}

    def hinted(self, letters: Sequence[str], spans: tuple[Span, ...] = ()) -> Sentence:
        """Each letter, with the size of the longest word that starts, ends or goes on there."""
        starts, ends, inside = ([0] * len(letters) for _ in range(3))
        for first, word in enumerate(letters):
            last = first
            while word in self._openings and (last := last + 1) < len(letters):
                word += letters[last]
                if word in self.words:
                    size = starts[first] = min(last - first + 1, _LONGEST_HINT)
                    ends[last] = max(ends[last], size)
                    for at in range(first + 1, last):
                        inside[at] = max(inside[at], size)
        sizes = {"starts": starts, "ends": ends, "inside": inside}
        hints = {name: tuple(map(str, values)) for name, values in sizes.items()}
        return Sentence(tuple(letters), spans, hints=hints)


@dataclass(frozen=True)
class Segmenter:
    """Joins letters into words. A number, or a word of a spaced script, counts as one letter.

    So does a syllable, in a language such as Vietnamese that puts a space after each.
    """

    chain: Chain
    lexicon: _Lexicon

    @classmethod
    def learn(
        cls, sentences: Sequence[Sentence], cut: Callable[[str], list[str]] = _LETTER.findall
    ) -> Self:
        letters_of = cache(lambda word: cut(word) or [word])

        def lexicon_of(some: Sequence[Sentence]) -> _Lexicon:
            words = {word for sentence in some for word in sentence.tokens}
            return _Lexicon("".join(letters_of(word)) for word in words)

        examples = []
        for first, end in pairwise(len(sentences) * n // _FOLDS for n in range(_FOLDS + 1)):
            # With its own words in the lexicon, a sentence would teach that no word is ever new.
            lexicon = lexicon_of((*sentences[:first], *sentences[end:]))
            for sentence in sentences[first:end]:
                words = list(map(letters_of, sentence.tokens))
                bounds = pairwise(accumulate(map(len, words), initial=0))
                tagged = zip(bounds, encode(sentence.spans, len(sentence)), strict=True)
                spans = tuple(Span(a, b, _WORD if t == "O" else _NAME) for (a, b), t in tagged)
                examples.append(lexicon.hinted(list(chain.from_iterable(words)), spans))
        gold = _LABELS.encode(examples)
        costs = _WRONG_COST * (1 - np.eye(len(_LABELS), dtype=np.float32))
        of_name = np.array([label.endswith(_NAME) for label in _LABELS.names])
        costs[np.ix_(of_name, ~of_name)] = _MISSED_NAME_COST
        trained = train_chain(
            examples, gold, _TEMPLATES, _LABELS.allowed, margins(costs, gold), _SETTINGS
        )
        return cls(trained, lexicon_of(sentences))

    def join_letters(self, texts: Sequence[str]) -> list[Offsets]:
        """A space always ends a word. A wrapped line does not, unless it stands for a space."""

        def joins(gap: str, following: str, is_inside: bool) -> bool:
            return is_inside and (not gap or (gap in ("\n", "\r\n") and is_unspaced(following)))

        places = [tuple([match.span() for match in _LETTER.finditer(text)]) for text in texts]
        return self._words(texts, places, joins)

    def join_syllables(
        self, texts: Sequence[str], syllables: Sequence[Offsets], joiner: str
    ) -> list[Offsets]:
        """Those that the text itself joins with a mark stay joined, and punctuation stays apart."""

        def joins(gap: str, following: str, is_inside: bool) -> bool:
            return (is_inside and following.isalnum()) if gap.isspace() else gap == joiner

        return self._words(texts, syllables, joins)

    def _words(
        self, texts: Sequence[str], places: Sequence[Offsets], joins: _Joins
    ) -> list[Offsets]:
        pairs = zip(texts, places, strict=True)
        scores = self.chain.scores([self.lexicon.hinted(sentence_at(*p).tokens) for p in pairs])
        found = _LABELS.best_spans(scores, list(map(len, places)), self.chain.transitions)
        return list(map(partial(_joined, joins), texts, places, found))

    def save(self, folder: Path) -> None:
        self.chain.save(folder, _LABELS.types)
        (folder / _WORDS_FILE).write_text(json.dumps(sorted(self.lexicon.words)), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        words = json.loads((folder / _WORDS_FILE).read_bytes())
        return cls(Chain.load(folder)[0], _Lexicon(words))


def _joined(joins: _Joins, text: str, letters: Offsets, found: Sequence[Span]) -> Offsets:
    inside = {index for word in found for index in range(word.start + 1, word.end)}
    words: list[tuple[int, int]] = []
    for index, (start, end) in enumerate(letters):
        if words and joins(text[words[-1][1] : start], text[start], index in inside):
            words[-1] = words[-1][0], end
        else:
            words.append((start, end))
    return tuple(words)
