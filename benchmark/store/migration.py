"""The setup of a record that was stored without one. Nothing else reads a stored command.

All but its `contents` can be derived. Those stay unknown until its command is run again, which
trains nothing if its key still holds.
"""

import shlex
from dataclasses import replace
from typing import Any

from benchmark.store.records import Record, Spec
from benchmark.store.setups import FILE_OPTIONS, ROW_OPTIONS, Setup, SystemSpec

_SWITCHES = ("--published", "--strict", "--trust-code")
_UNKNOWN_VALUES = "values that were not stored"


def setup_of(record: Record) -> Setup:
    return record.spec.setup or _derived(record)


def _derived(record: Record) -> Setup:
    spec, dataset = record.spec, record.spec.test_set.dataset
    if "data_dir" in spec.options:
        dataset = dataset.removeprefix("own:").partition("@")[0]
    in_python = not spec.command.startswith("bench ")
    files, given = ([], {}) if in_python else _read_command(spec.command)
    if spec.imported:
        system = SystemSpec(spec.model, given_name=spec.system, contents={})
        return Setup(system, dataset, given, in_python, files)
    arguments = {
        "dataset": dataset,
        **{name: value for name, value in spec.options.items() if name not in ROW_OPTIONS},
    }
    for name in ("dataset", "fractions", "seeds", "threads", "trust_code"):
        if name in given:
            arguments[name] = given[name][0]
    return Setup(_system(record, given), dataset, arguments, in_python)


def _read_command(command: str) -> tuple[list[str], dict[str, list[Any]]]:
    """A command's files, and the values of each of its options."""
    files: list[str] = []
    given: dict[str, list[Any]] = {}
    words = iter(shlex.split(command)[2:])
    for word in words:
        if word.startswith("--"):
            value = True if word in _SWITCHES else next(words, "")
            given.setdefault(word[2:].replace("-", "_"), []).append(value)
        else:
            files.append(word)
    return files, given


def _system(record: Record, given: dict[str, list[Any]]) -> SystemSpec:
    spec = record.spec
    settings = {key: value for key, value in spec.settings.items() if key != "version"}
    # A Python call named no settings, so all are taken for changed.
    asked = dict(text.split("=", 1) for text in given.get("set", ())) if given else settings
    options = _row_options(spec, given)
    (reference,) = given.get("model", [spec.model])
    is_users = bool(spec.origin) or reference != spec.model
    system = SystemSpec(
        model=spec.model,
        reference=reference,
        is_object=is_users and not given,
        version=spec.settings.get("version", ""),
        features=spec.features,
        settings=settings,
        changed=[key for key in asked if key in settings],
        searched={
            key: _UNKNOWN_VALUES if isinstance(won, str) or not given else asked[key]
            for key, won in settings.items()
            if f"{key}={won} chosen on dev" in spec.resources
        },
        options=options,
        has_users_files=is_users or any(name in options for name in FILE_OPTIONS),
        stops_on_dev=bool({"best_epoch", "member_weights"} & record.details.keys()),
        fixed_vocabulary=bool({"pretrained encoder", "pretrained tagger"} & {*spec.resources}),
    )
    if system.name == spec.system:
        return system
    return replace(system, given_name=spec.system.removesuffix(system.ending))


def _row_options(spec: Spec, given: dict[str, list[Any]]) -> dict[str, Any]:
    """A record's `pos` is where POS came from in the end, which need not have been asked for."""
    options = dict(spec.options)
    if "pos" in given:
        options["pos"] = given["pos"][0]
    elif f":pos={options.get('pos')}" not in spec.system:
        options.pop("pos", None)
    return {name: options[name] for name in ROW_OPTIONS if name in options}
