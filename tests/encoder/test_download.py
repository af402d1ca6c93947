"""The first start: with no network, and then with a stand-in for the hub."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cofio_daemon.settings import EncoderSettings
from tests.daemons import wait_for
from tests.recall.test_stream import looking

pytestmark = pytest.mark.long

DEADLINE = "The project deadline is March 3rd"
MODEL = EncoderSettings().model
FIRST_BYTES = 2_000_000


@contextmanager
def hub(folder):
    """Serves the model, but holds back the rest of a large file until `go_on` is set.

    With no folder, it is out of order.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            if folder is None:
                return self.send_error(503)
            data = (folder / self.path.removeprefix(f"/{MODEL}/resolve/main/")).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", "1" * 40)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            data = self.do_HEAD()
            self.wfile.write(data[: FIRST_BYTES // 2])
            # Progress is told at most ten times a second.
            server.go_on.wait(0.3)
            self.wfile.write(data[FIRST_BYTES // 2 : FIRST_BYTES])
            server.go_on.wait(60)
            self.wfile.write(data[FIRST_BYTES:])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.go_on = [], threading.Event()
        server.env = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        server.env |= {"HF_HUB_OFFLINE": "0", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.go_on.set()
            server.shutdown()


def assert_words_alone_work(client):
    hits = client.search("deadline")
    assert ([hit.memory.text for hit in hits], hits.degraded) == ([DEADLINE], True)
    assert client.search("when is it due?") == []
    assert client.concepts.find("deadline").degraded


def test_words_serve_until_the_model_is_downloaded(own_daemon, model_folder, no_cache):
    with own_daemon.start(HF_HUB_OFFLINE="1", **no_cache).connect() as client:
        client.add(DEADLINE)
        client.add_many([{"text": "Simmer the lentils"}])
        assert_words_alone_work(client)
        status = client.admin.status()
    assert status.encoder.state == "missing"
    (warning,) = status.warnings
    assert warning.code == "encoder_missing"
    assert MODEL in warning.message and "encoder.model" in warning.message
    assert own_daemon.stop() == 0

    with hub(model_folder) as server:
        own_daemon.spawn(**server.env, **no_cache)
        wait_for(own_daemon.endpoint.is_listening)
        with own_daemon.connect() as client:
            wait_for(lambda: client.admin.status().encoder.downloaded_bytes)
            encoder = client.admin.status().encoder
            assert (encoder.state, encoder.model) == ("downloading", MODEL)
            assert encoder.downloaded_bytes <= FIRST_BYTES
            assert encoder.total_bytes == (model_folder / EncoderSettings().file).stat().st_size
            assert_words_alone_work(client)

            server.go_on.set()
            wait_for(lambda: not client.search("when is it due?").degraded)
            assert client.search("when is it due?")[0].memory.text == DEADLINE
            assert client.admin.status().warnings == []
        assert own_daemon.stop() == 0

        server.asked.clear()
        with own_daemon.start(**server.env, **no_cache).connect() as client:
            assert client.admin.status().encoder.state == "ready"
        assert server.asked == []


def test_a_stream_that_opened_before_the_model_was_there_catches_up(
    own_daemon, model_folder, no_cache
):
    with own_daemon.start().connect() as client:
        client.add_many([{"text": DEADLINE}])
    assert own_daemon.stop() == 0
    with hub(model_folder) as server:
        own_daemon.spawn(**server.env, **no_cache)
        wait_for(own_daemon.endpoint.is_listening)
        with own_daemon.connect() as client, looking(client, min_relevance=0) as (look, stream):
            look("deadline, or when is it due?")
            assert next(stream).degraded
            server.go_on.set()
            assert not next(stream).degraded


def test_a_hub_that_is_down_does_not_hold_up_the_first_command(own_daemon, no_cache):
    with hub(None) as server, own_daemon.start(**server.env, **no_cache).connect() as client:
        (warning,) = client.admin.status().warnings
    assert "503" in warning.message
    assert len(server.asked) == 1
