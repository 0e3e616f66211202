"""Where the files go that people will work in."""

from pathlib import Path

from benchmark.options import DEFAULT_OUT
from benchmark.store.files import check_writable, owned_files


def names_a_file(out: str | Path | None) -> bool:
    return out is not None and bool(Path(out).suffix) and not Path(out).expanduser().is_dir()


def destination(out: str | Path | None, folder: str, name: str) -> Path:
    """`out` itself if that is a file's name. Otherwise `name` in it, or in a folder of results."""
    path = Path(out).expanduser() if out else Path(DEFAULT_OUT, folder)
    path = path if names_a_file(out) else path / name
    check_writable(path.parent)
    return path


def write_beside_edits(path: Path, content: bytes | str) -> Path:
    """A file that someone has changed stays, and this one gets another name. Returns that."""
    with owned_files(path.parent) as files:
        return files.write(path.name, content)
