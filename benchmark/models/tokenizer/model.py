"""A saved model's tokenizer, which cuts text as the model's corpus was cut."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

from benchmark.corpus.text.prose import SentenceEnds, learn_sentence_ends
from benchmark.corpus.text.punctuation import Punctuation, learn_punctuation
from benchmark.corpus.text.tokens import Offsets, Tokenizer, is_unspaced
from benchmark.corpus.types import Sentence, Unit

if TYPE_CHECKING:
    from benchmark.models.tokenizer.segmenter import Segmenter

_WORD_SEPARATORS = "፡᛫⸱\u200b"
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_KEPT_SHARE = 0.2
"""A separator that a corpus has this often for each token is one that its model expects."""
_JOINERS = "_ "
_JOINED_SHARE = 0.05
"""A corpus with this share of words such as `Hà_Nội` has joined what text has apart."""
_SAMPLED_CHARACTERS = 20_000
_FILE = "rules.json"


@dataclass
class CorpusTokenizer(Tokenizer):
    unit: Unit
    spaces: str
    """The separators that count as a space, and so are no token."""
    punctuation: Punctuation | None
    """None for a script without spaces."""
    segmenter: "Segmenter | None"
    """Joins into words the letters of such a script, or else syllables."""
    ends: SentenceEnds = field(default_factory=SentenceEnds)
    joiner: str = ""

    separators = _WORD_SEPARATORS + _DIRECTION_MARKS

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], unit: Unit) -> Self:
        tokens = [sentence.tokens for sentence in sentences]
        text, size = "".join(map("".join, tokens)), sum(map(len, tokens))
        spaces = "".join(c for c in cls.separators if text.count(c) < _KEPT_SHARE * size)
        ends = learn_sentence_ends(tokens)
        if unit == "token" and is_unspaced(text[:: len(text) // _SAMPLED_CHARACTERS + 1]):
            return cls(unit, spaces, None, _segmenter().learn(sentences), ends)
        if not (joiner := _joiner(tokens)):
            return cls(unit, spaces, learn_punctuation(tokens), None, ends)
        syllables = [
            [part for word in words for part in _syllables(word, joiner)] for words in tokens
        ]
        segmenter = _segmenter().learn(sentences, partial(_syllables, joiner=joiner))
        return cls(unit, spaces, learn_punctuation(syllables), segmenter, ends, joiner)

    def offsets(self, texts: Sequence[str]) -> list[Offsets]:
        texts = list(map(self._spaced, texts))
        if self.unit == "character":
            return super().offsets(texts)
        if not self.segmenter:
            assert self.punctuation
            return self.punctuation.offsets(texts)
        if not self.punctuation:
            return self.segmenter.join_letters(texts)
        syllables = self.punctuation.offsets([" ".join(_syllables(t, self.joiner)) for t in texts])
        return self.segmenter.join_syllables(texts, syllables, self.joiner)

    def _spaced(self, text: str) -> str:
        for separator in self.spaces:
            if separator in text:
                # Two of Amharic's word separators are its full stop.
                text = "፡፡".join(part.replace(separator, " ") for part in text.split("፡፡"))
        return text

    def save(self, folder: Path) -> None:
        rules = {"spaces": self.spaces, "ends": asdict(self.ends), "joiner": self.joiner}
        if self.punctuation:
            rules["punctuation"] = asdict(self.punctuation)
        if self.segmenter:
            self.segmenter.save(folder)
        (folder / _FILE).write_text(json.dumps(rules, default=sorted), "utf-8")

    @classmethod
    def load(cls, folder: Path, unit: Unit) -> Self:
        rules = json.loads((folder / _FILE).read_bytes())
        # Models saved by earlier releases know abbreviations alone.
        ends = SentenceEnds(**rules.get("ends") or {"abbreviations": rules["abbreviations"]})
        joiner = rules.get("joiner", "")
        punctuation = Punctuation(**rules["punctuation"]) if "punctuation" in rules else None
        segmenter = _segmenter().load(folder) if joiner or not punctuation else None
        return cls(unit, rules["spaces"], punctuation, segmenter, ends, joiner)


def _segmenter() -> type["Segmenter"]:
    """Few corpora need it, and it imports numba."""
    from benchmark.models.tokenizer.segmenter import Segmenter

    return Segmenter


def _syllables(text: str, joiner: str) -> list[str]:
    return re.split(rf"(?<=[^\s_]){joiner}(?=[^\W_])", text)


def _joiner(sentences: Sequence[Sequence[str]]) -> str:
    """The mark between the syllables of the corpus's words, if it has one."""
    counts = Counter(chain.from_iterable(sentences))
    for joiner in _JOINERS:
        words = (word for word in counts if joiner in word and word.replace(joiner, "").isalpha())
        if sum(map(counts.__getitem__, words)) > _JOINED_SHARE * counts.total():
            return joiner
    return ""
