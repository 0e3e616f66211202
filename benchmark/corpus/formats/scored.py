"""Gold and predicted sentences for `bench score`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmark.corpus.characters import guess_unit
from benchmark.corpus.formats.files import read_file
from benchmark.corpus.formats.lineup import line_up
from benchmark.corpus.formats.options import DEFAULTS, ReadOptions
from benchmark.corpus.formats.sentences import build, gc_paused
from benchmark.corpus.types import Note, Sentence


@gc_paused()
def read_scored(
    gold: Path, predictions: Path | None = None, options: ReadOptions = DEFAULTS
) -> tuple[Sequence[Sentence], Sequence[Sentence], list[Note]]:
    """With one file, its last two tag columns; with two, the last of the second is predicted."""
    options = replace(options, group=None)
    if predictions is None:
        both = build(read_file(gold, options, "both"), options.labels)
        return both.layers[0], both.layers[1], both.notes
    gold_file = read_file(gold, options, "gold")
    ours = build(gold_file, options.labels)
    predicted_file = read_file(predictions, options, "predicted")
    theirs = build(predicted_file, options.labels, allow_iob1=ours.scheme == "IOB1")
    # Raw text is cut at entity edges, so its tokens depend on the entities.
    from_text = bool(gold_file.cut_by or predicted_file.cut_by)
    lined = line_up(
        ours.layers[0],
        theirs.layers[0],
        str(predictions),
        by_character=from_text or (options.unit or guess_unit(ours.layers[0])) == "character",
        gold_name=str(gold),
    )
    return lined.gold, lined.predicted, ours.notes + theirs.notes + lined.notes
