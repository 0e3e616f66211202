"""`plot`."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack, get_args

from benchmark.api.report import Report
from benchmark.api.selection import DatasetNames, Labels, PickedSystems, Split, row_finder
from benchmark.corpus.types import digest
from benchmark.experiments.planning.points import CURVE
from benchmark.options import DEFAULT_OUT, Options, Out, TableOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError
from benchmark.reports.pages.curves import Axis
from benchmark.reports.publication.figure import PaperPlot, mean_panels, panels_of
from benchmark.reports.render import html
from benchmark.reports.render.figures import render
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.styles import styles_of
from benchmark.reports.render.tables import Block
from benchmark.reports.rows.finder import (
    RowFinder,
    is_curve,
    picked_names,
    require_points,
    require_same_points,
)
from benchmark.reports.rows.lineups import (
    Lineup,
    caveats,
    common_family,
    groups_of,
    is_summed_up,
    main_groups,
    title_of,
)
from benchmark.reports.rows.names import labeller
from benchmark.store.files import owned_files
from benchmark.store.results import Store

FigureFormat = Literal["pdf", "svg", "png"]

_FOLDER = "figures/"


@dataclass(frozen=True, repr=False)
class Plot(Report):
    """A figure that was written to `path`. Jupyter shows it."""

    path: Path
    notes: list[str]
    """What its caption should say."""
    figure: PaperPlot = field(compare=False)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each point that is drawn, with scores from 0 to 1."""
        return [
            {"dataset": panel.dataset, "system": curve.system, "kind": kind, **point._asdict()}
            for panel in self.figure.panels
            for curve in panel.curves
            for kind, points in (("measured", curve.measured), ("forecast", curve.forecast))
            for point in points
        ]

    def as_dict(self) -> dict[str, Any]:
        axes = {"x": self.figure.x_title, "score": self.figure.y_title}
        return {"path": str(self.path), **axes, "rows": self.rows, "notes": self.notes}

    def blocks(self) -> list[Block]:
        width = "one column" if len(self.figure.panels) == 1 else "both columns"
        return [*self.notes, f"Figure, as wide as {width}: {self.path}"]

    def _repr_html_(self) -> str:
        picture = base64.b64encode(render(self.figure.draw, "png", for_print=True)).decode()
        width = 450 if len(self.figure.panels) == 1 else 900
        image = f'<img width="{width}" alt="Learning curves" src="data:image/png;base64,{picture}">'
        return f"{image}\n{html.fragment(self.blocks())}"


@command
def plot(
    dataset: DatasetNames,
    *,
    systems: PickedSystems = (),
    label: Labels = (),
    baseline: Annotated[
        str | None, Option("Draw this system's score on all of train as a level.", "SYSTEM")
    ] = None,
    format: Annotated[FigureFormat | None, Option("Default: that of --output, or pdf.")] = None,
    output: Annotated[
        str | Path | None,
        Option("The figure's file. Default: in results/figures.", "FILE", short="-o"),
    ] = None,
    measure: Annotated[Literal["f1", "precision", "recall"], Option("The y-axis.")] = "f1",
    x: Annotated[Axis | None, Option("Default: sentences, or tokens with --select.")] = None,
    forecast: Annotated[bool, Option("Extend F1 to twice the data.")] = True,
    split: Split = "test",
    out: Out = DEFAULT_OUT,
    **options: Unpack[TableOptions],
) -> Plot:
    """Draw stored learning curves for a paper, with a panel for each dataset, or a suite's means.

    Example: bench plot --dataset yoruba --systems crf,crf:WIF --label crf=CRF --output curve.pdf

    `systems` may be a list, and `label` a dict.
    """
    store, kind = Store(out), _kind(format, output)
    with store.held():
        finder = row_finder(store, dataset, Options(options), split)
        level = [] if baseline is None else [finder.name(baseline)]
        names = picked_names(finder, systems) or finder.default_names(is_curve)
        lineups = finder.lineups(names, is_curve, averaged=False)
        levels = finder.lineups(level, averaged=False) if level else []
        _require_curves(finder, lineups)
        if levels:
            require_points(finder, levels)
        of_tokens = any(row.counts_tokens for lineup in lineups for row in lineup.rows)
        axis: Axis = x or ("tokens" if of_tokens else "sentences")
        averaged = is_summed_up(lineups)
        with_forecast = forecast and measure == "f1" and not averaged
        panels = panels_of(lineups, levels, measure, axis, with_forecast)
        if averaged:
            require_same_points(finder, lineups)
            panels = mean_panels(panels, main_groups(groups_of(lineups), len(lineups)))
    titles = [panel.dataset for panel in panels] if len(panels) > 1 else []
    text = labeller(label, [*names, *level, *titles], common_family(lineups))
    x_title = "Share of train (%)" if axis == "share" else f"Training {axis}"
    y_title = f"{split.capitalize()} {'F1' if measure == 'f1' else measure}"
    styles = styles_of(store.root, [*names, *level])
    figure = PaperPlot(panels, styles, text, x_title, y_title, has_one_scale=averaged)
    if output:
        folder, name = Path(output).expanduser().parent, Path(output).name
    else:  # Another choice of systems or axes is another figure.
        picks = [
            names if systems else None,
            baseline,
            x,
            measure != "f1" and measure,
            split != "test",
        ]
        stem = file_stem(common_family(lineups) or title_of(lineups))
        ending = f"-{digest(picks)[:6]}" if any(picks) else ""
        folder, name = store.root, f"{_FOLDER}curve-{stem}{ending}.{kind}"
    content = render(figure.draw, kind, for_print=True)
    with owned_files(folder) as files:
        path = files.write(name, content)
    rows = [row for lineup in lineups for row in lineup.rows]
    has_seeds = any(len(row.at(fraction)) > 1 for row in rows for fraction in row.fractions)
    notes = [f"Points are means over {title_of(lineups)}, and over seeds."] if averaged else []
    notes += _legend(figure, with_forecast, has_seeds and not averaged)
    notes += [*caveats(lineups, text), *caveats(levels, text)]
    return Plot(path, list(dict.fromkeys(notes)), figure)


def _kind(format: str | None, output: str | Path | None) -> str:
    if not output:
        return format or "pdf"
    kind = Path(output).suffix[1:].lower()
    if kind not in get_args(FigureFormat) or format not in (None, kind):
        endings = f".{format}" if format else ".pdf, .svg or .png"
        raise BenchError(f"--output must end in {endings}, and '{output}' does not.")
    return kind


def _require_curves(finder: RowFinder, lineups: Sequence[Lineup]) -> None:
    for dataset, lineup in zip(finder.sources, lineups, strict=True):
        for name, row in lineup.named_rows:
            if not row.is_curve:
                raise BenchError(
                    f"{name} has no curve on {dataset}. --baseline draws it as a level, or run: "
                    + finder.command(row.setup, [dataset], {"fractions": CURVE})
                )


def _legend(figure: PaperPlot, with_forecast: bool, has_seeds: bool) -> Iterator[str]:
    curves = [curve for panel in figure.panels for curve in panel.curves]
    if has_seeds:
        yield "Points are means over seeds, and bars span the seeds."
    if any(curve.forecast for curve in curves):
        yield "Dashed lines are forecasts, with their 95% intervals."
    lacking = dict.fromkeys(figure.label(curve.system) for curve in curves if not curve.forecast)
    if with_forecast and lacking:
        yield (
            f"No forecast for {'; '.join(lacking)}: one needs four points that rise and are not "
            "too noisy, of sentences that were not selected."
        )
