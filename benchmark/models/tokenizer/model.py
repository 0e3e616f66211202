"""A saved model's tokenizer, which cuts text as the model's corpus was cut."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from benchmark.corpus.text.prose import learn_abbreviations
from benchmark.corpus.text.punctuation import Punctuation, learn_punctuation
from benchmark.corpus.text.tokens import Offsets, Tokenizer, is_unspaced
from benchmark.corpus.types import Sentence, Unit

if TYPE_CHECKING:
    from benchmark.models.tokenizer.segmenter import Segmenter

_WORD_SEPARATORS = "፡᛫⸱\u200b"
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_KEPT_SHARE = 0.2
"""A separator that a corpus has this often for each token is one that its model expects."""
_SAMPLED_CHARACTERS = 20_000
_FILE = "rules.json"


@dataclass
class CorpusTokenizer(Tokenizer):
    unit: Unit
    spaces: str
    """The separators that count as a space, and so are no token."""
    words: "Punctuation | Segmenter"
    abbreviations: Collection[str] = ()

    separators = _WORD_SEPARATORS + _DIRECTION_MARKS

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], unit: Unit) -> Self:
        tokens = [sentence.tokens for sentence in sentences]
        text, size = "".join(map("".join, tokens)), sum(map(len, tokens))
        spaces = "".join(c for c in cls.separators if text.count(c) < _KEPT_SHARE * size)
        abbreviations = set(learn_abbreviations(tokens))
        if unit == "token" and is_unspaced(text[:: len(text) // _SAMPLED_CHARACTERS + 1]):
            from benchmark.models.tokenizer.segmenter import Segmenter

            return cls(unit, spaces, Segmenter.learn(sentences), abbreviations)
        return cls(unit, spaces, learn_punctuation(tokens), abbreviations)

    def offsets(self, texts: Sequence[str]) -> list[Offsets]:
        texts = list(map(self._spaced, texts))
        return super().offsets(texts) if self.unit == "character" else self.words.offsets(texts)

    def _spaced(self, text: str) -> str:
        for separator in self.spaces:
            if separator in text:
                # Two of Amharic's word separators are its full stop.
                text = "፡፡".join(part.replace(separator, " ") for part in text.split("፡፡"))
        return text

    def save(self, folder: Path) -> None:
        rules: dict[str, object] = {
            "spaces": self.spaces,
            "abbreviations": sorted(self.abbreviations),
        }
        if isinstance(self.words, Punctuation):
            rules["punctuation"] = asdict(self.words)
        else:
            self.words.save(folder)
        (folder / _FILE).write_text(json.dumps(rules), "utf-8")

    @classmethod
    def load(cls, folder: Path, unit: Unit) -> Self:
        rules = json.loads((folder / _FILE).read_bytes())
        spaces, abbreviations = rules["spaces"], set(rules["abbreviations"])
        if "punctuation" in rules:
            return cls(unit, spaces, Punctuation(**rules["punctuation"]), abbreviations)
        from benchmark.models.tokenizer.segmenter import Segmenter

        return cls(unit, spaces, Segmenter.load(folder), abbreviations)
