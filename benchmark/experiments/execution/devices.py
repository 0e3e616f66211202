"""Which kind of device `--device auto` means here, and which GPU a run gets."""

import ctypes
import getpass
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import count
from pathlib import Path

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


def gpu_count() -> int:
    """The CUDA GPUs that torch can use. Without a driver, torch is spared its slow import."""
    if "torch" not in sys.modules:
        try:
            ctypes.CDLL(_DRIVER)
        except OSError:
            return 0
        if find_spec("torch") is None:
            return 1  # A user's model may reach it through another library.
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


@contextmanager
def least_used_gpu(gpus: int) -> Iterator[int]:
    """A GPU's number. Runs on one machine take turns through lock files, even across commands."""
    from filelock import FileLock, Timeout

    folder = Path(tempfile.gettempdir(), f"bench-gpus-{getpass.getuser()}")
    for turn in count():
        try:
            held = FileLock(folder / f"{turn}.lock").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            yield turn % gpus
        return
