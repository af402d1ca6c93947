"""What a call can raise."""


class CofioError(Exception):
    """The base of all of Cofio's errors.

    The message names the field, the rule and the fix. `reason` is a stable name for the cause, such
    as "LIMIT_EXCEEDED", and `field` is the argument at fault, if one is.
    """

    def __init__(self, message: str, reason: str = "UNKNOWN", field: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.field = field


class InvalidInput(CofioError):
    """An argument breaks a rule or a limit. Nothing was stored."""


class NotFound(CofioError):
    """This client can see no memory, name, path or operation like the one that was asked for."""


class Conflict(CofioError):
    """The call disagrees with what is stored, as an update of a stale version does."""


class PermissionDenied(CofioError):
    """This client may not do that."""


class Exhausted(CofioError):
    """A disk or a queue is full. Nothing was stored, and a later try may work."""


class Unavailable(CofioError):
    """The daemon did not answer, or not in time. A write may have gone either way."""
