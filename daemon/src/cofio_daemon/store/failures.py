"""The ways in which the store fails, each with its fix."""

import re

from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.health import Health

REPAIR = "restore a backup, or run `cofio doctor --repair` to keep what can still be read"
DAMAGE_WARNING = "store_damaged"

#: The libraries add where in their own source an error passed by.
_SOURCES = re.compile(r", (?:location: )?/\S+\.rs:\d+:\d+|\n\nDebug source.*", re.DOTALL)
#: Of an S3 server's answer, only the code and the message are of use.
_XML = re.compile(r"(?:<\?xml[^>]*>\s*)?<Error\b.*?</Error>", re.DOTALL)
_SAID = re.compile(r"<(?:Code|Message)>([^<]*)")


def disk_full(where: object) -> Refusal:
    message = f"the disk that holds {where} is full; make room, then try again"
    return Refusal(Reason.DISK_FULL, message)


def damaged(where: object, how: str) -> Refusal:
    return Refusal(Reason.STORE_DAMAGED, f"{where} is damaged: {how}; {REPAIR}")


def warn_if_damage(health: Health | None, refusal: Refusal) -> Refusal:
    if health is not None and refusal.reason is Reason.STORE_DAMAGED:
        health.warn(DAMAGE_WARNING, f"{refusal}.")
    return refusal


def lancedb_failed(where: object, error: Exception) -> Refusal:
    message = f"LanceDB failed in {where} ({_cause(error)}); if it stays so, {REPAIR}"
    return Refusal(Reason.STORE_FAILED, message)


def unreachable(where: object, error: Exception) -> Refusal:
    fix = "check the network, the bucket and its credentials, then try again"
    return Refusal(Reason.BUCKET_UNREACHABLE, f"{where} cannot be reached ({_cause(error)}); {fix}")


def _cause(error: Exception) -> str:
    said = _XML.sub(lambda xml: ": ".join(_SAID.findall(xml[0])), _SOURCES.sub("", str(error)))
    return " ".join(said.split())
