"""How an item of the OpenAI Agents SDK is laid out as messages.

Each item has one head, whose metadata holds the item. The words of the user or the assistant are
the head's text; any other head has only a label. Strings that would take the metadata over its
limit go into parts, which are stored just before their head.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from cofio._arguments import Message
from cofio._enums import Role, Status
from cofio._results.details import MessageDetails
from cofio._results.memories import Memory
from cofio.adapters._json import Path, is_blank, leaves, put_at, value_at
from cofio.errors import InvalidInput

_HEAD, _PART = "openai_agents_item", "openai_agents_part"
_PART_LABEL = "(part of a long item)\n"
# Metadata may have 64 KiB, and the rest is for the names around the item.
_ROOM = 63 * 1024
_TEXT_BYTES = 1024 * 1024
_SHORTEST_PART = 256
_SPEAKERS = (Role.USER, Role.ASSISTANT)

_DATA_URL = re.compile(r"data:[\w.+/-]{1,100};base64,[\w+/=-]+", re.ASCII)
_BASE64 = re.compile(r"[\w+/=-]{256,}", re.ASCII)
_HOLDS_BASE64 = ("data", "encrypted_content", "file_data", "result")
# By chance, about one megabyte of base64 in a thousand has a "word" that looks like an API key, and
# redacting it would ruin the file. Escaped so, all of it is one word.
_ESCAPES = {"_": "_0", "+": "_1", "/": "_2", "-": "_3", "=": "_4"}


@dataclass
class Entry:
    """One item as it is stored."""

    head: Memory
    parts: list[Memory] = field(default_factory=list)


def messages_for(item: Any, place: str) -> list[Message]:
    """The item's parts, and then its head. `place` names the item in an error."""
    item = _plain(item, place)
    spoken = _spoken_paths(item)
    words = "\n\n".join(value_at(item, path) for path in spoken)
    _check_length(words, place)
    head: dict[str, Any] = {"id": uuid4().hex, "item": item}
    if len(spoken) == 1:
        head["text_at"] = spoken[0]
        put_at(item, spoken[0], None)
    if binary := [path for path, leaf in leaves(item) if _is_binary(path, leaf)]:
        head["escaped"] = binary
    for path in binary:
        put_at(item, path, value_at(item, path).translate(str.maketrans(_ESCAPES)))
    parts = _cut_out_parts(head, place)
    if spoken:
        return [*parts, Message(item["role"], words, metadata={_HEAD: head})]
    label = str(item.get("type") or "message")[:100]
    return [*parts, Message(Role.TOOL, f"({label})", metadata={_HEAD: head})]


def entries_in(newest_first: Iterable[Memory]) -> Iterator[Entry]:
    """Newest first. An item is left out once the user has erased any piece of it."""
    entry = None
    for message in newest_first:
        if part := message.metadata.get(_PART):
            if entry is None or part["of"] != entry.head.metadata[_HEAD]["id"]:
                continue
            entry.parts.insert(0, message)
        elif _HEAD in message.metadata or _is_plain_turn(message):
            entry = Entry(message)
        if entry and len(entry.parts) == len(entry.head.metadata.get(_HEAD, {}).get("parts", ())):
            yield entry
            entry = None


def item_of(entry: Entry) -> Any:
    if (head := entry.head.metadata.get(_HEAD)) is None:
        return {"role": str(role_of(entry.head)), "content": entry.head.text}
    item = head["item"]
    pieces: dict[Path, list[str]] = {}
    for path, part in zip(head.get("parts", ()), entry.parts, strict=True):
        data = part.metadata[_PART].get("data")
        piece = data.removeprefix("x") if data else part.text.removeprefix(_PART_LABEL)
        pieces.setdefault(tuple(path), []).append(piece)
    for path, texts in pieces.items():
        put_at(item, path, "".join(texts))
    for path in head.get("escaped", ()):
        put_at(item, path, _unescaped(value_at(item, path)))
    if "text_at" in head:
        put_at(item, head["text_at"], entry.head.text)
    return item


def role_of(message: Memory) -> Role | None:
    return message.details.role if isinstance(message.details, MessageDetails) else None


def _is_plain_turn(message: Memory) -> bool:
    """Another tool added it to the conversation."""
    return role_of(message) in _SPEAKERS and message.status is Status.ACTIVE


def _plain(item: Any, place: str) -> dict[str, Any]:
    """A copy, which can be taken apart."""
    try:
        if not isinstance(item, dict):
            raise TypeError(f"it is a {type(item).__name__}")
        copy: dict[str, Any] = json.loads(_encoded(item))
    except (TypeError, ValueError, RecursionError) as error:
        message = f"{place}: must be a dict of plain JSON in valid Unicode ({error})"
        raise InvalidInput(message, "INVALID_FIELD", place) from None
    return copy


def _spoken_paths(item: dict[str, Any]) -> list[Path]:
    if item.get("role") not in _SPEAKERS or item.get("type", "message") != "message":
        return []
    return [
        path
        for path, leaf in leaves(item.get("content"), ("content",))
        if len(path) == 1 or path[2:] in (("text",), ("refusal",))
        if isinstance(leaf, str) and not is_blank(leaf)
    ]


def _is_binary(path: Path, leaf: Any) -> bool:
    if not isinstance(leaf, str):
        return False
    return bool(
        _DATA_URL.fullmatch(leaf) or (path[-1] in _HOLDS_BASE64 and _BASE64.fullmatch(leaf))
    )


def _unescaped(text: str) -> str:
    for character, escape in reversed(_ESCAPES.items()):
        text = text.replace(escape, character)
    return text


def _cut_out_parts(head: dict[str, Any], place: str) -> list[Message]:
    """Takes the longest strings out of the head's item, until the rest fits."""
    parts: list[Message] = []
    size = len(_encoded(head))
    strings = [(path, leaf) for path, leaf in leaves(head["item"]) if isinstance(leaf, str)]
    for path, text in sorted(strings, key=lambda entry: len(entry[1]), reverse=True):
        if size <= _ROOM or len(text) < _SHORTEST_PART:
            break
        new = _parts(text, head["id"], place, binary=path in head.get("escaped", ()))
        put_at(head["item"], path, "")
        head.setdefault("parts", []).extend([path] * len(new))
        size += len(new) * len(_encoded([path])) - len(_encoded(text)) + len('""')
        parts += new
    if size > _ROOM:
        message = (
            f"{place}: has {size:,} bytes of JSON besides its long strings, "
            f"over the limit of {_ROOM // 1024} KiB; split it"
        )
        raise InvalidInput(message, "LIMIT_EXCEEDED", place)
    return parts


def _parts(text: str, item_id: str, place: str, *, binary: bool) -> list[Message]:
    if binary:
        # The letter keeps a cut from beginning a word.
        pieces = (f"x{text[start : start + _ROOM]}" for start in range(0, len(text), _ROOM))
        notes = ({_PART: {"of": item_id, "data": piece}} for piece in pieces)
        return [Message(Role.TOOL, _PART_LABEL, metadata=note) for note in notes]
    # Any other text stays whole, because a secret that is cut in two would not be redacted.
    _check_length(_PART_LABEL + text, place)
    return [Message(Role.TOOL, _PART_LABEL + text, metadata={_PART: {"of": item_id}})]


def _check_length(text: str, place: str) -> None:
    if (size := len(text.encode())) > _TEXT_BYTES:
        message = f"{place}: a text of {size:,} bytes is over the limit of 1 MiB; shorten it"
        raise InvalidInput(message, "LIMIT_EXCEEDED", place)


def _encoded(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
