"""The ways in which the store fails, each with its fix."""

from cofio_daemon.domain.errors import Reason, Refusal

REPAIR = "restore a backup, or run `cofio doctor --repair` to keep what can still be read"


def disk_full(where: object) -> Refusal:
    message = f"the disk that holds {where} is full; make room, then try again"
    return Refusal(Reason.DISK_FULL, message)


def damaged(where: object, how: str) -> Refusal:
    return Refusal(Reason.STORE_DAMAGED, f"{where} is damaged: {how}; {REPAIR}")


def lancedb_failed(where: object, error: Exception) -> Refusal:
    message = f"LanceDB failed in {where} ({error}); if it stays so, {REPAIR}"
    return Refusal(Reason.STORE_FAILED, message)


def unreachable(where: object, error: Exception) -> Refusal:
    cause = " ".join(str(error).partition("\n\nDebug source")[0].split())
    fix = "check the network, the bucket and its credentials, then try again"
    return Refusal(Reason.BUCKET_UNREACHABLE, f"{where} cannot be reached ({cause}); {fix}")
