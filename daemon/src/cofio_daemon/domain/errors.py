"""The one catalogue of errors. A message names the field, the rule and the fix, never a text."""

from enum import Enum


class Reason(Enum):
    """Why a call was refused. The name is a promise to clients; `code` is its gRPC status."""

    INVALID_FIELD = 1, "INVALID_ARGUMENT"
    LIMIT_EXCEEDED = 2, "INVALID_ARGUMENT"
    SECRET_IN_NAME = 3, "INVALID_ARGUMENT"
    AMBIGUOUS_ID = 4, "INVALID_ARGUMENT"
    REVISION_UNAVAILABLE = 5, "OUT_OF_RANGE"
    MEMORY_NOT_FOUND = 6, "NOT_FOUND"
    VERSION_MISMATCH = 7, "ABORTED"
    KEY_TAKEN = 8, "ALREADY_EXISTS"
    REQUEST_ID_REUSED = 9, "ALREADY_EXISTS"
    DISK_FULL = 10, "RESOURCE_EXHAUSTED"
    QUEUE_FULL = 11, "RESOURCE_EXHAUSTED"
    STORE_FAILED = 12, "INTERNAL"
    SHUTTING_DOWN = 13, "UNAVAILABLE"
    INTERNAL = 14, "INTERNAL"
    NAME_NOT_FOUND = 15, "NOT_FOUND"
    NOT_UNDOABLE = 16, "FAILED_PRECONDITION"
    PAUSED = 17, "FAILED_PRECONDITION"
    LANGUAGE_MODEL_FAILED = 18, "FAILED_PRECONDITION"
    EMPTY_DATASET = 19, "FAILED_PRECONDITION"
    STORE_DAMAGED = 20, "DATA_LOSS"
    BUCKET_UNREACHABLE = 21, "UNAVAILABLE"
    BAD_SETTINGS = 22, "FAILED_PRECONDITION"
    UNKNOWN_FIELD = 23, "INVALID_ARGUMENT"
    WATCHED_FILE = 30, "INVALID_ARGUMENT"
    TOKEN_MISSING = 40, "UNAUTHENTICATED"
    TOKEN_UNKNOWN = 41, "UNAUTHENTICATED"
    TOKEN_REVOKED = 42, "UNAUTHENTICATED"
    ROLE_TOO_LOW = 43, "PERMISSION_DENIED"
    OUTSIDE_TOKEN = 44, "PERMISSION_DENIED"
    SECRET_ALREADY_SHOWN = 45, "ALREADY_EXISTS"
    NAME_TAKEN = 46, "ALREADY_EXISTS"

    @property
    def code(self) -> str:
        return self.value[1]


class Refusal(Exception):
    """A call that cannot be carried out. Nothing was stored."""

    def __init__(self, reason: Reason, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.reason = reason
        self.message = message
        self.field = field

    def within(self, parent: str) -> "Refusal":
        """The same refusal, for a field of one item of a batch."""
        field = f"{parent}.{self.field}" if self.field else parent
        return Refusal(self.reason, self.message, field)


class CannotStart(Exception):
    """The daemon must not run as things are. The message says what to do."""


class AlreadyRunning(CannotStart):
    """Another daemon holds the home."""


class BadBackup(Exception):
    """It cannot be restored. The message says why."""


def invalid(field: str, message: str) -> Refusal:
    return Refusal(Reason.INVALID_FIELD, message, field)


def too_large(field: str, message: str) -> Refusal:
    return Refusal(Reason.LIMIT_EXCEEDED, message, field)


def no_such_memory(field: str = "id") -> Refusal:
    # One answer for "never was", "erased" and "someone else's", so that it reveals nothing.
    message = "no memory that this client can see has this id; check the id, user and project"
    return Refusal(Reason.MEMORY_NOT_FOUND, message, field)


def no_such_name(field: str, what: str) -> Refusal:
    message = f"this client sees no {what} of this {field}; check it, and the user and project"
    return Refusal(Reason.NAME_NOT_FOUND, message, field)
