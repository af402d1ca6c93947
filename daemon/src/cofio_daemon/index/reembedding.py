"""A change of encoder. The old one serves until the new one has embedded the store."""

import logging
import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cofio_daemon.domain.health import Health, cause_of
from cofio_daemon.domain.memory import Memory
from cofio_daemon.encoder.loader import EncoderLoader, EncoderState, EncoderStatus
from cofio_daemon.index.embedder import Embedder, is_embedded, stored_passages
from cofio_daemon.index.indexes import Indexes
from cofio_daemon.index.shelves import Lookup
from cofio_daemon.settings import SERVING_FILE, EncoderSettings, serving_encoder
from cofio_daemon.store.columnar import Batch
from cofio_daemon.store.digests import text_hash
from cofio_daemon.store.place import Disk
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import HISTORY, MEMORIES, VECTORS

if TYPE_CHECKING:
    from cofio_daemon.encoder.model import Encoder

log = logging.getLogger(__name__)

_WARNING = "reembed_failed"
# So many texts are held at a time, since a scan of the store puts off its purges.
_AT_ONCE = 50_000
# So few are left to the embedder, and the first search after the switch waits for them.
_FEW = 32
# The switch holds back new calls for the first of these, and tries again after the second.
_DRAIN_SECONDS, _RETRY_SECONDS = 0.5, 3.0
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Reembedding:
    encoder: EncoderStatus
    done: int
    total: int


class _Cancelled(Exception):
    pass


class _Change:
    def __init__(self, target: EncoderLoader) -> None:
        self.target = target
        self.counts = 0, 0
        self.cancelled = threading.Event()

    def pause(self, seconds: float = 0) -> None:
        if self.cancelled.wait(seconds):
            raise _Cancelled


