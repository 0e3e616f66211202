"""Pinned files: fetched once, checked by SHA-256, kept in the cache."""

import hashlib
import logging
import os
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from benchmark.problems import BenchError, log

_GITHUB = "https://raw.githubusercontent.com"
_LARGE_FILE_BYTES = 1 << 20
_TIMEOUT_SECONDS = 30
"""Of silence from the server, not for the whole file."""
_PAUSES_SECONDS = (0.5, 2.0)
"""Before each further try."""


@dataclass(frozen=True)
class PinnedFile:
    path: str
    """`OWNER/REPO/COMMIT/PATH` on GitHub."""
    sha256: str
    size: int = 0
    """In bytes, to say how much will be downloaded."""
    inside: str = ""
    """If it is an archive, the file in it that is meant."""


def cache_folder() -> Path:
    chosen = os.environ.get("BENCH_CACHE") or platformdirs.user_cache_dir("nerbench")
    return Path(chosen).expanduser()


def file_sha256(path: Path) -> str:
    """Each run of a command may ask, so a large file is read again only once it has changed."""
    state = path.stat()
    if state.st_size < _LARGE_FILE_BYTES:
        return _sha256(path)
    return _kept_sha256(path.absolute(), state.st_mtime_ns, state.st_ctime_ns, state.st_size)


@cache
def _kept_sha256(path: Path, *state: int) -> str:
    return _sha256(path)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_of(path: Path) -> list[Path]:
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def content_of(path: Path) -> dict[str, str]:
    """The hash of a file, or of each file in a folder, wherever that stands."""
    return {str(file.relative_to(path)): file_sha256(file) for file in files_of(path)}


def unwritable_cache(error: OSError) -> str:
    return f"{cache_folder()} cannot be written ({error.strerror or error}); BENCH_CACHE moves it"


def _in_cache(pin: PinnedFile) -> Path:
    return cache_folder() / "files" / pin.sha256[:16] / Path(pin.path).name


def _is_fetched(pin: PinnedFile) -> bool:
    return _in_cache(pin).is_file() and file_sha256(_in_cache(pin)) == pin.sha256


def fetch_all(pins: Iterable[PinnedFile], purpose: str) -> None:
    """Say how much the cache lacks, and then fetch that."""
    missing = {pin.path: pin for pin in pins if not _is_fetched(pin)}.values()
    if missing:
        megabytes = max(0.1, sum(pin.size for pin in missing) / 1e6)
        message = "%s needs a download of %.1f MB, in %d file(s), to %s."
        log.info(message, purpose, megabytes, len(missing), cache_folder())
    for pin in missing:
        fetch(pin)


def fetch(pin: PinnedFile) -> Path:
    """The file in the cache. An archive is given as it is."""
    target = _in_cache(pin)
    if _is_fetched(pin):
        return target
    base = os.environ.get("BENCH_MIRROR") or _GITHUB
    if base.startswith("file:"):
        from urllib.request import url2pathname

        base = url2pathname(urlsplit(base).path)
    address = f"{base.rstrip('/')}/{pin.path}"
    if "://" not in address:
        address = str(Path(address).expanduser())
    pauses = list(_PAUSES_SECONDS)
    while True:
        try:
            _retrieve(address, pin.sha256, target)
            return target
        except (OSError, ValueError) as error:
            cause, may_pass = _diagnose(error, address)
            if not (may_pass and pauses):
                raise BenchError(
                    f"Could not fetch {address}: {cause}. You can also set BENCH_MIRROR to a "
                    "mirror, give your own copy with --data-dir, or try --dataset yoruba-sample."
                ) from error
        time.sleep(pauses.pop(0))


def _retrieve(address: str, sha256: str, target: Path) -> None:
    import pooch  # Slow to import, and most runs find their files in the cache.

    pooch.get_logger().setLevel(logging.WARNING)
    download = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS) if "://" in address else _copy
    target.parent.mkdir(parents=True, exist_ok=True)
    pooch.retrieve(address, sha256, target.name, target.parent, downloader=download)


def _copy(source: str, target: str, _: object) -> None:
    shutil.copyfile(source, target)


def _diagnose(error: Exception, address: str) -> tuple[str, bool]:
    """What went wrong, and whether another try may go better."""
    from requests import exceptions

    match error:
        case exceptions.HTTPError(response=response) if response is not None:
            status = response.status_code
            cause = f"the server answered HTTP {status} {response.reason}"
            return cause, status >= 500 or status in (408, 429)
        case exceptions.SSLError():
            return "TLS failed; check the address, the clock and REQUESTS_CA_BUNDLE", False
        # A timeout in the middle of a file is raised as a ConnectionError.
        case exceptions.RequestException() if "timed out" in str(error):
            return f"it timed out after {_TIMEOUT_SECONDS} seconds of silence", True
        case exceptions.ProxyError():
            return "no connection to the proxy; check HTTPS_PROXY", True
        case exceptions.ChunkedEncodingError():
            return "the connection broke off in the middle of the file", True
        case exceptions.ConnectionError():
            return "no connection; check the network", True
        case exceptions.RequestException():
            return str(error), False
        case OSError(filename=source, filename2=None) if source == address:
            return f"the mirror's file cannot be read ({error.strerror})", False
        case OSError():
            return unwritable_cache(error), False
    return "it lacks its pinned SHA-256 checksum, so it was discarded", "://" in address
