"""A model however it was named: registry entry, plug-in file, saved folder or Python object.

The models that one is made of are named in text such as `crf[features=WIF],idcnn-crf`.
"""

import inspect
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

from benchmark import features
from benchmark.corpus.download import file_sha256
from benchmark.corpus.types import digest
from benchmark.features import groups
from benchmark.models.protocol import Input, Member, ModelInfo, Setting, Settings
from benchmark.options import Options
from benchmark.parameters import split_names
from benchmark.problems import BenchError, require_extra, unknown
from benchmark.registry import entry_points
from benchmark.registry.model_entry import ModelCode, ModelEntry, built_in_models, parse_members
from benchmark.registry.plugins import PluginFile, is_plugin
from benchmark.registry.process import call_apart
from benchmark.registry.settings import resolve_settings, settings_by_model
from benchmark.store.secrets import secrets_in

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


def with_members(
    model: ModelEntry, settings: Settings, options: Options | None = None
) -> ModelEntry:
    """The model, which needs, accepts and uses all that its members do."""
    if not model.info.has_members:
        return model
    members = tuple(
        _member(name, given, options) for name, given in parse_members(settings["members"])
    )
    entries = [entry for entry, _ in members]
    infos = [entry.info for entry in entries]
    info = replace(
        model.info,
        extra=next((info.extra for info in infos if info.extra), None),
        resources=partial(_resources, model, members),
        asks_server=any(info.asks_server for info in infos),
        memory_gb=max(info.memory_gb for info in infos) + model.info.memory_gb,
    )
    code = replace(
        model.code,
        is_ours=all(entry.code.is_ours for entry in entries),
        members=tuple(_as_member(entry, own) for entry, own in members),
    )
    return replace(
        model,
        code=code,
        info=info,
        can_save=code.is_ours and all(e.can_save and not e.info.saves_pickle for e in entries),
        members=members,
        earlier_trainings=tuple(one for entry in entries for one in entry.earlier_trainings),
        needs_trust=any(entry.needs_trust for entry in entries),
    )


def _member(name: str, given: list[str], options: Options | None) -> tuple[ModelEntry, Settings]:
    """A member, and what its class is built with."""
    (entry,) = find_models(name, options)
    if entry.info.has_members:
        raise BenchError(f"{name} cannot be a member. List its own members instead.")
    features = [text for text in given if entry.info.uses_features and text.startswith("features=")]
    (own,) = settings_by_model([entry], [text for text in given if text not in features])
    if secrets_in(own):
        raise BenchError(f"members is stored and shown, so {name} cannot get a secret in it.")
    settings = resolve_settings(entry, own)
    if entry.info.uses_features:
        group = features[-1].removeprefix("features=") if features else groups.DEFAULT_GROUP
        settings["features"] = groups.canonical(group)
    return entry, settings


def _as_member(entry: ModelEntry, settings: Settings) -> Member:
    info = entry.info
    learns_elsewhere = "other languages" in info.inputs.difference(info.declines(settings))
    traits = info.trains, info.self_trains, info.asks_server, info.trains and not learns_elsewhere
    return Member(entry.name, entry.code, settings, *traits)


def _resources(
    model: ModelEntry, members: Sequence[tuple[ModelEntry, Settings]], settings: Settings
) -> list[str]:
    theirs = [name for entry, own in members for name in entry.info.resources(own)]
    return list(dict.fromkeys([*theirs, *model.info.resources(settings)]))
