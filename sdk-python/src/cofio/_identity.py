"""Turns the arguments that say who a client is into the protos' `Caller`."""

from collections.abc import Iterable
from datetime import timezone, tzinfo
from zoneinfo import ZoneInfoNotFoundError

from cofio._arguments import Identity
from cofio._wire import encode
from cofio.errors import InvalidInput
from cofio.v1.types_pb2 import Caller


def caller_for(identity: Identity, base: Caller | None = None) -> Caller:
    user_id = identity.get("user_id", "default")
    # None or a blank is mostly a lookup that failed, and must not mean somebody else's memories.
    if user_id is None or (isinstance(user_id, str) and not user_id.strip()):
        message = "user_id: must not be None or blank; leave it out for the user 'default'"
        raise InvalidInput(message, "INVALID_FIELD", "user_id")
    names, zone = identity.get("namespaces"), identity.get("timezone")
    if zone is None and base is None:
        zone = _local_zone()
    if names is not None and not isinstance(names, Iterable):
        message = f"namespaces: must be a list, not {type(names).__name__}"
        raise InvalidInput(message, "INVALID_FIELD", "namespaces")
    wrapped = {
        "namespaces": None if names is None else {"names": names},
        "timezone": None if zone is None else _name_of(zone),
    }
    caller = Caller()
    if base is not None:
        caller.CopyFrom(base)
    caller.MergeFrom(encode(Caller, dict(identity) | wrapped))
    return caller


def _name_of(zone: str | tzinfo) -> str:
    # A fixed offset may carry any name, as in `datetime.now().astimezone().tzinfo`.
    return str(timezone(zone.utcoffset(None)) if isinstance(zone, timezone) else zone)


def _local_zone() -> str | None:
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name()
    except ZoneInfoNotFoundError as error:
        message = "timezone: this machine's has no IANA name; set TZ to one such as 'Asia/Tokyo'"
        raise InvalidInput(message, "INVALID_FIELD", "timezone") from error
