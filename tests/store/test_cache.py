from types import SimpleNamespace

from benchmark.store import cache


def test_warming_up_is_no_part_of_a_fits_time_and_is_spared_once_it_is_kept(monkeypatch, tmp_path):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path))
    spent = []
    monkeypatch.setattr(cache, "time", SimpleNamespace(perf_counter=lambda: sum(spent)))

    def fit():
        spent.append(2)
        return SimpleNamespace(save=lambda folder: None)

    for _ in range(2):
        _, seconds = cache.cached("x", fit, lambda folder: None, lambda: spent.append(30))
        assert seconds == 2
    assert spent == [30, 2]
