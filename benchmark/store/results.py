"""The result store: a file for each run, and each corpus once."""

import base64
import gzip
import json
import math
import os
import re
import time
import zlib
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmark.corpus.types import Corpus, Sentence, Span, digest
from benchmark.evaluation.scores import Evaluation
from benchmark.problems import BenchError, log
from benchmark.store import records
from benchmark.store.cleaning import shown
from benchmark.store.files import locked, write_atomically
from benchmark.store.opened import agreeing, content_hash
from benchmark.store.records import Predictions, Record, Spec, WholeRun

_RUN_FILE = re.compile(r"([0-9a-f]{8})-([0-9a-f]{20})-[0-9a-f]{8}\.jsonl\.gz")
_DAMAGE = (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, AttributeError)
_TEST_PREFIX = 8
_PENDING = ".bench-pending.json"


def _packed(record: Record, counts: bytes, predictions: bytes) -> bytes:
    content = b"\n".join([records.record_line(record), counts, predictions, b""])
    return gzip.compress(content, compresslevel=5, mtime=0)


def _detail_lines(run: WholeRun) -> tuple[bytes, bytes]:
    return records.counts_line(run.evaluations), records.predictions_line(run.predictions)


def _pending_changes(path: Path) -> dict[str, bytes]:
    """The new content of each run's file, which is empty if it is to go."""
    text = path.read_bytes()
    try:
        changes = {name: base64.b64decode(new) for name, new in json.loads(text).items()}
        for name, content in changes.items():
            gzip.decompress(content)
            if not _RUN_FILE.fullmatch(name):
                raise ValueError(name)
    except _DAMAGE as error:
        raise BenchError(
            f"{path} is damaged. It held an import, --rename or --remove that was interrupted. "
            "Delete the file, and repeat that command."
        ) from error
    return changes


def _changed(path: Path) -> float:
    with suppress(FileNotFoundError):  # Another command may just have removed it.
        return path.stat().st_mtime
    return 0


