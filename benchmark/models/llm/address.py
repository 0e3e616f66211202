"""A server's address, with any login taken out of it."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from benchmark.problems import BenchError

_EXAMPLE = "--set address=http://localhost:8080/v1"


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
            f"Name one, as in {_EXAMPLE}"
        )
    try:
        parts = urlsplit(text)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or "@" in parts.path or " " in text or not text.isprintable():
        raise BenchError(f"llm.address must be an http or https address, as in {_EXAMPLE}")
    if parts.query or parts.fragment:
        raise BenchError("llm.address cannot hold ? or #. A key goes in OPENAI_API_KEY.")
    login, _, host = parts.netloc.rpartition("@")
    user, _, password = login.partition(":")
    return Address(
        url=f"{parts.scheme}://{host}{parts.path.rstrip('/')}",
        is_local=parts.hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0"),
        login=(unquote(user), unquote(password)) if login else None,
    )
