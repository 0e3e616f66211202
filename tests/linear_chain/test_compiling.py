import os
import subprocess
import sys

import benchmark
from benchmark.linear_chain import compiling
from benchmark.store.results import Store

WITHOUT_INTERNALS = """
import sys
from unittest.mock import patch
import numba, platformdirs, benchmark.linear_chain
with patch.dict(sys.modules, {"numba.core.caching": None}):
    from benchmark.linear_chain import compiling
sys.modules[compiling.__name__] = compiling
assert compiling._QUICK_CACHE is None
import benchmark
benchmark.run("yoruba-sample", "crf", seeds=1, folds=2, jobs=1, out="public")
"""


def test_numbas_public_interface_gives_the_same_predictions(here):
    assert compiling._QUICK_CACHE, "This numba has other internals, so commands start slower."
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(here / "compiled")}
    subprocess.run([sys.executable, "-c", WITHOUT_INTERNALS], env=environment, check=True)
    benchmark.run("yoruba-sample", "crf", seeds=1, folds=2, jobs=1, out="private")
    (public,), (private,) = (Store(name).records() for name in ("public", "private"))
    assert public.predictions_hash == private.predictions_hash
