"""Chooses the sentences of a new version of the `world` suite, and writes `data/world.tsv`.

Users never run this: `python -m benchmark.adapters.world_selection`. The list that it wrote is the
suite, so a later change to the overlap filter moves no sentence. Labels play no part in the choice.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress, groupby, islice

from benchmark.corpus.excerpts import Excerpt
from benchmark.corpus.overlap import overlapping
from benchmark.corpus.text.sameness import plain_texts
from benchmark.corpus.types import UNSPLIT, Corpus

from .world import CORPORA, SELECTION, TYPES

_SENTENCES = {"train": 500, "dev": 100, "test": 1000}
_STRETCH = {"train": 10, "dev": 10, "test": 100}
_MARGIN = 25
"""Sentences on each side of a held-out stretch that may be of its article, and go unused."""


def _starts(pool: Sequence[int], split: str, shift: float) -> list[int]:
    """Where its stretches start: one in each equal section of the pool.

    A `shift` of 0 puts each at the start of its section, and of 1 at the end.
    """
    count = _SENTENCES[split] // _STRETCH[split]
    section = len(pool) / count
    return [round(n * section + shift * (section - _STRETCH[split])) for n in range(count)]


class _Chooser:
    """Sentences go by their numbers, counted through the splits of the corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self.unit = corpus.unit
        self.sentences = list(chain.from_iterable(corpus.splits.values()))
        self.texts = plain_texts(self.sentences)
        numbers = iter(range(len(self.sentences)))
        self.pools = {
            name: [n for n in islice(numbers, len(split)) if self.sentences[n].tokens]
            for name, split in corpus.splits.items()
        }

    def choose(self) -> dict[str, list[int]]:
        if UNSPLIT in self.pools:
            test = self._test(self.pools[UNSPLIT], shift=1)
            rest = self._away_from(self.pools[UNSPLIT], test)
        else:
            test, rest = self._test(self.pools["test"], shift=0.5), self.pools["train"]
        dev = self._new_text("dev", self.pools.get("dev", rest), [test])
        if "dev" not in self.pools:
            rest = self._away_from(rest, dev)
        return {"train": self._new_text("train", rest, [dev, test]), "dev": dev, "test": test}

    def _test(self, pool: list[int], shift: float) -> list[int]:
        if len(pool) <= _SENTENCES["test"]:
            return pool
        starts = _starts(pool, "test", shift)
        return [number for start in starts for number in pool[start : start + _STRETCH["test"]]]

    def _away_from(self, pool: list[int], held_out: list[int]) -> list[int]:
        near = {number + step for number in held_out for step in range(-_MARGIN, _MARGIN + 1)}
        documents = {self.sentences[number].group for number in held_out} - {None}
        return [n for n in pool if n not in near and self.sentences[n].group not in documents]

    def _new_text(self, split: str, pool: list[int], held_out: list[list[int]]) -> list[int]:
        """Stretches that pass over repeats, and over what overlaps the held-out splits."""
        barred: set[int] = set()
        # The filter reads across sentence breaks, so it must also see the choice on its own.
        unfit = self._overlapping(pool, held_out)
        while True:
            barred |= unfit
            chosen: dict[str, int] = {}
            for start in _starts(pool, split, shift=0.5):
                onward = chain(pool[start:], reversed(pool[:start]))
                new = (n for n in onward if n not in barred and self.texts[n] not in chosen)
                for number in islice(new, _STRETCH[split]):
                    chosen[self.texts[number]] = number
            numbers = sorted(chosen.values())
            if not (unfit := self._overlapping(numbers, held_out)):
                return numbers

    def _overlapping(self, numbers: list[int], held_out: list[list[int]]) -> set[int]:
        ours = [self.sentences[number] for number in numbers]
        theirs = [self.sentences[number] for number in chain.from_iterable(held_out)]
        return set(compress(numbers, overlapping(ours, theirs, self.unit)))


def _as_ranges(numbers: Iterable[int]) -> str:
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    stretches = ([number for _, number in run] for _, run in runs)
    return ",".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in stretches)


def row_of(language: str) -> list[str]:
    excerpt = Excerpt(language, CORPORA[language], TYPES, numbers={}, sha256="")
    whole = excerpt.whole_corpus()
    numbers = {split: _as_ranges(chosen) for split, chosen in _Chooser(whole).choose().items()}
    content = replace(excerpt, numbers=numbers).content(whole)
    return [language, hashlib.sha256(content).hexdigest(), *numbers.values()]


def main() -> None:
    rows = [["language", "sha256", *_SENTENCES], *map(row_of, sorted(CORPORA))]
    SELECTION.write_bytes("".join("\t".join(row) + "\n" for row in rows).encode())


if __name__ == "__main__":
    main()
