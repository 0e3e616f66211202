"""Gold and predicted sentences for `bench score`."""

from dataclasses import replace
from pathlib import Path

from benchmark.corpus.characters import guess_unit
from benchmark.corpus.formats.catalogue import open_file
from benchmark.corpus.formats.gold import gold_schema
from benchmark.corpus.formats.layers import have_same_tokens
from benchmark.corpus.formats.lineup import Aligned, OtherText, line_up
from benchmark.corpus.formats.prediction import pair_schema, read_prediction
from benchmark.corpus.formats.roles import of_gold
from benchmark.corpus.formats.schema import ReadOptions
from benchmark.corpus.formats.sentences import Built, gc_paused, refuse_lone_tokens
from benchmark.corpus.formats.sides import Side, check_lengths, side_in_memory
from benchmark.corpus.types import Unit
from benchmark.problems import BenchError


@gc_paused()
def read_sides(
    gold: object, predictions: object, options: ReadOptions, accept_other_text: bool = False
) -> tuple[Aligned, str]:
    """Gold and predicted sentences, and the `--columns` that chooses the field that is scored.

    Each is a `Path` or what `side_in_memory` takes. Without predictions, gold's file has both.
    """
    options = replace(options, group=None)
    if predictions is None:
        if not isinstance(gold, Path):
            raise BenchError("Give the predictions too. Only a file can hold both.")
        return _read_both(gold, options)
    gold_columns = of_gold(options.columns)
    if isinstance(gold, Path):
        ours = _read_gold(gold, replace(options, columns=gold_columns))
    else:
        ours = side_in_memory(gold, "gold", options.labels)

    def pair(theirs: Side) -> Aligned:
        aligned = _lined_up(ours, theirs, options.unit, accept_other_text)
        return replace(aligned, notes=ours.notes + theirs.notes + aligned.notes)

    try:
        if not isinstance(predictions, Path):
            return pair(side_in_memory(predictions, "predictions", options.labels, ours)), ""
        file = open_file(predictions, options, "predicted")
        return read_prediction(
            file.survey, lambda schema: pair(_side(file.read(schema, ours.is_iob1))), gold_columns
        )
    except OtherText as error:
        raise BenchError(f"{error} If so, score them with --accept-other-text.") from None


def _read_gold(path: Path, options: ReadOptions) -> Side:
    file = open_file(path, options, "gold")
    built = file.read(gold_schema(file.survey))
    _check_breaks(built)
    return _side(built)


def _read_both(path: Path, options: ReadOptions) -> tuple[Aligned, str]:
    file = open_file(path, options, "both")
    schema = pair_schema(file.survey)
    both, (tag, pred) = file.read(schema), schema.layers
    _check_breaks(both)
    aligned = Aligned(both.lazy_layers[0], both.lazy_layers[1], both.notes)
    return aligned, f"tag={tag.label},pred={pred.label}"


def _side(built: Built) -> Side:
    parsed = built.parsed
    return Side(parsed.name, built.lazy_layers[0], built.notes, built.is_iob1, bool(parsed.cut_by))


def _lined_up(ours: Side, theirs: Side, unit: Unit | None, accept_other_text: bool) -> Aligned:
    sides = ours.sentences, theirs.sentences
    if not (ours.has_tokens and theirs.has_tokens):
        if unit or accept_other_text:
            raise BenchError("--unit and --accept-other-text need tokens on both sides.")
        if cut := next((side for side in (ours, theirs) if side.is_cut), None):
            raise BenchError(f"{cut.name} has text and no tokens, so no list lines up with it.")
        check_lengths(ours, theirs)
    elif not have_same_tokens(*sides):
        by_character = ours.is_cut or theirs.is_cut or (unit or guess_unit(sides[0])) == "character"
        return line_up(*sides, theirs.name, by_character, ours.name, accept_other_text)
    return Aligned(*sides, [])


def _check_breaks(gold: Built) -> None:
    """Too many sentence breaks change a score only if they may have cut an entity."""
    if gold.is_iob1 or any(span.repaired for found in gold.lazy_layers[0].spans for span in found):
        refuse_lone_tokens(gold)
