import json
import subprocess
import sys

from support import copy_plugin


def test_parallel_runs_spread_over_the_gpus(corpus, here):
    copy_plugin("two_gpus", "torch.py")
    model = copy_plugin("gpu_user", "code/m.py")
    program = "import torch; from benchmark.cli import main; main()"
    words = "run", "-d", corpus, "-m", model, "--seeds", "2", "--jobs", "2", "--json"
    printed = subprocess.check_output([sys.executable, "-c", program, *words], timeout=60)
    assert {run["details"]["gpu"] for run in json.loads(printed)["runs"]} == {0, 1}
