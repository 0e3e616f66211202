"""`--add-train`: more labelled sentences, for train alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences, sentences_at
from benchmark.corpus.text.recutting import recut
from benchmark.corpus.type_names import map_types, respellings
from benchmark.corpus.types import UNSPLIT, Sentence, Unit, entity_types, log_notes
from benchmark.options import command_line
from benchmark.problems import BenchError, log
from benchmark.registry.datasets import find_other_sources


class AdditionCounts(NamedTuple):
    """What became of the added sentences."""

    added: int = 0
    corrected: int = 0
    overruled: int = 0
    """Those whose text comes again later, with other labels."""
    left_out: int = 0


class TrainSplit(NamedTuple):
    """The labelled sentences of one fit: the corpus's own, and after them the added ones."""

    sentences: Sentences
    places: Sequence[int]
    """Where each stands in the pool that all fits share."""
    counts: AdditionCounts = AdditionCounts()

    def at(self, indexes: Iterable[int]) -> Sentences:
        return sentences_at(self.sentences, indexes)

    def is_added(self, index: int) -> bool:
        return index >= len(self.sentences) - self.counts.added


@dataclass(frozen=True)
class Additions:
    """The sentences of all the added files, in their order."""

    sentences: Sentences

    def join(self, pool: list[Sentence], own: Sequence[int], usable: Sequence[bool]) -> TrainSplit:
        """The pool's `own` sentences with the usable additions, which are put into the pool.

        An addition with the text of an earlier sentence corrects it, and takes its place.
        """
        if not self.sentences:
            return TrainSplit(sentences_at(pool, own), own)
        latest: dict[str, Sentence] = {}
        overruled = set()
        for sentence in compress(self.sentences, usable):
            text = "".join(sentence.tokens)
            if text in latest and _entities(latest[text]) != _entities(sentence):
                overruled.add(text)
            latest[text] = sentence

        def put(sentence: Sentence) -> int:
            pool.append(sentence)
            return len(pool) - 1

        places, new, corrected = [], dict(latest), 0
        for place in own:
            old = pool[place]
            if correction := latest.get(text := "".join(old.tokens)):
                new.pop(text, None)
                corrected += _entities(old) != _entities(correction)
                is_cut_alike = correction.tokens == old.tokens
                place = put(replace(old, spans=correction.spans) if is_cut_alike else correction)
            places.append(place)
        places += map(put, new.values())
        counts = AdditionCounts(len(new), corrected, len(overruled), usable.count(False))
        return TrainSplit(sentences_at(pool, places), places, counts)


def _entities(sentence: Sentence) -> list[tuple[int, str, str]]:
    """By letters, so that two copies of a sentence need not be cut into the same tokens."""
    tokens = sentence.tokens
    return [
        (len("".join(tokens[: span.start])), "".join(tokens[span.start : span.end]), span.type)
        for span in sentence.spans
    ]


def describe_additions(splits: Sequence[TrainSplit]) -> str:
    """For a row of the board. Folds may differ in what they leave out."""
    added, corrected, overruled, _ = (
        str(min(counts)) if min(counts) == max(counts) else f"{min(counts)} to {max(counts)}"
        for counts in zip(*(split.counts for split in splits), strict=True)
    )
    text = f"{added} added and {corrected} corrected sentences"
    return text if overruled == "0" else f"{text}; a later file overrules {overruled}"


def report_additions(splits: Sequence[TrainSplit], names: Sequence[str]) -> None:
    for number, split in enumerate(splits, 1):
        added, corrected, _, left_out = split.counts
        log.info(
            "--add-train%s: %d sentence(s) are new, %d correct one of train, and %d overlap "
            "dev or test and are left out.",
            *(f", fold {number}" if len(splits) > 1 else "", added, corrected, left_out),
        )
    if overruled := max(split.counts.overruled for split in splits):
        files = names if len(names) == 2 else ["FIRST", "SECOND"]
        log.warning(
            "--add-train has %d sentence(s) twice, with different labels. The later one overrules "
            "the earlier, so the order changes the score. To compare annotators: %s",
            *(overruled, command_line(["review", *files], {"shared": True})),
        )


def read_additions(names: Sequence[str], target: Source, train: Sentences) -> Sentences:
    """The files' sentences, with the target's names for the types, and cut as its `train` is."""
    # Every run imports this module, and few need the tokenizer's `regex`.
    from benchmark.models.tokenizer.model import CorpusTokenizer

    ours = [sentence for split in target.corpus.splits.values() for sentence in split]
    tokenizer = cache(partial(CorpusTokenizer.learn, train, target.corpus.unit))
    sentences: list[Sentence] = []
    for source in _sources(names, target):
        corpus = source.corpus
        found = corpus.splits.get(UNSPLIT) or corpus.splits["train"]
        if ours and not ours[0].offsets and found[0].offsets:  # Theirs alone were raw text.
            found = recut(found, tokenizer())
        elif corpus.unit != target.corpus.unit:
            raise BenchError(
                f"--add-train: {source.name} is {corpus.unit}-level, unlike its target."
            )
        log_notes(note for note in corpus.notes if note.kind != "schema")
        if UNSPLIT not in corpus.splits:
            log.info("--add-train takes only the train split of %s.", source.name)
        found = map_types(found, target.type_map)
        found = map_types(found, respellings(ours, entity_types(found)))
        if ours and (unknown := sorted(set(entity_types(found)) - set(target.corpus.types))):
            log.warning(
                "%s has types that %s lacks: %s. --map OLD=NEW matches types up.",
                *(source.name, target.name, ", ".join(unknown)),
            )
        sentences += found
    return tuple(sentences)


def _sources(names: Sequence[str], target: Source) -> Iterator[Source]:
    """Columns and encoding describe the target's own files, and so only files like them."""
    suffixes = {Path(file).suffix.lower() for file in target.corpus.files.values()}
    unit: Unit | None = "character" if target.corpus.unit == "character" else None
    alike = replace(target.reading, unit=unit, group=None)
    other = replace(alike, columns=None, encoding=None)
    for name in names:
        yield from find_other_sources(
            [name], alike if Path(name).suffix.lower() in suffixes else other
        )
