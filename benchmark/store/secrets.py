"""Settings that hold a key or a password. They reach the model, and nothing else."""

import re
from collections.abc import Mapping

from benchmark.models.protocol import Setting, Settings

HIDDEN = "***"

_SECRET_NAME = re.compile(
    r"(secret|password|passwd|passphrase|credentials?|authorization|(^|_)(pwd|bearer)"
    r"|(api|access|auth|secret|private|bearer|session|hf|hub|openai)_?(key|token))$"
)
# `sort_key` and `unk_token` are ordinary settings, so with these names the value decides.
_DOUBTFUL_NAME = re.compile(r"(key|token|auth)$")
_RANDOM_TEXT = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z\d]{16,}|\bsk-")
_KNOWN_KEY = re.compile(r"\b(sk-[\w-]{16,}|(hf|gsk|gh[pousr])_[A-Za-z\d]{20,}|AIza[\w-]{30,})")
_IN_ADDRESS = re.compile(r"://([^/\s]+)@|[?&][\w-]*(?:key|token|secret|password)=([^&\s]+)", re.I)


def _is_secret(name: str, value: object) -> bool:
    if isinstance(value, bool):
        return False
    name = name.lower()
    looks_random = _DOUBTFUL_NAME.search(name) and _RANDOM_TEXT.search(str(value))
    return bool(_SECRET_NAME.search(name) or looks_random)


def secrets_in(settings: Mapping[str, object]) -> list[str]:
    """The secret values, and the secret parts of other values, such as an address's password."""
    found = []
    for name, value in settings.items():
        if _is_secret(name, value):
            found.append("" if value is None else str(value))
        elif isinstance(value, str):
            found += [key[0] for key in _KNOWN_KEY.finditer(value)]
            found += [login or query for login, query in _IN_ADDRESS.findall(value)]
    return sorted(set(found) - {"", HIDDEN}, key=len, reverse=True)


def hide(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = re.sub(rf"(?<![A-Za-z\d]){re.escape(secret)}(?![A-Za-z\d])", HIDDEN, text)
    return text


def without_secrets(settings: Settings) -> dict[str, Setting]:
    """The settings as they are keyed, stored and shown."""
    shown = dict(settings)
    for name, value in settings.items():
        if _is_secret(name, value):
            shown[name] = HIDDEN
        elif isinstance(value, str):
            shown[name] = hide(value, secrets_in({name: value}))
    return shown
