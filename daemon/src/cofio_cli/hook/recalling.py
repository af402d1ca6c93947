"""Asks the daemon for a block. It uses the bare stubs, which load in half the SDK's time."""

from typing import Any

import grpc

from cofio._endpoint import AnyEndpoint
from cofio.v1.admin_pb2 import GetStatusRequest, GetStatusResponse
from cofio.v1.recall_pb2 import RecallRequest, RecallResponse
from cofio.v1.sources_pb2 import FindProjectRequest, FindProjectResponse
from cofio.v1.types_pb2 import Caller
from cofio_cli.hook.event import Event, HookError

_PROMPT_TOKENS = 400
# Of a longer prompt the middle is mostly something pasted, and the request is at one end.
_END_CHARS = 1000


def recall(
    endpoint: AnyEndpoint, event: Event, user_id: str, project: str | None, *, with_brief: bool
) -> str | None:
    """What to add to the conversation. None while Cofio is paused."""
    channel = endpoint.channel(grpc, {"grpc.max_receive_message_length": -1})

    def call(method: str, request: Any, response: Any) -> Any:
        stub = f"/cofio.v1.{method}", type(request).SerializeToString, response.FromString
        try:
            return channel.unary_unary(*stub)(request, metadata=endpoint.metadata)
        except grpc.RpcError as failure:
            # A daemon that answers, and cannot reach its bucket, has the same code.
            trailers: Any = failure.trailing_metadata() or ()
            answered = "grpc-status-details-bin" in dict(trailers)
            if endpoint.remote and failure.code() is grpc.StatusCode.UNAVAILABLE and not answered:
                raise endpoint.not_running(failure.details() or "") from None
            raise HookError(f"{method} failed: {failure.details()}") from None

    if call("AdminService/GetStatus", GetStatusRequest(), GetStatusResponse).switches.paused:
        return None
    if project is None and (place := _place_of(event, remote=endpoint.remote)):
        where = FindProjectRequest(caller=Caller(user_id=user_id), **place)
        project = call("SourceService/FindProject", where, FindProjectResponse).name or None
    asked: list[dict[str, Any]] = [{}] if with_brief else []
    if query := _query_of(event.prompt):
        asked.append({"query": query, "only_new": True, "budget_tokens": _PROMPT_TOKENS})
    caller = Caller(user_id=user_id, project=project)
    requests = (RecallRequest(caller=caller, session_id=event.session_id, **each) for each in asked)
    blocks = (call("RecallService/Recall", request, RecallResponse).text for request in requests)
    return "\n".join(filter(None, blocks))


def _place_of(event: Event, *, remote: bool) -> dict[str, Any] | None:
    """As `Sources.project_of` asks for it."""
    if not remote:
        return {"path": str(event.workspace)}
    from cofio._projects import locate

    return {"names": names} if (names := locate(event.workspace).names) else None


def _query_of(prompt: str) -> str:
    if len(prompt := prompt.strip()) > 2 * _END_CHARS:
        prompt = f"{prompt[:_END_CHARS]}\n{prompt[-_END_CHARS:]}"
    # JavaScript can send half of an emoji.
    return prompt.encode(errors="replace").decode()
