"""AdminService."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cofio import __version__
from cofio._wire import encode
from cofio.v1 import admin_pb2 as pb
from cofio.v1 import tokens_pb2
from cofio_daemon.access.certificate import load_key_pair
from cofio_daemon.access.tokens import Tokens
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.errors import CannotStart, Reason, Refusal
from cofio_daemon.domain.health import Health, HealthWarning
from cofio_daemon.domain.memory import NAMESPACE_MARK
from cofio_daemon.domain.tokens import UNLIMITED
from cofio_daemon.index.presenter import Presenter
from cofio_daemon.rpc import queues
from cofio_daemon.rpc.answering import Context, long_running, page_response, reading, writing
from cofio_daemon.rpc.gate import BEARER
from cofio_daemon.rpc.listeners import Listeners
from cofio_daemon.rpc.operations import answer
from cofio_daemon.rpc.requests import arguments, paging_of, request_of
from cofio_daemon.rpc.store_service import StoreService
from cofio_daemon.settings import SETTINGS_FILE, Settings
from cofio_daemon.write.aliasing import alias_source


@dataclass(frozen=True)
class AdminService(StoreService):
    listeners: Listeners
    tokens: Tokens
    started_at: datetime
    settings: Settings
    health: Health
    presenter: Presenter
    pending_jobs: Callable[[], int]
    pending_files: Callable[[], int]
    #: Is told whether to start again.
    stop: Callable[[bool], None]

    async def GetStatus(self, request: pb.GetStatusRequest, _: Context) -> pb.GetStatusResponse:
        token = BEARER.get()
        status: dict[str, Any] = {
            "version": __version__,
            "tcp_address": self.listeners.tcp_address,
            "token": None if token is UNLIMITED else token,
            "started_at": self.started_at,
            "revision": self.writer.revision,
            "encoder": self.embedder.loader.status,
            "pending_embeddings": self.embedder.pending,
            "pending_writes": self.writer.store.pending_writes,
            "pending_jobs": self.pending_jobs(),
            "pending_files": self.pending_files(),
            "switches": self.writer.switches.states,
            "warnings": [_without_details(warning) for warning in self.health.warnings()],
            "queues": queues.ALL,
        }
        if token.is_admin:
            status |= {
                "pid": os.getpid(),
                "home": self.home,
                "address": self.listeners.address,
                "warnings": self.health.warnings(),
                "reembedding": self.reembedder.progress,
                "latencies": self.listeners.calls.latencies.summary(),
            }
        response = encode(pb.GetStatusResponse, status)
        if not token.is_admin and response.encoder.model.startswith(("/", "~", ".")):
            response.encoder.model = Path(response.encoder.model).name
        return response

    async def GetSettings(
        self, request: pb.GetSettingsRequest, _: Context
    ) -> pb.GetSettingsResponse:
        values = self.settings.model_copy(update={"encoder": self.reembedder.wanted}).model_dump()
        return encode(pb.GetSettingsResponse, {"path": self.home / SETTINGS_FILE, "values": values})

    @long_running
    def ListUsers(self, request: pb.ListUsersRequest) -> pb.ListUsersResponse:
        users = (
            {"user_id": owner, "memories": count}
            for owner, count in self.writer.store.count_by_owner().items()
            if not owner.startswith(NAMESPACE_MARK) and BEARER.get().may_act_as(owner)
        )
        page = paging_of(request).page(users, lambda user: (0, str(user["user_id"]), 0))
        return page_response(pb.ListUsersResponse, page)

    @writing
    def AliasSource(self, request: pb.AliasSourceRequest) -> pb.AliasSourceResponse:
        asked = request_of(request, Caller(UTC))
        alias_source(self.writer, self.presenter, asked, request.name, request.shown_as)
        return pb.AliasSourceResponse()

    @long_running
    def Compact(self, request: pb.CompactRequest) -> pb.CompactResponse:
        store = self.writer.store
        before = store.size_on_disk()
        store.compact()
        return pb.CompactResponse(bytes_before=before, bytes_after=store.size_on_disk())

    @writing
    def CreateToken(self, request: tokens_pb2.CreateTokenRequest) -> tokens_pb2.CreateTokenResponse:
        token, secret = self.tokens.create(request.request_id, **arguments(request))
        return encode(tokens_pb2.CreateTokenResponse, {"token": token, "secret": secret})

    @reading
    def ListTokens(self, request: tokens_pb2.ListTokensRequest) -> tokens_pb2.ListTokensResponse:
        page = paging_of(request).in_order(self.tokens.all())
        return page_response(tokens_pb2.ListTokensResponse, page)

    async def RevokeToken(self, request: tokens_pb2.RevokeTokenRequest, _: Context) -> Any:
        # In no queue, since the token to be revoked may be the one that has filled them.
        token = await asyncio.to_thread(self.tokens.revoke, request.request_id, request.name)
        return answer(request, token)

    async def Shutdown(self, request: pb.ShutdownRequest, _: Context) -> pb.ShutdownResponse:
        if request.restart:
            # A keyring or a name's lookup may take its time.
            await asyncio.to_thread(self._check_next_start)
        self.stop(request.restart)
        return pb.ShutdownResponse()

    def _check_next_start(self) -> None:
        self.check_next_key(settings := self.settings_on_disk())
        if settings.tcp is not None:
            try:
                load_key_pair(self.home, settings.tcp, Health())
                self.listeners.check_free(settings.tcp)
            except CannotStart as problem:
                raise Refusal(Reason.BAD_SETTINGS, str(problem)) from None


def _without_details(warning: HealthWarning) -> HealthWarning:
    """They may name a path, or another user's folder."""
    said = warning.code.replace("_", " ").capitalize()
    return HealthWarning(warning.code, f"{said}. An admin's `cofio status` has the details.")
