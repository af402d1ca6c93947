"""A local server that speaks chat completions, and misbehaves on request.

with StandIn(busy(), says("Hello")) as server:
    LanguageModel(server.settings()).write("Greet", "me", most_tokens=5)
    assert server.requests[-1].material == "me"
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cofio_daemon.settings import LanguageModelSettings

MODEL = "stand-in"


@dataclass(frozen=True)
class Request:
    path: str
    headers: Message
    body: dict

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def material(self):
        return self.body["messages"][-1]["content"]


@dataclass(frozen=True)
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    #: Seconds before the first byte, and between two bytes (those of the headers too).
    delay: float = 0
    drip: float = 0
    #: The connection is closed after this many bytes.
    cut_after: int | None = None


def says(text, finish_reason="stop", **manner):
    """A completion. A dict or a list is said as JSON."""
    content = json.dumps(text) if isinstance(text, dict | list) else text
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return Reply(json.dumps({"object": "chat.completion", "choices": [choice]}).encode(), **manner)


def slow(text="Late", seconds=600):
    return says(text, delay=seconds)


def dripping(text="Drop by drop"):
    return says(text, drip=0.05)


def fails(status, message="It failed", headers=None, **details):
    body = json.dumps({"error": {"message": message, **details}}).encode()
    return Reply(body, status, headers or {})


def busy(retry_after="0", status=429):
    return fails(status, headers={"Retry-After": retry_after})


def hangs_up():
    return Reply(cut_after=0)


def broken_json():
    return Reply(b'{"choices": [{"mess')


def huge():
    return says("x" * (8 << 20))


class StandIn:
    """Gives its replies in order, and the last one from then on.

    A reply is a `Reply`, a text to say, or a function from the `Request` to either.
    """

    def __init__(self, *replies):
        self.requests = []
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self.script(*replies)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def script(self, *replies):
        """Replaces the replies that are left."""
        with self._lock:
            self._replies = list(replies) or [fails(500, "No reply was scripted")]

    def stop(self):
        """From now on the server is down. Slow replies end at once."""
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self, **more):
        return LanguageModelSettings(**{"url": self.url, "model": MODEL, **more})

    def toml(self, **more):
        """The table for a daemon's `cofio.toml`."""
        values = self.settings(**more).model_dump().items()
        return "[language_model]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in values)

    def serve(self, request, send):
        with self._lock:
            self.requests.append(request)
            reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else says(reply)
        headers = {"Content-Length": len(reply.body), "Connection": "close", **reply.headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        data = (f"HTTP/1.1 {reply.status} -\r\n{head}\r\n".encode() + reply.body)[: reply.cut_after]
        self._stopped.wait(reply.delay)
        for part in [bytes([byte]) for byte in data] if reply.drip else [data]:
            if self._stopped.wait(reply.drip):
                return
            send(part)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with suppress(ConnectionError):  # The client gave up, as it should.
            self.server.stand_in.serve(Request(self.path, self.headers, body), self.wfile.write)