class Reembedder:
    """The vectors in the store are its only record of progress, so a kill loses a few seconds."""

    def __init__(
        self, home: Path, store: Store, indexes: Indexes, embedder: Embedder, health: Health
    ) -> None:
        self.wanted = embedder.loader.settings
        self._home = home
        self._store = store
        self._indexes = indexes
        self._embedder = embedder
        self._serving = embedder.loader
        self._health = health
        self._change: _Change | None = None
        self._deciding, self._working = threading.Lock(), threading.RLock()

    @property
    def progress(self) -> Reembedding | None:
        change = self._change
        return None if change is None else Reembedding(change.target.status, *change.counts)

    def start(self, wanted: EncoderSettings) -> None:
        if wanted != self.wanted:
            self.change_to(wanted)

    def adopt_when_ready(self) -> None:
        """It checks every stored vector, which takes seconds in a large store."""
        self._serving.when_ready(self._adopt)

    def change_to(self, wanted: EncoderSettings) -> Reembedding:
        """With the encoder that serves already, it embeds whatever has no vector."""
        with self._deciding:
            if self._change is None or wanted != self.wanted:
                self._cancel()
                same = wanted == self._serving.settings and self._serving.encoder is not None
                target = self._serving if same else EncoderLoader(wanted, self._home, Health())
                self.wanted, self._change = wanted, _Change(target)
                self._health.clear(_WARNING)
                work, name = self._work, "cofio-reembedder"
                threading.Thread(target=work, args=[self._change], name=name, daemon=True).start()
            return Reembedding(self._change.target.status, *self._change.counts)

    def stop(self) -> None:
        with self._deciding:
            self._cancel()
        with self._working:
            pass

    def _cancel(self) -> None:
        if self._change is not None:
            self._change.cancelled.set()

    def _adopt(self, encoder: "Encoder") -> None:
        self._indexes.visit_loaded()
        # Not while a change is under way: it would drop what that has embedded, and does this last.
        if self._working.acquire(blocking=False):
            try:
                if self.wanted == self._serving.settings:
                    self._record(self.wanted)
                    self._store.drop_other_vectors(encoder.fingerprint)
            finally:
                self._working.release()

    def _work(self, change: _Change) -> None:
        try:
            with self._working:
                log.info("Embedding with %s", _named(change.target.settings))
                self._carry_out(change)
                log.info("Every memory is embedded with %s", _named(change.target.settings))
        except _Cancelled:
            pass
        except Exception as error:  # noqa: BLE001 - the old encoder goes on serving
            self._fail(change, cause_of(error))
        finally:
            with self._deciding:
                if self._change is change:
                    self._change = None

    def _carry_out(self, change: _Change) -> None:
        change.pause()
        target = change.target
        if target is not self._serving:
            target.start()
        for loader in (target, self._serving):
            while loader.status.state in (EncoderState.LOADING, EncoderState.DOWNLOADING):
                change.pause(_POLL_SECONDS)
        if (encoder := target.encoder) is None:
            self._fail(change, f"it could not be loaded ({target.failure})")
            return
        if self._serving.encoder is None:
            # Some search by meaning is better than none.
            self._switch(change)
        self._embed_all(change, encoder)
        self._switch(change)

    def _embed_all(self, change: _Change, encoder: "Encoder") -> None:
        """Each pass takes what was saved during the one before, for as long as it gains."""
        before = math.inf
        while True:
            with self._store.noting_erasures() as erased:
                missing = self._missing(change, encoder.fingerprint)
                done, total = change.counts
                for memory in missing:
                    self._embed(change, encoder, memory, erased)
                    change.counts = change.counts[0] + 1, total
            if (left := total - done) <= _FEW or left >= before:
                return
            before = left

    def _missing(self, change: _Change, model: str) -> list[Memory]:
        missing, done, total = list[Memory](), 0, 0
        for memory, embedded in self._survey(change, model):
            done, total = done + embedded, total + 1
            if not embedded and len(missing) < _AT_ONCE:
                missing.append(memory)
        change.counts = done, total
        return missing

    def _survey(self, change: _Change, model: str) -> Iterator[tuple[Memory, bool]]:
        """Every text that an index would want a vector for, and whether it has one."""
        with self._store.keeping_versions():
            scanner, _ = self._store.snapshot()
            stored = map(Batch, scanner.read(VECTORS, {"model": model}))
            keys = [each.hashes("id") ^ each.numbers("text_hash") for each in stored]
            embedded = Lookup(np.concatenate([np.zeros(0, np.int64), *keys]))
            for table in (MEMORIES, HISTORY):
                for batch in scanner.read(table, {}):
                    change.pause()
                    for memory in filter(is_embedded, table.from_arrow(batch)):
                        if table is MEMORIES or memory.valid_until is not None:
                            yield memory, bool(embedded.find(hash(memory.id) ^ text_hash(memory)))

    def _embed(self, change: _Change, encoder: "Encoder", memory: Memory, erased: set[str]) -> None:
        passages = []
        for embed in encoder.passages(memory.text, memory.label):
            passages.append(embed())
            change.pause()
            self._embedder.give_way()
        # Under the write lock, or a vector could reach the disk after its memory was erased.
        with self._store.writing:
            if memory.id not in erased:
                self._store.note(VECTORS, stored_passages(memory, encoder.fingerprint, passages))

    def _switch(self, change: _Change) -> None:
        """Between calls, so that none sees a query of one encoder beside vectors of another."""
        self._store.flush()
        while True:
            with self._indexes.alone(_DRAIN_SECONDS) as loaded:
                if loaded is not None:
                    change.pause()
                    self._record(change.target.settings)
                    self._serving.take_over(change.target)
                    for index in loaded:
                        index.forget_vectors()
                    break
            change.pause(_RETRY_SECONDS)
        self._serving.announce()

    def _record(self, serving: EncoderSettings) -> None:
        if serving_encoder(self._home) != serving:
            Disk(self._home).write(SERVING_FILE, serving.model_dump_json().encode())

    def _fail(self, change: _Change, cause: str) -> None:
        old, new = _named(self._serving.settings), _named(change.target.settings)
        message = f"The change to the model {new} has stopped, and {old} goes on serving: {cause}."
        self._health.warn(_WARNING, f"{message} Mend that, and run `cofio reembed`.")


def _named(settings: EncoderSettings) -> str:
    return f"{settings.model} ({settings.file})"
