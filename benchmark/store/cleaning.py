"""Users' values, made fit for any page, export or JSON file."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from benchmark.problems import printable
from benchmark.store.records import Record
from benchmark.store.secrets import Secret, hide, secrets_in
from benchmark.store.setups import Setup

_USERS_TEXT = ("system", "model", "command", "settings", "options", "resources")


def fit_to_show(value: Any, secrets: list[Secret]) -> Any:
    """A value as strict JSON can hold it, without secrets. NaN and infinity become None."""
    if hasattr(value, "tolist"):  # NumPy's and torch's numbers and arrays.
        value = value.tolist()
    if isinstance(value, Mapping):
        return {printable(key): fit_to_show(item, secrets) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [fit_to_show(item, secrets) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return hide(printable(value), secrets)


def shown(record: Record) -> Record:
    """A record without what no page or export may hold, whichever release stored it."""
    spec, secrets = record.spec, secrets_in(record.spec.settings)
    test_set = replace(
        spec.test_set,
        dataset=printable(spec.test_set.dataset),
        variant=printable(spec.test_set.variant),
    )
    texts = {name: fit_to_show(getattr(spec, name), secrets) for name in _USERS_TEXT}
    setup = spec.setup and Setup.from_json(fit_to_show(spec.setup.as_json(), secrets))
    spec = replace(spec, test_set=test_set, setup=setup, **texts)
    return replace(record, spec=spec, details=fit_to_show(record.details, secrets))
