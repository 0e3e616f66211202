"""A model however it was named: registry entry, plug-in file or Python object."""

import hashlib
import inspect
import pickle
import pkgutil
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

from benchmark.corpus.download import file_sha256
from benchmark.experiments import registry
from benchmark.experiments.plugins import PluginFile, is_plugin
from benchmark.models.protocol import Model, ModelInfo, Setting, Settings
from benchmark.problems import BenchError

_TRAITS = ("deterministic", "trains", "needs_dev", "uses_features", "uses_pos", "path_settings")
# cloudpickle gives each class a random id, which says nothing about its code.
_CLASS_ID = re.compile(rb"\x8c [0-9a-f]{32}")


@dataclass(frozen=True)
class ModelEntry:
    """Travels to workers, so it holds content and not only names."""

    name: str
    reference: str | None
    """What `--model` takes to find it again; None for a Python object."""
    info: ModelInfo
    code_hash: str = ""
    plugin: PluginFile | None = None
    pickled: bytes | None = field(default=None, repr=False)

    def build(self, settings: Settings) -> Model:
        """A fresh, unfitted model."""
        if self.pickled is not None:
            found = pickle.loads(self.pickled)
        else:
            found = self.plugin.load() if self.plugin else pkgutil.resolve_name(self.info.target)
        return cast(Model, found(**settings) if inspect.isclass(found) else found)


def find_model(model: object) -> ModelEntry:
    if not isinstance(model, str):
        return _from_object(model)
    if is_plugin(model):
        return from_plugin(PluginFile.read(model), model)
    found = registry.load("model", model)
    entry = registry.entries("model")[model]
    info = found if isinstance(found, ModelInfo) else _describe(found, model, entry.value)
    if registry.is_built_in(entry):
        return ModelEntry(model, model, info)
    release = entry.dist.version if entry.dist else ""
    return ModelEntry(model, model, info, release + _module_hash(info.target.partition(":")[0]))


def from_plugin(plugin: PluginFile, reference: str) -> ModelEntry:
    found = plugin.load()
    if not inspect.isclass(found):
        raise BenchError(f"{reference} must be a class with fit and predict.")
    return ModelEntry(plugin.attribute, reference, _describe(found, reference), plugin.hash, plugin)


def _from_object(model: object) -> ModelEntry:
    import cloudpickle

    kind = model if inspect.isclass(model) else type(model)
    info = _describe(model, kind.__name__)
    try:
        pickled = cloudpickle.dumps(model)
    except Exception as error:
        raise BenchError(
            f"{kind.__name__} cannot be copied for each run ({error}). Pass its class instead."
        ) from error
    modules = "".join(_module_hash(base.__module__) for base in kind.__mro__)
    content = hashlib.sha256(_CLASS_ID.sub(b"", pickled) + modules.encode()).hexdigest()
    return ModelEntry(kind.__name__, None, info, content, pickled=pickled)


def _module_hash(name: str) -> str:
    spec = None if name == "__main__" else getattr(sys.modules.get(name), "__spec__", None)
    if name not in sys.modules:
        spec = find_spec(name)
    return file_sha256(Path(spec.origin)) if spec and Path(spec.origin or "").is_file() else ""


@dataclass(frozen=True)
class _Declared:
    resources: tuple[str, ...]

    def __call__(self, settings: Settings) -> tuple[str, ...]:
        return self.resources


def _describe(model: Any, name: str, target: str = "") -> ModelInfo:
    """Read a description off a class: settings from `__init__`, the rest from attributes."""
    for method in ("fit", "predict"):
        if not callable(getattr(model, method, None)):
            raise BenchError(f"The model {name} has no {method} method.")
    traits = {trait: getattr(model, trait) for trait in _TRAITS if hasattr(model, trait)}
    resources: Callable[[Settings], tuple[str, ...]]
    resources = _Declared(tuple(getattr(model, "resources", ())))
    summary = (model.__doc__ or "").strip().partition("\n")[0]
    info = ModelInfo(target, summary, str(getattr(model, "version", "1")), resources=resources)
    return replace(info, settings=_defaults(model) if inspect.isclass(model) else {}, **traits)


def _defaults(model: type) -> dict[str, Any]:
    parameters = inspect.signature(model).parameters.values()
    return {
        p.name: p.default
        for p in parameters
        if p.name != "features" and (p.default is None or isinstance(p.default, Setting))
    }
