"""A model that was passed as a Python class or object, copied for the processes that run it."""

import hashlib
import inspect
import io
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from types import CodeType, ModuleType

import cloudpickle

from benchmark.problems import BenchError, log
from benchmark.registry.watching import is_library
from benchmark.store.secrets import HIDDEN, secrets_in

# cloudpickle gives each class a random id, which says nothing about its code.
_CLASS_ID = re.compile(rb"\x8c [0-9a-f]{32}")


def copy_of(model: object) -> tuple[bytes, str]:
    """The model pickled with its code as that is in memory, and a hash of both."""
    kind = model if inspect.isclass(model) else type(model)
    try:
        with ExitStack() as stack:
            for module in _users_modules(kind):
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
            return cloudpickle.dumps(model), _fingerprint(model)
    except Exception as error:
        reason = error
    try:  # Each fit then imports the file, and so has it among the files that it opened.
        copy = cloudpickle.dumps(model), _fingerprint(model)
    except Exception as error:
        raise BenchError(
            f"{kind.__name__} cannot be copied for each run ({error}). Pass its class instead, "
            "or put it in a file and give file.py:Name."
        ) from error
    log.warning("%s runs as it is on disk, since it cannot be copied (%s).", kind.__name__, reason)
    return copy


def _import_root(module: ModuleType | None) -> Path | None:
    """The folder that a user's own module was imported from."""
    name = getattr(module, "__dict__", {}).get("__file__")
    if module is None or not str(name).endswith(".py") or is_library(file := Path(str(name))):
        return None
    depth = module.__name__.count(".") + (file.name == "__init__.py")
    return file.absolute().parents[depth] if depth < len(file.absolute().parents) else None


def _users_modules(kind: type) -> Iterator[ModuleType]:
    """Those beside the class's own module, or in the working folder."""
    roots = {Path.cwd(), _import_root(sys.modules.get(kind.__module__))} - {None}
    for name, module in list(sys.modules.items()):
        if _import_root(module) in roots and name == module.__name__:
            yield module


class _StablePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves out what differs between two sessions with one model, and its secrets."""

    secrets: list[str]

    def persistent_id(self, value: object) -> object:
        if type(value) is str and value in self.secrets:
            return HIDDEN
        if type(value) in (set, frozenset) and all(type(item) is str for item in value):  # type: ignore[attr-defined]
            return sorted(value)  # type: ignore[call-overload]
        if isinstance(value, CodeType):
            names = value.co_names, value.co_varnames, value.co_freevars
            return value.co_code, value.co_consts, value.co_exceptiontable, names
        return None


def _fingerprint(model: object) -> str:
    content = io.BytesIO()
    pickler = _StablePickler(content, pickle.HIGHEST_PROTOCOL)
    state = getattr(model, "__dict__", {})
    pickler.secrets = secrets_in({k: v for k, v in state.items() if isinstance(v, str)})
    pickler.dump(model)
    return hashlib.sha256(_CLASS_ID.sub(b"", content.getvalue())).hexdigest()
