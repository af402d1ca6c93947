"""What both transports share: the channel's options, deadlines, and the errors of gRPC."""

import json
from typing import Any

import grpc

from cofio import errors
from cofio._calls import Call, methods
from cofio._endpoint import AnyEndpoint

DEFAULT_TIMEOUT = 60.0

# A write has a request id or is harmless to repeat, so it may be retried while a daemon restarts.
_RETRY = {
    "maxAttempts": 5,
    "initialBackoff": "0.05s",
    "maxBackoff": "0.4s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
_CALLS = [
    {"name": [{}], "retryPolicy": _RETRY},
    # Not streams: gRPC's retry waits for ever on one whose daemon dies before its first reply.
    {"name": [{"service": m.service, "method": m.name} for m in methods().values() if m.streams]},
]
OPTIONS = {
    "grpc.max_receive_message_length": -1,
    "grpc.service_config": json.dumps({"methodConfig": _CALLS}),
    # By default a client that found no daemon would not look again for up to two minutes.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 100,
    "grpc.use_local_subchannel_pool": 1,
}

_ERRORS: dict[str, type[errors.CofioError]] = {
    "INVALID_ARGUMENT": errors.InvalidInput,
    "OUT_OF_RANGE": errors.InvalidInput,
    "NOT_FOUND": errors.NotFound,
    "ABORTED": errors.Conflict,
    "ALREADY_EXISTS": errors.Conflict,
    "FAILED_PRECONDITION": errors.Conflict,
    "PERMISSION_DENIED": errors.PermissionDenied,
    "UNAUTHENTICATED": errors.PermissionDenied,
    "RESOURCE_EXHAUSTED": errors.Exhausted,
    "UNAVAILABLE": errors.Unavailable,
}


def check_timeout(timeout: float | None) -> float | None:
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 1e9):
        message = "timeout: must be a number of seconds above 0 and below a billion, or None"
        raise errors.InvalidInput(message, "INVALID_FIELD", "timeout")
    return timeout


def deadline_for(call: Call[Any], timeout: float | None) -> float | None:
    return DEFAULT_TIMEOUT if timeout is None and not call.long else timeout


def closed() -> errors.Unavailable:
    return errors.Unavailable("this client is closed; connect again", "CLIENT_CLOSED")


def error_from(failure: Any, endpoint: AnyEndpoint) -> errors.CofioError:
    code, message = failure.code(), failure.details()
    for key, value in failure.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            from google.rpc import error_details_pb2, status_pb2

            info = error_details_pb2.ErrorInfo()
            if any(detail.Unpack(info) for detail in status_pb2.Status.FromString(value).details):
                error = _ERRORS.get(code.name, errors.CofioError)
                return error(message, info.reason, info.metadata.get("field"))
    if code is grpc.StatusCode.DEADLINE_EXCEEDED:
        message = "the daemon did not answer in time; see `cofio status`, or raise timeout="
        return errors.Unavailable(message, "TIMEOUT")
    if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
        return endpoint.not_running(message or "")
    if code is grpc.StatusCode.UNIMPLEMENTED:
        message = "the daemon is older than this SDK; upgrade it, then `cofio stop` and start it"
    return _ERRORS.get(code.name, errors.CofioError)(message, code.name)
