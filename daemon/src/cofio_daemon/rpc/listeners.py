"""The gRPC servers, with health and reflection."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf import descriptor_pool
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cofio.v1 import (
    admin_pb2_grpc,
    graph_pb2_grpc,
    kv_pb2_grpc,
    memory_pb2_grpc,
    parametric_pb2_grpc,
    recall_pb2_grpc,
    sources_pb2_grpc,
)
from cofio_daemon.access.certificate import KeyPair
from cofio_daemon.access.tokens import Tokens
from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.rpc import roles
from cofio_daemon.rpc.gate import Calls, Gate
from cofio_daemon.settings.tcp import TcpSettings

_BURST_CALLS = 20_000
_OPTIONS = [
    # Or a second server would share the address in silence.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", limits.REQUEST_BYTES),
    # By default gRPC cancels a burst's calls past 1,000, before a queue can say that it is full.
    ("grpc.server.max_pending_requests", _BURST_CALLS),
    ("grpc.server.max_pending_requests_hard_limit", _BURST_CALLS),
]
# They bound what a peer without a token can make the daemon hold.
_TCP_OPTIONS = [
    *_OPTIONS,
    ("grpc.max_allowed_incoming_connections", 512),
    ("grpc.server_handshake_timeout_ms", 10_000),
    ("grpc.max_connection_idle_ms", 60_000),
    ("grpc.max_concurrent_streams", 1024),
    # Or the streams of a client that has left the network would keep their places.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 60_000),
    # Clients ask in turn whether the daemon is still there.
    ("grpc.http2.min_ping_interval_without_data_ms", 20_000),
]
_LAST_REPLIES_SECONDS = 1
_REGISTER: dict[str, Any] = {
    "cofio.v1.MemoryService": memory_pb2_grpc.add_MemoryServiceServicer_to_server,
    "cofio.v1.RecallService": recall_pb2_grpc.add_RecallServiceServicer_to_server,
    "cofio.v1.KvService": kv_pb2_grpc.add_KvServiceServicer_to_server,
    "cofio.v1.ParametricService": parametric_pb2_grpc.add_ParametricServiceServicer_to_server,
    "cofio.v1.GraphService": graph_pb2_grpc.add_GraphServiceServicer_to_server,
    "cofio.v1.SourceService": sources_pb2_grpc.add_SourceServiceServicer_to_server,
    "cofio.v1.AdminService": admin_pb2_grpc.add_AdminServiceServicer_to_server,
}


class Listeners:
    """The socket, and TCP if it is set up. Made and used on the event loop."""

    def __init__(self, tokens: Tokens) -> None:
        self.calls = Calls(tokens)
        self.address = ""
        self.tcp_address: str | None = None
        self._tokens = tokens
        self._servers: list[grpc.aio.Server] = []

    async def open(
        self, address: str, tcp: TcpSettings | None, key_pair: KeyPair | None, *services: object
    ) -> None:
        if tcp is not None:
            server = await self._add(Gate(self.calls, self._tokens), _TCP_OPTIONS, services)
            self.tcp_address = f"{tcp.host}:{_bind(server, tcp.address, key_pair)}"
        # Last, since whoever starts the daemon takes the socket to mean that all went well.
        (await self._add(Gate(self.calls, None), _OPTIONS, services)).add_insecure_port(address)
        self.address = address
        for server in self._servers:
            await server.start()

    def check_free(self, tcp: TcpSettings) -> None:
        """Raises if the address could not be bound once these have closed."""
        port = int(tcp.address.rpartition(":")[2])
        if self.tcp_address is not None and self.tcp_address.endswith(f":{port}"):
            port = 0
        # For gRPC one of a name's addresses is enough, and [::] needs no IPv6.
        host = "0.0.0.0" if tcp.host == "[::]" else tcp.host.strip("[]")
        with suppress(OSError, UnicodeError):
            for family, *_, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
                with suppress(OSError), socket.create_server(address, family=family):
                    return
        raise _cannot_listen(tcp.address)

    async def close(self, grace: float) -> None:
        """Takes no more calls, and gives those under way this long to end."""
        longest = grace + _LAST_REPLIES_SECONDS
        stopping = [asyncio.create_task(server.stop(longest)) for server in self._servers]
        with suppress(TimeoutError):
            await asyncio.wait_for(self.calls.finished(), grace)
        self.calls.end_all()
        # gRPC would also wait for each idle client to hang up, which a blocked one does not.
        await asyncio.wait(stopping, timeout=_LAST_REPLIES_SECONDS)
        await asyncio.gather(*stopping, *(server.stop(0) for server in self._servers))

    async def _add(self, gate: Gate, options: Any, services: Sequence[object]) -> grpc.aio.Server:
        server = grpc.aio.server(interceptors=[gate], options=options)
        names = [f"cofio.v1.{type(service).__name__}" for service in services]
        for name, service in zip(names, services, strict=True):
            _check_roles(name)
            _REGISTER[name](service, server)
        checks = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
        for name in names:
            await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
        reflection.enable_server_reflection([*names, health.SERVICE_NAME], server)
        self._servers.append(server)
        return server


def _check_roles(service: str) -> None:
    rpcs = descriptor_pool.Default().FindServiceByName(service).methods_by_name
    if missing := [name for name in rpcs if name not in roles.NEEDS]:
        raise CannotStart(f"rpc/roles.py gives no role for {', '.join(missing)}, which is a bug")


def _bind(server: grpc.aio.Server, address: str, key_pair: KeyPair | None) -> int:
    try:
        if key_pair is None:
            return server.add_insecure_port(address)
        return server.add_secure_port(address, grpc.ssl_server_credentials([key_pair]))
    except RuntimeError:
        raise _cannot_listen(address) from None


def _cannot_listen(address: str) -> CannotStart:
    message = f"tcp.address: cannot listen on {address}; check that the host is this machine "
    return CannotStart(f"{message}and that no other program has the port")
