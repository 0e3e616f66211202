import pytest
from chat_server import ChatServer

import benchmark
from support import made_up, write_splits


@pytest.fixture
def server(here, monkeypatch):
    pytest.importorskip("openai", reason="needs the 'llm' extra")
    monkeypatch.setenv("BENCH_CACHE", str(here / "cache"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    write_splits(here / "corpus", train=made_up(30), dev=made_up(4, 1), test=made_up(10, 2))
    with ChatServer() as started:
        yield started


@pytest.fixture
def run(server):
    """`benchmark.run` on that server, and on a corpus of 10 test and 4 dev sentences."""

    def run(settings=(), dataset="corpus", command=benchmark.run, **options):
        settings = {"address": server.address, "model": "tiny", **dict(settings)}
        return command(dataset, "llm", settings=settings, **{"jobs": 1} | options)

    return run
