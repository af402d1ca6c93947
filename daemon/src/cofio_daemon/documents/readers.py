"""Hands documents to worker processes, which are started as needed and leave when idle."""

import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from multiprocessing.connection import Pipe

from cofio_daemon.documents.blocks import Interrupted, Unreadable
from cofio_daemon.documents.formats import Format
from cofio_daemon.documents.reading import Document, Job
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.encoder.counting import TokenLimit

_IDLE_SECONDS = 60


class _Worker:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            # A parser's warnings may quote the document, so they stay out of the log.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


class Readers:
    def __init__(self, encodings: Sequence[str]) -> None:
        self.encodings = tuple(encodings)
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._dismissal: threading.Timer | None = None
        self._stopping = False

    def read(self, content: bytes | str, written_in: Format, limit: TokenLimit) -> Document:
        """Raises Unreadable for whatever is the document's fault."""
        worker = self._take()
        try:
            worker.connection.send(Job(content, written_in, limit, self.encodings))
            answer: Document | Unreadable = worker.connection.recv()
        except (EOFError, OSError):
            raise self._lost(worker) from None
        self._put_back(worker)
        if isinstance(answer, Unreadable):
            raise answer
        return answer

    def stop(self) -> None:
        with self._lock:
            self._stopping = True
            for worker in self._busy:
                worker.process.kill()
        self._dismiss()

    def _take(self) -> _Worker:
        with self._lock:
            if self._stopping:
                raise _stopping()
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().end()
            worker = self._idle.pop() if self._idle else _Worker()
            self._busy.add(worker)
            return worker

    def _put_back(self, worker: _Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            self._idle.append(worker)
            if self._dismissal is None:
                self._dismissal = threading.Timer(_IDLE_SECONDS, self._dismiss)
                self._dismissal.daemon = True
                self._dismissal.start()

    def _lost(self, worker: _Worker) -> Exception:
        worker.end()
        with self._lock:
            self._busy.remove(worker)
        status = worker.process.returncode
        # A service manager stops the workers together with the daemon.
        if self._stopping or status == -signal.SIGTERM:
            return _stopping()
        if status == -signal.SIGKILL:
            return Interrupted("its reader was killed, perhaps for want of memory")
        if status == -signal.SIGALRM:
            return Unreadable("reading it takes too long")
        return Unreadable(f"its reader crashed (status {status}); it may be broken or too large")

    def _dismiss(self) -> None:
        with self._lock:
            idle, self._idle, self._dismissal = self._idle, [], None
        for worker in idle:
            worker.end()


def _stopping() -> Refusal:
    return Refusal(Reason.SHUTTING_DOWN, "the daemon is stopping")
