"""ChatGPT's conversations.json. Each conversation is a tree, of which one branch was on screen."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from cofio_daemon.domain.details import Role
from cofio_daemon.domain.errors import Refusal, invalid
from cofio_daemon.transfer.entries import Entry, Problem, Read, Record, Skip, each, role_named
from cofio_daemon.transfer.json_records import as_record

_SPOKEN = (None, "text", "multimodal_text", "code")
_HIDDEN = ("is_visually_hidden_from_conversation", "is_thinking_preamble_message")
# What the page draws as a citation or a widget. Of a named thing, the name stays.
_NAMED = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_MARKUP = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]|【[\\d:]+†[^【】]*】")


def recognises(fields: dict[str, Any]) -> bool:
    return "mapping" in fields


def read(records: Iterable[Record | Problem]) -> Iterator[Read]:
    return each(records, _conversation)


def _conversation(chat: Record) -> Iterator[Read]:
    if not isinstance(mapping := chat.fields.get("mapping"), dict):
        raise invalid("mapping", "must be an object that holds the conversation's messages")
    found = {name: as_record(node, chat.place) for name, node in mapping.items()}
    yield from (node for node in found.values() if isinstance(node, Problem))
    nodes = {name: node for name, node in found.items() if isinstance(node, Record)}
    said = {name for name, node in nodes.items() if node.fields.get("message") is not None}
    if chat.fields.get("is_do_not_remember") is True:
        yield from [Skip.DO_NOT_REMEMBER] * len(said)
        return
    session_id, title = chat.name("conversation_id", "id"), chat.name("title")
    branch = [name for name in _branch(nodes, chat.name("current_node")) if name in said]
    yield from [Skip.OTHER_BRANCH] * (len(said) - len(branch))
    said_at = chat.first("create_time", "update_time")
    for name in branch:
        # Where a conversation is all on one line, its place in the file says more than the node's.
        place = chat.place if nodes[name].place.line == chat.place.line else nodes[name].place
        try:
            fields = _message(message := nodes[name].fields["message"])
        except Refusal as refusal:
            yield Problem(place, str(refusal))
            continue
        if isinstance(fields, Skip):
            yield fields
            continue
        said_at = message.get("create_time") or said_at
        fields |= {"session_id": session_id, "occurred_at": said_at, "metadata": {"title": title}}
        origin = () if session_id is None else ("chatgpt", session_id, name)
        yield Entry(place, fields | {"source_agent": "chatgpt"}, origin, chat.place)


def _branch(nodes: dict[str, Record], current: str | None) -> list[str]:
    """From the root to the current node, or else to the end of the newest branch."""
    parents = {name: node.fields.get("parent") for name, node in nodes.items()}
    if current not in nodes:
        inner = {parent for parent in parents.values() if isinstance(parent, str)}
        leaves = [name for name in reversed(nodes) if name not in inner]
        current = max(leaves, key=lambda name: _time_of(nodes[name]), default=None)
    path: dict[str, None] = {}
    while isinstance(current, str) and current in nodes and current not in path:
        path[current], current = None, parents[current]
    return list(reversed(path))


def _time_of(node: Record) -> float:
    match node.fields:
        case {"message": {"create_time": int(seconds) | float(seconds)}}:
            return seconds
    return 0


def _message(message: Any) -> dict[str, Any] | Skip:
    match message:
        case {"author": {"role": name}, "content": dict(content)}:
            role, notes = role_named(name), message.get("metadata")
        case _:
            raise invalid("message", "must have an author with a role, and content")
    hidden = isinstance(notes, dict) and any(map(notes.get, _HIDDEN))
    if role is Role.TOOL or message.get("recipient") not in (None, "all"):
        return Skip.TOOL_USE
    if role is Role.SYSTEM or hidden or content.get("content_type") not in _SPOKEN:
        return Skip.NOT_SAID
    parts = content.get("parts") or [content]
    if not isinstance(parts, list):
        raise invalid("parts", "must be a list")
    # A part that is an object is an image, a sound, or the words of a sound.
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    text = "\n".join(text for text in texts if isinstance(text, str) and text)
    if role is Role.ASSISTANT:
        text = _MARKUP.sub("", _NAMED.sub(r"\1", text))
    return {"text": text, "role": role} if text.strip() else Skip.NO_TEXT
