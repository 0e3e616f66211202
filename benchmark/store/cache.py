"""The cache of what is slow to make and can be made again, such as a fitted annotator."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmark.corpus.download import cache_folder
from benchmark.corpus.types import digest
from benchmark.models.protocol import Kept


def cached(
    name: str,
    fit: Callable[[], Kept],
    load: Callable[[Path], Kept],
    warm_up: Callable[[], None] = lambda: None,
) -> tuple[Kept, float]:
    """What is kept under a name, or else a new fit, and its seconds without `warm_up`."""
    folder = cache_folder() / "helpers" / name
    with ExitStack() as stack:
        if not folder.exists():
            from filelock import FileLock

            warm_up()
            with suppress(OSError):  # Runs that need the same thing wait for the first.
                stack.enter_context(FileLock(folder.with_name(f"{name}.lock")))
        return _load_or_fit(folder, fit, load)


def _load_or_fit(
    folder: Path, fit: Callable[[], Kept], load: Callable[[Path], Kept]
) -> tuple[Kept, float]:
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


class TimedCache:
    """The cache as one fit of a model sees it, in `Context.cached`."""

    def __init__(self, owner: str) -> None:
        self._owner = owner
        self.seconds_waited = self.seconds_to_fit = 0.0

    def __call__(self, key: str, fit: Callable[[], Kept], load: Callable[[Path], Kept]) -> Kept:
        started = time.perf_counter()
        kept, seconds = cached(f"model-{digest([self._owner, key])}", fit, load)
        self.seconds_waited += time.perf_counter() - started
        self.seconds_to_fit += seconds
        return kept
