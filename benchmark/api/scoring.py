"""`score`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.corpus.formats.schema import option
from benchmark.corpus.formats.scored import read_sides
from benchmark.corpus.schemes import encode
from benchmark.corpus.type_names import map_types, respelling_notes, respellings
from benchmark.corpus.types import entity_types, log_notes
from benchmark.evaluation.scores import counted, evaluate
from benchmark.options import Options, ReadingOptions, Strict
from benchmark.parameters import Option, command
from benchmark.problems import BenchError, log
from benchmark.reports.analyses import score_table
from benchmark.reports.tables import Block, Strong


@dataclass(frozen=True)
class Scores:
    """Exact-match micro scores, with the counts of entities behind them."""

    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int
    correct: int
    strict: bool
    by_type: dict[str, dict[str, float]]
    scored: str
    """The field that was scored, as the option that chooses it."""
    seqeval: str | None = None
    """seqeval's own report, if it was asked for."""

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> list[Block]:
        if self.seqeval:
            return [*self.seqeval.split("\n")]
        title = "Exact-match scores, strict" if self.strict else "Exact-match scores"
        return [score_table(title, "Type", [*self.by_type.items(), (Strong("all"), asdict(self))])]


@command
def score(
    gold: Annotated[str | Path, Option("The gold file.", positional=True)],
    predictions: Annotated[
        str | Path | None, Option("Without it, GOLD holds the predictions too.", positional=True)
    ] = None,
    *,
    strict: Strict = False,
    seqeval: Annotated[bool, Option("Print seqeval's own report.")] = False,
    accept_other_text: Annotated[
        bool, Option("Score tokens that line up with gold even if they are other words.")
    ] = False,
    **options: Unpack[ReadingOptions],
) -> Scores:
    """Score a prediction file."""
    given, second = Options(options), Path(predictions) if predictions else None
    if accept_other_text and not second:
        raise BenchError("--accept-other-text needs two files, whose texts may differ.")
    aligned, columns = read_sides(Path(gold), second, given.reading, accept_other_text)
    sides = [map_types(side, given.type_map) for side in (aligned.gold, aligned.predicted)]
    strays = respellings(sides[0], entity_types(sides[1]))
    scored = option("columns", columns)
    log.info("Scored as with %s", scored)
    log_notes([*aligned.notes, *respelling_notes(strays)])
    expected, found = ([s.spans for s in map_types(side, strays)] for side in sides)
    evaluation = evaluate(expected, found, strict=strict)
    if not evaluation.total.gold:
        raise BenchError(
            f"{gold}: the gold data has no entities to find, so no score means anything. Check "
            "the order of the files, and --columns, --map and --strict."
        )
    report = None
    if seqeval:
        from seqeval.metrics import classification_report

        # seqeval misreads other schemes by default, so it gets BIO.
        tags = (
            [encode(row, len(s)) for row, s in zip(counted(spans, strict), sides[0], strict=True)]
            for spans in (expected, found)
        )
        report = classification_report(*tags, digits=4, zero_division=0)
    total = evaluation.total
    by_type = {kind: score.as_dict() for kind, score in evaluation.by_type.items()}
    counts = total.gold, total.predicted, total.correct
    return Scores(total.precision, total.recall, total.f1, *counts, strict, by_type, scored, report)
