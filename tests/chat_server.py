"""A chat server on the loopback address, whose replies a test decides."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from support import NAMES

_TYPES = {name: kind for kind, names in NAMES.items() for name in names}
_NAME = re.compile("|".join(_TYPES))
PROMPT_TOKENS, COMPLETION_TOKENS = 100, 7


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


def says(content, ending="stop", **fields):
    usage = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS}
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": ending}
    return Reply({"model": "tiny", "choices": [choice], "usage": usage} | fields)


def names_in(sentence):
    return [{"text": name, "type": _TYPES[name]} for name in _NAME.findall(sentence)]


def knowing(sentence):
    """A model that knows every name of the made-up corpora."""
    return says(json.dumps(names_in(sentence)))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.authorizations.add(self.headers["Authorization"])
        reply = Reply("No such page", 404)
        if self.path == "/v1/chat/completions":
            reply = self.server.reply(request["messages"][-1]["content"])
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        with suppress(OSError):  # The client may have stopped waiting.
            self.send_response(reply.status)
            for header in [("Content-Type", "application/json"), *reply.headers]:
                self.send_header(*header)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """`reply` is called with the last message of each request."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests, self.authorizations = knowing, [], set()
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def hang(self, sentence):
        self.closing.wait()
        return knowing(sentence)

    def after(self, count, reply):
        """Answer this many requests well, and then with `reply`."""
        numbers = iter(range(count))
        self.reply = lambda text: reply(text) if next(numbers, None) is None else knowing(text)
