"""A saved model's tokenizer, which cuts text as the model's corpus was cut."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Self

from benchmark.corpus.prose import learn_abbreviations
from benchmark.corpus.punctuation import Punctuation, learn_punctuation
from benchmark.corpus.tokenize import Offsets, Tokenizer, is_unspaced, sentence_at
from benchmark.corpus.types import Sentence, Unit

if TYPE_CHECKING:
    from benchmark.experiments.segmenter import Segmenter

_WORD_SEPARATORS = "፡᛫⸱\u200b"
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_KEPT_SHARE = 0.2
"""A separator that a corpus has this often for each token is one that its model expects."""
_SAMPLED_SENTENCES = 500
_FILE = "rules.json"


class CorpusTokenizer(Tokenizer):
    separators = _WORD_SEPARATORS + _DIRECTION_MARKS

    def __init__(
        self, unit: Unit, spaces: str, abbreviations: Iterable[str], punctuation: Punctuation
    ) -> None:
        """`spaces` are the separators that count as a space, and so are no token."""
        super().__init__(unit)
        self.spaces, self.punctuation = spaces, punctuation
        self.abbreviations = frozenset(abbreviations)
        self.segmenter: Segmenter | None = None

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], unit: Unit) -> Self:
        tokens = [sentence.tokens for sentence in sentences]
        counts, size = Counter("".join(map("".join, tokens))), sum(map(len, tokens))
        spaces = "".join(c for c in cls.separators if counts[c] < _KEPT_SHARE * size)
        sample = "".join(map("".join, tokens[:: len(tokens) // _SAMPLED_SENTENCES + 1]))
        unspaced = unit == "token" and is_unspaced(sample)
        learnt = cls(unit, spaces, learn_abbreviations(tokens), learn_punctuation(tokens, unspaced))
        if unspaced:
            from benchmark.experiments.segmenter import Segmenter

            learnt.segmenter = Segmenter.learn(sentences, learnt.punctuation.offsets)
        return learnt

    def offsets(self, texts: Sequence[str]) -> list[Offsets]:
        texts = list(map(self._spaced, texts))
        if self.unit == "character":
            return super().offsets(texts)
        found = list(map(self.punctuation.offsets, texts))
        if self.segmenter is None or not any(found):
            return found
        letters = [sentence_at(*pair).tokens for pair in zip(texts, found, strict=True)]
        return list(map(_joined, texts, found, self.segmenter.word_starts(letters)))

    def _spaced(self, text: str) -> str:
        for separator in self.spaces:
            if separator in text:
                # Two of Amharic's word separators are its full stop.
                text = "፡፡".join(part.replace(separator, " ") for part in text.split("፡፡"))
        return text

    def save(self, folder: Path) -> None:
        rules = {
            "spaces": self.spaces,
            "abbreviations": sorted(self.abbreviations),
            "punctuation": asdict(self.punctuation),
        }
        (folder / _FILE).write_text(json.dumps(rules), "utf-8")
        if self.segmenter:
            self.segmenter.save(folder)

    @classmethod
    def load(cls, folder: Path, unit: Unit) -> Self:
        rules = json.loads((folder / _FILE).read_bytes())
        punctuation = Punctuation(**rules["punctuation"])
        loaded = cls(unit, rules["spaces"], rules["abbreviations"], punctuation)
        if punctuation.unspaced:
            from benchmark.experiments.segmenter import Segmenter

            loaded.segmenter = Segmenter.load(folder)
        return loaded


def _joined(text: str, letters: Offsets, word_starts: set[int]) -> Offsets:
    """A space always ends a word. A wrapped line does not, unless it stands for a space."""
    words: list[tuple[int, int]] = []
    for index, (start, end) in enumerate(letters):
        if words and index not in word_starts:
            first, last_end = words[-1]
            is_wrapped = text[last_end:start] in ("\n", "\r\n") and is_unspaced(text[start])
            if last_end == start or is_wrapped:
                words[-1] = first, end
                continue
        words.append((start, end))
    return tuple(words)
