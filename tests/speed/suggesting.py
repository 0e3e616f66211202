"""`bench suggest` on a million tokens, with its training, against `bench tag`, in CPU seconds."""

import resource
import tempfile
from contextlib import chdir

from corpora import million_tokens, write_text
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
        write_text("million.txt", million_tokens())
        benchmark.run("yoruba", pos="none", seeds=1, save="model")
        tag = cpu_seconds("tag", "model", "million.txt", "--format", "jsonl")
        suggest = cpu_seconds("suggest", "million.txt", "-d", "yoruba", "--count", 1000)
        print(f"suggest {suggest:.1f} s, tag {tag:.1f} s")
