"""The models that a model is made of, from text such as `crf[features=WIF],idcnn-crf`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from benchmark.features import groups
from benchmark.models.protocol import Member, Settings
from benchmark.options import Options
from benchmark.problems import BenchError
from benchmark.registry.model_entry import ModelEntry, parse_members
from benchmark.registry.models import find_models
from benchmark.registry.settings import resolve_settings, settings_by_model
from benchmark.store.secrets import secrets_in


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
