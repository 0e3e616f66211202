"""`bench suggest` on a million tokens, against `bench tag` in CPU seconds, and one training."""

import resource
import tempfile
from contextlib import chdir
from pathlib import Path

from compare import million_tokens
from measure import bench

import benchmark


def cpu_seconds(*arguments):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    bench(*arguments)
    return used() - before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        lines = [" ".join(sentence.tokens) + "\n" for sentence in million_tokens()]
        Path("million.txt").write_text("".join(lines), "utf-8")
        [run] = benchmark.run("yoruba", pos="none", seeds=1, save="model").runs
        tag = cpu_seconds("tag", "model", "million.txt", "--format", "jsonl")
        suggest = cpu_seconds("suggest", "million.txt", "-d", "yoruba", "--count", 1000)
        print(f"suggest {suggest:.1f} s, tag {tag:.1f} s, a training {run.train_seconds:.1f} s")
