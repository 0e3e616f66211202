import json
import subprocess
import sys

from support import SILENT, plugin

# There may be no GPU here, so a stand-in for torch has two, and notes the one that it is given.
TORCH = """
class cuda:
    chosen = 0
    is_available = lambda: True
    device_count = lambda: 2
    def set_device(number): cuda.chosen = number
manual_seed = set_num_threads = lambda number: None
"""
BOTH_AT_ONCE = """import glob, time, torch; context = arguments[2]
    context.details['gpu'] = torch.cuda.chosen; open(f'began-{context.seed}', 'w')
    while len(glob.glob('began-*')) < 2: time.sleep(0.01)"""


def test_parallel_runs_spread_over_the_gpus(corpus, here):
    (here / "torch.py").write_text(TORCH)
    model = plugin(here / "code/m.py", SILENT + "    deterministic = False\n", fit=BOTH_AT_ONCE)
    program = "import torch; from benchmark.cli import main; main()"
    words = "run", "-d", corpus, "-m", model, "--seeds", "2", "--jobs", "2", "--json"
    printed = subprocess.check_output([sys.executable, "-c", program, *words], timeout=60)
    assert {run["details"]["gpu"] for run in json.loads(printed)["runs"]} == {0, 1}
