"""`--add-train`: more labelled sentences, for train alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmark.corpus.formats import ReadOptions
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.type_names import map_types, respellings
from benchmark.corpus.types import UNSPLIT, Sentence, Unit, entity_types, log_notes
from benchmark.experiments.preparation.recutting import recut
from benchmark.problems import BenchError, log
from benchmark.registry.datasets import find_other_sources


class Joined(NamedTuple):
    """A train split with the additions, and what became of those."""

    train: Sentences
    added: int
    corrected: int
    left_out: int


def read_additions(names: Sequence[str], target: Source) -> Sentences:
    """The files' sentences, in the target's unit and with its names for the types."""
    # Every run imports this module, and few need the tokenizer's `regex`.
    from benchmark.models.tokenizer import CorpusTokenizer

    ours = [sentence for split in target.corpus.splits.values() for sentence in split]
    tokenizer = cache(partial(CorpusTokenizer.learn, ours, target.corpus.unit))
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
    """Columns, sheet and encoding describe the target's own files, and so only files like them."""
    suffixes = {Path(file).suffix.lower() for file in target.corpus.files.values()}
    unit: Unit | None = "character" if target.corpus.unit == "character" else None
    alike = replace(target.reading, unit=unit, group=None)
    other = ReadOptions(labels=alike.labels, offsets=alike.offsets, unit=unit)
    for name in names:
        yield from find_other_sources(
            [name], alike if Path(name).suffix.lower() in suffixes else other
        )


def join(train: Sentences, additions: Sentences, held_out: Sentences, unit: Unit) -> Joined:
    """An addition with the text of an earlier sentence corrects it, and takes its place."""
    from benchmark.corpus.overlap import without_overlap

    usable = without_overlap(additions, held_out, unit) if held_out else additions
    latest = {"".join(sentence.tokens): sentence for sentence in usable}
    texts = ["".join(sentence.tokens) for sentence in train]
    kept = [_corrected(old, latest.get(text)) for old, text in zip(train, texts, strict=True)]
    known = set(texts)
    new = [sentence for text, sentence in latest.items() if text not in known]
    corrected = sum(old.spans != now.spans for old, now in zip(train, kept, strict=True))
    return Joined((*kept, *new), len(new), corrected, len(additions) - len(usable))


def _corrected(old: Sentence, new: Sentence | None) -> Sentence:
    if new is None:
        return old
    return replace(old, spans=new.spans) if new.tokens == old.tokens else new
