"""The reference of the protos."""

import subprocess
from collections.abc import Iterator
from typing import Any, NamedTuple

from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto, FileDescriptorSet

from scripts.reference.markdown import link, prose, table

_BUILD = "node_modules/.bin/buf", "build", "--exclude-imports", "--as-file-descriptor-set", "-o-"
_PACKAGE = ".cofio.v1."


class _Node(NamedTuple):
    """A part of a file's descriptor. The file keeps each one's comment by its path."""

    proto: Any
    path: tuple[int, ...]
    comments: dict[tuple[int, ...], str]

    @property
    def comment(self) -> str:
        return prose(self.comments[self.path])

    def each(self, field: str) -> Iterator["_Node"]:
        number = self.proto.DESCRIPTOR.fields_by_name[field].number
        for place, part in enumerate(getattr(self.proto, field)):
            yield _Node(part, (*self.path, number, place), self.comments)


def page() -> Iterator[str]:
    files = [
        _Node(
            file, (), {tuple(at.path): at.leading_comments for at in file.source_code_info.location}
        )
        for file in FileDescriptorSet.FromString(subprocess.check_output(_BUILD)).file
    ]
    services, messages, enums = (
        sorted((node for file in files for node in file.each(sort)), key=lambda n: n.proto.name)
        for sort in ("service", "message_type", "enum_type")
    )
    yield "# The gRPC API"
    yield (
        "The package is `cofio.v1`. [Other languages](../other-languages.md) says how to call it. "
        "The SDKs' arguments and results mean what these fields do."
    )
    yield ", ".join(map(link, [*(node.proto.name for node in services), "Messages", "Enums"]))
    for title, nodes, body in (
        ("Services", services, _rpcs),
        ("Messages", messages, _fields),
        ("Enums", enums, _values),
    ):
        yield f"## {title}"
        for node in nodes:
            yield from (f"### {node.proto.name}", node.comment, body(node))


def _rpcs(service: _Node) -> str:
    rows = [
        (
            f"`{rpc.proto.name}`",
            "stream of " * rpc.proto.client_streaming + _named(rpc.proto.input_type, "request"),
            "stream of " * rpc.proto.server_streaming + _named(rpc.proto.output_type, "response"),
            rpc.comment,
        )
        for rpc in service.each("method")
    ]
    return table(("RPC", "Takes", "Gives", "Does"), rows)


def _fields(message: _Node) -> str:
    rows = [
        (f"`{one.proto.name}`", str(one.proto.number), _type(one.proto, message.proto), one.comment)
        for one in message.each("field")
    ]
    # Each optional field is a oneof of its own, which has no place in the file.
    notes = [
        f"At most one field of `{oneof.proto.name}` is set. {oneof.comment}"
        for oneof in message.each("oneof_decl")
        if oneof.path in oneof.comments
    ]
    return "\n\n".join([table(("Field", "Number", "Type", "Meaning"), rows), *notes])


def _values(enum: _Node) -> str:
    rows = [(f"`{v.proto.name}`", str(v.proto.number), v.comment) for v in enum.each("value")]
    return table(("Value", "Number", "Meaning"), rows)


def _type(field: FieldDescriptorProto, message: DescriptorProto) -> str:
    for entry in message.nested_type:
        if entry.options.map_entry and field.type_name.endswith(f".{entry.name}"):
            key, value = (_type(part, entry) for part in entry.field)
            return f"map of {key} to {value}"
    scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    name = _named(field.type_name) if field.type_name else scalar
    if field.proto3_optional:
        return f"optional {name}"
    if field.HasField("oneof_index"):
        return f"{name}, in `{message.oneof_decl[field.oneof_index].name}`"
    return f"repeated {name}" if field.label == field.LABEL_REPEATED else name


def _named(full_name: str, text: str | None = None) -> str:
    if full_name.startswith(_PACKAGE):
        return link(full_name.removeprefix(_PACKAGE), text)
    return full_name.removeprefix(".")
