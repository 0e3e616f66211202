"""What `run`, `curve`, `sweep` and `import_predictions` return."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmark.api.report import Report
from benchmark.experiments.planning.tasks import Task
from benchmark.experiments.runner import Runner
from benchmark.reports.pages.leaderboard import refresh_board
from benchmark.reports.pages.overview import Overview, split_of
from benchmark.reports.pages.suites import Suite
from benchmark.reports.render.tables import MEASURES, Block, Table, percent
from benchmark.store.records import Record, Spec
from benchmark.store.results import Store


@dataclass(frozen=True)
class Run:
    """One system's scores, from 0 to 1, for one seed. After a dry run they are None."""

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
    train_tokens: int | None = None
    split: str = "test"
    """The split that `precision`, `recall`, `f1` and `by_type` are about."""
    requests: int | None = None
    """After a dry run, how many it would send, if its model asks a server."""
    test_in_train: int = 0
    """The number of test sentences that are also in train."""
    f1_novel: float | None = None
    """F1 on test without them, if there are any."""

    @classmethod
    def planned(cls, spec: Spec, cached: bool, train_sentences: int | None, **found: Any) -> "Run":
        names = spec.test_set.dataset, spec.system, spec.model, spec.features
        numbers = spec.fraction, spec.seed, cached, train_sentences
        found.setdefault("split", split_of(spec))
        return cls(*names, *numbers, uses=list(spec.resources), **found)

    @classmethod
    def of(cls, record: Record, cached: bool, split: str | None = None) -> "Run":
        split = split or split_of(record.spec)
        return cls.planned(
            record.spec,
            cached,
            record.train_sentences,
            **{measure: getattr(record.score(split), measure) for measure in MEASURES},
            dev_f1=record.score("dev").f1 if "dev" in record.scores else None,
            train_seconds=record.train_seconds,
            by_type={kind: score.as_dict() for kind, score in record.scores[split].items()},
            details=dict(record.details),
            train_tokens=record.train_tokens,
            split=split,
            test_in_train=record.test_in_train,
            f1_novel=record.novel and record.novel.f1,
        )

    def as_row(self) -> dict[str, Any]:
        row = {name: value for name, value in vars(self).items() if not isinstance(value, dict)}
        by_type = {f"f1:{kind}": score["f1"] for kind, score in self.by_type.items()}
        return row | {"uses": "; ".join(self.uses)} | by_type


@dataclass(frozen=True, repr=False)
class Results(Report):
    """The runs of one command, and the files that it wrote."""

    runs: list[Run]
    board: Path | None = None
    failures: list[dict[str, str]] = field(default_factory=list)
    """A sweep's failed runs: `run` and `error`."""
    search: list[dict[str, Any]] = field(default_factory=list)
    """A search's candidates: `dataset`, `system`, `dev_f1` and `won`.

    At a point of a curve below 100%, they also have its `fraction` and `seed`.
    """
    report: Path | None = None
    tables: Callable[[], list[Block]] = field(default=list, repr=False, compare=False)
    suites: Callable[[], list[Suite]] = field(default=list, repr=False, compare=False)

    @property
    def summary(self) -> list[dict[str, Any]]:
        """Each system's mean over a suite, for each amount of train. `f1` is the headline."""
        return [entry for suite in self.suites() for entry in suite.as_dicts()]

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [run.as_row() for run in self.runs]

    def as_dict(self) -> dict[str, Any]:
        return {
            "runs": list(map(asdict, self.runs)),
            "summary": self.summary,
            "board": self.board and str(self.board),
            "failures": self.failures,
            "search": self.search,
            "report": self.report and str(self.report),
        }

    def blocks(self) -> list[Block]:
        blocks = self.tables()
        if self.search:
            blocks.append(_search_table(self.search))
        if self.failures:
            rows = [[failure["run"], failure["error"]] for failure in self.failures]
            blocks.append(Table("Failed", ["Run", "Error"], rows))
        cached = sum(run.cached for run in self.runs)
        written = {"Leaderboard": self.board, "Report": self.report}
        places = [f"{name}: {path}" for name, path in written.items() if path]
        return [*blocks, " ".join([f"{len(self.runs)} run(s), {cached} from the store.", *places])]


def _search_table(trials: Sequence[dict[str, Any]]) -> Table:
    """Of the points of a curve, which are many, only the winners."""
    rows = [
        [
            t["dataset"] + (f", {t['fraction']:.0%}, seed {t['seed']}" if "seed" in t else ""),
            *(t["system"], percent(t["dev_f1"]), "chosen" if t["won"] else ""),
        ]
        for t in trials
        if t["won"] or "seed" not in t
    ]
    return Table("Search on dev", ["Dataset", "System", "Dev F1", ""], rows)


def results_of(records: Sequence[Record], runner: Runner) -> Results:
    """The results of a command that ran, once the board is rewritten."""
    runs = [
        Run.of(r, cached=not r.spec.imported and r.spec.key not in runner.trained) for r in records
    ]
    only_dev = runs and all(run.split == "dev" for run in runs)
    board = None if only_dev else refresh_board(runner.store)
    overview = Overview(records, runner.store)
    return Results(runs, board, _failures(runner), tables=overview.blocks, suites=overview.suites)


def _failures(runner: Runner) -> list[dict[str, str]]:
    return [{"run": run, "error": error} for run, error in runner.failures.items()]


def tables_of(records: Sequence[Record], store: Store) -> list[Block]:
    return Overview(records, store).blocks()


def _planned_size(task: Task) -> int | None:
    subsets = task.preparation.subsets
    return None if subsets.needs_training else subsets.mean_size(task.fraction, task.seed)


def dry_results(tasks: Sequence[Task], runner: Runner) -> Results:
    runs = [
        Run.planned(spec, runner.is_stored(task), _planned_size(task))
        for task in tasks
        for spec in task.specs
    ]
    rows = [
        [r.dataset, r.system, f"{r.fraction:.0%}", str(r.seed), "stored" if r.cached else "to run"]
        for r in runs
    ]
    header, notes = ["Dataset", "System", "Train", "Seed", "State"], []
    counts = list(runner.count_requests(tasks))
    if any(count is not None for count in counts):
        runs = [replace(run, requests=count) for run, count in zip(runs, counts, strict=True)]
        rows = [[*row, f"{count or 0:,}"] for row, count in zip(rows, counts, strict=True)]
        header.append("Requests")
        notes.append(f"It would send {sum(filter(None, counts)):,} request(s).")
        if not all(task.listed for task in tasks):
            notes.append("The winner of a search may then need more.")
    table = Table("Dry run", header, rows, notes)
    return Results(runs, failures=_failures(runner), tables=lambda: [table])
