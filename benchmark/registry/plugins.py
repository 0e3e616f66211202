"""Users' Python files, carried by content so that they run the same on any worker."""

import ast
import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from benchmark.corpus.types import digest
from benchmark.problems import BenchError, explained, unknown


def is_plugin(name: str) -> bool:
    return name.endswith(".py") or name.rpartition(":")[0].endswith(".py")


@dataclass(frozen=True)
class PluginFile:
    attribute: str
    folder: str
    modules: tuple[tuple[str, str], ...]
    """Names and sources: the neighbouring files that it imports, and last the file itself."""
    packages_hash: str = ""
    """Of the neighbouring packages that it imports. They are imported from disk."""
    packages: tuple[str, ...] = ()

    @classmethod
    def read(cls, name: str) -> "PluginFile":
        file, _, attribute = name.rpartition(":")
        if not file.endswith(".py") or not attribute:
            raise BenchError(f"Name the object in the file too, as in {name.rstrip(':')}:Name.")
        path = Path(file).expanduser().absolute()
        modules: dict[str, str] = {}
        packages: set[Path] = set()
        _collect(path, modules, packages, set())
        sources = sorted(source for package in packages for source in package.rglob("*.py"))
        content = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
        names = tuple(sorted(package.name for package in packages))
        return cls(attribute, str(path.parent), tuple(modules.items()), content.hexdigest(), names)

    @property
    def path(self) -> Path:
        return Path(self.folder, f"{self.modules[-1][0]}.py")

    def companions(self, opened: Iterable[str]) -> list[Path]:
        """What a saved copy needs besides `modules`: its packages, and other code that it ran."""
        folder = Path(self.folder)
        packages = [folder / name for name in self.packages]
        files = {source for package in packages for source in package.rglob("*.py")}
        for path in (Path(name).absolute() for name in opened):
            is_code = path.suffix == ".py" and path.is_relative_to(folder)
            if path.is_file() and (is_code or any(map(path.is_relative_to, packages))):
                files.add(path)
        return sorted(files)

    @property
    def hash(self) -> str:
        return digest([self.attribute, [source for _, source in self.modules], self.packages_hash])

    def load(self) -> Any:
        """This changes `sys.path` and `sys.modules`, so it is for a process of its own."""
        own_name = f"bench_plugin_{self.hash}"
        if own_name not in sys.modules:
            if self.folder not in sys.path:
                sys.path.append(self.folder)
            for index, (name, source) in enumerate(self.modules, 1):
                self._execute(own_name if index == len(self.modules) else name, name, source)
        names = vars(sys.modules[own_name])
        if self.attribute not in names:
            public = (name for name in names if not name.startswith("_"))
            raise unknown(f"name in {self.modules[-1][0]}.py", self.attribute, public)
        return names[self.attribute]

    def _execute(self, module_name: str, stem: str, source: str) -> None:
        module = sys.modules[module_name] = ModuleType(module_name)
        module.__file__ = str(Path(self.folder) / f"{stem}.py")
        with explained(f"{stem}.py failed to load."):
            exec(compile(source, module.__file__, "exec"), vars(module))


def _is_installed(name: str, folder: Path) -> bool:
    """A folder called `datasets` need not be the package that `import datasets` means."""
    spec = PathFinder.find_spec(
        name, [entry for entry in sys.path if Path(entry).absolute() != folder]
    )
    return spec is not None and spec.origin is not None


def _collect(path: Path, modules: dict[str, str], packages: set[Path], begun: set[Path]) -> None:
    begun.add(path)
    try:
        source = decode_source(path.read_bytes())
        tree = ast.parse(source)
    except OSError as error:
        raise BenchError(f"Cannot read {path}: {error.strerror}.") from error
    except (SyntaxError, ValueError) as error:
        raise BenchError(f"{path}:{getattr(error, 'lineno', 1)}: {error.args[0]}") from error
    imported = [a.name for n in ast.walk(tree) if isinstance(n, ast.Import) for a in n.names]
    imported += [n.module or "" for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)]
    for top in sorted({name.partition(".")[0] for name in imported} - {"", "benchmark"}):
        neighbour = path.with_name(f"{top}.py")
        if top in sys.stdlib_module_names:
            continue
        if neighbour.is_file() and neighbour not in begun:
            _collect(neighbour, modules, packages, begun)
        elif path.with_name(top).is_dir() and not _is_installed(top, path.parent):
            packages.add(path.with_name(top))
    modules[path.stem] = source
