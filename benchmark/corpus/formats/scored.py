"""Gold and predicted sentences for `bench score`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmark.corpus.characters import guess_unit
from benchmark.corpus.formats.files import candidates_of, narrowed, open_file, parse, read_file
from benchmark.corpus.formats.lineup import LinedUp, line_up
from benchmark.corpus.formats.options import DEFAULTS, ReadOptions
from benchmark.corpus.formats.prediction import (
    Candidate,
    Spans,
    as_option,
    choose_pair,
    choose_prediction,
)
from benchmark.corpus.formats.roles import of_gold
from benchmark.corpus.formats.sentences import build, gc_paused
from benchmark.corpus.formats.text import file_name
from benchmark.corpus.types import Note, Sentence


def read_scored(
    gold: Path, predictions: Path | None = None, options: ReadOptions = DEFAULTS
) -> tuple[Sequence[Sentence], Sequence[Sentence], list[Note]]:
    """Gold sentences, predicted sentences and notes, from two files or from one with both."""
    lined, _ = read_sides(gold, predictions, options)
    return lined.gold, lined.predicted, lined.notes


@gc_paused()
def read_sides(gold: Path, predictions: Path | None, options: ReadOptions) -> tuple[LinedUp, str]:
    """Gold and predicted sentences, and the option that chooses the field that is scored."""
    options = replace(options, group=None)
    if predictions is None:
        source = open_file(gold, options, "both")
        both = build(parse(source, options, "both"), options.labels)
        tag, pred = choose_pair(candidates_of(source))
        lined = LinedUp(list(both.layers[0]), list(both.layers[1]), 0, both.notes)
        return lined, as_option(f"tag={tag.label},pred={pred.label}")
    gold_columns = of_gold(options.columns)
    gold_file = read_file(gold, replace(options, columns=gold_columns), "gold")
    ours = build(gold_file, options.labels)
    source = open_file(predictions, options, "predicted")
    by_character = (options.unit or guess_unit(ours.layers[0])) == "character"

    @cache
    def read(field: Candidate) -> LinedUp:
        predicted_file = parse(narrowed(source, field), options, "predicted")
        theirs = build(predicted_file, options.labels, allow_iob1=ours.scheme == "IOB1")
        # Raw text is cut at entity edges, so its tokens depend on the entities.
        from_text = bool(gold_file.cut_by or predicted_file.cut_by)
        lined = line_up(
            ours.layers[0],
            theirs.layers[0],
            file_name(predictions),
            by_character=from_text or by_character,
            gold_name=gold_file.name,
        )
        return replace(lined, notes=ours.notes + theirs.notes + lined.notes)

    def spans(field: Candidate) -> tuple[Spans, Spans]:
        return [s.spans for s in read(field).gold], [s.spans for s in read(field).predicted]

    prefix = f"{gold_columns}," if gold_columns else ""
    chosen = choose_prediction(candidates_of(source), spans, prefix)
    return read(chosen), as_option(f"{prefix}pred={chosen.label}")
