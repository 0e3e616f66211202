"""A system that can be run: a model with its features and settings."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchmark.corpus.download import content_of
from benchmark.corpus.types import digest
from benchmark.experiments.planning.naming import RowNames
from benchmark.features import groups
from benchmark.models.hub import hub_revision
from benchmark.models.protocol import Input, Setting, Settings
from benchmark.options import Options
from benchmark.parameters import Names, split_names
from benchmark.problems import BenchError
from benchmark.registry.model_entry import ModelEntry
from benchmark.registry.models import find_models, with_members
from benchmark.registry.settings import combinations, resolve_settings, settings_by_model
from benchmark.store.secrets import HIDDEN, keyed_settings, without_secrets
from benchmark.store.setups import ROW_OPTIONS, SystemSpec


@dataclass(frozen=True)
class System:
    model: ModelEntry
    features: str | None
    settings: Settings
    given_name: str | None
    label: str
    """The model's name on the board."""
    origin: str
    """What tells a user's class from others of its name."""
    searched: Mapping[str, str] = field(default_factory=dict)
    """For the winner of a search on dev, the values that were tried, by setting."""

    @property
    def arguments(self) -> Settings:
        """What the model's class is built with."""
        return {**self.settings, "features": self.features} if self.features else self.settings

    @property
    def _settings_that_matter(self) -> Settings:
        unkeyed = self.model.info.unkeyed_settings
        return {key: value for key, value in self.settings.items() if key not in unkeyed}

    @cached_property
    def shown_settings(self) -> dict[str, Setting]:
        return without_secrets(self._settings_that_matter)

    @cached_property
    def changed_settings(self) -> list[str]:
        """The names of those that are off their defaults."""
        defaults = without_secrets(self.model.info.settings)
        return [key for key, value in self.shown_settings.items() if value != defaults[key]]

    @property
    def choices(self) -> list[str]:
        return [f"{key}={self.shown_settings[key]} chosen on dev" for key in self.searched]

    def spec(self, options: Options) -> SystemSpec:
        """Its value under some options, without the `contents` that take time to hash."""
        info, changed = self.model.info, options.changed()
        return SystemSpec(
            model=self.label,
            reference=self.model.reference or self.model.name,
            is_object=self.model.reference is None,
            version=info.version,
            features=self.features,
            settings=self.shown_settings,
            changed=self.changed_settings,
            searched=self.searched,
            options={name: value for name, value in changed.items() if name in ROW_OPTIONS},
            given_name=self.given_name,
            stops_on_dev=info.needs_dev,
            fixed_vocabulary=bool(info.hub_settings),
        )

    def name(self, options: Options) -> str:
        return self.spec(options).name

    @cached_property
    def members(self) -> list["System"]:
        members = []
        for entry, arguments in self.model.members:
            settings = dict(arguments)
            features = str(settings.pop("features")) if entry.info.uses_features else None
            members.append(System(entry, features, settings, None, entry.name, ""))
        return members

    @cached_property
    def accepts(self) -> set[Input]:
        """What the model accepts, less what these features or settings make no use of."""
        info = self.model.info
        if self.members:
            return {kind for member in self.members for kind in member.accepts}
        uses_pos = info.uses_pos(self.settings) if callable(info.uses_pos) else info.uses_pos
        if self.features:
            uses_pos = groups.uses_pos(self.features)
        accepted = info.inputs - set(info.declines(self.settings))
        return accepted if uses_pos else accepted - {"pos"}

    @property
    def deterministic(self) -> bool:
        given = self.model.info.deterministic
        return given(self.settings) if callable(given) else given

    @property
    def uses_device(self) -> bool:
        """Whether the device and the number of threads can change its predictions."""
        if self.members:
            return any(member.uses_device for member in self.members)
        info = self.model.info
        return bool(info.extra and not info.asks_server) or not self.model.code.is_ours

    @cached_property
    def files(self) -> dict[str, Path]:
        """The settings that name a file or folder here."""
        keys = self.model.info.path_settings
        given = {
            k: v for k, v in self.settings.items() if v and self.shown_settings.get(k) != HIDDEN
        }
        texts = {key: os.path.expanduser(str(value)) for key, value in given.items()}
        if not self.model.code.is_ours:  # A user's model need not say which settings are files.
            keys = (*keys, *(key for key, text in texts.items() if os.path.isfile(text)))
        return {key: Path(texts[key]) for key in keys if os.path.exists(texts.get(key, ""))}

    @cached_property
    def _file_contents(self) -> dict[str, object]:
        return {key: content_of(path) for key, path in self.files.items()}

    @cached_property
    def _revisions(self) -> dict[str, object]:
        """Of the settings that name a model on the hub."""
        keys = set(self.model.info.hub_settings) - set(self.files)
        return {key: hub_revision(str(self.shown_settings[key])) for key in keys}

    @cached_property
    def contents(self) -> dict[str, str]:
        """A hash of its code and of each file that it names, by what a message calls them."""
        code = digest([self.model.info.version, self.model.code_hash])
        found = {f"the code of {self.label}": code}
        for key, content in {**self._file_contents, **self._revisions}.items():
            found[f"the content of {self.shown_settings.get(key, key)}"] = digest(content)
        for member in self.members:
            found |= member.contents
        return found

    @property
    def has_users_files(self) -> bool:
        return not self.model.code.is_ours or any(one.files for one in [self, *self.members])

    @cached_property
    def identity(self) -> str:
        """A hash of everything about the model that can change its predictions."""
        model = self.model
        settings: dict[str, object] = dict(keyed_settings(self._settings_that_matter))
        settings |= {key: [settings[key], found] for key, found in self._revisions.items()}
        settings |= self._file_contents
        if self.members:
            settings["members"] = [member.identity for member in self.members]
        parts = self.features and groups.named_parts(self.features)
        return digest([[model.name, model.info.version, model.code_hash], parts, settings])


def find_systems(
    models: object, features: Names, options: Options, names: RowNames
) -> list[list[System]]:
    """For each model and feature group, a system for each combination of its settings."""
    entries, name = find_models(models, options), options["name"]
    systems = []
    for model, given in zip(entries, settings_by_model(entries, options["settings"]), strict=True):
        label, origin = names.of(model)
        resolved = [resolve_settings(model, settings) for settings in combinations(model, given)]
        choices = [(with_members(model, settings, options), settings) for settings in resolved]
        for group in _feature_groups(model, features):
            systems.append(
                [System(entry, group, one, name, label, origin) for entry, one in choices]
            )
    if name is not None and (len(systems) > 1 or not name.strip()):
        raise BenchError("--name names one system: give one model and one feature group.")
    return systems


def _feature_groups(model: ModelEntry, features: Names) -> list[str | None]:
    if not model.info.uses_features:
        return [None]
    return list(dict.fromkeys(map(groups.canonical, split_names(features) or [""])))
