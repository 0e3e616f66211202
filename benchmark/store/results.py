"""The result store: a file for each run, and each corpus once."""

import gzip
import json
import re
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from benchmark.corpus.types import Corpus, Sentence, Span, digest
from benchmark.evaluation.scores import Evaluation
from benchmark.problems import BenchError, log
from benchmark.store import records
from benchmark.store.files import write_atomically
from benchmark.store.records import Predictions, Record, Spec

_RUN_FILE = re.compile(r"([0-9a-f]{8})-([0-9a-f]{20})-[0-9a-f]{8}\.jsonl\.gz")
_DAMAGE = (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, AttributeError)
_TEST_PREFIX = 8


def _packed(record: Record, counts: bytes, predictions: bytes) -> bytes:
    content = b"\n".join([records.record_line(record), counts, predictions, b""])
    return gzip.compress(content, compresslevel=5, mtime=0)


class Store:
    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).expanduser()
        self._named_as_damaged: set[Path] = set()
        self._by_key: dict[str, list[Path]] | None = None
        self._whole_corpora: set[str] = set()

    def path(self, spec: Spec) -> Path:
        """One run can stand under several names, each with a file of its own."""
        label = digest([spec.test_set.title, spec.system, spec.listed])[:8]
        name = f"{spec.test_set.hash[:_TEST_PREFIX]}-{spec.key}-{label}.jsonl.gz"
        return self.root / "runs" / name

    def files(self) -> list[Path]:
        return sorted(p for p in (self.root / "runs").glob("*.gz") if _RUN_FILE.fullmatch(p.name))

    def _lines(self, path: Path) -> list[bytes]:
        summary, counts, predictions = gzip.decompress(path.read_bytes()).splitlines()
        return [summary, counts, predictions]

    def _write(self, record: Record, counts: bytes, predictions: bytes) -> None:
        write_atomically(self.path(record.spec), _packed(record, counts, predictions))
        if self._by_key is not None:
            self._by_key.setdefault(record.spec.key, []).append(self.path(record.spec))

    def _read(self, path: Path) -> Record | None:
        try:
            return records.parse_record(self._lines(path)[0])
        except FileNotFoundError:
            return None
        except _DAMAGE as error:
            if path not in self._named_as_damaged:
                log.warning("Skipped the damaged record %s (%s).", path, error)
                self._named_as_damaged.add(path)
            return None

    def records(self, test_hashes: Collection[str] | None = None) -> Iterator[Record]:
        prefixes = test_hashes and tuple(found[:_TEST_PREFIX] for found in test_hashes)
        for path in self.files():
            wanted = test_hashes is None or (prefixes and path.name.startswith(tuple(prefixes)))
            if wanted and (record := self._read(path)) and path == self.path(record.spec):
                yield record

    def find(self, spec: Spec) -> Record | None:
        """A stored run with this key, under this name if there is one."""
        if self._by_key is None:
            self._by_key = {}
            for path in self.files():
                self._by_key.setdefault(path.name.split("-")[1], []).append(path)
        paths = [self.path(spec), *self._by_key.get(spec.key, ())]
        return next(filter(None, map(self._read, paths)), None)

    def save(
        self,
        record: Record,
        evaluations: Mapping[str, Evaluation],
        predictions: Mapping[str, Predictions],
    ) -> None:
        self._write(record, records.counts_line(evaluations), records.predictions_line(predictions))

    def save_again(self, record: Record, spec: Spec) -> Record:
        """Store a run under another description too, as the latest of its name."""
        renewed = replace(record, spec=spec, stored_at=time.time())
        self._write(renewed, *self._lines(self.path(record.spec))[1:])
        return renewed

    def public_copy(self, record: Record) -> bytes:
        """A run's file, without predictions that are other people's."""
        _, counts, predictions = self._lines(self.path(record.spec))
        return _packed(record, counts, b"{}" if record.spec.imported else predictions)

    def remove(self, record: Record) -> None:
        self.path(record.spec).unlink(missing_ok=True)

    def evaluations(self, record: Record) -> dict[str, Evaluation]:
        return records.parse_counts(self._lines(self.path(record.spec))[1], record)

    def predictions(self, record: Record) -> dict[str, Predictions]:
        return records.parse_predictions(self._lines(self.path(record.spec))[2])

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
