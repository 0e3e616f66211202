import hashlib
import os
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmark import BenchError
from benchmark.corpus import download
from benchmark.corpus.download import PinnedFile, fetch
from support import bench

CONTENT = b"Ade B-PER\n"
PIN = PinnedFile("owner/repo/commit/train.txt", hashlib.sha256(CONTENT).hexdigest())


class Faulty(SimpleHTTPRequestHandler):
    """Serves files once the server's `faults` are used up."""

    def do_GET(self):
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault is None:
            super().do_GET()
        elif isinstance(fault, int):
            self.send_error(fault)
        else:
            if fault != "silent":
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 10\r\n\r\nAde")
            if fault != "cut":
                self.rfile.read()  # Until the client gives up.

    def handle(self):
        if self.rfile.peek(1).startswith(b"G"):
            super().handle()
        else:
            self.wfile.write(b"This is no TLS handshake.")


@pytest.fixture
def faults():
    return []


@pytest.fixture
def served(tmp_path, monkeypatch, faults):
    """The pinned file's place on a loopback server."""
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    file = tmp_path / "my site" / PIN.path
    file.parent.mkdir(parents=True)
    handler = partial(Faulty, directory=tmp_path / "my site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.faults = faults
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


@pytest.mark.parametrize("fault", [503, 429, "cut"])
def test_a_passing_fault_is_tried_again(fault, faults, served):
    served.write_bytes(CONTENT)
    faults += [fault, fault]
    assert fetch(PIN).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "cause", "tries"),
    [
        (403, "HTTP 403 Forbidden", 1),
        (502, "HTTP 502 Bad Gateway", 3),
        ("cut", "broke off", 3),
        ("silent", "timed out", 3),
        ("stalled", "timed out", 3),
    ],
)
def test_a_lasting_fault_is_named(fault, cause, tries, faults, served, monkeypatch):
    if cause == "timed out":
        monkeypatch.setattr(download, "_TIMEOUT_SECONDS", 0.2)
    faults += [fault] * 5
    with pytest.raises(BenchError, match=cause):
        fetch(PIN)
    assert len(faults) == 5 - tries


def test_a_tls_failure_is_named(served, monkeypatch):
    monkeypatch.setenv("BENCH_MIRROR", os.environ["BENCH_MIRROR"].replace("http", "https"))
    with pytest.raises(BenchError, match="TLS failed"):
        fetch(PIN)


def test_a_mirror_may_be_a_file_address(served, tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_MIRROR", (tmp_path / "my site").as_uri())
    with pytest.raises(BenchError, match=r"mirror's file .*No such file"):
        fetch(PIN)
    served.write_bytes(CONTENT)
    assert fetch(PIN).read_bytes() == CONTENT


def test_a_cache_that_cannot_be_written_is_named(served, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(BenchError, match=r"cache cannot be written .*BENCH_CACHE"):
        fetch(PIN)


def test_no_network_is_a_short_error_and_stores_nothing(here):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        done = bench("run", "-d", "weibo", status=2, BENCH_MIRROR=mirror, BENCH_CACHE="cache")
    assert len(done.stderr.splitlines()) == 1
    assert "no connection" in done.stderr
    assert cached(here) == []
    assert not (here / "results").exists()
