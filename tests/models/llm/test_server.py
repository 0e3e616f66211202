"""A server's failure fails the run, and nothing that was paid for is lost."""

import base64
import signal
import socket
import subprocess
import threading
import traceback

import pytest
from chat_server import ChatServer, Reply, knowing, says

from benchmark import BenchError
from benchmark.store.results import Store
from support import bench, command, everything_in

KEY = "made-up-4f9a"
ONE_TRY = {"concurrency": 1, "retries": 0}


def arguments(server):
    settings = ["--set", f"address={server.address}", "--set", "model=tiny", "--set", "examples=0"]
    return ["run", "-d", "corpus", "-m", "llm", *settings]


def test_it_waits_as_long_as_retry_after_says(server, run, monkeypatch):
    waits, replies = [], [Reply({"error": "slow down"}, 429, [("Retry-After", "37")])]
    monkeypatch.setattr("time.sleep", waits.append)
    server.reply = lambda text: replies.pop() if replies else knowing(text)
    assert run({"concurrency": 1}).runs[0].f1 == 1
    assert max(waits) == pytest.approx(37, abs=1)
    assert len(server.requests) == 15


def test_a_timeout_is_retried_and_then_fails_the_run(server, run):
    server.reply = server.hang
    with pytest.raises(BenchError, match=r"timed out.* 0\.2 s"):
        run({"timeout": 0.2, "retries": 1, "concurrency": 1})
    assert len(server.requests) == 2
    assert not Store("results").records()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply({"error": {"message": "out of memory"}}, 500), "500.*out of memory"),
        (Reply({"error": {"message": "context too long"}}, 400), "400.*context too long"),
        (Reply("busy", 429), "Lower llm.concurrency"),
        (Reply("no", 401), "wants a key"),
        (Reply("<html>Log in</html>"), "other than an answer.*Log in"),
        (Reply(""), "other than an answer"),
        (Reply([]), "other than an answer"),
        (Reply({"choices": []}), "other than an answer"),
        (Reply({"choices": [{"message": {}}]}), "other than an answer"),
        (Reply({"choices": [{"message": None, "finish_reason": "stop"}]}), "other than an answer"),
        (Reply({"error": {"message": "upstream is down"}}), "upstream is down"),
        (says("[]", ending="error"), "other than an answer"),
    ],
)
def test_a_failure_is_neither_scored_nor_cached_and_the_run_resumes(server, run, reply, message):
    server.after(6, lambda text: reply)
    with pytest.raises(BenchError, match=message):
        run(ONE_TRY)
    assert len(server.requests) == 7
    assert not Store("results").records()
    server.reply = knowing
    (resumed,) = run().runs
    assert (resumed.f1, len(server.requests)) == (1, 15)
    assert resumed.details["usage_by_split"]["test"]["answers"] == 10


def test_answers_on_their_way_are_kept_after_a_failure(server, run):
    together = threading.Barrier(4, timeout=60)

    def one_fails(text):
        if together.wait() == 0:
            return Reply("no", 400)
        server.closing.wait(0.5)
        return knowing(text)

    server.reply = one_fails
    with pytest.raises(BenchError, match="400"):
        run({"concurrency": 4})
    assert run(dry_run=True).runs[0].requests == 14 - 3


def test_a_server_that_is_gone_fails_the_run(run):
    with socket.socket() as deaf, pytest.raises(BenchError, match="cannot be reached"):
        deaf.bind(("127.0.0.1", 0))
        run({"address": f"http://127.0.0.1:{deaf.getsockname()[1]}/v1", **ONE_TRY})


def test_a_wrong_path_gets_a_hint(server, run):
    with pytest.raises(BenchError, match="ends in /v1"):
        run({"address": server.address.removesuffix("/v1")})


def test_ctrl_c_stops_while_the_server_hangs_and_the_run_resumes(server, run):
    waiting = threading.Event()
    server.after(6, lambda text: waiting.set() or server.hang(text))
    started = command(*arguments(server), "--set", "concurrency=1")
    with subprocess.Popen(started, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert waiting.wait(120)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    server.reply = knowing
    assert run({"examples": 0}).runs[0].f1 == 1
    assert len(server.requests) == 15


def test_a_half_written_answer_is_asked_for_again(server, run, here):
    run()
    next((here / "cache/answers").glob("*/*.json")).write_text('{"text": "[')
    assert run(force=True).runs[0].f1 == 1
    assert len(server.requests) == 15


def test_nothing_is_sent_if_answers_cannot_be_kept(server, run, here):
    (here / "cache").write_text("a file")
    with pytest.raises(BenchError, match="Cannot keep answers"):
        run()
    assert not server.requests


def test_the_text_goes_only_where_the_user_says(server, run, monkeypatch):
    with ChatServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.address)
        monkeypatch.setenv("HTTP_PROXY", other.address.removesuffix("/v1"))
        with pytest.raises(BenchError, match="no default server"):
            run({"address": ""})
        server.reply = lambda text: Reply("", 307, [("Location", other.address)])
        with pytest.raises(BenchError, match="redirects"):
            run()
    assert not other.requests


def test_the_key_reaches_the_server_and_nothing_else(server, here):
    done = bench(*arguments(server), "--json", OPENAI_API_KEY=f"{KEY}\n")
    assert server.authorizations == {f"Bearer {KEY}"}
    assert KEY not in done.stdout + done.stderr + everything_in(here)


@pytest.mark.parametrize(
    ("key", "status", "message"),
    [
        (KEY, 401, "refused the key"),
        (KEY, 400, r"bad key \*\*\*"),
        (f"{KEY}é", 200, "Set it again"),
    ],
)
def test_no_error_repeats_the_key(server, run, monkeypatch, key, status, message):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    server.reply = lambda text: Reply({"error": {"message": f"bad key {KEY}"}}, status)
    with pytest.raises(BenchError, match=message) as refusal:
        run({"concurrency": 1})
    assert KEY not in "".join(traceback.format_exception(refusal.value))
    assert len(server.requests) <= 1


def test_a_login_in_the_address_reaches_the_server_and_nothing_else(server, run, here, caplog):
    caplog.set_level("INFO")
    results = run({"address": server.address.replace("//", f"//me:p@{KEY}@")})
    assert server.authorizations == {"Basic " + base64.b64encode(f"me:p@{KEY}".encode()).decode()}
    assert KEY not in f"{results.as_dict()}{results.blocks()}{caplog.text}{everything_in(here)}"
    run({"address": server.address.replace("//", "//me:changed@")}, force=True)
    assert len(server.requests) == 14


@pytest.mark.parametrize(
    "address", ["me:{key}@{host}", "http://{host}/{key}@x", "http://{host}?key={key}", "http://"]
)
def test_a_bad_address_is_refused_without_being_repeated(server, run, address):
    host = server.address.removeprefix("http://")
    with pytest.raises(BenchError, match=r"llm\.address") as refusal:
        run({"address": address.format(key=KEY, host=host)})
    assert KEY not in str(refusal.value)
    assert not server.requests
