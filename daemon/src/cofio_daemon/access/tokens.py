"""The tokens. They are kept apart from the store, so that no backup brings a revoked one back."""

import errno
import hashlib
import json
import logging
import os
import secrets
import threading
from collections.abc import Callable
from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from cofio_daemon.domain import limits
from cofio_daemon.domain.clock import Clock
from cofio_daemon.domain.errors import CannotStart, Reason, Refusal, invalid
from cofio_daemon.domain.memory import NAMESPACE_MARK
from cofio_daemon.domain.tokens import Role, Token
from cofio_daemon.store.place import sync_folder
from cofio_daemon.text.secrets import redact

log = logging.getLogger(__name__)

TOKENS_FILE = "tokens.json"
# Cofio's own redaction, like most secret scanners, takes what starts with "sk-" for a key.
_PREFIX = "sk-cofio-"
_MOST_NAMES = 1000
_STORED = [field.name for field in fields(Token) if field.name != "ended"]


class _Entry(NamedTuple):
    token: Token
    #: The ids of the requests that made it and revoked it.
    created_by: str
    revoked_by: str = ""


class Tokens:
    def __init__(self, home: Path, clock: Clock) -> None:
        #: Called on the revoker's thread, once the revocation is on disk.
        self.on_revoked: Callable[[Token], None] = lambda token: None
        self._path = home / TOKENS_FILE
        self._clock = clock
        self._lock = threading.Lock()
        #: By the hash of the secret. It is replaced whole, so reading it takes no lock.
        self._entries = _load(self._path)

    def all(self) -> list[Token]:
        return [entry.token for entry in self._entries.values()]

    def of_secret(self, secret: str) -> Token:
        if (entry := self._entries.get(_hash(secret))) is None:
            message = "this daemon knows no such token; check the address, and that the token was "
            raise Refusal(Reason.TOKEN_UNKNOWN, f"{message}copied whole")
        entry.token.check_in_force()
        return entry.token

    def create(
        self, request_id: str, name: str, role: str | None = None, **bounds: Any
    ) -> tuple[Token, str]:
        """The token and its secret."""
        limits.check_count("request_id", request_id, limits.NAME_CHARS, "shorten it")
        if role is None:
            raise invalid("role", f"must be one of {', '.join(Role)}")
        _check_name("name", name)
        _check_bounds(Role(role), bounds)
        token = Token(secrets.token_hex(6), name, Role(role), self._clock(), **bounds)
        secret = _PREFIX + secrets.token_hex(32)
        with self._lock:
            for other, created_by, _ in self._entries.values():
                if request_id and created_by == request_id:
                    message = f"has made the token {other.id}, whose secret cannot be shown again; "
                    message += "if that was lost, revoke it and create another"
                    raise Refusal(Reason.SECRET_ALREADY_SHOWN, message, "request_id")
                if name == other.id or (name == other.name and other.revoked_at is None):
                    message = "is that of a token in force; choose another, or revoke that one"
                    raise Refusal(Reason.NAME_TAKEN, message, "name")
            self._store(_hash(secret), _Entry(token, request_id))
        log.info("The token %s was made, with the role %s", token.id, token.role)
        return token, secret

    def revoke(self, request_id: str, name: str) -> Token:
        limits.check_count("request_id", request_id, limits.NAME_CHARS, "shorten it")
        with self._lock:
            named = [(h, e) for h, e in self._entries.items() if name in (e.token.id, e.token.name)]
            if not named:
                message = "no token has this name or id; `cofio token list` shows them"
                raise Refusal(Reason.NAME_NOT_FOUND, message, "name")
            # A retry must not revoke a newer token that has taken the name.
            retried = [(h, e) for h, e in named if request_id and e.revoked_by == request_id]
            hashed, entry = (retried or named)[-1]
            if entry.token.revoked_at is not None:
                return entry.token
            token = replace(entry.token, revoked_at=self._clock())
            try:
                self._store(hashed, entry._replace(token=token, revoked_by=request_id))
            finally:
                # Even on a full disk, it stops working until the daemon restarts.
                token.ended.set()
                self.on_revoked(token)
        log.info("The token %s was revoked", token.id)
        return token

    def _store(self, hashed: str, entry: _Entry) -> None:
        entries = self._entries | {hashed: entry}
        rows = [_dump(*each) for each in entries.items()]
        try:
            _replace(self._path, json.dumps(rows, indent=1, default=datetime.isoformat))
        except OSError as error:
            full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            message = f"{self._path} cannot be written ({error.strerror}); mend that, and try again"
            raise Refusal(Reason.DISK_FULL if full else Reason.STORE_FAILED, message) from error
        self._entries = entries


def _hash(secret: str) -> str:
    # A secret has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _check_name(field: str, name: str, limit: int = limits.NAME_CHARS) -> None:
    if redact(limits.check_name(field, name, limit))[0] != name:
        message = "looks like a secret, and would be stored as it is; use a plain name"
        raise Refusal(Reason.SECRET_IN_NAME, message, field)


def _check_bounds(role: Role, bounds: dict[str, Any]) -> None:
    for field, bound in bounds.items():
        if role is Role.ADMIN and bound != ():
            raise invalid(field, "cannot bind an admin, who can make any token; use the role write")
        if isinstance(bound, str):
            _check_name(field, bound, limits.KEY_CHARS)
            continue
        limits.check_count(field, bound, _MOST_NAMES)
        for name in bound:
            _check_name(field, name)
            if field == "user_ids" and name.startswith(NAMESPACE_MARK):
                raise invalid(field, f"must not start with '{NAMESPACE_MARK}'; name a user")


def _dump(hashed: str, entry: _Entry) -> dict[str, Any]:
    row = {name: getattr(entry.token, name) for name in _STORED}
    return row | {"sha256": hashed, "created_by": entry.created_by, "revoked_by": entry.revoked_by}


def _load(path: Path) -> dict[str, _Entry]:
    try:
        rows = json.loads(path.read_bytes()) if path.exists() else []
        return {
            row["sha256"]: _Entry(_token(row), row["created_by"], row["revoked_by"]) for row in rows
        }
    except (ValueError, KeyError, TypeError) as error:
        message = f"{path} is damaged; move it aside, and create the tokens again"
        raise CannotStart(message) from error


def _token(row: dict[str, Any]) -> Token:
    values = {name: row[name] for name in _STORED}
    for name, value in values.items():
        if isinstance(value, list):
            values[name] = tuple(value)
        elif name.endswith("_at") and value is not None:
            values[name] = datetime.fromisoformat(value)
    values["role"] = Role(row["role"])
    token = Token(**values)
    if token.revoked_at is not None:
        token.ended.set()
    return token


def _replace(path: Path, text: str) -> None:
    """Whole or not at all, and on disk. The daemon's umask keeps the file private."""
    with (draft := path.with_suffix(".new")).open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)
