"""A chat server: its address, and requests to it.

Whatever goes wrong here is the server's failure, not the model's.
"""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote, urlsplit

from benchmark.problems import BenchError

if TYPE_CHECKING:
    from openai import APIError, OpenAI

_EXAMPLE_ADDRESS = "--set address=http://localhost:8080/v1"

ChatRequest = Mapping[str, Any]
"""The JSON body of a chat completion."""

_KEY_VARIABLE = "OPENAI_API_KEY"
_BROKEN_OFF = ("error", "abort")
_LONGEST_QUOTE = 300
_SECONDS_TO_CONNECT = 10
_ADVICE = {
    404: "Check llm.model, and llm.address, which usually ends in /v1.",
    429: "Lower llm.concurrency, or raise llm.retries.",
}


@dataclass(frozen=True)
class Address:
    url: str
    """Fit to be shown."""
    is_local: bool
    login: tuple[str, str] | None = field(repr=False)


def parse_address(text: str) -> Address:
    """No message repeats the text: if it is malformed, nobody can tell which part is a secret."""
    if not text:
        raise BenchError(
            "llm has no default server, so that your text goes only where you send it. "
            f"Name one, as in {_EXAMPLE_ADDRESS}"
        )
    try:
        parts = urlsplit(text)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or "@" in parts.path or " " in text or not text.isprintable():
        raise BenchError(f"llm.address must be an http or https address, as in {_EXAMPLE_ADDRESS}")
    if parts.query or parts.fragment:
        raise BenchError("llm.address cannot hold ? or #. A key goes in OPENAI_API_KEY.")
    login, _, host = parts.netloc.rpartition("@")
    user, _, password = login.partition(":")
    return Address(
        url=f"{parts.scheme}://{host}{parts.path.rstrip('/')}",
        is_local=parts.hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0"),
        login=(unquote(user), unquote(password)) if login else None,
    )


class Answer(NamedTuple):
    text: str
    cut_off: bool
    model: str
    """The name that the server gave it."""
    prompt_tokens: int | None
    completion_tokens: int | None


@dataclass(frozen=True)
class Server:
    address: Address
    concurrency: int
    timeout: float
    retries: int

    def ask(
        self,
        requests: Mapping[str, ChatRequest],
        keep: Callable[[str, Answer], None],
        show_progress: Callable[[], None],
    ) -> None:
        """Hand each answer to `keep`, with its request's name, in the thread that got it.

        After a failure nothing new is sent, but answers on their way are paid for, and so awaited.
        """
        failures: list[BenchError] = []

        def send(name: str) -> None:
            try:
                if not failures:
                    keep(name, self._answer(client, requests[name]))
            except BenchError as error:
                failures.append(error)

        # Unlike an executor, this pool does not wait for its threads, so Ctrl-C stops at once.
        with self._client() as client, ThreadPool(self.concurrency) as pool:
            for _ in pool.imap_unordered(send, requests):
                show_progress()
        if failures:
            raise failures[0]

    def _client(self) -> "OpenAI":
        from openai import DefaultHttpxClient, OpenAI, Timeout

        return OpenAI(
            base_url=self.address.url,
            api_key=_key() or "none",  # The client wants one even if the server does not.
            timeout=Timeout(self.timeout, connect=min(self.timeout, _SECONDS_TO_CONNECT)),
            max_retries=self.retries,
            # A redirect, or a proxy for this machine, would take the text where nobody sent it.
            http_client=DefaultHttpxClient(
                auth=self.address.login, follow_redirects=False, trust_env=not self.address.is_local
            ),
        )

    def _answer(self, client: "OpenAI", request: ChatRequest) -> Answer:
        from openai import APIError

        try:
            reply = client.post("/chat/completions", body=request, cast_to=str)
            if answer := _answer_in(reply):
                return answer
            problem = f"sent something other than an answer: {self._quoted(reply)}"
        except APIError as error:
            problem = self._problem(error)
        # Out here it has no cause, whose text could hold the key.
        raise BenchError(
            f"The server at {self.address.url} {problem} "
            "The run is not scored. Any answers so far are kept, so the same command resumes."
        )

    def _problem(self, error: "APIError") -> str:
        from openai import APIStatusError, APITimeoutError

        if isinstance(error, APITimeoutError):
            return f"timed out. If it is only slow, raise llm.timeout, which is {self.timeout:g} s."
        if not isinstance(error, APIStatusError):
            return f"cannot be reached: {self._quoted(str(error.__cause__ or error))}"
        status = error.status_code
        if status in (401, 403):  # Its own words are left out, since they may quote part of a key.
            if self.address.login:
                return f"refused the login in llm.address (status {status})."
            if _key():
                return f"refused the key in {_KEY_VARIABLE} (status {status})."
            return f"wants a key (status {status}). Put it in {_KEY_VARIABLE}."
        if error.response.is_redirect:
            return f"redirects (status {status}). Give the address that it leads to."
        said = self._quoted(error.response.text)
        return f"failed with status {status}: {said} {_ADVICE.get(status, '')}".strip()

    def _quoted(self, text: str) -> str:
        user, password = self.address.login or ("", "")
        for secret in filter(None, [_key(), password or user]):
            text = text.replace(secret, "***")
        return f"{' '.join(text.split())[:_LONGEST_QUOTE]!r}."


def _key() -> str:
    key = os.environ.get(_KEY_VARIABLE, "").strip()
    if not key.isascii() or not key.isprintable():
        raise BenchError(f"{_KEY_VARIABLE} holds a character that no key has. Set it again.")
    return key


def _answer_in(reply: str) -> Answer | None:
    """None unless the reply is a whole chat completion, whatever the model says in it."""
    try:
        completion = json.loads(reply)
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        content, ending = choice["message"].get("content") or "", choice.get("finish_reason")
        if not isinstance(content, str):  # In parts, of which some may be thoughts.
            content = "".join(part["text"] for part in content if part["type"] == "text")
        counts = usage.get("prompt_tokens"), usage.get("completion_tokens")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    if ending in _BROKEN_OFF or completion.get("error") or choice.get("error"):
        return None
    if not content and not ending:  # A model that says nothing has still finished.
        return None
    prompt_tokens, completion_tokens = (n if isinstance(n, int) else None for n in counts)
    model = str(completion.get("model") or "")
    return Answer(content, ending == "length", model, prompt_tokens, completion_tokens)
