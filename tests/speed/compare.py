"""nerbench beside its peers, in one run: compare.py [JOB ...]. Use an idle Linux machine.

`targets` names the six jobs that have a ratio to reach. It exits 1 if a target is missed.
"""

import os
import pkgutil
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import measure

import benchmark

JOBS = {
    "training": "training:training",
    "command": "training:command",
    "first_command": "training:first_command",
    "score": "scoring:score",
    "tag": "tagging:tag",
    "spacy": "tagging:spacy",
    "one_by_one": "one_by_one:one_by_one",
    "bootstrap": "scoring:bootstrap",
    "transfer": "training:transfer",
    "scale": "training:scale",
    "sweep": "training:sweep",
    "curve": "training:curve",
    "many_systems": "many_systems:many_systems",
    "every_command": "every_command:every_command",
    "idcnn": "neural:idcnn",
    "neural": "neural:neural",
    "encoder": "with_encoder:encoder",
    "world": "world:crf",
    "world_curve": "world:curve",
    "ensemble": "with_encoder:ensemble",
}
TARGETS = ["command", "tag", "score", "transfer", "idcnn", "many_systems"]


def main(names):
    names = [job for name in names for job in (TARGETS if name == "targets" else [name])]
    if unknown := set(names) - set(JOBS):
        return f"No job {', '.join(sorted(unknown))}. There are: targets, {', '.join(JOBS)}."
    if (mirror := os.environ.get("BENCH_MIRROR")) and "://" not in mirror:
        os.environ["BENCH_MIRROR"] = str(Path(mirror).resolve())
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        benchmark.export("yoruba", out="yoruba")
        # This compiles the kernel, so that no job's time depends on which job comes first.
        measure.bench("run", "-d", "yoruba", "--seeds", 1, "--out", "warm-up")
        for name in names or JOBS:
            started = time.perf_counter()
            pkgutil.resolve_name(JOBS[name])()  # Late: torch would slow the peers that run here.
            print(f"({name} took {time.perf_counter() - started:.0f} s)", flush=True)
    return f"Missed: {'; '.join(measure.MISSED)}." if measure.MISSED else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
