"""`.zip` and `.tar.gz` archives, which are read as the folders that they hold, and `.gz` files.

A path may run through an archive, as in `corpus.zip/data/train.txt`. Places are written so.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from benchmark.corpus import limits
from benchmark.problems import BenchError, printable

GZIP = ".gz"
_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")
_ADVICE = "Unpack it yourself, and give the corpus's own file or folder."

_unpacked_now: dict[Path, Path] = {}
"""The archive that each scratch folder stands for."""


class _ArchiveEntry(NamedTuple):
    name: str
    open: Callable[[], IO[bytes] | None] | None
    """None for what is no plain file, such as a link."""


def is_archive_name(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def suffix_of(path: Path) -> str:
    """The suffix that tells a file's format: `.csv` for `train.CSV.gz`."""
    name = path.name.lower()
    return Path(name if is_archive_name(name) else name.removesuffix(GZIP)).suffix


def archive_of(path: Path) -> Path | None:
    """The archive that this path is, or runs through."""
    return next((p for p in (path, *path.parents) if is_archive_name(p.name) and p.is_file()), None)


def name_of(path: Path) -> str:
    """A file as messages name it: an unpacked one by its place in its archive."""
    for scratch, archive in list(_unpacked_now.items()):
        if path.is_relative_to(scratch):
            return name_of(archive / path.relative_to(scratch))
    return printable(path)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """Where to read `path`: in a scratch folder if it is an archive or in one, and else itself."""
    archive = archive_of(path)
    if archive is None:
        yield path
        return
    from tempfile import TemporaryDirectory

    wanted = path.relative_to(archive)
    with TemporaryDirectory(prefix="bench-") as folder:
        scratch = Path(folder)
        _unpack(archive, wanted, scratch)
        if ".." in wanted.parts or not (scratch / wanted).exists():
            raise BenchError(f"{name_of(archive)} holds no '{printable(wanted)}'.")
        _unpacked_now[scratch] = archive
        try:
            yield scratch / wanted
        finally:
            del _unpacked_now[scratch]


def _unpack(archive: Path, wanted: Path, scratch: Path) -> None:
    """Write the plain files under `wanted`. No link is made, so none can lead elsewhere."""
    name = name_of(archive)
    members = _zip_members if archive.suffix.lower() == ".zip" else _tar_members
    try:
        for member in members(archive, name):
            parts = PurePosixPath(member.name.replace("\\", "/")).parts
            target = scratch.joinpath(*parts)
            if ".." in parts or not target.is_relative_to(scratch):
                raise BenchError(f"{name} holds {member.name!r}, which points outside it.")
            if not target.is_relative_to(scratch / wanted):
                continue
            if member.open is None or (source := member.open()) is None:
                raise BenchError(f"{name} holds {member.name!r}, a link or a device. {_ADVICE}")
            if target.exists():
                raise BenchError(f"{name} holds {member.name!r} twice. {_ADVICE}")
            target.parent.mkdir(parents=True, exist_ok=True)
            with source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
    except BenchError:
        raise
    except Exception as error:  # Each kind of compression, and of damage, has its own.
        raise _cannot_unpack(name, error) from error


def gunzipped(stream: IO[bytes], name: str, block_bytes: int) -> Iterator[bytes]:
    """The bytes in a `.gz` file, a block at a time."""
    import gzip
    import zlib

    try:
        with gzip.open(stream) as opened:
            # Unpacking is far quicker than parsing, so its size and soundness are checked first.
            _check_size(name, 0, opened.seek(limits.ARCHIVE_BYTES + 1))
            opened.rewind()
            while block := opened.read(block_bytes):
                yield block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise _cannot_unpack(name, error) from error


def _cannot_unpack(name: str, error: Exception) -> BenchError:
    cause = printable(getattr(error, "strerror", None) or error).splitlines() or ["it ends early"]
    return BenchError(
        f"Cannot unpack {name}: {cause[0].rstrip(':')}. It may be broken or cut short, "
        "or not the kind of archive that its name says."
    )


def _check_size(name: str, members: int, size: int) -> None:
    if size > limits.ARCHIVE_BYTES:
        raise limits.passed(name, "unpacked, it", limits.ARCHIVE_BYTES, "bytes", _ADVICE)
    if members > limits.ARCHIVE_MEMBERS:
        raise limits.passed(name, "it", limits.ARCHIVE_MEMBERS, "files", _ADVICE)


def _zip_members(archive: Path, name: str) -> Iterator[_ArchiveEntry]:
    import stat
    import zipfile

    with zipfile.ZipFile(archive) as opened:
        entries = opened.infolist()
        # zipfile gives no more bytes than an entry declares.
        _check_size(name, len(entries), sum(entry.file_size for entry in entries))
        for entry in entries:
            if entry.flag_bits & 1:
                raise BenchError(f"{name} needs a password. {_ADVICE}")
            if not entry.filename.endswith(("/", "\\")):
                is_link = stat.S_ISLNK(entry.external_attr >> 16)
                read = None if is_link else partial(opened.open, entry)
                yield _ArchiveEntry(entry.filename, read)


class _Metered(BufferedIOBase):
    """A tar stream that stops at the limit, which its headers alone may pass."""

    def __init__(self, name: str, stream: BufferedIOBase) -> None:
        self._name, self._stream = name, stream

    def read(self, size: int | None = -1) -> bytes:
        _check_size(self._name, 0, self.tell() + (size or 0))
        return self._stream.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        _check_size(self._name, 0, offset)
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()


def _tar_members(archive: Path, name: str) -> Iterator[_ArchiveEntry]:
    import gzip
    import tarfile

    opener: Any = open if archive.suffix.lower() == ".tar" else gzip.open
    with opener(archive, "rb") as stream:
        metered = _Metered(name, stream)
        with tarfile.TarFile(fileobj=metered) as opened:
            size = 0
            for count, entry in enumerate(opened, 1):
                size += entry.size
                _check_size(name, count, size)
                if not entry.isdir():
                    read = partial(opened.extractfile, entry) if entry.isfile() else None
                    yield _ArchiveEntry(entry.name, read)
        # tarfile takes a damaged header for the end. After the true end come only zeros, and
        # then gzip's checksum.
        while rest := metered.read(1 << 20):
            if rest.strip(b"\0"):
                raise tarfile.ReadError("a header is damaged")
