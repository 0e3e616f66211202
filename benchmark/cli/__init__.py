"""The `bench` command. Commands only parse and print; `benchmark.api` does the work."""

import atexit
import gc
import io
import logging
import os
import pkgutil
import signal
import sys

import click

from benchmark.cli.commands import as_command
from benchmark.cli.output import LogHandler
from benchmark.problems import BenchError, log

USER_ERROR = 2

COMMANDS = {
    "run": "benchmark:run",
    "curve": "benchmark:curve",
    "sweep": "benchmark:sweep",
    "score": "benchmark:score",
    "import": "benchmark:import_predictions",
    "export": "benchmark:export",
    "compare": "benchmark:compare",
    "errors": "benchmark:errors",
    "table": "benchmark:table",
    "plot": "benchmark:plot",
    "check": "benchmark:check",
    "review": "benchmark:review",
    "suggest": "benchmark:suggest",
    "tag": "benchmark.cli.tagging:tag",
    "leaderboard": "benchmark:leaderboard",
    "list": "benchmark:available",
}


_HELP = """Benchmark named entity recognition in low-resource languages.

Start with: bench run --dataset yoruba-sample
"""


class _InOrder(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


def _app(first_word: str) -> click.Group:
    """Only the command that is called is imported. The help needs all of them."""
    names = [first_word] if first_word in COMMANDS else COMMANDS
    app = _InOrder(
        commands=[as_command(name, pkgutil.resolve_name(COMMANDS[name])) for name in names],
        help=_HELP,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    with_version = click.version_option(
        package_name="nerbench", message="nerbench %(version)s", help="Show the version."
    )
    return with_version(app)


def main() -> None:
    # Corpora are millions of small objects without cycles; looking for some is wasted time.
    gc.set_threshold(1_000_000, 20, 20)
    atexit.register(gc.freeze)  # Nor need Python take every module apart before it exits.
    # Our matrix products are small, and idle BLAS threads would spin against the runs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    # A polite kill unwinds as Ctrl-C does, so that nothing half-written stays.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [LogHandler()], False
    try:
        _app("".join(sys.argv[1:2]))(prog_name="bench")
    except (BenchError, OSError) as error:
        if os.environ.get("BENCH_TRACEBACK"):
            raise
        log.error("%s", error)
        sys.exit(USER_ERROR)
