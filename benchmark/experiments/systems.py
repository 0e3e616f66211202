"""A system: a model with its features and resolved settings."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmark.corpus.download import file_sha256
from benchmark.corpus.types import digest
from benchmark.experiments.naming import RowNames
from benchmark.experiments.options import SYSTEM_OPTIONS, Names, Options, split_names
from benchmark.features import groups
from benchmark.models.protocol import Model, Setting, Settings
from benchmark.problems import BenchError, log, require_extra, unknown
from benchmark.registry.hub import hub_revision
from benchmark.registry.models import ModelEntry, find_model
from benchmark.store.secrets import secrets_in, without_secrets

GivenSettings = Mapping[str, Any] | Iterable[str] | None

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


@dataclass(frozen=True)
class System:
    model: ModelEntry
    features: str | None
    settings: Settings
    given_name: str | None = None
    label: str = ""
    """The model's name on the board."""
    origin: str = ""

    @cached_property
    def shown_settings(self) -> dict[str, Setting]:
        return without_secrets(self.settings)

    @property
    def uses_device(self) -> bool:
        return bool(self.model.info.extra) or not self.model.code.is_ours

    @property
    def changed_settings(self) -> list[str]:
        defaults = without_secrets(self.model.info.settings)
        return [f"{k}={value}" for k, value in self.shown_settings.items() if value != defaults[k]]

    def name(self, options: Options) -> str:
        pieces = [self.label, self.features, *self.changed_settings]
        pieces += options.label(SYSTEM_OPTIONS)
        if self.given_name:  # Each source of a zero-shot run is a row of its own.
            pieces = [self.given_name, *options.label(["train_on"])]
        return ":".join(filter(None, pieces))

    @property
    def uses_pos(self) -> bool:
        if self.features is not None:
            return groups.uses_pos(self.features)
        uses = self.model.info.uses_pos
        return uses if isinstance(uses, bool) else uses(self.settings)

    @cached_property
    def files(self) -> dict[str, Path]:
        """The settings that name a file or folder here."""
        keys = self.model.info.path_settings
        # Unlike pathlib, os.path takes any text, such as a long prompt, for no file.
        texts = {k: os.path.expanduser(str(v)) for k, v in self.settings.items() if v}  # noqa: PTH111
        if not self.model.code.is_ours:  # A user's model need not say which settings are files.
            keys = (*keys, *(k for k, text in texts.items() if os.path.isfile(text)))  # noqa: PTH113
        return {k: Path(texts[k]) for k in keys if os.path.exists(texts.get(k, ""))}  # noqa: PTH110

    @cached_property
    def identity(self) -> str:
        """Everything about the model that can change its predictions."""
        contents = {
            key: {str(file.relative_to(path)): file_sha256(file) for file in files_of(path)}
            for key, path in self.files.items()
        }
        model = self.model
        revisions = {
            key: [self.settings[key], hub_revision(str(self.settings[key]))]
            for key in model.info.hub_settings
            if key not in self.files
        }
        return digest(
            [
                [model.name, model.info.version, model.code_hash],
                self.features and groups.named_parts(self.features),
                {**self.shown_settings, **contents, **revisions},
            ]
        )

    @property
    def arguments(self) -> Settings:
        """What the model's class is built with."""
        return {**self.settings, "features": self.features} if self.features else self.settings

    def build(self) -> Model:
        return self.model.code.build(self.arguments)


def files_of(path: Path) -> list[Path]:
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def find_models(models: object) -> list[ModelEntry]:
    given = models if isinstance(models, list | tuple) else [models]
    found = [
        find_model(one)
        for item in given
        for one in (split_names(item) if isinstance(item, str | Path) else [item])
    ]
    if not found:
        raise BenchError("Name at least one model. `bench list models` shows them.")
    for model in found:
        require_extra(model.info.extra, f"The model '{model.name}'")
    return found


def settings_by_model(models: Sequence[ModelEntry], given: GivenSettings) -> list[dict[str, Any]]:
    """Share out `[MODEL.]key=value` among the models that have such a setting."""
    if not isinstance(given, Mapping):
        pairs = [
            pair.partition("=") for pair in ([given] if isinstance(given, str) else given or ())
        ]
        if lone := next((key for key, equals, _ in pairs if not equals), None):
            raise BenchError(f"--set takes key=value, not '{lone}'.")
        given = {key.strip(): value for key, _, value in pairs}
    shares: list[dict[str, Any]] = [{} for _ in models]
    # A setting for one model goes last, so that it wins over one for all.
    for full_key, value in sorted(given.items(), key=lambda item: "." in item[0]):
        owner, _, key = full_key.replace(" ", "").rpartition(".")
        meant = [(m, s) for m, s in zip(models, shares, strict=True) if owner in ("", m.name)]
        if not meant:
            raise unknown("model in --set", owner, (model.name for model in models))
        takers = [share for model, share in meant if key in model.info.settings]
        if not takers:
            raise unknown("setting", key, (k for model, _ in meant for k in model.info.settings))
        for share in takers:
            share[key] = value
    return shares


def resolve_settings(model: ModelEntry, given: Mapping[str, Any]) -> dict[str, Setting]:
    resolved = dict(model.info.settings)
    for key, value in given.items():
        kind = type(resolved[key])
        try:
            resolved[key] = converted = _convert(value, kind)
        except (KeyError, ValueError):
            raise BenchError(f"{model.name}.{key} takes {_KINDS[kind]}, not '{value}'.") from None
        least, most = model.info.ranges.get(key, (-math.inf, math.inf))
        if isinstance(converted, int | float) and not least <= converted <= most:
            raise BenchError(f"{model.name}.{key} must be from {least} to {most}, not {value}.")
    if hidden := [key for key, value in given.items() if secrets_in({key: value})]:
        log.info("Not stored, shown or keyed, as it holds a secret: %s.", ", ".join(hidden))
    return resolved


def _convert(value: object, kind: type) -> Setting:
    text = str(value)
    if kind is bool:
        return _BOOLEANS[text.lower()]
    if kind is type(None):  # The default tells no type, so a number stays a number.
        try:
            parsed = json.loads(text)
        except ValueError:
            return text
        return parsed if isinstance(parsed, Setting) else text
    converted: Setting = kind(text)
    return converted


def feature_sets(model: ModelEntry, features: Names) -> list[str | None]:
    if not model.info.uses_features:
        return [None]
    return list(dict.fromkeys(map(groups.canonical, split_names(features) or [""])))


def find_systems(
    models: object, features: Names, settings: GivenSettings, name: str | None, names: RowNames
) -> list[System]:
    entries = find_models(models)
    systems = [
        System(model, feature_set, resolve_settings(model, given), name, *names.of(model))
        for model, given in zip(entries, settings_by_model(entries, settings), strict=True)
        for feature_set in feature_sets(model, features)
    ]
    if name is not None and (len(systems) > 1 or not name.strip()):
        raise BenchError("--name names one system: give one model and one feature group.")
    return systems
