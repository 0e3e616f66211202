"""Pinned files: fetched once, checked by SHA-256, kept in the cache."""

import hashlib
import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from benchmark.problems import BenchError

_GITHUB = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 6


@dataclass(frozen=True)
class PinnedFile:
    path: str
    """`OWNER/REPO/COMMIT/PATH` on GitHub."""
    sha256: str


def cache_folder() -> Path:
    chosen = os.environ.get("BENCH_CACHE") or platformdirs.user_cache_dir("nerbench")
    return Path(chosen).expanduser()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(pin: PinnedFile) -> Path:
    target = cache_folder() / "files" / pin.sha256[:16] / Path(pin.path).name
    if target.is_file() and file_sha256(target) == pin.sha256:
        return target

    import pooch  # Slow to import, and most runs find their files in the cache.

    pooch.get_logger().setLevel(logging.WARNING)
    base = os.environ.get("BENCH_MIRROR") or _GITHUB
    address = f"{base.rstrip('/')}/{pin.path}"
    download = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS) if "://" in base else _copy
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.retrieve(address, pin.sha256, target.name, target.parent, downloader=download)
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        reason = f"HTTP {status}" if status else error.strerror or "no connection"
        raise BenchError(
            f"Could not fetch {address} ({reason}). Check the network, set BENCH_MIRROR to a "
            "mirror, give your own copy with --data-dir, or try --dataset yoruba-sample."
        ) from error
    except ValueError as error:
        raise BenchError(
            f"{address} does not have its pinned SHA-256 checksum, so it was discarded. "
            "Try again, or check BENCH_MIRROR."
        ) from error
    return target


def _copy(source: str, target: str, _: object) -> None:
    shutil.copyfile(Path(source).expanduser(), target)
