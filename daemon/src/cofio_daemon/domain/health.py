"""The one list of warnings that every surface shows."""

import logging
from dataclasses import dataclass

from cofio_daemon.domain.errors import Refusal

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class HealthWarning:
    code: str
    message: str


def cause_of(error: Exception) -> str:
    """For a warning. A bug's own message is left out, since it may quote a memory."""
    if isinstance(error, Refusal):
        return str(error)
    log.error("Work failed", exc_info=error)
    return f"{type(error).__name__}, which is a bug; see the log"


class Health:
    def __init__(self) -> None:
        self._messages: dict[str, str] = {}

    def warn(self, code: str, message: str) -> None:
        if code not in self._messages:
            # The message may name a folder, or quote what a library said of a memory.
            log.warning("%s: begun; `cofio status` says more while it lasts", code)
        self._messages[code] = message

    def clear(self, code: str) -> None:
        if self._messages.pop(code, None) is not None:
            log.info("%s: over", code)

    def warnings(self) -> list[HealthWarning]:
        return [HealthWarning(*entry) for entry in sorted(self._messages.copy().items())]
