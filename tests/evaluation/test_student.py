import pytest
from scipy import stats

from benchmark.evaluation import student


@pytest.mark.parametrize("freedom", [1, 1.37, 2, 4.5, 19, 644.2, 50_000, 3_000_000])
def test_it_agrees_with_scipy(freedom):
    for t in (0, 1e-9, -0.3, 1, 1.7, 1.96, -3, 8, 30, 1e6):
        expected = 2 * stats.t.sf(abs(t), freedom)
        assert student.two_sided_p(t, freedom) == pytest.approx(expected, rel=1e-7, abs=1e-300)
    for level in (0.5, 0.95, 0.999):
        expected = stats.t.ppf((1 + level) / 2, freedom)
        assert student.critical_value(level, freedom) == pytest.approx(expected, rel=1e-7)
