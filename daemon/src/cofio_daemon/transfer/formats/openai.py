"""OpenAI-style messages: in a list, under "messages", or one a line."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from cofio_daemon.domain.errors import invalid
from cofio_daemon.transfer.entries import (
    Entry,
    Place,
    Problem,
    Read,
    Record,
    Skip,
    each,
    role_named,
)
from cofio_daemon.transfer.json_records import within

_DATES = ("occurred_at", "timestamp", "created_at", "createdAt", "created", "create_time")
_DATES_TOO = (*_DATES, "datetime", "date", "time", "ts")
_SESSIONS = ("session_id", "conversation_id", "thread_id", "chat_id", "sessionId", "session")
_TEXT_PARTS = (None, "text", "input_text", "output_text", "refusal")


def recognises(fields: dict[str, Any]) -> bool:
    return "role" in fields or "messages" in fields


def read(records: Iterable[Record | Problem]) -> Iterator[Read]:
    return each(records, _conversation_or_message)


def texts_of(content: Any) -> list[str]:
    """Of a string or of a list of parts. Images, sounds, thoughts and tools' parts have none."""
    if content is None or isinstance(content, str):
        return [content or ""]
    if not isinstance(content, list | dict):
        raise invalid("content", "must be text, or a list of parts")
    texts = []
    for part in content if isinstance(content, list) else [content]:
        match part:
            case str(text) | {"text": str(text) | {"value": str(text)}} | {"refusal": str(text)}:
                if isinstance(part, str) or part.get("type") in _TEXT_PARTS:
                    texts.append(text)
            case {"type": str(sort)} if sort not in _TEXT_PARTS:
                pass
            case _:
                raise invalid("content", "each part must have a type, and a text part its text")
    return texts


def uses_tool(content: Any) -> bool:
    parts = content if isinstance(content, list) else ()
    return any(isinstance(part, dict) and "tool" in str(part.get("type")) for part in parts)


def _conversation_or_message(record: Record) -> Iterable[Read]:
    if "messages" not in record.fields:
        return _message(Record(Place(record.group, 0), {}), record)
    session_id = record.name(*_SESSIONS, "id")
    shared = {"session_id": session_id, "title": record.name("title")}
    chat = Record(record.place, shared | {"date": record.first(*_DATES_TOO)})
    return each(within(record, "messages"), partial(_message, chat))


def _message(chat: Record, record: Record) -> Iterator[Read]:
    kind, content = record.first("type"), record.fields.get("content")
    if "role" not in record.fields and isinstance(kind, str) and "call" in kind:
        yield Skip.TOOL_USE
        return
    if "role" not in record.fields and kind == "reasoning":
        yield Skip.NOT_SAID
        return
    role = role_named(record.first("role"))
    text = "\n".join(texts_of(content or record.first("refusal", "content")))
    if text.strip():
        said_at = record.first(*_DATES_TOO)
        fields = {
            "text": text,
            "role": role,
            "speaker": record.name("name", "speaker"),
            "session_id": record.name(*_SESSIONS) or chat.fields.get("session_id"),
            "occurred_at": chat.first("date") if said_at is None else said_at,
            "metadata": _metadata(chat, record),
        }
        yield Entry(record.place, fields, thread=chat.place)
    elif record.first("tool_calls", "function_call") or uses_tool(content):
        yield Skip.TOOL_USE
    elif (isinstance(content, list) and content) or record.first("audio", "tool_call_id"):
        yield Skip.NO_TEXT
    else:
        raise invalid("content", "is missing or blank; give the message's text")


def _metadata(chat: Record, record: Record) -> dict[str, Any]:
    own = record.first("metadata")
    return {"title": chat.first("title")} | (own if isinstance(own, dict) else {})
