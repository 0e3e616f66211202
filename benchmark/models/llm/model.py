"""The model: a request for each sentence, with the most similar training sentences as examples."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from benchmark.corpus.download import cache_folder
from benchmark.corpus.reading.mentions import Mention
from benchmark.corpus.schemes import OUTSIDE
from benchmark.corpus.type_names import respellings
from benchmark.corpus.types import Sentence, digest, entity_types
from benchmark.models.llm.prompts import messages, most_similar, read_prompt
from benchmark.models.llm.reading import entities_in
from benchmark.models.llm.server import Answer, ChatRequest, Server, parse_address
from benchmark.models.protocol import Context
from benchmark.problems import BenchError, log

_OUR_FIELDS = ("model", "messages", "temperature", "stream", "n")
_LONGEST_QUOTE = 200
_MOST_TYPES_NAMED = 10


class AnswerCache:
    """One model's answers: a file for each, written as soon as it comes."""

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


class LLM:
    def __init__(
        self,
        address: str,
        model: str,
        examples: int,
        prompt: str,
        temperature: float,
        max_tokens: int,
        extra_body: str,
        concurrency: int,
        timeout: float,
        retries: int,
    ) -> None:
        self.server = Server(parse_address(address), concurrency, timeout, retries)
        if not model.strip():
            raise BenchError("llm needs the server's name for its model: --set model=NAME")
        self.cache = AnswerCache(self.server.address.url, model)
        self.examples, self.prompt = examples, read_prompt(prompt, examples)
        self.fields = {"model": model, "temperature": temperature, "max_tokens": max_tokens}
        self.fields |= _extra_fields(extra_body)

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.train, self.context = train, context
        self.types = entity_types(train)

    def requests(
        self,
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
        sentences: Sequence[Sentence],
        context: Context,
    ) -> set[str]:
        self.fit(train, dev, context)
        names = {name for name, _ in self._requests(sentences)}
        return names - self.cache.find(names).keys()

    def predict(self, sentences: Sequence[Sentence]) -> list[list[Mention]]:
        requests = self._requests(sentences)
        answers = self._answers(dict(requests))
        read = {name: None if a.cut_off else entities_in(a.text) for name, a in answers.items()}
        self._account_for(answers.values(), [answers[n] for n, row in read.items() if row is None])
        return self._with_our_types([read[name] or [] for name, _ in requests])

    def _requests(self, sentences: Sequence[Sentence]) -> list[tuple[str, ChatRequest]]:
        """Each sentence's request, and its name in the cache."""
        unit = self.context.unit
        # At temperature 0 the seed changes nothing, so all seeds share their answers.
        seed = self.context.seed if self.fields["temperature"] else None
        fields = {k: v for k, v in {"seed": seed, **self.fields}.items() if v is not None}
        chosen = most_similar(self.train, sentences, self.examples, unit)
        requests = (
            {**fields, "messages": messages(self.prompt, self.types, examples, sentence, unit)}
            for sentence, examples in zip(sentences, chosen, strict=True)
        )
        return [(digest([self.server.address.url, seed, one]), one) for one in requests]

    def _answers(self, requests: Mapping[str, ChatRequest]) -> dict[str, Answer]:
        answers = self.cache.find(requests)
        if answers:
            log.info("%d of %d answers are in %s.", len(answers), len(requests), self.cache.folder)

        def keep(name: str, answer: Answer) -> None:
            self.cache.keep(name, answer)
            answers[name] = answer

        def show_progress() -> None:
            self.context.progress(len(answers) / len(requests))

        if len(answers) < len(requests):
            with self.cache.turn():
                answers |= self.cache.find(requests.keys() - answers)  # Those of the turn before.
                missing = {name: one for name, one in requests.items() if name not in answers}
                self.server.ask(missing, keep, show_progress)
        return {name: answers[name] for name in requests}

    def _account_for(self, answers: Collection[Answer], unreadable: Sequence[Answer]) -> None:
        """Cached answers count too, so that a row is the same however often it was resumed."""
        usage = Counter(answers=len(answers), unreadable=len(unreadable))
        for answer in answers:
            if answer.prompt_tokens is None or answer.completion_tokens is None:
                usage["without_token_counts"] += 1
            else:
                usage["prompt_tokens"] += answer.prompt_tokens
                usage["completion_tokens"] += answer.completion_tokens
        self.context.usage.update(usage)
        models = self.context.details["answered_by"] = sorted({a.model for a in answers} - {""})
        if len(models) > 1:
            log.warning("The answers come from several models: %s.", ", ".join(models))
        if unreadable:
            log.warning("%s", _about_unreadable(unreadable, len(answers)))

    def _with_our_types(self, rows: Sequence[Sequence[Mention]]) -> list[list[Mention]]:
        """`per` is read as `PER`, as it is in an import."""
        written = {mention.type for row in rows for mention in row}
        meant = respellings(self.train, written)
        if strange := sorted({meant.get(kind, kind) for kind in written} - {*self.types, OUTSIDE}):
            log.warning(
                "The answers have %d type(s) that train lacks, such as %s. They stay as written.",
                *(len(strange), ", ".join(strange[:_MOST_TYPES_NAMED])),
            )
        return [[m._replace(type=meant.get(m.type, m.type)) for m in row] for row in rows]


def _extra_fields(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text or "{}")
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise BenchError('llm.extra_body takes a JSON object, such as {"top_k": 20}.')
    if ours := [name for name in _OUR_FIELDS if name in fields]:
        raise BenchError(f"llm.extra_body cannot set {', '.join(ours)}.")
    return fields


def _about_unreadable(unreadable: Sequence[Answer], total: int) -> str:
    text = f"{len(unreadable)} of {total} answers cannot be read, and count as finding nothing."
    if len(unreadable) == total:
        text = f"None of the {total} answers can be read, so the score says nothing about names."
    if cut_off := sum(answer.cut_off for answer in unreadable):
        text += f" Cut off: {cut_off}. A model that thinks first needs a higher llm.max_tokens."
    if malformed := [answer.text for answer in unreadable if not answer.cut_off]:
        text += (
            f" Malformed: {len(malformed)}, such as {malformed[0][:_LONGEST_QUOTE]!r}. "
            'The prompt must ask for a JSON list of "text" and "type".'
        )
    return text