class Store:
    """A folder of results, as one command sees it."""

    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).expanduser()
        self._named_as_damaged: set[Path] = set()
        self._by_key: dict[str, list[Path]] | None = None
        self._whole_corpora: set[str] = set()
        self._content_hash = cache(content_hash)

    def path(self, spec: Spec) -> Path:
        """One run can stand under several names, each with a file of its own."""
        label = digest([spec.test_set.title, spec.system, spec.listed])[:8]
        name = f"{spec.test_set.hash[:_TEST_PREFIX]}-{spec.key}-{label}.jsonl.gz"
        return self.root / "runs" / name

    def files(self) -> list[Path]:
        self._finish_replacing()
        folder = self.root / "runs"
        names = sorted(os.listdir(folder)) if folder.is_dir() else []  # noqa: PTH208
        return [folder / name for name in names if _RUN_FILE.fullmatch(name)]

    def _lines(self, path: Path | None) -> list[bytes]:
        assert path is not None
        summary, counts, predictions = gzip.decompress(path.read_bytes()).splitlines()
        return [summary, counts, predictions]

    def _write(self, record: Record, counts: bytes, predictions: bytes) -> Record:
        path = self.path(record.spec)
        write_atomically(path, _packed(record, counts, predictions))
        if self._by_key is not None:
            self._by_key.setdefault(record.spec.key, []).append(path)
        return shown(replace(record, file=path))

    def _read(self, path: Path, with_curves: bool = True) -> Record | None:
        try:
            record = records.parse_record(self._lines(path)[0])
        except FileNotFoundError:
            return None
        except _DAMAGE as error:
            if path not in self._named_as_damaged:
                log.warning("Skipped the damaged record %s (%s).", path, error)
                self._named_as_damaged.add(path)
            return None
        if not with_curves and record.spec.fraction != 1:
            return None
        return shown(replace(record, file=path)) if path == self.path(record.spec) else None

    def records(
        self,
        test_hashes: Collection[str] | None = None,
        or_since: float = math.inf,
        with_curves: bool = True,
    ) -> list[Record]:
        """All records; or those of some test sets, and any that were written since a time."""
        paths = self.files()
        if test_hashes is not None:
            prefixes = tuple(found[:_TEST_PREFIX] for found in test_hashes)
            recent = {p for p in paths if _changed(p) >= or_since} if or_since < math.inf else ()
            paths = [p for p in paths if p.name.startswith(prefixes) or p in recent]
        return agreeing(filter(None, (self._read(path, with_curves) for path in paths)))

    def every_record(self) -> list[Record]:
        """With those of plug-ins that a later run has outdated."""
        return list(filter(None, map(self._read, self.files())))

    def find(self, spec: Spec) -> Record | None:
        """A stored run with this key that still holds, under this name if there is one.

        It is described as `spec` says, since an equal key proves that the description holds.
        """
        if self._by_key is None:
            self._by_key = {}
            for path in self.files():
                self._by_key.setdefault(path.name.split("-")[1], []).append(path)
        paths = [self.path(spec), *self._by_key.get(spec.key, ())]
        for record in filter(None, map(self._read, paths)):
            if all(self._content_hash(Path(name)) == was for name, was in record.opened.items()):
                return shown(replace(record, spec=spec))
        return None

    def save(self, run: WholeRun) -> Record:
        return self._write(run.record, *_detail_lines(run))

    def save_again(self, record: Record, spec: Spec) -> Record:
        """Store a run under another description too, as the latest of its name."""
        renewed = replace(record, spec=spec, stored_at=time.time())
        return self._write(renewed, *self._lines(record.file)[1:])

    def replace(self, old: Iterable[Record], new: Sequence[WholeRun] = ()) -> list[Record]:
        """Remove and store runs in one step: it is written down first, and then carried out."""
        changes = {record.file.name: "" for record in old if record.file}
        for run in new:
            content = _packed(run.record, *_detail_lines(run))
            changes[self.path(run.record.spec).name] = base64.b64encode(content).decode()
        with locked(self.root):
            self._finish_replacing()
            write_atomically(self.root / _PENDING, json.dumps(changes).encode())
            self._finish_replacing()
        return [shown(replace(r.record, file=self.path(r.record.spec))) for r in new]

    def held(self) -> AbstractContextManager[None]:
        """No row is replaced inside this block. A folder that is read-only needs no lock."""
        return locked(self.root) if os.access(self.root, os.W_OK) else nullcontext()

    def _finish_replacing(self) -> None:
        """Whoever comes next completes a replacement that was interrupted."""
        if not (pending := self.root / _PENDING).exists():
            return
        with locked(self.root), suppress(FileNotFoundError):
            for name, content in _pending_changes(pending).items():
                path = self.root / "runs" / name
                if content:
                    write_atomically(path, content)
                else:
                    path.unlink(missing_ok=True)
            pending.unlink()

    def public_copy(self, record: Record) -> bytes:
        """A run's file, without the user's paths, and predictions that are other people's."""
        _, counts, predictions = self._lines(record.file)
        public = replace(record, opened={})
        return _packed(public, counts, b"{}" if record.spec.imported else predictions)

    def evaluations(self, record: Record) -> dict[str, Evaluation]:
        return records.parse_counts(self._lines(record.file)[1], record)

    def predictions(self, record: Record) -> dict[str, Predictions]:
        return records.parse_predictions(self._lines(record.file)[2])

    def _corpus_path(self, data_hash: str) -> Path:
        return self.root / "corpora" / f"{data_hash}.json.gz"

    def save_corpus(self, corpus: Corpus) -> None:
        path = self._corpus_path(corpus.hash)
        if corpus.hash in self._whole_corpora:
            return
        try:
            gzip.decompress(path.read_bytes())
        except _DAMAGE:
            splits = {
                name: [[s.tokens, records.span_rows(s.spans)] for s in sentences]
                for name, sentences in corpus.splits.items()
            }
            if not (ignore := path.with_name(".gitignore")).exists():
                write_atomically(ignore, b"# Corpus text is not ours to publish.\n*\n")
            text = json.dumps({"unit": corpus.unit, "splits": splits}, ensure_ascii=False)
            write_atomically(path, gzip.compress(text.encode(), compresslevel=1, mtime=0))
        self._whole_corpora.add(corpus.hash)

    def corpus(self, data_hash: str) -> Corpus:
        path = self._corpus_path(data_hash)
        try:
            values = json.loads(gzip.decompress(path.read_bytes()))
        except _DAMAGE as error:
            raise BenchError(
                f"The store's copy of the corpus, {path}, is missing or damaged. "
                "Any `bench run` on the dataset writes it again."
            ) from error
        splits = {
            name: tuple(Sentence(tuple(t), tuple(Span(*s) for s in spans)) for t, spans in rows)
            for name, rows in values["splits"].items()
        }
        return Corpus(splits, values["unit"])
