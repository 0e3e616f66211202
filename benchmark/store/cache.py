"""The cache of what is slow to make and can be made again, such as a fitted annotator."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from benchmark.annotators.protocol import Annotator
from benchmark.corpus.download import cache_folder

_T = TypeVar("_T", bound=Annotator)


def cached(name: str, fit: Callable[[], _T], load: Callable[[Path], _T]) -> tuple[_T, float]:
    """What is kept under a name, or else a new fit, and the seconds that the fit took."""
    folder = cache_folder() / "helpers" / name
    if folder.exists():
        try:
            return load(folder), json.loads((folder / "seconds.json").read_bytes())
        except Exception:  # However it was damaged, it can be fitted again.
            shutil.rmtree(folder, ignore_errors=True)
    started = time.perf_counter()
    fitted = fit()
    seconds = time.perf_counter() - started
    # A full cache, or another process that got there first, is no reason to stop.
    with suppress(OSError):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            (draft := Path(temporary) / "draft").mkdir()
            fitted.save(draft)
            (draft / "seconds.json").write_text(json.dumps(seconds), "utf-8")
            draft.rename(folder)
    return fitted, seconds
