"""What a list of names says about each token, as hints. Gazetteers and transfer share it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from benchmark.corpus.schemes import OUTSIDE, encode
from benchmark.corpus.types import Sentence
from benchmark.features.parts import WordParts
from benchmark.models.phrases import Phrases

Name = tuple[tuple[str, ...], str]

# Types cannot be empty or start with a space, so these are no type's name.
_ORDINARY, _CAPITALISED = "", " capitalised"


def plain_forms(tokens: Iterable[str]) -> dict[str, str]:
    """Lower-cased, without marks and in Latin letters, so that languages meet."""
    distinct = list(dict.fromkeys(tokens))
    return dict(zip(distinct, WordParts(distinct)["plain"], strict=True))


def _describe(uses: Mapping[str, int]) -> tuple[str, str]:
    """A word's commonest use and how often; its commonest type and that type's share."""
    times, use = max((n, use) for use, n in uses.items())
    commonest = f"{use} {(times >= 2) + (times >= 6)}"
    as_name = [(n, use) for use, n in uses.items() if use not in (_ORDINARY, _CAPITALISED)]
    if not as_name:
        return commonest, OUTSIDE
    times, kind = max(as_name)
    share = times / sum(uses.values())
    return commonest, f"{kind} {(share >= 0.1) + (share >= 0.5) + (share >= 0.9)}"


@dataclass(frozen=True)
class NameList:
    words: Mapping[str, Sequence[str]]
    phrases: Phrases

    @classmethod
    def learn(cls, names: Sequence[Name], other_words: Mapping[str, int]) -> "NameList":
        """`other_words` counts the tokens that stood outside names."""
        mentions = Counter(names)
        plain = plain_forms(chain(other_words, *(tokens for tokens, _ in mentions)))
        uses: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for token, use, times in chain(
            ((token, kind, n) for (tokens, kind), n in mentions.items() for token in tokens),
            (
                (t, _CAPITALISED if t[:1].isupper() else _ORDINARY, n)
                for t, n in other_words.items()
            ),
        ):
            counts = uses[plain[token]]
            counts[use] = counts.get(use, 0) + times
        phrases = ((tuple(map(plain.__getitem__, t)), kind) for t, kind in names if len(t) > 1)
        return cls({w: _describe(counts) for w, counts in uses.items()}, Phrases.commonest(phrases))

    def hints(self, sentences: Sequence[Sentence], prefix: str) -> list[dict[str, tuple[str, ...]]]:
        plain = plain_forms(chain.from_iterable(sentence.tokens for sentence in sentences))
        use, kind = (
            {token: self.words.get(form, ("", ""))[side] for token, form in plain.items()}
            for side in (0, 1)
        )
        hints = []
        for sentence in sentences:
            spans = self.phrases.find(tuple(map(plain.__getitem__, sentence.tokens)))
            own = {
                f"{prefix}-use": tuple(map(use.__getitem__, sentence.tokens)),
                f"{prefix}-type": tuple(map(kind.__getitem__, sentence.tokens)),
                f"{prefix}-phrase": tuple(encode(spans, len(sentence), "BIOES")),
            }
            hints.append({**sentence.hints, **own})
        return hints

    def save(self, folder: Path) -> None:
        values = {"words": self.words, "phrases": self.phrases.rows()}
        (folder / "name-list.json").write_text(json.dumps(values), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "NameList":
        values = json.loads((folder / "name-list.json").read_text("utf-8"))
        return cls(values["words"], Phrases(values["phrases"]))
