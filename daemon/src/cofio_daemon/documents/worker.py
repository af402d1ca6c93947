"""The process that reads documents, so that a parser's crash, hang or appetite costs one file."""

import os
import resource
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from cofio_daemon.documents.blocks import Unreadable
from cofio_daemon.documents.reading import Document, Job, read
from cofio_daemon.domain.limits import MIB

_MOST_MEMORY = 3072 * MIB
_SECONDS, _SECONDS_PER_MIB = 30, 20


def _answer(job: Job) -> Document | Unreadable:
    # With no handler the signal ends the process, also within a library's native code.
    signal.alarm(_SECONDS + _SECONDS_PER_MIB * len(job.content) // MIB)
    try:
        return read(job)
    except Unreadable as reason:
        return reason
    except MemoryError:
        return Unreadable("reading it takes too much memory")
    except Exception as error:  # noqa: BLE001 - the parsers have no base class in common
        # Without the message, which may quote the document.
        name = job.format.language or job.format.syntax.upper()
        return Unreadable(f"it is broken, or no {name} file ({type(error).__name__})")
    finally:
        signal.alarm(0)


def main() -> None:
    # Ctrl-C in a terminal reaches this process too, and the daemon ends it in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(5)
    if sys.platform == "linux":
        _, allowed = resource.getrlimit(resource.RLIMIT_DATA)
        most = _MOST_MEMORY if allowed == resource.RLIM_INFINITY else min(allowed, _MOST_MEMORY)
        resource.setrlimit(resource.RLIMIT_DATA, (most, allowed))
    # A core file would hold the document's secrets.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with Connection(int(sys.argv[1])) as daemon, suppress(EOFError, ConnectionError):
        while True:
            daemon.send(_answer(daemon.recv()))


if __name__ == "__main__":
    main()
