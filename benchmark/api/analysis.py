"""`compare` and `errors`. Both read the store and train nothing."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Unpack

from benchmark.api.selection import DatasetName, Fraction, Split, SystemName, find_rows
from benchmark.corpus.types import Corpus
from benchmark.evaluation import mistakes
from benchmark.evaluation.scores import counted
from benchmark.experiments.planning.fractions import parse_fraction
from benchmark.experiments.preparation.target import Target, train_and_test_parts
from benchmark.options import DEFAULT_OUT, Options, Out, TableOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_source
from benchmark.reports.analyses import error_blocks
from benchmark.reports.board import Row
from benchmark.reports.rankings import TOO_FEW_NOTE
from benchmark.reports.tables import Block, Table, interval, percent
from benchmark.store.records import Predictions, Record
from benchmark.store.results import Store

Resamples = Annotated[
    int | None, Option("Of the test sentences. Default: 2000.", "N", limits=(100, 10**6))
]


@dataclass(frozen=True)
class Comparison:
    """A paired test of the systems `a` and `b`."""

    a: str
    b: str
    dataset: str
    f1: tuple[float, float]
    seeds: tuple[int, int]
    difference: float
    """Mean F1 of A less that of B."""
    interval: tuple[float, float] | None
    """None, like `p_value`, where the data is too little or the difference never varies."""
    p_value: float | None
    notes: list[str]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> list[Block]:
        sides = zip((self.a, self.b), self.f1, self.seeds, strict=True)
        rows = [[name, percent(f1), str(seeds)] for name, f1, seeds in sides]
        table = Table(self.dataset, ["System", "F1", "Seeds"], rows)
        difference = f"Difference {100 * self.difference:+.2f} F1"
        if self.interval is None or self.p_value is None:
            return [table, f"{difference}.", *self.notes]
        better, worse = (self.a, self.b) if self.difference > 0 else (self.b, self.a)
        separated = self.interval[0] > 0 or self.interval[1] < 0
        return [
            table,
            f"{difference}, 95% interval {interval(self.interval, '+')}, p = {self.p_value:.2g}.",
            f"{better} is better than {worse}." if separated else "They cannot be told apart.",
            *self.notes,
        ]


@command
def compare(
    a: SystemName,
    b: SystemName,
    dataset: DatasetName,
    *,
    split: Split = "test",
    fraction: Fraction = "1",
    resamples: Resamples = None,
    out: Out = DEFAULT_OUT,
    **options: Unpack[TableOptions],
) -> Comparison:
    """Test whether A is really better than B."""
    from benchmark.evaluation.significance import DEFAULT_RESAMPLES, resample

    store, share = Store(out), parse_fraction(fraction)
    with store.held():
        section, rows = find_rows(store, dataset, Options(options), [a, b], split, share)
        runs = [_runs(row, split, share) for row in rows]
        evaluations = [row.evaluations(split, share) for row in rows]
    notes = [
        f"{row.name} has one seed, so this compares these runs only, not the methods."
        for row, found in zip(rows, runs, strict=True)
        if len(found) == 1 and not (row.spec.deterministic and share == 1)
    ]
    if rows[0].spec.data_hash != rows[1].spec.data_hash:
        if split != "test":
            raise BenchError("The two ran on different train or dev data. Compare them on test.")
        notes.append("The two ran on different train or dev data.")
    if split == "test" and len({frozenset(r.predictions_hash for r in rs) for rs in runs}) == 1:
        notes.append("Their predictions are identical.")
    first, second = resample(evaluations, resamples or DEFAULT_RESAMPLES)
    difference = first.minus(second)
    if not first.enough_sentences:
        notes.append(TOO_FEW_NOTE)
    elif difference.p_value is None:
        notes.append("The difference never varies, so it has no interval and no verdict.")
    notes += [
        f"{row.name} is not compared here. Give that name, and its --fraction, to compare it."
        for row in section.rows
        if row.age == "newer"
        and row.spec.system in (rows[0].name, rows[1].name)
        and row not in rows
    ]
    return Comparison(
        rows[0].name,
        rows[1].name,
        section.title,
        (float(first.by_seed.mean()), float(second.by_seed.mean())),
        (len(runs[0]), len(runs[1])),
        difference.value,
        difference.interval,
        difference.p_value,
        [*notes, *filter(None, [section.remark])],
    )


def _runs(row: Row, split: str, fraction: float) -> list[Record]:
    if found := row.at(fraction, split):
        return found
    raise BenchError(f"{row.name} has no {split} predictions at {fraction:.0%} of train.")


class Errors(dict[str, Any]):
    """`counts`, `confusion`, `by_familiarity`, `by_length`, `commonest` and `differences`."""

    def as_dict(self) -> dict[str, Any]:
        return dict(self)

    def blocks(self) -> list[Block]:
        return error_blocks(self)


@command
def errors(
    system: SystemName,
    other: Annotated[str | None, Option("A system to set against it.", positional=True)] = None,
    *,
    dataset: DatasetName,
    split: Split = "test",
    seed: Annotated[int, Option("The run to analyse.", "N", limits=(0, 1000))] = 0,
    top: Annotated[int, Option("How many mistakes to list.", "N", limits=(1, 100_000))] = 10,
    out: Out = DEFAULT_OUT,
    **options: Unpack[TableOptions],
) -> Errors:
    """Analyse a system's mistakes."""
    store, table = Store(out), Options(options)
    with store.held():
        section, rows = find_rows(store, dataset, table, [system, *filter(None, [other])], split)
        if split != "test" and len({row.spec.data_hash for row in rows}) > 1:
            raise BenchError("The two ran on different train or dev data. Analyse them on test.")
        strict = section.test_set.strict
        found = [_predictions(row, split, seed, strict) for row in rows]
    text = _test_text(_corpus(store, rows[0], table), split)
    result = Errors(system=rows[0].name, dataset=section.title, split=split, seed=seed)
    result["remark"] = section.remark
    result |= mistakes.analyse(text, found[0].spans, found[0].unmatched or (), top)
    if other:
        differences = mistakes.differences(text, found[0].spans, found[1].spans, top)
        result["differences"] = {"system": rows[1].name, **differences}
    return result


def _predictions(row: Row, split: str, seed: int, strict: bool) -> Predictions:
    runs = {run.spec.seed: run for run in _runs(row, split, 1.0)}
    if seed not in runs and not row.spec.deterministic:
        raise BenchError(f"{row.name} has the seeds {', '.join(map(str, runs))}, not {seed}.")
    found = row.store.predictions(runs.get(seed) or runs[min(runs)]).get(split)
    if found is None:
        raise BenchError(f"The predictions of {row.name} are not bundled. Run: {row.spec.command}")
    return Predictions(counted(found.spans, strict), found.unmatched)


def _corpus(store: Store, row: Row, options: Options) -> Corpus:
    if row.bundled:  # Bundled baselines come without their text.
        with suppress(BenchError):
            return store.corpus(row.spec.data_hash)
        corpus = Target(find_source(row.spec.test_set.dataset, options), options).corpus
        if corpus.hash == row.spec.data_hash:
            return corpus
    return store.corpus(row.spec.data_hash)


def _test_text(corpus: Corpus, split: str) -> mistakes.TestText:
    parts = train_and_test_parts(corpus.splits)
    if split != "test":
        parts = [(parts[0][0], corpus.splits[split])]
    sentences = [sentence for _, test in parts for sentence in test]
    seen = []
    for train, test in parts:
        seen += [{s.tokens[span.start : span.end] for s in train for span in s.spans}] * len(test)
    return mistakes.TestText(sentences, seen, corpus.unit)
