"""`score`."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.report import Report
from benchmark.corpus.predictions.for_score import read_sides, with_types_alike
from benchmark.corpus.reading.schema import option
from benchmark.corpus.reading.sentences import spans_of
from benchmark.corpus.schemes import encode
from benchmark.corpus.types import Corpus, log_notes
from benchmark.evaluation.scores import Score, counted, evaluate
from benchmark.options import Options, ReadingOptions, Strict
from benchmark.parameters import Option, command
from benchmark.problems import BenchError, log
from benchmark.reports.pages.analyses import score_table
from benchmark.reports.render.tables import Block, Strong

Scorable = str | Path | Corpus | Iterable[Any]
"""A file, a corpus of one split, sentences, or a list of tags for each sentence."""

_FOR_FILES = ("columns", "encoding", "sheet", "offsets")


@dataclass(frozen=True, repr=False)
class Scores(Report):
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
    """The field that was scored, as the option that chooses it. Empty without a file."""
    seqeval: str | None = None
    """seqeval's own report, if it was asked for."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each type, and the last for `all`."""
        total = Score(self.gold, self.predicted, self.correct).as_dict()
        return [{"type": kind, **found} for kind, found in [*self.by_type.items(), ("all", total)]]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> list[Block]:
        if self.seqeval:
            return [*self.seqeval.split("\n")]
        title = "Exact-match scores, strict" if self.strict else "Exact-match scores"
        return [score_table(title, "Type", [*self.by_type.items(), (Strong("all"), asdict(self))])]


def _path_or_object(given: object) -> object:
    if isinstance(given, str | PathLike):
        return Path(given) if given else None
    return given


@command
def score(
    gold: Annotated[Scorable, Option("The gold file.", positional=True)],
    predictions: Annotated[
        Scorable | None, Option("Without it, GOLD holds the predictions too.", positional=True)
    ] = None,
    *,
    strict: Strict = False,
    seqeval: Annotated[bool, Option("Print seqeval's own report.")] = False,
    accept_other_text: Annotated[
        bool, Option("Score tokens that line up with gold even if they are other words.")
    ] = False,
    **options: Unpack[ReadingOptions],
) -> Scores:
    """Score a prediction file.

    Example: bench score gold.conll predictions.conll

    In Python, either side may also be a list of tags for each sentence, a list of `Sentence`s or
    a `Corpus` of one split. Predictions may be a list of `Span`s for each sentence.
    """
    given = Options(options)
    first, second = _path_or_object(gold), _path_or_object(predictions)
    if accept_other_text and second is None:
        raise BenchError("--accept-other-text needs two files, whose texts may differ.")
    has_file = isinstance(first, Path) or isinstance(second, Path)
    if not has_file and (ignored := [name for name in _FOR_FILES if given[name]]):
        raise BenchError(f"{ignored[0]}= says how to read a file, and neither side is one.")
    aligned, columns = read_sides(first, second, given.reading, accept_other_text, given.type_map)
    aligned = with_types_alike(aligned, given.type_map)
    if scored := columns and option("columns", columns):
        log.info("Scored as with %s", scored)
    log_notes(aligned.notes)
    expected, found = spans_of(aligned.gold), spans_of(aligned.predicted)
    evaluation = evaluate(expected, found, strict=strict)
    if not evaluation.total.gold:
        raise BenchError(
            f"{gold if isinstance(first, Path) else 'gold'}: the gold data has no entities to "
            "find, so no score means anything. Check the order of the files, and --columns, --map "
            "and --strict."
        )
    report = None
    if seqeval:
        from seqeval.metrics import classification_report

        # seqeval misreads other schemes by default, so it gets BIO.
        tags = (
            [
                encode(row, len(s))
                for row, s in zip(counted(spans, strict), aligned.gold, strict=True)
            ]
            for spans in (expected, found)
        )
        report = classification_report(*tags, digits=4, zero_division=0)
    total = evaluation.total
    by_type = {kind: score.as_dict() for kind, score in evaluation.by_type.items()}
    counts = total.gold, total.predicted, total.correct
    return Scores(total.precision, total.recall, total.f1, *counts, strict, by_type, scored, report)
