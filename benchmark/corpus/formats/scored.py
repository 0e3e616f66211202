"""Gold and predicted sentences for `bench score`."""

from dataclasses import replace
from pathlib import Path

from benchmark.corpus.characters import guess_unit
from benchmark.corpus.formats.catalogue import open_file
from benchmark.corpus.formats.gold import gold_schema
from benchmark.corpus.formats.lineup import Aligned, OtherText, line_up
from benchmark.corpus.formats.prediction import pair_schema, read_prediction
from benchmark.corpus.formats.roles import of_gold
from benchmark.corpus.formats.schema import ReadOptions, Schema
from benchmark.corpus.formats.sentences import Built, gc_paused, refuse_lone_tokens
from benchmark.problems import BenchError


@gc_paused()
def read_sides(
    gold: Path, predictions: Path | None, options: ReadOptions, accept_other_text: bool = False
) -> tuple[Aligned, str]:
    """Gold and predicted sentences, and the `--columns` that chooses the field that is scored."""
    options = replace(options, group=None)
    if predictions is None:
        file = open_file(gold, options, "both")
        schema = pair_schema(file.survey)
        both, (tag, pred) = file.read(schema), schema.layers
        _check_breaks(both)
        aligned = Aligned(both.layers[0], both.layers[1], both.notes)
        return aligned, f"tag={tag.label},pred={pred.label}"
    gold_columns = of_gold(options.columns)
    gold_file = open_file(gold, replace(options, columns=gold_columns), "gold")
    ours = gold_file.read(gold_schema(gold_file.survey))
    _check_breaks(ours)
    unit = options.unit or guess_unit(ours.layers[0])
    file = open_file(predictions, options, "predicted")

    def read(schema: Schema) -> Aligned:
        theirs = file.read(schema, ours.is_iob1)
        # Raw text is cut at entity edges, so its tokens depend on the entities.
        by_character = bool(ours.parsed.cut_by or theirs.parsed.cut_by) or unit == "character"
        sides = ours.layers[0], theirs.layers[0]
        aligned = line_up(*sides, file.name, by_character, gold_file.name, accept_other_text)
        return replace(aligned, notes=ours.notes + theirs.notes + aligned.notes)

    try:
        return read_prediction(file.survey, read, gold_columns)
    except OtherText as error:
        raise BenchError(f"{error} If so, score them with --accept-other-text.") from None


def _check_breaks(gold: Built) -> None:
    """Too many sentence breaks change a score only if they may have cut an entity."""
    if gold.is_iob1 or any(span.repaired for s in gold.layers[0] for span in s.spans):
        refuse_lone_tokens(gold)
