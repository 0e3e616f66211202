"""The Yorùbá study of Ayogu et al., repeated and set beside its own figures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from benchmark.evaluation.scores import Score
from benchmark.problems import BenchError
from benchmark.reports.pages.curves import CURVES_DESCRIPTION, write_curves
from benchmark.reports.render import markdown
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.tables import MEASURES, Block, Table, mean_and_sd, percent
from benchmark.reports.rows.board import Row
from benchmark.store.files import owned_files
from benchmark.store.records import Record
from benchmark.store.results import Store

NAME = "yoruba-paper"

_ORIGINAL = {
    "WIF": {"precision": 0.8654, "recall": 0.6818, "f1": 0.7627},
    "WEF": {"precision": 0.8846, "recall": 0.6970, "f1": 0.7797},
    "CF": {"precision": 0.8889, "recall": 0.6061, "f1": 0.7267},
}
_SOURCE = (
    "Ayogu, Adetunmbi and Ayogu (2019), A First Step Towards the Development of Yoruba Named "
    "Entity Recognition System"
)
_ORIGINAL_NOTES = [
    "The paper's P and R for CF give an F1 of 72.08, not the 72.67 that it prints.",
    "Its figures fit a test set of 66 entities with 45, 46 and 40 found, so its WIF and WEF may "
    "differ by one entity.",
]


class YorubaStudy:
    """The report of the plan `yoruba-paper`. Its text calls the original article "the paper"."""

    def __init__(self, records: Sequence[Record], store: Store) -> None:
        self.store = store
        self.rows = {g: Row([r for r in records if r.spec.features == g], store) for g in _ORIGINAL}
        seeds = [[run.spec.seed for run in row.runs] for row in self.rows.values()]
        if not seeds[0] or seeds.count(seeds[0]) != len(seeds):
            raise BenchError(f"The {NAME} report needs WIF, WEF and CF at 100%, on the same seeds.")
        self.runs = self.rows["CF"].runs
        self.types = sorted({kind for run in self.runs for kind in run.scores["test"]})

    def comparison(self) -> Table:
        header = ["Group", *MEASURES.values(), *(f"Paper {m}" for m in MEASURES.values())]
        rows = [
            [
                group,
                *(mean_and_sd(row.values(measure)) for measure in MEASURES),
                *(percent(_ORIGINAL[group][measure]) for measure in MEASURES),
            ]
            for group, row in self.rows.items()
        ]
        note = f"Ours are mean ± SD over {len(self.runs)} samples."
        return Table("Scores", header, rows, [note, *_ORIGINAL_NOTES])

    def curve(self) -> Table:
        rows = [
            [f"{100 * f:g}%", *(mean_and_sd(row.values("f1", f)) for row in self.rows.values())]
            for f in self.rows["CF"].fractions
        ]
        return Table("F1 by share of train", ["Train", *self.rows], rows)

    def entities(self) -> Table:
        counts: dict[str, Counter[str]] = {"train": Counter(), "test": Counter()}
        for run in self.runs:
            for split, sentences in self.store.corpus(run.spec.data_hash).splits.items():
                counts[split].update(span.type for s in sentences for span in s.spans)
                counts[split][""] += sum(map(len, sentences))
        rows = [
            [kind or "(tokens)", *(f"{c[kind] / len(self.runs):.1f}" for c in counts.values())]
            for kind in [*self.types, ""]
        ]
        return Table("Entities in a sample, on average", ["Type", "Train", "Test"], rows)

    def by_type(self) -> Table:
        rows = [
            [group, kind, *(percent(row.of_type(kind, measure)) for measure in MEASURES)]
            for group, row in self.rows.items()
            for kind in self.types
        ]
        return Table("Scores by type", ["Group", "Type", *MEASURES.values()], rows)

    def feature_counts(self) -> Table:
        counts = {g: fmean(r.details["features"] for r in row.runs) for g, row in self.rows.items()}
        rows = [[g, f"{n:,.0f}", f"{counts['CF'] / n:.1f}"] for g, n in counts.items()]
        header = ["Group", "Features", "CF's, divided by these"]
        note = "The paper found three times as many in CF."
        return Table("Distinct features in train", header, rows, [note])

    def _claims(self, sample: int) -> Iterator[tuple[str, bool]]:
        runs = {group: row.runs[sample] for group, row in self.rows.items()}
        wif, wef, cf = scores = [run.score() for run in runs.values()]
        yield "WEF has the best F1", wef.f1 > max(wif.f1, cf.f1)
        yield "CF has the worst F1", cf.f1 < min(wif.f1, wef.f1)
        yield "CF has the best precision", cf.precision > max(wif.precision, wef.precision)
        yield "CF has the worst recall", cf.recall < min(wif.recall, wef.recall)
        cautious = all(score.precision > score.recall for score in scores)
        yield "Precision is above recall in every group", cautious
        if "MISC" in self.types:
            by_type = runs["CF"].scores["test"]
            lowest = min(score.recall for score in by_type.values() if score.gold)
            misc = by_type.get("MISC", Score(0, 0, 0))
            yield "MISC has the lowest recall (CF)", bool(misc.gold) and misc.recall == lowest
        features = {group: run.details["features"] for group, run in runs.items()}
        thrice = features["CF"] >= 3 * max(features["WIF"], features["WEF"])
        yield "CF has at least three times the features of either other group", thrice
        row = self.rows["CF"]
        earlier = row.at(row.fractions[(len(row.fractions) - 1) // 2])[sample]
        rising = cf.f1 > earlier.score().f1
        yield f"More data helps: CF is better at 100% than at {earlier.spec.fraction:.0%}", rising

    def findings(self) -> Table:
        samples = len(self.runs)
        held: Counter[str] = Counter()
        for sample in range(samples):
            held.update({claim: int(holds) for claim, holds in self._claims(sample)})

        def verdict(share: float) -> str:
            return "holds" if share >= 0.8 else "does not hold" if share <= 0.2 else "unclear"

        rows = [[claim, f"{n} of {samples}", verdict(n / samples)] for claim, n in held.items()]
        note = "A finding holds if at least 80% of the samples show it, and not if at most 20% do."
        return Table("The paper's findings", ["Finding", "Samples", "Here"], rows, [note])

    def differences(self) -> Table:
        spec = self.runs[0].spec
        corpus = f"Samples of {spec.test_set.dataset}. {spec.about.get('remark', '')}"
        rows = [
            ["Corpus", "11,617 tokens of religious text, not public", corpus],
            ["POS", "A column of its corpus", "; ".join(spec.resources)],
            ["Split", "One, 80:20", f"80:20, drawn anew with each of {len(self.runs)} samples"],
            ["Curve", "30% to 100% of the whole corpus", "Shares of train; test stays whole"],
            ["Features", "Its own templates", "Ours for the same groups: bench list features"],
        ]
        return Table("Where corpus and protocol differ", ["", "Paper", "Here"], rows)

    def headline(self) -> list[Block]:
        return [self.comparison(), self.findings()]

    def write(self, root: Path) -> Path:
        spec = self.runs[0].spec
        own = spec.test_set.dataset
        stem = NAME if own == "yoruba" else f"{NAME}-{file_stem(own)}"
        title = f"Samples of {own}. Stars are the paper's figures."
        rows, stars = list(self.rows.values()), list(_ORIGINAL.values())
        rest = [self.curve(), self.entities(), self.by_type(), self.feature_counts()]
        with owned_files(root) as files:
            picture = write_curves(files, f"{stem}/curves.png", title, rows, stars)
            blocks = [
                markdown.heading(1, "The Yorùbá paper's study, repeated"),
                markdown.text(f"The paper: {_SOURCE}. Written by: {spec.command}"),
                *(markdown.block(block, 2) for block in self.headline()),
                markdown.image(CURVES_DESCRIPTION, picture, picture.parent),
                *(markdown.block(table, 2) for table in [*rest, self.differences()]),
            ]
            return files.write(f"{stem}/REPORT.md", "\n\n".join(blocks) + "\n")
