"""What repeats a stored run, and its command changed to make another run or another name."""

import shlex
from collections.abc import Mapping
from typing import Any

from benchmark.options import DECLARED, TableOptions, command_line
from benchmark.parameters import flag, parameters_of
from benchmark.store.records import Spec


def dataset_of(spec: Spec) -> str:
    """What `--dataset` takes to find a run's dataset again."""
    name = spec.test_set.dataset
    return name.removeprefix("own:").partition("@")[0] if "data_dir" in spec.options else name


def table_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Every option that makes a table, with None for those that are not among `options`."""
    return {name: options.get(name) for name in parameters_of(TableOptions)}


def changed_command(spec: Spec, changes: Mapping[str, Any]) -> str:
    """The command with these options in place of its own. None takes one out."""
    if not spec.command.startswith("bench "):
        return _changed_call(spec, changes)
    _, verb, *words = shlex.split(spec.command)
    for name in changes:
        if flag(name) in words:
            start = words.index(flag(name))
            is_switch = name in DECLARED and DECLARED[name].type is bool
            del words[start : start + (1 if is_switch else 2)]
    return command_line(["curve" if _has_points(changes) else verb, *words], changes)


def _changed_call(spec: Spec, changes: Mapping[str, Any]) -> str:
    """A model or a corpus that is a Python object has a call instead of a command."""
    if spec.imported:
        return f"benchmark.import_predictions(..., name={changes.get('name', spec.system)!r})"
    start, _, rest = spec.command.removesuffix(")").rpartition(", model=")
    if dataset := changes.get("dataset"):
        start = f"benchmark.{'curve' if _has_points(changes) else 'run'}({dataset!r}"
    if "name" in changes:
        rest = rest.partition(", name=")[0]
    added = (
        f", {name}={value!r}" for name, value in changes.items() if value and name != "dataset"
    )
    return f"{start}, model={rest}{''.join(added)})"


def _has_points(changes: Mapping[str, Any]) -> bool:
    return bool(changes.get("fractions") or changes.get("sizes"))


def command_to_add(spec: Spec, changes: Mapping[str, Any]) -> str:
    """The command that adds runs of this system on another dataset, split or amount of train."""
    if not spec.imported:
        return changed_command(spec, changes)
    kept = {name: value for name, value in changes.items() if name not in ("fractions", "sizes")}
    share = "SHARE" if _has_points(changes) else None
    return command_line(["import", "FILE"], {**kept, "name": spec.system, "fraction": share})
