"""The cache of one model's answers: a file for each, written as soon as it comes."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmark.corpus.download import cache_folder
from benchmark.corpus.types import digest
from benchmark.models.llm.server import Answer
from benchmark.problems import BenchError, log


class AnswerCache:
    def __init__(self, url: str, model: str) -> None:
        self.folder = cache_folder() / "answers" / digest([url, model])

    def _file(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def find(self, names: Iterable[str]) -> dict[str, Answer]:
        """Those that are here. One that was half written is asked for again."""
        found = {}
        for name in names:
            with suppress(OSError, ValueError, TypeError):
                found[name] = Answer(**json.loads(self._file(name).read_bytes()))
        return found

    def keep(self, name: str, answer: Answer) -> None:
        self._file(name).write_text(json.dumps(answer._asdict()), "utf-8")

    @contextmanager
    def turn(self) -> Iterator[None]:
        """One run at a time asks the model, so that no two pay for the same answer."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / "lock")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                held = lock.acquire(blocking=False)
            except Timeout:
                log.info("Waiting for another run that is asking the same model.")
                held = lock.acquire()
            with held:
                yield
        except OSError as error:
            raise BenchError(
                f"Cannot keep answers in {self.folder}: {error.strerror}. "
                "Set BENCH_CACHE to a folder with room."
            ) from error
