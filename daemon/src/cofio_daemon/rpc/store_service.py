"""The part of AdminService that looks after the store."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from cofio import InvalidInput
from cofio._home import LEDGER_FILE
from cofio._wire import encode
from cofio.v1 import encoder_pb2
from cofio.v1 import store_pb2 as pb
from cofio_daemon.domain.errors import CannotStart, Reason, Refusal
from cofio_daemon.index.reembedding import Reembedder
from cofio_daemon.rpc.answering import Context, abort, long_running, reading
from cofio_daemon.rpc.environment import variables_at_start
from cofio_daemon.rpc.upkeep_service import UpkeepService
from cofio_daemon.settings import Settings, load_settings
from cofio_daemon.store.backups import write_backup
from cofio_daemon.store.checking import check_store
from cofio_daemon.store.encrypting import check_key
from cofio_daemon.store.keys import cipher_for
from cofio_daemon.store.restoring import next_store

_LAST_COPY = (
    ". The running daemon still has the store's key. Put that key back; if it is lost, "
    "`cofio export` each user's memories before the daemon stops."
)


@dataclass(frozen=True)
class StoreService(UpkeepService):
    home: Path
    reembedder: Reembedder

    async def CreateBackup(
        self, request: pb.CreateBackupRequest, context: Context
    ) -> AsyncIterator[pb.CreateBackupResponse]:
        store = self.writer.store
        try:
            # Here and not in the steps, so that it ends at once when the client goes.
            with store.keeping_versions():
                steps = write_backup(store, self.writer.clock(), self.home / LEDGER_FILE)
                # Not on the threads for long calls: compactions may hold them all, waiting for it.
                while step := await asyncio.to_thread(next, steps, None):
                    data, report = step
                    yield pb.CreateBackupResponse(data=data, report=encode(pb.BackupReport, report))
        except Exception as error:  # noqa: BLE001 - every error becomes a status
            await abort(context, error)

    @long_running
    def CheckStore(self, request: pb.CheckStoreRequest) -> pb.CheckStoreResponse:
        rows, problems = check_store(self.writer.store)
        try:
            self.check_next_key(self.settings_on_disk())
        except Refusal as refusal:
            problems.append(f"The daemon could not start again: {refusal}")
        return pb.CheckStoreResponse(rows=rows, problems=problems)

    @reading
    def Reembed(self, request: encoder_pb2.ReembedRequest) -> encoder_pb2.ReembedResponse:
        begun = self.reembedder.change_to(self.settings_on_disk().encoder)
        return encode(encoder_pb2.ReembedResponse, {"reembedding": begun})

    def check_next_key(self, settings: Settings) -> None:
        """Refuses if a start with these settings would not get the key that it needs."""
        held, restored = self.writer.store.cipher.key_id, next_store(self.home)
        try:
            cipher = cipher_for(settings.encryption, self.home, variables_at_start())
            if restored is not None:
                check_key(restored, cipher)
            elif held not in (None, cipher.key_id):
                named = "another key than the store's" if cipher.key_id else "no key"
                raise CannotStart(f"[encryption] names {named}")
        except InvalidInput as problem:
            raise Refusal(Reason.BAD_SETTINGS, str(problem)) from None
        except CannotStart as problem:
            advice = _LAST_COPY if held and restored is None else ""
            raise Refusal(Reason.BAD_SETTINGS, f"{problem}{advice}") from None

    def settings_on_disk(self) -> Settings:
        try:
            return load_settings(self.home)
        except CannotStart as problem:
            raise Refusal(Reason.BAD_SETTINGS, str(problem)) from None
