"""`review` of several annotators' work on the same sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from pathlib import Path
from typing import Any

from benchmark.api.report import Report
from benchmark.api.worksheets import write_beside_edits
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.pairing import Paired, pair_up
from benchmark.corpus.places import place_of
from benchmark.corpus.tokenize import join_tokens
from benchmark.corpus.type_names import map_types, respellings
from benchmark.corpus.types import Corpus, Sentence, Unit
from benchmark.evaluation.agreement import Agreement, agreement
from benchmark.evaluation.mistakes import pairings
from benchmark.problems import BenchError, log
from benchmark.reports import reviews
from benchmark.reports.tables import Block

_Names = tuple[str, str]
_Pairs = Sequence[tuple[Sentence, Sentence]]
_KINDS = {
    "wrong_type": "type",
    "wrong_boundary": "boundary",
    "missed": "only_first",
    "spurious": "only_second",
}


@dataclass(frozen=True, repr=False)
class AgreementReport(Report):
    total: Agreement
    """Over the sentences of all pairs of annotators."""
    pairs: Mapping[_Names, Agreement]
    rows: list[dict[str, Any]]
    """The disagreements."""
    spreadsheet: Path | None
    """None if there are none."""
    top: int

    def as_dict(self) -> dict[str, Any]:
        pairs = [
            {"first": first, "second": second, **found.as_dict()}
            for (first, second), found in self.pairs.items()
        ]
        spreadsheet = self.spreadsheet and str(self.spreadsheet)
        listed = {"pairs": pairs, "disagreements": self.rows, "spreadsheet": spreadsheet}
        return self.total.as_dict() | listed

    def blocks(self) -> list[Block]:
        tables = reviews.agreement_tables(self.total, self.pairs)
        if not self.rows:
            return [*tables, "There are no disagreements."]
        listed = reviews.disagreements_table(self.rows, self.top)
        return [*tables, listed, f"To work through: {self.spreadsheet}"]


def compare_annotators(
    work: Corpus, by_task: bool, shared: bool, top: int, spreadsheet: Path
) -> AgreementReport:
    """`work` has a split for each annotator. With `shared`, they need not have done the same."""
    strays = respellings(chain.from_iterable(work.splits.values()))
    splits = {name: map_types(split, strays) for name, split in work.splits.items()}
    pairs: dict[_Names, _Pairs] = {}
    for names in combinations(splits, 2):
        paired = pair_up(splits[names[0]], splits[names[1]], by_task)
        if not by_task:
            _check_lined_up(paired, names, work.unit, shared)
        if paired.pairs:
            pairs[names] = paired.pairs
    if not pairs:
        raise BenchError("No two annotators have labelled the same text.")
    rows = [row for names in pairs for row in _disagreements(names, pairs[names], work.unit)]
    return AgreementReport(
        agreement([*chain.from_iterable(pairs.values())]),
        {names: agreement(found) for names, found in pairs.items()},
        rows,
        write_beside_edits(spreadsheet, reviews.disagreements_workbook(rows)) if rows else None,
        top,
    )


def _check_lined_up(paired: Paired, names: _Names, unit: Unit, shared: bool) -> None:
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


def _disagreements(names: _Names, pairs: _Pairs, unit: Unit) -> Iterator[dict[str, Any]]:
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
