"""One daemon's hold on a bucket: an object that it rewrites, each time only if nobody else has."""

import json
import logging
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from cofio_daemon.domain.errors import CannotStart, Reason, Refusal

log = logging.getLogger(__name__)

#: The holder rewrites it this often. Another daemon takes it when it has seen no change for
#: three times as long, so no two clocks are ever compared.
RENEW_SECONDS = 10.0

_FILE = "LEASE"


class Terms(NamedTuple):
    #: The machine and the home of the daemon that holds it. Blank after a clean stop.
    holder: str = ""
    #: Tells one run of a holder from the next.
    run: str = ""
    #: Makes each rewrite differ from the last.
    rewrites: int = 0
    #: The journal that the tables follow, and how far it is known to have come.
    journal: str = ""
    revision: int = 0
    #: The flush that is under way.
    redo: bytes = b""

    def to_bytes(self) -> bytes:
        return json.dumps(self[:-1]).encode() + b"\n" + self.redo

    @classmethod
    def from_bytes(cls, data: bytes) -> "Terms":
        head, _, redo = data.partition(b"\n")
        return cls._make([*json.loads(head), redo])


class Lease:
    def __init__(
        self,
        url: str,
        read: Callable[[str], tuple[bytes | None, str | None]],
        replace: Callable[[str, bytes, str | None], str | None],
        on_lost: Callable[[Refusal], None],
    ) -> None:
        self.terms = Terms()
        self._on_lost = on_lost
        self._url = url
        self._read, self._replace = read, replace
        self._tag: str | None = None
        # Not the monotonic clock, which stands still while a machine sleeps.
        self._renewed_at = 0.0
        self._lock = threading.RLock()
        self._released = threading.Event()

    def take(self, holder: str, run: str, journal: str | None) -> None:
        found, tag = self._look()
        # The home's own lock shows that an earlier run there has ended. The journal tells the
        # home from one at the same path, on a machine of the same name.
        if found.holder and (found.holder, found.journal) != (holder, journal):
            log.info("%s is held by %s; waiting to see whether it runs", self._url, found.holder)
            deadline, first = time.monotonic() + 3 * RENEW_SECONDS, tag
            while tag == first and time.monotonic() < deadline:
                time.sleep(RENEW_SECONDS / 10)
                found, tag = self._look()
            if tag != first and found.holder:
                raise self._held_by(found)
        self.terms, self._tag = found._replace(holder=holder, run=run), tag
        try:
            self.note()
        except _Lost:
            raise self._held_by(self._look()[0]) from None
        threading.Thread(target=self._keep, name="cofio-lease", daemon=True).start()

    def note(self, **changes: Any) -> None:
        with self._lock:
            began = time.time()
            terms = self.terms._replace(rewrites=self.terms.rewrites + 1, **changes)
            while (tag := self._replace(_FILE, terms.to_bytes(), self._tag)) is None:
                # A rewrite of our own may have arrived though its answer did not.
                found, tag = self._look()
                if tag == self._tag:
                    raise Refusal(Reason.STORE_FAILED, f"{self._url} refused to rewrite {_FILE}")
                if tag is not None and found.run != terms.run:
                    lost = _Lost(Reason.STORE_FAILED, str(self._held_by(found)))
                    self._on_lost(lost)
                    raise lost
                self._tag = tag
                terms = terms._replace(rewrites=max(found.rewrites + 1, terms.rewrites))
            self.terms, self._tag, self._renewed_at = terms, tag, began

    def confirm(self) -> None:
        with self._lock:
            if abs(time.time() - self._renewed_at) >= RENEW_SECONDS:
                self.note()

    def release(self) -> None:
        self._released.set()
        try:
            self.note(holder="")
        except Refusal as refusal:
            log.warning("The bucket was not released: %s", refusal)

    def _keep(self) -> None:
        while not self._released.wait(RENEW_SECONDS / 10):
            try:
                self.confirm()
            except _Lost:
                return
            except Refusal:
                # An outage. The next flush meets it too, and reports it.
                continue

    def _look(self) -> tuple[Terms, str | None]:
        data, tag = self._read(_FILE)
        try:
            return Terms() if data is None else Terms.from_bytes(data), tag
        except (TypeError, ValueError):
            message = f"{self._url}/{_FILE} is damaged; stop every daemon of it, and delete it"
            raise Refusal(Reason.STORE_FAILED, message) from None

    def _held_by(self, terms: Terms) -> CannotStart:
        who = f" ({terms.holder})" if terms.holder else ""
        message = f"another Cofio daemon{who} serves {self._url}; use that one, stop it, or give "
        return CannotStart(f"{message}this one a store of its own")


class _Lost(Refusal):
    pass
