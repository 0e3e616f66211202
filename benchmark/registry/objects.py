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
from typing import Any, TypeVar

import cloudpickle

from benchmark.problems import BenchError, log
from benchmark.registry.watching import is_library
from benchmark.store.secrets import Secret, keyed_settings, secrets_in

_RANDOM_ID = re.compile(r"[0-9a-f]{32}")
_LONG_SECRET = 16  # A shorter one could equal another value by chance.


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

    def __init__(self, file: io.BytesIO, attributes: dict[str, str]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.attributes = attributes
        self.hidden = {k: v for k, v in keyed_settings(attributes).items() if v != attributes[k]}
        self.secrets = {secret.text: secret.is_sure for secret in secrets_in(attributes)}

    def reducer_override(self, value: object) -> Any:
        reduced = super().reducer_override(value)
        if not inspect.isclass(value) or reduced is NotImplemented:
            return reduced
        # cloudpickle gives each class a random id, which says nothing about its code.
        make, arguments, *rest = reduced
        kept = [one for one in arguments if not (type(one) is str and _RANDOM_ID.fullmatch(one))]
        return make, tuple(kept), *rest

    def persistent_id(self, value: object) -> object:
        if type(value) is dict and (
            hidden := {k: v for k, v in self.hidden.items() if value.get(k) is self.attributes[k]}
        ):
            return value | hidden
        if type(value) is str and value in self.secrets:  # A copy, as in a client that it built.
            return Secret(value, self.secrets[value] and len(value) >= _LONG_SECRET).stand_in()
        if isinstance(value, TypeVar):  # It has a random id too.
            return repr(value)
        if type(value) in (set, frozenset) and all(type(item) is str for item in value):  # type: ignore[attr-defined]
            return sorted(value)  # type: ignore[call-overload]
        if isinstance(value, CodeType):
            names = value.co_names, value.co_varnames, value.co_freevars
            return value.co_code, value.co_consts, value.co_exceptiontable, names
        return None


def _fingerprint(model: object) -> str:
    content = io.BytesIO()
    state = getattr(model, "__dict__", {})
    _StablePickler(content, {k: v for k, v in state.items() if isinstance(v, str)}).dump(model)
    return hashlib.sha256(content.getvalue()).hexdigest()
