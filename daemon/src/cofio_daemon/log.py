"""The daemon's log. It rotates, and holds no user's text.

An exception's message may quote a memory or a query, and so may what a library logs. So of an
exception only the type and the frames are kept, and of a library's record only where it was made.
"""

import faulthandler
import json
import logging
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

FILE_BYTES, OLD_FILES = 5 << 20, 3
_OURS = "cofio_daemon"
_STDERR = 2


@contextmanager
def logging_to(path: Path, *, as_json: bool = False) -> Iterator[None]:
    """And to standard error, unless that is the same file. Only the home's holder may call it."""
    with ExitStack() as undoing:
        handlers: list[logging.Handler] = [_File(path, "a", FILE_BYTES, OLD_FILES, "utf-8", True)]
        if path.exists() and os.path.samestat(os.fstat(_STDERR), path.stat()):
            # What native code prints passes no formatter, and a Rust panic quotes its input.
            _point_stderr_at(Path(os.devnull))
            undoing.callback(_point_stderr_at, path)
        else:
            handlers.append(logging.StreamHandler())
        for handler in handlers:
            handler.setFormatter(_Discreet(as_json))
        logging.basicConfig(handlers=handlers, force=True)
        logging.getLogger(_OURS).setLevel(logging.INFO)
        logging.captureWarnings(True)
        # With a full disk, each record would be printed as it came.
        logging.raiseExceptions = False
        sys.excepthook = lambda kind, error, frames: _uncaught(error)
        threading.excepthook = lambda caught: _uncaught(caught.exc_value)
        sys.unraisablehook = lambda caught: _uncaught(caught.exc_value)
        yield


class _File(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        stream = super()._open()
        # A crash in native code leaves each thread's frames.
        faulthandler.enable(stream)
        return stream


class _Discreet(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        if record.name.partition(".")[0] == _OURS:
            message = record.getMessage()
        else:
            message = f"{record.name} logged something at {record.pathname}:{record.lineno}"
        if record.exc_info and record.exc_info[1]:
            message += "".join(_chain(record.exc_info[1]))
        if not self._as_json:
            return f"{self.formatTime(record)} {record.levelname} {message}"
        at = self.formatTime(record, "%Y-%m-%dT%H:%M:%S%z")
        return json.dumps({"at": at, "level": record.levelname.lower(), "message": message})


def _chain(last: BaseException) -> Iterator[str]:
    """The exception, then what caused it."""
    error: BaseException | None = last
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        lead = "Traceback of its cause," if seen else "Traceback of"
        yield f"\n{lead} {type(error).__name__}:\n{frames}"
        seen.add(id(error))
        error = error.__cause__ or error.__context__


def _uncaught(error: Any) -> None:
    log.error("Nothing caught this", exc_info=error)


def _point_stderr_at(path: Path) -> None:
    """And standard output, which a client that starts the daemon points at the log too."""
    with path.open("ab") as file:
        for descriptor in (1, _STDERR):
            os.dup2(file.fileno(), descriptor)
