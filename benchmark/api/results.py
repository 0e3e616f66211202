"""What `run`, `curve`, `sweep` and `import_predictions` return."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from benchmark.experiments.planning.tasks import Task
from benchmark.experiments.runner import Runner
from benchmark.reports import rankings, zero_shot
from benchmark.reports.board import sections_of
from benchmark.reports.curves import curve_table
from benchmark.reports.leaderboard import refresh_board
from benchmark.reports.summaries import summaries
from benchmark.reports.tables import MEASURES, Block, Table, percent
from benchmark.store.records import Record, Spec
from benchmark.store.results import Store

_MOST_TABLES_IN_FULL = 3


@dataclass(frozen=True)
class Run:
    """One system's scores on test, from 0 to 1, for one seed. After a dry run they are None."""

    dataset: str
    system: str
    model: str
    features: str | None
    fraction: float
    seed: int
    cached: bool
    train_sentences: int | None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    dev_f1: float | None = None
    train_seconds: float | None = None
    by_type: dict[str, dict[str, float]] = field(default_factory=dict)
    uses: Sequence[str] = ()
    details: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def planned(cls, spec: Spec, cached: bool, train_sentences: int | None, **found: Any) -> "Run":
        names = spec.test_set.dataset, spec.system, spec.model, spec.features
        numbers = spec.fraction, spec.seed, cached, train_sentences
        return cls(*names, *numbers, uses=list(spec.resources), **found)

    @classmethod
    def of(cls, record: Record, cached: bool, split: str = "test") -> "Run":
        return cls.planned(
            record.spec,
            cached,
            record.train_sentences,
            **{measure: getattr(record.score(split), measure) for measure in MEASURES},
            dev_f1=record.score("dev").f1 if "dev" in record.scores else None,
            train_seconds=record.train_seconds,
            by_type={kind: score.as_dict() for kind, score in record.scores[split].items()},
            details=dict(record.details),
        )


@dataclass(frozen=True)
class Results:
    """The runs of one command, and the files that it wrote."""

    runs: list[Run]
    board: Path | None = None
    failures: list[dict[str, str]] = field(default_factory=list)
    """A sweep's failed runs: `run` and `error`."""
    search: list[dict[str, Any]] = field(default_factory=list)
    """A sweep's candidates: `dataset`, `system`, `dev_f1` and `won`."""
    report: Path | None = None
    tables: Callable[[], list[Block]] = field(default=list, repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        return {
            "runs": list(map(asdict, self.runs)),
            "board": self.board and str(self.board),
            "failures": self.failures,
            "search": self.search,
            "report": self.report and str(self.report),
        }

    def blocks(self) -> list[Block]:
        blocks = self.tables()
        if self.search:
            rows = [
                [t["dataset"], t["system"], percent(t["dev_f1"]), "chosen" if t["won"] else ""]
                for t in self.search
            ]
            blocks.append(Table("Search on dev", ["Dataset", "System", "Dev F1", ""], rows))
        if self.failures:
            rows = [[failure["run"], failure["error"]] for failure in self.failures]
            blocks.append(Table("Failed", ["Run", "Error"], rows))
        cached = sum(run.cached for run in self.runs)
        written = {"Leaderboard": self.board, "Report": self.report}
        places = [f"{name}: {path}" for name, path in written.items() if path]
        return [*blocks, " ".join([f"{len(self.runs)} run(s), {cached} from the store.", *places])]


def results_of(records: Sequence[Record], runner: Runner) -> Results:
    """The results of a command that ran, once the board is rewritten."""
    runs = [
        Run.of(r, cached=not r.spec.imported and r.spec.key not in runner.trained) for r in records
    ]
    board, tables = refresh_board(runner.store), partial(tables_of, records, runner.store)
    return Results(runs, board, _failures(runner), tables=tables)


def _failures(runner: Runner) -> list[dict[str, str]]:
    return [{"run": run, "error": error} for run, error in runner.failures.items()]


def tables_of(records: Sequence[Record], store: Store) -> list[Block]:
    sections = sections_of((record for record in records if record.spec.listed), store)
    blocks: list[Block] = []
    for section in sections:
        if section.ranked:
            blocks.append(rankings.ranking(section, brief=True))
        if section.curves:
            blocks.append(curve_table(section))
        elif section.ranked and len(sections) <= _MOST_TABLES_IN_FULL:
            blocks.append(rankings.by_type(section))
    matrices = [matrix.table() for matrix in zero_shot.matrices(sections)]
    return [*blocks, *(matrices or summaries(sections))]


def dry_results(tasks: Sequence[Task], runner: Runner) -> Results:
    runs = [
        Run.planned(spec, runner.is_stored(task), task.preparation.data.mean_size(task.fraction))
        for task in tasks
        for spec in task.specs
    ]
    rows = [
        [r.dataset, r.system, f"{r.fraction:.0%}", str(r.seed), "stored" if r.cached else "to run"]
        for r in runs
    ]
    table = Table("Dry run", ["Dataset", "System", "Train", "Seed", "State"], rows)
    return Results(runs, failures=_failures(runner), tables=lambda: [table])
