"""The first two steps of every write: check each field, and redact its secrets."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, TypeVar, get_type_hints

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.errors import Reason, Refusal, invalid
from cofio_daemon.domain.kinds import kind_named
from cofio_daemon.domain.links import LinkType
from cofio_daemon.domain.memory import ActorType, EvidenceType, Memory, Visibility
from cofio_daemon.domain.scopes import check_scopes
from cofio_daemon.text import secrets
from cofio_daemon.text.free_form import read_json, read_object
from cofio_daemon.text.times import read_time

#: What a writer sent, by field name. Times and free-form values are still text.
Draft = Mapping[str, Any]

Choice = TypeVar("Choice", bound=StrEnum)

_SOURCE_NAME = re.compile(r"[a-z][a-z0-9_-]{1,63}")
INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200c\u200d\u2060\ufeff"))


class Checker:
    """Checks the fields of one memory, and remembers the sorts of secret that it found."""

    def __init__(self, caller: Caller, now: datetime) -> None:
        self.caller = caller
        self.now = now
        self._sorts: dict[str, None] = {}

    @property
    def redactions(self) -> tuple[str, ...]:
        return tuple(self._sorts)

    def fields(self, draft: Draft) -> dict[str, Any]:
        """The draft's values as a memory holds them. The text is left for `text`."""
        return {
            name: value if value is None else _CHECKS[name](self, name, value)
            for name, value in draft.items()
        }

    def under(self, name: str, value: Any) -> Any:
        """A JSON value that is filed under a name, which may say that it is a secret."""
        (clean,) = self._redacted_json({name: value}).values()
        return clean

    def text(self, text: str | None, kind: str, key: str | None) -> str:
        if text is None or not text.translate(INVISIBLE).strip():
            raise invalid("text", "must not be blank; say what to remember")
        if kind == "message":
            limits.check_bytes("text", text, limits.MESSAGE_BYTES, "split the message")
        else:
            fix = "split it, or store a long document with semantic.ingest"
            limits.check_bytes("text", text, limits.TEXT_BYTES, fix)
        # Under a key such as "wifi.password", a lone word is the secret itself.
        if key is not None and secrets.names_secret(key) and len(text.split()) == 1:
            return str(self.under(key, text))
        return self._redacted(text)

    def _redacted(self, text: str) -> str:
        clean, sorts = secrets.redact(text)
        self._sorts.update(dict.fromkeys(sorts))
        return clean

    def _redacted_json(self, value: Any) -> Any:
        clean, sorts = secrets.redact_json(value)
        self._sorts.update(dict.fromkeys(sorts))
        return clean

    def _as_sent(self, field: str, value: Any) -> Any:
        return value

    def _label(self, field: str, value: str) -> str:
        return self._redacted(limits.check_name(field, value, limits.KEY_CHARS))

    def _time(self, field: str, value: str) -> datetime:
        return read_time(field, value, self.caller.timezone, self.now)

    def _json(self, field: str, value: str) -> Any:
        return self._redacted_json(read_json(field, value))

    def _object(self, field: str, value: str) -> Any:
        return self._redacted_json(read_object(field, value))

    def _files(self, field: str, paths: Sequence[str]) -> tuple[str, ...]:
        limits.check_count(field, paths, limits.FILES)
        checked = (limits.check_name(field, path, limits.PATH_CHARS) for path in paths)
        return tuple(dict.fromkeys(map(self._redacted, checked)))

    def _links(self, field: str, links: Sequence[Any]) -> list[tuple[LinkType, str]]:
        limits.check_count(field, links, limits.LINKS)
        return [
            (LinkType(link.get("type", "associates")), link.get("target_id", "")) for link in links
        ]

    def _details(self, field: str, details: Any) -> Any:
        """Each text among a kind's own fields, however deep."""
        if is_dataclass(details) and not isinstance(details, type):
            values = {
                f.name: self._details(f.name, getattr(details, f.name)) for f in fields(details)
            }
            return type(details)(**values)
        if isinstance(details, tuple):
            limits.check_count(field, details, limits.LIST_ITEMS)
            return tuple(self._details(field, item) for item in details)
        if type(details) is str:
            most = limits.JSON_BYTES if field == "body" else limits.TEXT_BYTES
            limits.check_bytes(field, details, most, "shorten it")
            return self._redacted(limits.check_name(field, details, most))
        return details


def check_choice(field: str, value: str | None, choices: type[Choice]) -> Choice:
    try:
        return choices(value or "")
    except ValueError:
        raise invalid(field, f"must be one of {', '.join(choices)}") from None


def check_identifier(field: str, value: str) -> str:
    """Refuses a secret rather than redacting it, which would make two names one."""
    if secrets.redact(limits.check_name(field, value, limits.KEY_CHARS))[1]:
        message = "looks like a secret, and names are stored as they are; use another name"
        raise Refusal(Reason.SECRET_IN_NAME, message, field)
    return value


def check_source_name(field: str, value: str) -> str:
    if not _SOURCE_NAME.fullmatch(value):
        raise invalid(field, f"must match {_SOURCE_NAME.pattern}, such as 'code-review'")
    return check_identifier(field, value)


def _scopes(field: str, scopes: Sequence[str]) -> tuple[str, ...]:
    return tuple(check_identifier(field, scope) for scope in check_scopes(scopes))


_Check = Callable[[Checker, str, Any], Any]


def _plain(check: Callable[[str, Any], Any]) -> _Check:
    return lambda checker, field, value: check(field, value)


def _one_of(choices: type[StrEnum]) -> _Check:
    return lambda checker, field, value: check_choice(field, value, choices)


_BY_TYPE: dict[Any, _Check] = {
    bool: Checker._as_sent,
    str | None: Checker._label,
    Any: Checker._json,
}
#: A field is checked by its type, unless it is named here.
_CHECKS: dict[str, _Check] = {
    **{name: _BY_TYPE[hint] for name, hint in get_type_hints(Memory).items() if hint in _BY_TYPE},
    "text": Checker._as_sent,
    "kind": lambda checker, field, value: kind_named(value).name,
    "namespace": _plain(check_identifier),
    "everywhere": Checker._as_sent,
    "key": _plain(check_identifier),
    "importance": _plain(limits.check_fraction),
    "confidence": _plain(limits.check_fraction),
    "evidence_type": _one_of(EvidenceType),
    "scopes": _plain(_scopes),
    "visibility": _one_of(Visibility),
    "occurred_at": Checker._time,
    "expires_at": Checker._time,
    "session_id": _plain(check_identifier),
    "run_id": _plain(check_identifier),
    "source_agent": _plain(check_source_name),
    "source_phase": _plain(check_source_name),
    "actor_type": _one_of(ActorType),
    "metadata": Checker._object,
    "files": Checker._files,
    "details": Checker._details,
    "links": Checker._links,
}
#: The fields that `Checker.fields` takes.
CHECKED_FIELDS = frozenset(_CHECKS)
