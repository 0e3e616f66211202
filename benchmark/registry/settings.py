"""Models' settings: from `--set` or a plan to checked values of the right types."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from benchmark.models.protocol import Setting
from benchmark.options import GivenSettings
from benchmark.problems import BenchError, log, unknown
from benchmark.registry.model_entry import ModelEntry
from benchmark.store.secrets import secrets_in

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}
_MOST_CANDIDATES = 1000


def settings_by_model(models: Sequence[ModelEntry], given: GivenSettings) -> list[dict[str, Any]]:
    """Share out `[MODEL.]key=value` among the models that have such a setting."""
    if not isinstance(given, Mapping):
        texts = [given] if isinstance(given, str) else list(given or ())
        if lone := next((text for text in texts if "=" not in text), None):
            raise BenchError(f"--set takes key=value, not '{lone}'.")
        given = dict(text.split("=", 1) for text in texts if text)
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


def combinations(model: ModelEntry, given: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Every way to take one value out of each setting that is a list."""
    choices = [_listed(value, model.info.settings[key]) for key, value in given.items()]
    if not all(choices):
        raise BenchError("A list of settings is empty.")
    for key, values in zip(given, choices, strict=True):
        if len(values) > 1 and key in model.info.unkeyed_settings:
            raise BenchError(f"{model.name}.{key} cannot change a score, so give it one value.")
    if math.prod(map(len, choices)) > _MOST_CANDIDATES:
        raise BenchError(f"The settings make more than {_MOST_CANDIDATES} combinations.")
    return (dict(zip(given, values, strict=True)) for values in product(*choices))


def _listed(value: Any, default: Setting | None) -> list[Any]:
    """Commas part numbers and Booleans. A text may hold commas of its own."""
    if isinstance(value, list | tuple | range):
        return list(value)
    if not isinstance(value, str) or isinstance(default, str):
        return [value]
    pieces = [piece.strip() for piece in value.split(",")]
    if default is None and any(isinstance(_convert(piece, type(None)), str) for piece in pieces):
        return [value]
    if len(pieces) > 1 and any(re.fullmatch(r"0\d+", piece) for piece in pieces):
        raise BenchError(f"In '{value}', a comma parts two values. Write numbers as 0.05 or 1000.")
    return pieces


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
    model.info.check(resolved)
    if hidden := [key for key, value in given.items() if secrets_in({key: value})]:
        log.info("Neither stored nor shown, as it looks like a secret: %s.", ", ".join(hidden))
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
