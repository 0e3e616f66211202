"""How the kernel's functions are compiled, and kept on disk for later commands."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import platformdirs
from numba import config, njit
from numba.core.caching import FunctionCache

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first set up its whole compiler, which only code that allocates needs."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _compiled(function: _Function, **options: bool) -> Any:
    # Nothing here allocates, so reference counting (`_nrt`) would only cost time.
    jit = njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options)
    return jit(function)


def entry(function: _Function) -> _Function:
    """A function that Python calls."""
    compiled = _compiled(function)
    # Cached beside its file, the code would outlive an uninstall and shadow the next install.
    chosen = config.CACHE_DIR
    config.CACHE_DIR = chosen or str(platformdirs.user_cache_path("nerbench") / "kernel")
    try:
        compiled._cache = _Cache(function)
    finally:
        config.CACHE_DIR = chosen
    return cast(_Function, compiled)


def inner(function: _Function) -> _Function:
    """A function that only compiled code calls."""
    return cast(_Function, _compiled(function, no_cpython_wrapper=True, forceinline=True))
