"""A real S3 server on loopback, and a way to cut a daemon off from it."""

import json
import select
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress

import psutil
from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.daemons import wait_for

BUCKET, REGION = "memories", "us-east-1"
CREDENTIALS = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "not-a-real-secret"}
_HOST = "127.0.0.1"
_ENDS = "", ".grpc"


class Server:
    def __init__(self, port):
        self.port = port
        self.endpoint = f"http://{_HOST}:{port}"

    def objects(self, path):
        return S3Store(
            BUCKET,
            prefix=path,
            config={name.lower(): value for name, value in CREDENTIALS.items()},
            endpoint=self.endpoint,
            region=REGION,
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )

    def download(self, path, folder):
        objects = self.objects(path)
        for found in objects.list().collect():
            (file := folder / found["path"]).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(objects.get(found["path"]).bytes())
        return folder

    def takes_writes(self):
        with suppress(BaseError, OSError):
            # An admin's first write makes the bucket.
            return self.objects("ready").put("ready", bytes(4096))


@contextmanager
def seaweedfs(folder):
    names = [f"{part}.port{end}" for part in ("master", "volume", "filer", "s3") for end in _ENDS]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    keys = dict(zip(("accessKey", "secretKey"), CREDENTIALS.values(), strict=True))
    identity = {"name": "tester", "credentials": [keys], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    options = ports | {
        "ip": _HOST,
        "ip.bind": _HOST,
        "dir": folder,
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 32,
        "volume.minFreeSpace": 0,
        "s3.port.iceberg": 0,
        "s3.config": folder / "s3.json",
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
    }
    command = ["weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    with (log := folder / "weed.log").open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    try:
        server = Server(ports["s3.port"])
        wait_for(lambda: process.poll() is not None or server.takes_writes(), 120)
        assert process.poll() is None, log.read_text()
        ends = [end for c in psutil.Process(process.pid).net_connections() for end in c[3:5] if end]
        assert {end.ip for end in ends} == {_HOST}
        yield server
    finally:
        process.kill()
        process.wait()


def _free_ports(count):
    with ExitStack() as held:
        taken = [held.enter_context(socket.create_server((_HOST, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in taken]


class Proxy:
    """While it is `down`, it drops every connection."""

    def __init__(self, server):
        self.down = False
        self._upstream = _HOST, server.port
        self._trigger = None
        self._listener = socket.create_server((_HOST, 0))
        self.endpoint = f"http://{_HOST}:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def fail_at(self, request, *, delivered):
        """Goes down at the first request that matches, which may still reach the server."""
        self._trigger = request, delivered

    def close(self):
        self.down = True
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with client, socket.create_connection(self._upstream) as server, suppress(OSError):
            doomed = False
            while True:
                for source in select.select([client, server], [], [])[0]:
                    if not (data := source.recv(65536)) or self.down:
                        return
                    if source is client and self._trigger and self._trigger[0].match(data):
                        (_, doomed), self._trigger = self._trigger, None
                        self.down = not doomed
                    elif source is server and doomed:
                        self.down = True
                    if self.down:
                        return
                    (server if source is client else client).sendall(data)
