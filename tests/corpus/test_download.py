import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmark import BenchError
from benchmark.corpus.download import PinnedFile, fetch
from support import bench

CONTENT = b"Ade B-PER\n"
PIN = PinnedFile("owner/repo/commit/train.txt", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The pinned file's place on a loopback server."""
    file = tmp_path / "site" / PIN.path
    file.parent.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("BENCH_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cache"))
        yield file
        server.shutdown()


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once_and_again_if_its_copy_is_damaged(served):
    served.write_bytes(CONTENT)
    fetch(PIN).write_bytes(b"damaged")
    assert fetch(PIN).read_bytes() == CONTENT
    served.unlink()
    assert fetch(PIN).read_bytes() == CONTENT


def test_a_bad_checksum_leaves_nothing(served, tmp_path):
    served.write_bytes(CONTENT[:4])
    with pytest.raises(BenchError, match="checksum"):
        fetch(PIN)
    assert cached(tmp_path) == []


def test_a_missing_file_names_the_ways_out(served, tmp_path):
    with pytest.raises(BenchError, match=r"HTTP 404.*BENCH_MIRROR.*--data-dir.*yoruba-sample"):
        fetch(PIN)
    assert cached(tmp_path) == []


def test_no_network_is_a_short_error_and_stores_nothing(here):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        done = bench("run", "-d", "weibo", status=2, BENCH_MIRROR=mirror, BENCH_CACHE="cache")
    assert len(done.stderr.splitlines()) == 1
    assert "no connection" in done.stderr
    assert cached(here) == []
    assert not (here / "results").exists()
