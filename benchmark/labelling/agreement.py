"""Several annotators' work on the same sentences: how far they agree, and where not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.corpus.pairing import Paired, pair_up, read_annotations
from benchmark.corpus.reading.files import quoted
from benchmark.corpus.source import Source
from benchmark.corpus.text.tokens import join_tokens
from benchmark.corpus.type_names import map_types, respellings
from benchmark.corpus.types import Corpus, Sentence, Unit, place_of
from benchmark.evaluation.agreement import Agreement, agreement
from benchmark.evaluation.mistakes import pairings
from benchmark.labelling import reviews
from benchmark.problems import BenchError, log

_AnnotatorNames = tuple[str, str]
_SentencePairs = Sequence[tuple[Sentence, Sentence]]
_KINDS = {
    "wrong_type": "type",
    "wrong_boundary": "boundary",
    "missed": "only_first",
    "spurious": "only_second",
}


class Agreements(NamedTuple):
    total: Agreement
    """Over the sentences of all pairs of annotators."""
    pairs: Mapping[_AnnotatorNames, Agreement]
    disagreements: list[dict[str, Any]]


def side_by_side(first: Source, second: Source) -> Corpus:
    name = second.name if second.name != first.name else f"{second.name} (2)"
    return Corpus(
        {first.name: reviews.sentences_of(first), name: reviews.sentences_of(second)},
        first.corpus.unit,
    )


def with_several_annotations(source: Source) -> Corpus | None:
    path = Path(source.reference)
    if source.is_pinned or path.suffix == ".py" or not path.is_file():
        return None
    if found := read_annotations(path, source.reading):
        splits = {name: map_types(split, source.type_map) for name, split in found.splits.items()}
        return replace(found, splits=splits)
    return None


def compare_annotators(work: Corpus, by_task: bool, shared: bool) -> Agreements:
    """`work` has a split for each annotator. With `shared`, they need not have done the same."""
    strays = respellings(chain.from_iterable(work.splits.values()))
    splits = {name: map_types(split, strays) for name, split in work.splits.items()}
    pairs: dict[_AnnotatorNames, _SentencePairs] = {}
    for names in combinations(splits, 2):
        paired = pair_up(splits[names[0]], splits[names[1]], by_task)
        if not by_task:
            _check_lined_up(paired, names, work.unit, shared)
        if paired.pairs:
            pairs[names] = paired.pairs
    if not pairs:
        raise BenchError("No two annotators have labelled the same text.")
    rows = [row for names in pairs for row in _disagreements(names, pairs[names], work.unit)]
    return Agreements(
        agreement([*chain.from_iterable(pairs.values())]),
        {names: agreement(found) for names, found in pairs.items()},
        rows,
    )


def _check_lined_up(paired: Paired, names: _AnnotatorNames, unit: Unit, shared: bool) -> None:
    lacking = []
    for alone, own, other in zip(paired.alone, names, reversed(names), strict=True):
        if alone:
            text = quoted(join_tokens(alone[0].tokens, unit)[0])
            first = f"{place_of(alone[0]) or own}: {text}"
            lacking.append(f"{other} lacks {len(alone):,} sentence(s) of {own}, first {first}.")
    if not paired.pairs:
        raise BenchError(f"The files do not line up: they share no sentence. {' '.join(lacking)}")
    if lacking and not shared:
        raise BenchError(
            f"The files do not line up. {' '.join(lacking)} Mend their text, or compare only the "
            f"{len(paired.pairs):,} sentence(s) that both have, with --shared."
        )
    for line in lacking:
        log.info("%s", line)


def _disagreements(
    names: _AnnotatorNames, pairs: _SentencePairs, unit: Unit
) -> Iterator[dict[str, Any]]:
    for found in pairings([a.spans for a, _ in pairs], [b.spans for _, b in pairs]):
        if found.kind == "correct":
            continue
        first, second = pairs[found.sentence]
        ours, theirs = ([span] if span else [] for span in (found.gold, found.predicted))
        yield {
            **reviews.place_fields(first, (ours or theirs)[0].start),
            **reviews.place_fields(second, (theirs or ours)[0].start, "second_"),
            "number": found.sentence + 1,
            "kind": _KINDS[found.kind],
            "first_annotator": names[0],
            **reviews.entity_fields("first", first, ours, unit),
            "second_annotator": names[1],
            **reviews.entity_fields("second", second, theirs, unit),
            **reviews.sentence_fields(first, ours + theirs, unit),
        }
