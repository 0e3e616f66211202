"""The border with torch: its global state (device, threads, seeds), and weights as arrays."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import numpy as np
import torch

from benchmark.linear_chain.kernel import Floats
from benchmark.models.protocol import Context
from benchmark.problems import BenchError

_LONGEST_REASON = 300
_LARGE_BLOCK_BYTES = 30 << 20


def device_of(context: Context) -> torch.device:
    if context.device != "cpu" and torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    if context.device == "cuda":
        raise BenchError(
            f"--device cuda was asked for, but torch {torch.__version__} finds no CUDA GPU. "
            "Use --device cpu, or install a CUDA build of torch."
        )
    return torch.device("cpu")


@contextmanager
def torch_session(context: Context) -> Iterator[torch.device]:
    """Compute with the run's seed and threads, leaving the caller's own untouched."""
    device = device_of(context)
    gpus = [device.index] if device.type == "cuda" else []
    threads = torch.get_num_threads()
    torch.set_num_threads(context.threads)
    try:
        with torch.random.fork_rng(gpus):
            torch.default_generator.manual_seed(context.seed)
            if gpus:
                torch.cuda.manual_seed(context.seed)
            yield device
    finally:
        torch.set_num_threads(threads)


def keep_freed_memory() -> None:
    """Stop glibc from handing a batch's memory back to the system, to fault it in for the next.

    It keeps up to twice the largest block that it has seen freed, if that is under 32 MB.
    """
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)


@contextmanager
def loading(what: str) -> Iterator[None]:
    """Turn whatever a library raises over a wrong name or a damaged file into one error."""
    try:
        with redirect_stdout(sys.stderr):  # Some print, too.
            yield
    except Exception as error:
        reason = " ".join(str(error).split())[:_LONGEST_REASON] or type(error).__name__
        raise BenchError(
            f"Cannot load {what}. Check the name or path, and the network. {reason}"
        ) from error


def as_array(values: torch.Tensor) -> Floats:
    return values.detach().cpu().numpy()


def save_weights(module: torch.nn.Module, path: Path) -> None:
    arrays = {name: as_array(values) for name, values in module.state_dict().items()}
    np.savez(path, **arrays)  # type: ignore[arg-type]


def load_weights(module: torch.nn.Module, path: Path) -> None:
    with np.load(path) as arrays:
        module.load_state_dict({name: torch.from_numpy(arrays[name]) for name in arrays})
