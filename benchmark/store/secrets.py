"""Settings that hold a key or a password. They reach the model, and nothing else.

What is surely a credential becomes `***`, so that a new one is the same system. What only looks
like one may be a model's name, so it becomes `***` and a mark that tells it from other values.
"""

import hmac
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from benchmark.corpus.download import cache_folder
from benchmark.models.protocol import Setting, Settings
from benchmark.problems import BenchError

HIDDEN = "***"

_SHOWN_DIGITS, _KEYED_DIGITS = 8, 64
_SECRET_NAME = re.compile(
    r"(secret|password|passwd|passphrase|credentials?|authorization|(^|_)(pwd|bearer)"
    r"|(api|access|auth|secret|private|bearer|session|hf|hub|openai)_?(key|token))$"
)
# `sort_key` and `unk_token` are ordinary settings, so with these names the value decides.
_DOUBTFUL_NAME = re.compile(r"(key|token|auth)$")
_RANDOM_TEXT = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z\d]{16,}|\bsk-")
_KNOWN_KEY = re.compile(
    r"(?<![\w-])(sk-[\w-]{16,}|(hf|gsk|gh[pousr])_[A-Za-z\d]{20,}|AIza[\w-]{30,})"
)
_LOGIN = re.compile(r"://([^/\s]+)@")
_IN_QUERY = re.compile(r"[?&]([\w-]*(?:key|token|secret|password))=([^&\s\"']+)", re.I)
_IN_JSON = re.compile(r"""["']([\w-]+)["']\s*:\s*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(\d+))""")


class Secret(NamedTuple):
    text: str
    is_sure: bool
    """Whether it is a credential for sure, and so cannot change a prediction."""

    def stand_in(self, digits: int = _SHOWN_DIGITS) -> str:
        if self.is_sure:
            return HIDDEN
        return HIDDEN + hmac.new(_salt(), ascii(self.text).encode(), "sha256").hexdigest()[:digits]


def _salt() -> bytes:
    """Random bytes that stay in the cache, so that no reader can try guesses against a mark."""
    from filelock import FileLock

    path = cache_folder() / "salt"
    try:
        if not path.exists():
            with FileLock(path.with_suffix(".lock")):
                if not path.exists():
                    path.with_suffix(".new").write_bytes(os.urandom(32))
                    path.with_suffix(".new").replace(path)
        return path.read_bytes()
    except OSError as error:
        raise BenchError(
            f"A setting looks like a secret, and hiding it needs {path}: {error.strerror}. "
            "Set BENCH_CACHE to a folder that can be written."
        ) from error


def _by_name(name: str, text: str) -> Secret | None:
    """A whole value, if its name makes it a secret."""
    name = name.lower().replace("-", "_")
    if _SECRET_NAME.search(name):
        return Secret(text, is_sure=True)
    if _DOUBTFUL_NAME.search(name) and _RANDOM_TEXT.search(text):
        return Secret(text, is_sure=bool(_KNOWN_KEY.fullmatch(text.removeprefix("Bearer "))))
    return None


def _inside(text: str) -> Iterator[tuple[int, Secret]]:
    """The secret parts of an address, of JSON or of any text, each with where it starts."""
    for found in _LOGIN.finditer(text):
        yield found.start(1), Secret(found[1], is_sure=":" in found[1])
    for found in _IN_QUERY.finditer(text):
        is_sure = found[1].lower() in ("key", "token")
        yield found.start(2), Secret(found[2], is_sure or _is_sure(found[1], found[2]))
    for found in _IN_JSON.finditer(text):
        value = found.lastindex or 0
        if secret := _by_name(found[1], found[value]):
            yield found.start(value), secret
    for found in _KNOWN_KEY.finditer(text):
        yield found.start(), Secret(found[0], is_sure=text.endswith("Bearer ", 0, found.start()))


def _is_sure(name: str, text: str) -> bool:
    secret = _by_name(name, text)
    return secret is not None and secret.is_sure


def _placed_secrets(name: str, value: object) -> list[tuple[int, Secret]]:
    """Those of one setting, from left to right. Of two that start together, the longer is first."""
    if isinstance(value, bool):
        return []
    if secret := _by_name(name, "" if value is None else str(value)):
        return [(0, secret)]
    found = _inside(value) if isinstance(value, str) else ()
    return sorted(found, key=lambda placed: (placed[0], -len(placed[1].text)))


def secrets_in(settings: Mapping[str, object]) -> list[Secret]:
    """The secret values, and the secret parts of other values, such as an address's password."""
    found = {secret for item in settings.items() for _, secret in _placed_secrets(*item)}
    in_clear = [secret for secret in found if secret.text and not secret.text.startswith(HIDDEN)]
    return sorted(in_clear, key=lambda secret: (-len(secret.text), secret))


def hide(text: str, secrets: Sequence[Secret]) -> str:
    for secret in secrets:
        text = re.sub(
            rf"(?<![A-Za-z\d]){re.escape(secret.text)}(?![A-Za-z\d])", secret.stand_in(), text
        )
    return text


def _hidden(name: str, value: Setting, digits: int) -> Setting:
    """Secrets are replaced where they stand, since the same letters elsewhere may matter."""
    if not (placed := _placed_secrets(name, value)):
        return value
    text, shown, end = "" if value is None else str(value), "", 0
    for start, secret in placed:
        if start >= end:
            shown += text[end:start] + secret.stand_in(digits)
        end = max(end, start + len(secret.text))
    return shown + text[end:]


def without_secrets(settings: Settings) -> dict[str, Setting]:
    """The settings as they are stored and shown."""
    return {name: _hidden(name, value, _SHOWN_DIGITS) for name, value in settings.items()}


def keyed_settings(settings: Settings) -> dict[str, Setting]:
    """The settings as a run's key holds them: as they are shown, but with whole marks."""
    return {name: _hidden(name, value, _KEYED_DIGITS) for name, value in settings.items()}
