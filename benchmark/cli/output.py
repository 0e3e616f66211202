"""Results on standard output; progress and warnings on standard error."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any, TypeVar

from benchmark.api.report import Report
from benchmark.reports.render.tables import visible

_PREFIXES = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}
_FIRST_LINE_SECONDS = 10
_MANY_RUNS = 30
_LINE_EVERY_SECONDS = 30

_Result = TypeVar("_Result", bound=Report)


class LogHandler(logging.Handler):
    """Says each thing once, though many corpora of a command may have it to say."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        line = _PREFIXES.get(record.levelno, "") + visible(record.getMessage())
        if line not in self._said:
            self._said.add(line)
            print(line, file=sys.stderr)


def answer(function: Callable[..., _Result], **options: Any) -> _Result:
    """Call an API function with a command's options, and print its result."""
    as_json = options.pop("json")
    # Whatever a plug-in or a library prints must not mix with the result.
    with redirect_stdout(sys.stderr):
        result = function(**options)
    if as_json:
        print(json.dumps(result.as_dict(), ensure_ascii=False, default=str))
    else:
        from benchmark.reports.render.terminal import show

        show(result.blocks())
    return result


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


class _Status:
    """A bar in a terminal, and a line now and then in a log."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._in_terminal = sys.stderr.isatty()
        self._bar: Any = None
        self._first: tuple[float, float] | None = None
        self._next_line = time.monotonic() + _FIRST_LINE_SECONDS

    def update(self, done: int, total: int, share: float) -> None:
        now = time.monotonic()
        # The pace counts from the first progress: preparation comes before it, and only once.
        # Of many runs, the first also does what the others share.
        has_begun = done if total > _MANY_RUNS else share
        self._first = (self._first or (now, share)) if has_begun else None
        text = f"{done}/{total} runs, {share:.0%}"
        if self._first and (gained := share - self._first[1]) > 0:
            text += f", about {_duration((now - self._first[0]) * (1 - share) / gained)} left"
        if self._in_terminal:
            self._bar = self._bar or self._open_bar()
            self._bar.update(self._bar.task_ids[0], completed=share, description=text)
            if done == total:  # Gone before the result is printed.
                self._stack.close()
                self._bar = None
        elif now > self._next_line and text.endswith("left"):
            self._next_line = now + _LINE_EVERY_SECONDS
            print(text, file=sys.stderr, flush=True)

    def _open_bar(self) -> Any:
        from rich.console import Console
        from rich.progress import BarColumn, Progress

        columns = BarColumn(), "{task.description}"
        console = Console(stderr=True)
        bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        bar.add_task("", total=1)
        return self._stack.enter_context(bar)


@contextmanager
def progress() -> Iterator[Callable[[int, int, float], None]]:
    with ExitStack() as stack:
        yield _Status(stack).update
