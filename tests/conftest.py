import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).parents[2] / "shared"
MIRROR = Path(os.environ.get("BENCH_MIRROR") or SHARED / "mirror").resolve()


@pytest.fixture(scope="session", autouse=True)
def offline(tmp_path_factory):
    """A private cache and an empty mirror, so that no test can download a corpus."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("BENCH_MIRROR", str(tmp_path_factory.mktemp("empty-mirror")))
        yield


@pytest.fixture
def mirror(monkeypatch):
    """The folder of real corpora."""
    if not MIRROR.is_dir():
        pytest.skip("needs real corpora: set BENCH_MIRROR to a folder that mirrors them")
    monkeypatch.setenv("BENCH_MIRROR", str(MIRROR))
    return MIRROR


@pytest.fixture
def shared(mirror):
    """The folder around the mirror, with the published scores and conlleval's example."""
    if not (mirror.parent / "predictions.tsv").is_file():
        pytest.skip("needs the reference scores that lie beside the mirror")
    return mirror.parent


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder, so that `results` and relative paths are the test's own."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def corpus(here):
    """The name of a small made-up corpus with train, dev and test."""
    from support import write_splits

    write_splits(here / "corpus")
    return "corpus"
