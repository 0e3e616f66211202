"""What a list of names says about each token, as hints. Gazetteers and transfer share it."""

import json
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

from benchmark.corpus.schemes import OUTSIDE, encode
from benchmark.corpus.text.phrases import Phrases
from benchmark.corpus.text.scripts import fold, main_script, script_of, transliterate
from benchmark.corpus.types import Sentence, Unit
from benchmark.features.parts import WordParts

Name = tuple[tuple[str, ...], str]
_Uses = tuple[tuple[str, int], ...]
"""Each use of each of a word's spellings, and how often it has that use."""

# Types cannot be empty or start with a space, so these are no type's name.
_ORDINARY, _CAPITALISED = "", " capitalised"


def plain_forms(tokens: Iterable[str]) -> dict[str, str]:
    """Lower-cased, without marks and in Latin letters, so that languages meet."""
    distinct = list(dict.fromkeys(tokens))
    return dict(zip(distinct, WordParts(distinct)["plain"], strict=True))


def listed_forms(names: Sequence[Name], text: Sequence[Sentence], unit: Unit) -> dict[str, str]:
    """The words of a user's list, folded, and transliterated if `text` is in another script.

    Within one script, Latin letters would merge words that differ.
    """
    script = main_script(text)

    def form(word: str) -> str:
        is_foreign = unit == "token" and not word.isascii() and script_of(word[0]) != script
        return fold(transliterate(word) if is_foreign else word)

    return {word: form(word) for word in {word for words, _ in names for word in words}}


def forms_to_meet(listed: Container[str], tokens: Iterable[str]) -> dict[str, str]:
    """Folded, and transliterated where that is not among the `listed_forms`."""
    return {
        token: form if (form := fold(token)) in listed else fold(transliterate(token))
        for token in set(tokens)
    }


def as_matched(
    names: Sequence[Name], sentences: Sequence[Sentence], unit: Unit
) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
    """The words of a user's names and of sentences, spelled as hints compare them."""
    listed = listed_forms(names, sentences, unit)
    forms = forms_to_meet(set(listed.values()), chain.from_iterable(s.tokens for s in sentences))
    return (
        [tuple(map(listed.__getitem__, words)) for words, _ in names],
        [tuple(map(forms.__getitem__, sentence.tokens)) for sentence in sentences],
    )


def _describe(of_spellings: _Uses) -> tuple[str, str]:
    """A word's commonest use and how often; its commonest type and that type's share."""
    uses: dict[str, int] = {}
    for use, times in of_spellings:
        uses[use] = uses.get(use, 0) + times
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
    is_folded: bool = False
    """Whether its words are `listed_forms`, and not `plain_forms`."""

    @classmethod
    def learn(
        cls,
        names: Sequence[Name],
        other_words: Mapping[str, int],
        listed: Mapping[str, str] | None = None,
    ) -> "NameList":
        """`other_words` counts the tokens that stood outside names. `listed` is `listed_forms`."""
        in_names = Counter((token, kind) for tokens, kind in names for token in tokens)
        plain = listed or plain_forms(token for token, _ in in_names)
        uses: dict[str, _Uses] = {}
        for (token, kind), times in in_names.items():
            uses[plain[token]] = (*uses.get(plain[token], ()), (kind, times))
        forms = WordParts(other_words)["plain"]
        for (token, times), form in zip(other_words.items(), forms, strict=True):
            if times:
                use = _CAPITALISED if token[:1].isupper() else _ORDINARY
                uses[form] = (*uses.get(form, ()), (use, times))
        # Most words are rare, and so are used just as many others are.
        words = dict(zip(uses, map(cache(_describe), uses.values()), strict=True))
        phrases = ((tuple(map(plain.__getitem__, t)), kind) for t, kind in names if len(t) > 1)
        return cls(words, Phrases.commonest(phrases), is_folded=bool(listed))

    def hints(self, sentences: Sequence[Sentence], prefix: str) -> list[dict[str, tuple[str, ...]]]:
        tokens = chain.from_iterable(sentence.tokens for sentence in sentences)
        plain = forms_to_meet(self.words, tokens) if self.is_folded else plain_forms(tokens)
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
            hints.append(own)
        return hints

    def save(self, folder: Path) -> None:
        values = {"words": self.words, "phrases": self.phrases.rows(), "is_folded": self.is_folded}
        (folder / "name-list.json").write_text(json.dumps(values), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "NameList":
        values = json.loads((folder / "name-list.json").read_text("utf-8"))
        return cls(values["words"], Phrases(values["phrases"]), values.get("is_folded", False))
