"""A client that keeps nothing."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from cofio._calls import Call, Result
from cofio._client import Client
from cofio._enums import Outcome, Role
from cofio._results.details import MessageDetails
from cofio._results.memories import Saved
from cofio._transport import Stream, Transport
from cofio._wire import encode, enum_names, is_repeated
from cofio.errors import NotFound, Unavailable
from cofio.v1.kv_pb2 import PROVIDER_ANTHROPIC
from cofio.v1.types_pb2 import Caller


def disabled() -> Client:
    """A client for apps with memory switched off: writes are discarded, and reads find nothing."""
    return Client(_Nowhere(), Caller())


def _unsaved(given: Any, kind: str = "fact") -> dict[str, Any]:
    times = dict.fromkeys(("occurred_at", "created_at", "updated_at"), datetime.now(UTC))
    return {"text": getattr(given, "text", ""), "kind": getattr(given, "kind", "") or kind, **times}


def _unsaid(given: Any) -> dict[str, Any]:
    role = enum_names(given.DESCRIPTOR.fields_by_name["role"]).get(given.role, Role.USER)
    details = MessageDetails(role=Role(role), speaker=given.speaker or None)
    return _unsaved(given, "message") | {"details": details}


def _answer(call: Call[Any]) -> dict[str, Any]:
    """A write is answered with a memory that was not stored, and a read with nothing."""
    request, first = call.request, next(iter(call.method.response.DESCRIPTOR.fields), None)
    if call.method.name == "AddMemories":
        return {"saved": [{"memory": _unsaved(given)} for given in request.memories]}
    if call.method.name == "AddMessages":
        return {"memories": list(map(_unsaid, request.messages))}
    # The app's own system prompt is no memory, and must still reach its model.
    if call.method.name == "GetConversation" and request.system:
        return {"messages": [{"role": Role.SYSTEM, "content": request.system}]}
    if call.method.name == "LayOutPrompt" and (text := request.base_system):
        anthropic = request.provider == PROVIDER_ANTHROPIC
        part = {"type": "text", "text": text} if anthropic else {"role": "system", "content": text}
        return {"parts": [part]}
    if first is None or is_repeated(first) or first.name not in ("saved", "memory"):
        return {}
    memory = _unsaved(getattr(request, "memory", None))
    return {first.name: {"memory": memory} if first.name == "saved" else memory}


class _Nowhere(Transport):
    def __init__(self) -> None:
        self.remote = False
        self._channel = None

    def single(self, call: Call[Result]) -> Result:
        result: Result = _discarded(super().single(call))
        return result

    def streamed(self, call: Call[Result]) -> Stream[Result]:
        return Stream(iter(()), lambda: None)

    def followed(self, call: Call[Result]) -> Result:
        with call.around:
            return call.read(call.method.response())

    def _send(self, call: Call[Any]) -> Any:
        name = call.method.name
        if name in ("GetMemory", "GetDecision", "RenderSkill"):
            raise NotFound("memory is disabled, so nothing is stored", "MEMORY_NOT_FOUND", "id")
        if name in ("GetStatus", "GetSettings"):
            raise Unavailable("memory is disabled, so there is no daemon to ask", "NO_DAEMON")
        return encode(call.method.response, _answer(call))


def _discarded(result: Any) -> Any:
    if type(result) is list:
        return list(map(_discarded, result))
    return replace(result, outcome=Outcome.DISCARDED) if isinstance(result, Saved) else result
