import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from benchmark.annotators.vector_cache import LIMIT_VARIABLE, StoredRows, VectorCache


def test_the_files_used_longest_ago_go_first(monkeypatch, tmp_path):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path))

    def add(name):
        own = VectorCache(name)
        own.add([(name,)], np.zeros((1, 500_000), np.float16), [0])
        return own

    add("a"), add("b")
    VectorCache("a").find(("a",))
    monkeypatch.setenv(LIMIT_VARIABLE, "0.0025")
    assert add("c").trim() == pytest.approx(0.002, abs=1e-5)
    assert [name for name in "abc" if VectorCache(name).find((name,))] == ["a", "c"]
    monkeypatch.setenv(LIMIT_VARIABLE, "0")
    rows = StoredRows.at(VectorCache("a").find(("a",)).path, 0, 1)
    assert add("d").trim() == pytest.approx(0.002, abs=1e-5)
    del rows
    assert add("e").trim() == pytest.approx(0.001, abs=1e-5)


def test_a_local_worker_gets_the_place_of_vectors_and_a_cluster_their_values(tmp_path):
    pytest.importorskip("distributed", reason="needs the 'cluster' extra")
    from benchmark.experiments.execution import cluster

    np.save(tmp_path / "rows.npy", values := np.arange(2000, dtype=np.float16).reshape(4, -1))
    rows = StoredRows.at(tmp_path / "rows.npy", 1, 3)
    assert len(pickle.dumps(rows)) < 1000
    assert b"rows.npy" not in cluster.pickled(rows)
    for sent in (pickle.dumps(rows), cluster.pickled(rows), pickle.dumps(rows + 0)):
        assert np.array_equal(pickle.loads(sent), values[1:3])


def test_a_file_with_a_page_of_zeros_is_made_again(monkeypatch, tmp_path):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path))
    sentences, rows = [("a",), ("b",)], np.ones((2, 8192), np.float16)
    VectorCache("encoder").add(sentences, rows, [0, 0])
    with VectorCache("encoder").find(("a",)).path.open("r+b") as file:
        file.seek(4096)
        file.write(bytes(4096))
    damaged = VectorCache("encoder")
    assert damaged.find(("a",)) is None
    damaged.add(sentences, rows, [0, 0])
    for cache in (damaged, VectorCache("encoder")):
        assert np.array_equal(StoredRows.at(cache.find(("a",)).path, 0, 2), rows)


def test_a_command_trims_nothing_that_another_is_using(monkeypatch, tmp_path):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path))

    def in_another_process(code):
        opening = "import numpy; from benchmark.annotators.vector_cache import VectorCache; "
        environment = {**os.environ, LIMIT_VARIABLE: "0"}
        subprocess.run([sys.executable, "-c", opening + code], env=environment, check=True)

    in_another_process("VectorCache('ended').add([('a',)], numpy.ones((1, 4), 'f2'), [0])")
    VectorCache("running").add([("a",)], np.ones((1, 4), np.float16), [0])
    in_another_process("VectorCache('running').trim()")
    assert [path.parent.name for path in tmp_path.glob("vectors/*/*.npy")] == ["running"]
