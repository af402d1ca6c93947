"""Calls each RPC of the protos with a request that is filled in from its descriptor."""

from importlib import import_module
from typing import NamedTuple

import grpc
from google.protobuf.message_factory import GetMessageClass

from cofio._channel import error_from
from cofio._endpoint import Endpoint
from cofio._wire import is_repeated
from tests.daemons import ROOT

RPCS = {
    rpc.name: rpc
    for file in sorted((ROOT / "proto/cofio/v1").glob("*.proto"))
    for service in import_module(f"cofio.v1.{file.stem}_pb2").DESCRIPTOR.services_by_name.values()
    for rpc in service.methods
}
#: Every name and query in a request, and every name of what `furnish` stores.
NAME = "locker"
#: In all that `furnish` stores, and in no request.
SECRET = "zorvex"

_LEFT_OUT = {
    *("request_id", "page_size", "page_token", "filter", "window", "update_mask", "namespace"),
    *("at", "due", "review_at", "format", "from_user", "text_column", "ttl", "scope", "kinds"),
    *("type", "parent", "kind", "key", "values_json", "message_ids", "answers", "order"),
    *("states", "state", "date_order", "inputs", "subjects", "model_type", "names"),
}
_VALUES = {
    "value_json": '"new"',
    "inputs_json": "{}",
    "text": "The locker is empty",
    "data": b"text\nThe locker is empty\n",
    "occurred_at": None,
    "metadata_json": None,
    "last": 1,
    "follow": False,
    "after_revision": 0,
    "min_recalls": 0,
    "min_age_days": 0,
    "min_relevance": 0,
    "apply": True,
    "success": True,
    "progress": 0.5,
    "version": 1,
    "predicate": "keeps",
}
_OWN_VALUES = {
    "Cleanup": {"scope": "*"},
    "DefineSubject": {"priority": 1},
    "ImportFile": {"format": "csv"},
    "RegisterVocabulary": {"type": "vessel"},
    "UnwatchFolder": {"id": None},
}
_TAKE_A_TEXT = "AddMemor", "UpdateMemory", "AddKnowledge", "RecordEpisode", "AddGoal"


class Reply(NamedTuple):
    code: str
    reason: str | None
    #: All that came back, as text in lower case.
    said: str


def request_for(rpc, caller, given):
    """`given` has values by field, among them one for each that names something by its id."""
    request = GetMessageClass(rpc.input_type)()
    _fill(request, _VALUES | given | _OWN_VALUES.get(rpc.name, {}), caller)
    return request


def _fill(message, values, caller):
    for field in message.DESCRIPTOR.fields:
        name, oneof = field.name, field.containing_oneof
        if (name in _LEFT_OUT and name not in values) or (oneof and message.WhichOneof(oneof.name)):
            continue
        if name == "caller":
            message.caller.CopyFrom(type(message.caller)(**caller))
        elif field.message_type is None:
            _set(message, field, values.get(name, _usual(field)))
        else:
            part = getattr(message, name).add() if is_repeated(field) else getattr(message, name)
            if field.message_type.name != "MemoryInput":
                _fill(part, values, caller)
                continue
            if message.DESCRIPTOR.name.startswith(_TAKE_A_TEXT):
                part.text = values["text"]
            if "namespace" in values and "id" not in message.DESCRIPTOR.fields_by_name:
                part.namespace = values["namespace"]


def _set(message, field, value):
    if value is not None and is_repeated(field):
        getattr(message, field.name).append(value)
    elif value is not None:
        setattr(message, field.name, value)


def _usual(field):
    return 1 if field.enum_type else NAME if field.type == field.TYPE_STRING else None


class Walker:
    def __init__(self, team, token):
        """With None, it sends no token."""
        self._endpoint = Endpoint.find(**team.reaching(token or "none"))
        self._metadata = self._endpoint.metadata if token else ()
        self._channel = self._endpoint.channel(grpc, {})

    def walk(self, given, rpcs=RPCS, **caller):
        """What may erase goes last, so that the others find something."""
        order = sorted(rpcs, key=lambda name: (not is_a_read(name), name.startswith(_ERASING)))
        return {
            name: self.call(RPCS[name], request_for(RPCS[name], caller, given)) for name in order
        }

    def call(self, rpc, request):
        path = f"/{rpc.containing_service.full_name}/{rpc.name}"
        return self.send(path, request.SerializeToString())

    def send(self, path, request):
        """On the wire, every RPC is a stream both ways."""
        send, said = self._channel.stream_stream(path), b""
        try:
            for reply in send(iter([request]), metadata=self._metadata, timeout=60):
                said += reply
        except grpc.RpcError as failure:
            reason = error_from(failure, self._endpoint).reason
            said = said.decode(errors="replace") + failure.details()
            return Reply(failure.code().name, reason, said.lower())
        return Reply("OK", None, said.decode(errors="replace").lower())


_ERASING = "Forget", "Remove", "Cleanup", "Decay", "EndSession", "SetMemoryStatus"
_READING = (
    *("Get", "List", "Find", "Search", "Recall", "Stream", "Export", "Describe", "Explain"),
    *("Load", "Render", "LayOut"),
)


def is_a_read(name):
    """By its verb, and not by the daemon's own table."""
    return name.startswith(_READING)


def furnish(memory, **common):
    """Stores something of each kind. Returns the ids for `request_for`."""
    told, common = f"The {NAME} code is {SECRET}", {"visibility": "all"} | common
    fact = memory.add(told, pinned=True, **common).memory
    other = memory.add(f"The {NAME} key is with {SECRET}", **common).memory
    memory.graph.link(fact, other)
    memory.profile.set(NAME, SECRET, **common)
    memory.concepts.save(NAME, SECRET, description="What it holds", **common)
    memory.semantic.ingest(f"# Rooms\n\n{told}.", source=NAME, **common)
    memory.episodes.record(f"Opened the {NAME} with {SECRET}", **common)
    memory.procedures.add(NAME, steps=[f"Say {SECRET}"], when_to_use=f"at the {NAME}", **common)
    memory.skills.add(NAME, description=f"Opens the {NAME}", body=f"Say {SECRET}", **common)
    memory.strategies.reflect(NAME, f"say {SECRET}", "success", **common)
    goal = memory.goals.add(f"Sell the {NAME} to {SECRET}", **common).memory
    memory.decisions.record(NAME, chosen=SECRET, **common)
    memory.graph.add_entity(NAME, aliases=[SECRET], **common)
    memory.graph.add(NAME, "keeps", f"{SECRET} gold", **common)
    memory.parametric.register_model(NAME, base_model="small")
    if "namespace" not in common:
        memory.working(NAME).set(NAME, SECRET, **common)
        memory.parametric.mark_consolidated([fact], model=NAME)
    if common == {"visibility": "all"}:
        memory.conversation(NAME).add_turn(f"What opens the {NAME}?", SECRET)
    memory.recall(NAME, run_id=NAME)
    named = dict.fromkeys(("id", "source_id", "keep_ids", "memory_id"), fact.id)
    return named | {"target_id": other.id, "parent_id": goal.id}
