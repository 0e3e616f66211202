import itertools

import matplotlib
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

import benchmark
from made_up_runs import store_runs
from support import made_up, write_splits


@pytest.fixture
def figures(monkeypatch):
    saved, savefig = [], Figure.savefig

    def keep(figure, *arguments, **options):
        savefig(figure, *arguments, **options)
        saved.append(figure)

    monkeypatch.setattr(Figure, "savefig", keep)
    return saved


@pytest.mark.filterwarnings("error:constrained_layout")
def test_very_long_names_fit_and_stay_apart(corpus, here, figures):
    source = write_splits(here / ("s" * 120), train=made_up(30, 5), test=made_up(9, 6))
    names = [f"m:prompt={'Name ' * 60}{middle}{'NAME' * 60}" for middle in "abcdef"]
    for name in names:
        benchmark.curve(corpus, "lookup", name=name, fractions="50,100", seeds=1)
    curves = figures[-1]
    benchmark.run(corpus, "lookup", name=names[0], train_on=source.name)
    heat_map = next(f for f in figures if f.get_suptitle().startswith("Zero-shot"))

    assert len({text.get_text() for text in curves.legends[0].get_texts()}) == len(names)
    for figure in (curves, heat_map):
        width, height = figure.get_size_inches()
        drawn = figure.get_tightbbox()
        assert 0 <= drawn.x0 < drawn.x1 <= width
        assert 0 <= drawn.y0 < drawn.y1 <= height
        panel = figure.axes[0].get_position()
        assert panel.width * width > 1
        assert panel.height * height > (2 if figure is curves else 0.4)
    written = itertools.chain(benchmark.leaderboard().exports, here.glob("results/plots/*"))
    assert max(len(path.name.encode()) for path in written) < 100


def test_a_figure_says_once_which_font_it_lacks(here, caplog, monkeypatch):
    own = [f for f in fontManager.ttflist if f.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", own)
    store_runs("c", "Yorùbá ẹ̀", 0.7, (0.5, 1.0))
    benchmark.leaderboard()
    assert not caplog.messages
    store_runs("c", "తెలుగు", 0.7, (0.5, 1.0))
    benchmark.leaderboard()
    (warning,) = caplog.messages
    assert "Install Noto Sans Telugu" in warning
