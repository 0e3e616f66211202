"""`table`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal, Unpack

from benchmark.api.report import Report
from benchmark.api.selection import DatasetNames, Labels, PickedSystems, Split, row_finder
from benchmark.experiments.planning.points import Points
from benchmark.options import DEFAULT_OUT, Numbers, Options, Out, TableOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError, log, printable
from benchmark.reports.publication.table import (
    PaperTable,
    grid_by_dataset,
    grid_by_script,
    grid_by_share,
    grid_by_type,
)
from benchmark.reports.render import csv, html, latex, markdown
from benchmark.reports.render.files import slug
from benchmark.reports.render.tables import Block, Table
from benchmark.reports.rows.finder import (
    has_whole_train,
    is_curve,
    picked_names,
    require_points,
)
from benchmark.reports.rows.lineups import (
    WHOLE_TRAIN,
    Lineup,
    common_family,
    is_summed_up,
    points_of,
    title_of,
)
from benchmark.reports.rows.names import labeller
from benchmark.store.results import Store

TableFormat = Literal["latex", "markdown", "csv"]

_GRIDS = {"dataset": grid_by_dataset, "script": grid_by_script, "type": grid_by_type}
_LATEX_LABEL = re.compile(r"[A-Za-z0-9:._+/-]+")


@dataclass(frozen=True, repr=False)
class FormattedTable(Report):
    """It prints as `text`, and Jupyter shows the table itself."""

    text: str
    """In the format that was asked for."""
    rows: list[dict[str, Any]]
    """One for each system and column, with scores from 0 to 1."""
    table: Table = field(compare=False)

    def as_dict(self) -> dict[str, Any]:
        caption = " ".join([f"{self.table.title.removesuffix('.')}.", *self.table.notes])
        return {"text": self.text, "caption": caption, "rows": self.rows}

    def blocks(self) -> list[Block]:
        return [*self.text.splitlines()]

    def _repr_html_(self) -> str:
        return html.fragment([self.table])


@command
def table(
    dataset: DatasetNames,
    *,
    systems: PickedSystems = (),
    label: Labels = (),
    baseline: Annotated[
        str | None, Option("Give differences from this system, and test them.", "SYSTEM")
    ] = None,
    by: Annotated[
        Literal["dataset", "script", "type", "share"] | None,
        Option("The columns. share is the amount of train. Default: dataset, or a suite's script."),
    ] = None,
    fractions: Annotated[Numbers | None, Option("With --by share, only these.", "SHARES")] = None,
    sizes: Annotated[Numbers | None, Option("Or these numbers of sentences.", "SIZES")] = None,
    sd: Annotated[bool, Option("Add the standard deviation over seeds.")] = False,
    format: Annotated[TableFormat, Option("LaTeX fits a two-column ACL paper.")] = "latex",
    caption: Annotated[str | None, Option("The caption's start, as plain text.", "TEXT")] = None,
    latex_label: Annotated[str | None, Option("The key for \\ref.", "KEY")] = None,
    split: Split = "test",
    out: Out = DEFAULT_OUT,
    **options: Unpack[TableOptions],
) -> FormattedTable:
    """Print a table of stored runs for a paper: systems by datasets, types or shares of train.

    Example: bench table --dataset masakhaner:all --systems lookup,crf --label crf=CRF > main.tex

    `systems` may be a list, and `label` a dict.
    """
    _refuse_unused(format, caption, latex_label)
    if by != "share" and (fractions, sizes) != (None, None):
        raise BenchError("--fractions and --sizes pick the columns of --by share.")
    store, wanted = Store(out), is_curve if by == "share" else has_whole_train
    with store.held():
        finder = row_finder(store, dataset, Options(options), split)
        names = picked_names(finder, systems) or finder.default_names(wanted)
        base = None
        if baseline is not None:
            baseline = finder.name(baseline)
            if not systems or baseline not in names:
                names = [baseline, *(name for name in names if name != baseline)]
            base = names.index(baseline)
        lineups = finder.lineups(names, wanted)
        by = by or ("script" if is_summed_up(lineups) else "dataset")
        points, by_size, advice = [1.0], False, "Run"
        if by == "share":
            points, by_size = _points(lineups, fractions, sizes)
            advice = f"Pick the columns with --{'sizes' if by_size else 'fractions'}, or run"
        require_points(finder, lineups, points, by_size, advice)
        if by == "share":
            grid = grid_by_share(lineups, base, points, by_size)
        else:
            grid = _GRIDS[by](lineups, base)
    shown = [*names, *(column.name for column in grid.columns), title_of(lineups)]
    paper = PaperTable(grid, lineups, labeller(label, shown, common_family(lineups)), base, sd)
    plain = paper.table(caption and printable(caption))
    if format == "latex":
        key = latex_label or _default_key(lineups, by, base is not None, split)
        text = latex.with_preamble(latex.floats(plain, key))
    elif format == "markdown":
        text = f"{markdown.text(plain.title)}\n\n{markdown.grid(plain)}\n"
    else:
        text = csv.text(paper.csv_rows()).replace("\r\n", "\n")
        for note in paper.caveats:
            log.info("%s", note)
    return FormattedTable(text, list(_rows(paper)), plain)


def _refuse_unused(format: TableFormat, caption: str | None, latex_label: str | None) -> None:
    if caption is not None and format == "csv":
        raise BenchError("CSV has no caption. Leave out --caption, or give another --format.")
    if latex_label is not None and format != "latex":
        raise BenchError("--latex-label is for --format latex.")
    if latex_label is not None and not _LATEX_LABEL.fullmatch(latex_label):
        raise BenchError("--latex-label takes letters, digits and :._+/- alone, as in tab:main.")


def _default_key(lineups: Sequence[Lineup], by: str, has_baseline: bool, split: str) -> str:
    pieces = [slug(common_family(lineups) or title_of(lineups)) or "f1"]
    pieces += [word for word in (by, split) if word not in ("dataset", "test")]
    return "tab:" + "-".join([*pieces, "ablation"] if has_baseline else pieces)


def _points(
    lineups: Sequence[Lineup], fractions: Numbers | None, sizes: Numbers | None
) -> tuple[list[float], bool]:
    """The columns of `--by share`, and whether they are numbers of sentences."""
    if (fractions, sizes) != (None, None):
        asked = Points.asked(Options({"fractions": fractions, "sizes": sizes}), "")
        if sizes is None:
            return [*asked.fractions], False
        return [*sorted(asked.sizes), *(WHOLE_TRAIN for _ in asked.fractions)], True
    rows = [row for lineup in lineups for row in lineup.rows]
    # A share that nobody would type came from --sizes.
    by_size = any(round(f, 3) != f for row in rows if not row.counts_tokens for f in row.fractions)
    if any(0 in row.fractions for row in rows):  # So did 0, unless only shares line the rows up.
        by_size |= len({tuple(points_of(row, True)) for row in rows}) == 1
    return sorted({point for row in rows for point in points_of(row, by_size)} or {1.0}), by_size


def _rows(paper: PaperTable) -> Iterator[dict[str, Any]]:
    for index, system in enumerate(paper.systems):
        for column in paper.columns:
            names = {"system": system, "label": paper.label(system), "column": column.name}
            yield names | asdict(column.cells[index])
