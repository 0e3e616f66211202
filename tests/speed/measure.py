"""Whole processes, timed and weighed."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def python(*arguments, one_core=False, **environment):
    def pin():
        if one_core:
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    with Path("output.txt").open("wb") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=output,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **environment},
            preexec_fn=pin,
        )
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        raise SystemExit(f"Failed: {arguments}")
    with Path("output.txt").open(encoding="utf-8") as output:
        return Usage(seconds, used.ru_maxrss / 1024, output.read(100_000))


def bench(*arguments, **options):
    return python("-m", "benchmark", *arguments, **options)


def middle(measure, times=3):
    return sorted(measure() for _ in range(times))[times // 2]


def ratio(job, ours, theirs, note=""):
    print(
        f"{job:52} {ours:7.2f} s against {theirs:7.2f} s: {theirs / ours:6.1f}x  {note}", flush=True
    )
