"""The `bench` command. Commands only parse and print; `benchmark.api` does the work."""

import gc
import io
import logging
import os
import signal
import sys

import typer

from benchmark.cli import analysis, data, training
from benchmark.cli.output import LogHandler
from benchmark.problems import BenchError, log

USER_ERROR = 2

app = typer.Typer(
    help="Benchmark named entity recognition in low-resource languages.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, command in {
    "run": training.run,
    "curve": training.curve,
    "sweep": training.sweep,
    "score": analysis.score,
    "import": data.import_,
    "export": data.export,
    "compare": analysis.compare,
    "errors": analysis.errors,
    "check": data.check,
    "tag": data.tag,
    "leaderboard": analysis.leaderboard,
    "list": data.list_,
}.items():
    app.command(name)(command)


def main() -> None:
    # Corpora are millions of small objects without cycles; looking for some is wasted time.
    gc.set_threshold(200_000, 20, 20)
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
        app(prog_name="bench")
    except (BenchError, OSError) as error:
        if os.environ.get("BENCH_TRACEBACK"):
            raise
        log.error("%s", error)
        sys.exit(USER_ERROR)
