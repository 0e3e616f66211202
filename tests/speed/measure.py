"""Whole processes, timed and weighed."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
MISSED = []

# A child starts with its parent's peak memory, so a small process starts the one that is measured.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=open("output.txt", "wb"), check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def python(*arguments, one_core=False, interpreter=sys.executable, **environment):
    def pin():
        if one_core:
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    launched = subprocess.run(
        [interpreter, "-c", LAUNCHER, *map(str, arguments)],
        env={**os.environ, **environment},
        preexec_fn=pin,
        capture_output=True,
        text=True,
    )
    if launched.returncode:
        raise SystemExit(f"Failed: {arguments}\n{launched.stderr[-2000:]}")
    with Path("output.txt").open(encoding="utf-8") as output:
        return Usage(*map(float, launched.stdout.split()), output.read(100_000))


def bench(*arguments, **options):
    return python("-m", "benchmark", *arguments, **options)


def middle(measure, times=3):
    return sorted(measure() for _ in range(times))[times // 2]


def ratio(job, ours, theirs, note="", target=None):
    line = f"{job:60} {ours:7.2f} s against {theirs:7.2f} s: {theirs / ours:6.1f}x"
    outcome = verdict(job, f"{target}x", theirs / ours >= target) if target else ""
    print("  ".join(filter(None, [line, outcome, note])), flush=True)


def verdict(job, target, is_met):
    """The words for a target's outcome. A miss is also kept, for the exit status."""
    if not is_met:
        MISSED.append(job)
    return f"target {target}: {'met' if is_met else 'MISSED'}"
