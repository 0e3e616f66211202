"""How the kernel's functions are compiled, and kept on disk for later commands.

numba's private options and cache save a third of the time of a short `bench tag`. With a numba
that lacks them, its public ones give the same results.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import platformdirs
from numba import config, njit

_Function = TypeVar("_Function", bound=Callable[..., Any])

_PUBLIC = {"nogil": True, "error_model": "numpy"}
# Nothing here allocates, so reference counting (`_nrt`) would only cost time.
_PRIVATE = {"_nrt": False, "no_cfunc_wrapper": True}


def _quick_cache_class() -> Any:
    """A cache that loads code without setting up numba's whole compiler, or else None."""
    try:
        from numba.core.caching import FunctionCache
        from numba.core.cpu import CPUTargetOptions

        guard, load = FunctionCache._guard_against_spurious_io_errors, FunctionCache._load_overload
        for option in (*_PRIVATE, "no_cpython_wrapper"):
            getattr(CPUTargetOptions, option)
    except (ImportError, AttributeError):
        return None

    class QuickCache(FunctionCache):  # type: ignore[misc]
        def load_overload(self, signature: Any, context: Any) -> Any:
            with guard(self):
                return load(self, signature, context)

    return QuickCache


_QUICK_CACHE = _quick_cache_class()


def entry(function: _Function) -> _Function:
    """A function that Python calls."""
    # Cached beside its file, the code would outlive an uninstall and shadow the next install.
    chosen = config.CACHE_DIR
    config.CACHE_DIR = chosen or str(platformdirs.user_cache_path("nerbench") / "kernel")
    try:
        if _QUICK_CACHE:
            compiled = njit(**_PUBLIC, **_PRIVATE)(function)
            compiled._cache = _QUICK_CACHE(function)
        else:
            compiled = njit(**_PUBLIC, cache=True)(function)
    finally:
        config.CACHE_DIR = chosen
    return cast(_Function, compiled)


def inner(function: _Function) -> _Function:
    """A function that only compiled code calls."""
    private = {**_PRIVATE, "no_cpython_wrapper": True} if _QUICK_CACHE else {}
    return cast(_Function, njit(**_PUBLIC, **private, forceinline=True)(function))
