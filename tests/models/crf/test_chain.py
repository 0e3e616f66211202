import subprocess
import sys

import pytest

from benchmark import Sentence, Span
from support import write_splits

# The cap leaves 150 MB beyond what the libraries have taken.
CAPPED = """
import resource, psutil
from benchmark.cli import main
from benchmark.models.crf.chain import warm_up
warm_up()
cap = psutil.Process().memory_info().vms + 150_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_crf_that_passes_a_memory_cap_is_refused(here):
    """Its weights take about 600 MB."""
    sentences = [
        Sentence(tuple(f"w{n}x{at}" for at in range(15)), (Span(0, 1, f"T{n % 200}"),))
        for n in range(600)
    ]
    write_splits(here / "wide", train=sentences, test=sentences[:30])
    arguments = "run", "-d", "wide", "--seeds", "1", "--jobs", "1"
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *arguments], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 2
    assert "The CRF needs more memory than this process may have. Merge" in done.stderr
    assert "MemoryError" not in done.stderr
