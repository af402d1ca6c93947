"""The profile and working memory: named slots with one value each."""

import json
from collections.abc import Callable
from typing import Any, Unpack

from cofio._arguments import CommonFields
from cofio._calls import Bound, Call, Carrier, gathered, single
from cofio._decoding import SAVED, each
from cofio._results.memories import Memory, Saved
from cofio.v1.types_pb2 import Caller


def _slots(response: Any) -> dict[str, Any]:
    return dict(json.loads(response.slots_json or "{}"))


def _removed(response: Any) -> bool:
    return bool(response.removed)


class Profile(Bound[Carrier]):
    """What is known of the user. It holds in every project, and stands in every block."""

    @single
    def set(
        self,
        slot: str,
        value: Any,
        *,
        request_id: str | None = None,
        **fields: Unpack[CommonFields],
    ) -> Call[Saved]:
        return self._call(
            "SetProfileSlot", SAVED, slot=slot, value=value, memory=fields, request_id=request_id
        )

    @single
    def get(self) -> Call[dict[str, Any]]:
        return self._call("GetProfile", _slots)

    @gathered
    def history(self, slot: str) -> Call[list[Memory]]:
        """The values that it has had, oldest first."""
        return self._call("ListProfileValues", each(Memory, "values"), slot=slot)

    @single
    def remove(self, slot: str, *, request_id: str | None = None) -> Call[bool]:
        """Says whether it had a value. Its history stays until it is forgotten."""
        return self._call("RemoveProfileSlot", _removed, slot=slot, request_id=request_id)


class Working(Bound[Carrier]):
    """One session's scratch slots. They stand in its blocks, and are never searched."""

    def __init__(
        self, transport: Carrier, caller: Caller, session_id: str, capacity: int, ttl_seconds: float
    ) -> None:
        super().__init__(transport, caller)
        self.session_id = session_id
        self._bounds: dict[str, Any] = {"capacity": capacity, "ttl_seconds": ttl_seconds}

    @single
    def set(
        self,
        slot: str,
        value: Any,
        *,
        lasting: bool = True,
        visibility: str | None = None,
        request_id: str | None = None,
    ) -> Call[Saved]:
        """A lasting slot goes into the episode that `end_session` makes."""
        given = {"value": value, "lasting": lasting, "memory": {"visibility": visibility}}
        return self._on(
            "SetWorkingSlot", SAVED, slot=slot, request_id=request_id, **given, **self._bounds
        )

    @single
    def get(self, slot: str, default: Any = None) -> Call[Any]:
        return self._on("GetWorkingSlots", lambda response: _slots(response).get(slot, default))

    @single
    def snapshot(self) -> Call[dict[str, Any]]:
        return self._on("GetWorkingSlots", _slots)

    @single
    def remove(self, slot: str, *, request_id: str | None = None) -> Call[bool]:
        """Says whether it had a value."""
        return self._on("RemoveWorkingSlot", _removed, slot=slot, request_id=request_id)

    @single
    def promote(
        self, slot: str, *, kind: str = "fact", request_id: str | None = None
    ) -> Call[Saved]:
        """Turns a slot into a lasting memory."""
        return self._on("PromoteWorkingSlot", SAVED, slot=slot, kind=kind, request_id=request_id)

    def _on(self, method: str, read: Callable[[Any], Any], **values: Any) -> Call[Any]:
        return self._call(method, read, session_id=self.session_id, **values)
