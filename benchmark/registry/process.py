"""A second Python process that calls functions for this one.

Code that is not ours runs in one, where it can change neither our state nor our output.
"""

import logging
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from benchmark.problems import BenchError, describe_failure, log

_T = TypeVar("_T")
_SECONDS_TO_EXIT = 5


class Process:
    """Leaving a `with` block ends the process, its threads and its children."""

    def __init__(self, threads: int = 1) -> None:
        self._scratch = tempfile.mkdtemp(prefix="bench-")
        environment = {f"{name}_NUM_THREADS": str(threads) for name in ("OMP", "OPENBLAS", "MKL")}
        environment |= {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "0"}
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **environment, "TMPDIR": self._scratch},
            start_new_session=True,  # Ctrl-C is for us to handle.
        )
        assert self._child.stdin and self._child.stdout
        self._requests, self._answers = self._child.stdin, self._child.stdout

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.close(patient=error_type is None)

    def call(
        self,
        function: Callable[..., _T],
        *arguments: Any,
        progress: Callable[[float], None] | None = None,
    ) -> _T:
        """Call a module's function there. A stand-in for `progress` is its last argument."""
        try:
            pickle.dump(pickle.dumps((function, arguments, progress is not None)), self._requests)
            self._requests.flush()
            while True:
                kind, value = pickle.load(self._answers)
                if kind == "log":
                    log.log(*value)
                elif kind == "progress" and progress:
                    progress(value)
                elif kind == "error":
                    raise value
                else:
                    result: _T = value
                    return result
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = self._child.wait()
            raise BenchError(f"Its worker died, perhaps out of memory (status {status}).") from None

    def kill(self, patient: bool = False) -> None:
        """A `patient` end first lets the process close the files that it has open."""
        import psutil

        family = []
        with suppress(psutil.Error):
            family = psutil.Process(self._child.pid).children(recursive=True)
        if patient:
            with suppress(OSError, subprocess.TimeoutExpired):
                self._requests.close()
                self._child.wait(_SECONDS_TO_EXIT)
        for process in (self._child, *family):
            with suppress(psutil.Error):
                process.kill()

    def close(self, patient: bool = False) -> None:
        self.kill(patient)
        with suppress(OSError):
            self._child.__exit__(None, None, None)
        shutil.rmtree(self._scratch, ignore_errors=True)


def call_apart(function: Callable[..., _T], *arguments: Any) -> _T:
    """Call a function in a process of its own."""
    with Process() as process:
        return process.call(function, *arguments)


class _Callee(logging.Handler):
    """The other end of a `Process`. It passes on log messages too."""

    def __init__(self) -> None:
        super().__init__()
        self.requests, self.answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self.waiting: queue.Queue[bytes | None] = queue.Queue()
        self.scratch = tempfile.gettempdir()
        self.sending = threading.Lock()
        self.is_busy = False

    def send(self, kind: str, value: object) -> None:
        message = pickle.dumps((kind, value))
        with self.sending, suppress(BrokenPipeError):
            self.answers.write(message)
            self.answers.flush()

    def emit(self, record: logging.LogRecord) -> None:
        self.send("log", (record.levelno, "%s", record.getMessage()))

    def listen(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                request = pickle.load(self.requests)
                self.is_busy = True
                self.waiting.put(request)
        if self.is_busy:  # The command was killed, so nobody would store this run.
            shutil.rmtree(self.scratch, ignore_errors=True)
            os._exit(1)
        self.waiting.put(None)

    def answer(self, request: bytes) -> None:
        try:
            function, arguments, reports = pickle.loads(request)
            if reports:
                arguments += (lambda share: self.send("progress", float(share)),)
            kind, value = "result", function(*arguments)
        except BaseException as error:
            known = isinstance(error, BenchError | OSError)
            kind, value = "error", BenchError(str(error) if known else describe_failure(error))
            value.add_note(traceback.format_exc())
        self.is_busy = False
        self.send(kind, value)


def serve() -> None:
    server = _Callee()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes are ours alone: whatever else is printed goes to standard error.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [server], False
    threading.Thread(target=server.listen, daemon=True).start()
    for request in iter(server.waiting.get, None):
        server.answer(request)
    shutil.rmtree(server.scratch, ignore_errors=True)
    if sum(not thread.daemon for thread in threading.enumerate()) > 1:
        os._exit(0)  # A thread that was left running would hold up a usual exit.
