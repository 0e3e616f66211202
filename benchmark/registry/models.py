"""A model however it was named: registry entry, plug-in file, saved folder or Python object."""

import inspect
import json
import os
import sys
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

from benchmark import features
from benchmark.corpus.download import file_sha256
from benchmark.corpus.types import digest
from benchmark.models.protocol import Input, ModelInfo, Setting, Settings
from benchmark.options import Options
from benchmark.parameters import split_names
from benchmark.problems import BenchError, require_extra, unknown
from benchmark.registry import entry_points
from benchmark.registry.model_entry import ModelCode, ModelEntry, built_in_models
from benchmark.registry.plugins import PluginFile, is_plugin
from benchmark.registry.process import call_apart

_TRAITS = (
    "deterministic",
    "trains",
    "self_trains",
    "needs_dev",
    "uses_features",
    "uses_pos",
    "path_settings",
)


def find_models(models: object, options: Options | None = None) -> list[ModelEntry]:
    """The models of `--model`, or of a list. Each must have its extra installed."""
    found = []
    for item in models if isinstance(models, list | tuple) else [models]:
        if isinstance(item, Path) and item.is_dir():
            item = f"{item}/"  # It may have a model's name.
        names = split_names(item) if isinstance(item, str | Path) else [item]
        found += [find_model(one, options) for one in names]
    if not found:
        raise BenchError("Name at least one model. `bench list models` shows them.")
    for model in found:
        require_extra(model.info.extra, f"The model '{model.name}'")
    return found


def find_model(model: object, options: Options | None = None) -> ModelEntry:
    if isinstance(model, ModelEntry):
        return model
    entry = _found(model, options or Options())
    if entry.code.is_ours:
        return entry
    # Other code may build on any of our models, through `benchmark.model`.
    ours = {name: [info.version, info.settings] for name, info in built_in_models().items()}
    return replace(entry, code_hash=digest([entry.code_hash, ours, features.VERSION]))


def _found(model: object, options: Options) -> ModelEntry:
    if not isinstance(model, str):
        return _from_object(model)
    if is_plugin(model):
        return call_apart(from_plugin, PluginFile.read(model), model)
    if model not in entry_points.entries("model") and os.path.isdir(os.path.expanduser(model)):
        from benchmark.registry.saved import saved_entry

        return saved_entry(model, options)
    found = entry_points.load("model", model)
    entry = entry_points.entries("model")[model]
    info = found if isinstance(found, ModelInfo) else _describe(found, model, entry.value)
    code = ModelCode(model, info.target, is_ours=entry_points.is_built_in(entry))
    if code.is_ours:
        return ModelEntry(code, model, info)
    release = entry.dist.version if entry.dist else ""
    code_hash = release + _module_hash(info.target.partition(":")[0])
    return ModelEntry(code, model, info, code_hash, can_save=found is info or _can_save(found))


def from_plugin(plugin: PluginFile, reference: str) -> ModelEntry:
    """This runs the file, so it is called in a process of its own."""
    found = plugin.load()
    if not inspect.isclass(found):
        raise BenchError(f"{reference} must be a class with fit and predict.")
    code, info = ModelCode(plugin.attribute, plugin=plugin), _describe(found, reference)
    return ModelEntry(code, reference, info, plugin.hash, plugin.path, _can_save(found))


def _from_object(model: object) -> ModelEntry:
    from benchmark.registry.objects import copy_of

    kind = model if inspect.isclass(model) else type(model)
    info = _describe(model, kind.__name__)
    pickled, code_hash = copy_of(model)
    file: str = getattr(sys.modules.get(kind.__module__), "__file__", "")
    code = ModelCode(kind.__name__, pickled=pickled)
    return ModelEntry(code, None, info, code_hash, Path(file) if file else None)


def _can_save(model: type) -> bool:
    return hasattr(model, "save") and hasattr(model, "load")


def _module_hash(name: str) -> str:
    spec = find_spec(name)
    return file_sha256(Path(spec.origin)) if spec and spec.has_location and spec.origin else ""


def _always(resources: tuple[str, ...], settings: Settings) -> tuple[str, ...]:
    return resources


def _describe(model: Any, name: str, target: str = "") -> ModelInfo:
    """Read a description off a class: settings from `__init__`, the rest from attributes."""
    for method in ("fit", "predict"):
        if not callable(getattr(model, method, None)):
            raise BenchError(f"The model {name} has no {method} method.")
    traits = {trait: getattr(model, trait) for trait in _TRAITS if hasattr(model, trait)}
    traits["gives_label_scores"] = hasattr(model, "label_scores")
    traits["accepts"] = split_names(getattr(model, "accepts", ModelInfo.accepts))
    for kind in set(traits["accepts"]).difference(get_args(Input)):
        raise unknown(f"input in {name}.accepts", kind, get_args(Input))
    resources = partial(_always, tuple(getattr(model, "resources", ())))
    summary = (model.__doc__ or "").strip().partition("\n")[0]
    info = ModelInfo(target, summary, str(getattr(model, "version", "1")), resources=resources)
    return replace(info, settings=_defaults(model) if inspect.isclass(model) else {}, **traits)


def _defaults(model: type) -> dict[str, Any]:
    """As plain values, since another process may not know a user's own subclass of `str`."""
    return {
        p.name: json.loads(json.dumps(p.default))
        for p in inspect.signature(model).parameters.values()
        if p.name != "features" and (p.default is None or isinstance(p.default, Setting))
    }
