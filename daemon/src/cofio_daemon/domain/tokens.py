"""What a token lets its bearer do."""

import threading
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.memory import NAMESPACE_MARK

#: The namespace that every token reads.
SHARED = "shared"
#: The levels of visibility at which a caller has a name.
LEVELS = ("agent", "feature", "product", "organization")


class Role(StrEnum):
    """From the least to the most."""

    READ = auto()
    WRITE = auto()
    ADMIN = auto()


_RANKS = {role: rank for rank, role in enumerate(Role)}


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    name: str
    role: Role
    created_at: datetime | None = None
    #: Empty for all.
    user_ids: tuple[str, ...] = ()
    namespaces: tuple[str, ...] = ()
    read_namespaces: tuple[str, ...] = ()
    agent: str | None = None
    feature: str | None = None
    product: str | None = None
    organization: str | None = None
    revoked_at: datetime | None = None
    #: Tells work that began before a revocation, and still holds the token as it was then.
    ended: threading.Event = field(default_factory=threading.Event, compare=False, repr=False)

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN

    @property
    def names(self) -> dict[str, str]:
        """By level. A token that has any can use no others."""
        return {level: name for level in LEVELS if (name := getattr(self, level)) is not None}

    def has_role(self, role: Role) -> bool:
        return _RANKS[self.role] >= _RANKS[role]

    def may_act_as(self, user_id: str) -> bool:
        return not self.user_ids or user_id in self.user_ids

    def may_write(self, owner: str) -> bool:
        if self.role is not Role.WRITE:
            return self.is_admin
        if owner.startswith(NAMESPACE_MARK):
            return owner[1:] in self.namespaces
        # The rows of the daemon as a whole have a blank owner.
        return bool(owner) and self.may_act_as(owner)

    def check_in_force(self) -> None:
        if self.ended.is_set():
            raise revoked()

    def check_role(self, role: Role, what: str, field: str | None = None) -> None:
        if not self.has_role(role):
            message = f"{what} needs the role {role}, and this token has {self.role}; ask an admin "
            raise Refusal(Reason.ROLE_TOO_LOW, f"{message}for one made with --role {role}", field)

    def check_user(self, user_id: str) -> None:
        if not self.may_act_as(user_id):
            raise outside(f"acts only as {_listed(self.user_ids)}", "--user", "user_id")

    def check_reads(self, namespace: str, field: str) -> None:
        readable = (SHARED, *self.namespaces, *self.read_namespaces)
        if not self.is_admin and namespace not in readable:
            raise outside(f"reads only the namespaces {_listed(readable)}", "--namespace", field)

    def check_writes(self, owner: str) -> None:
        self.check_role(Role.WRITE, "a change")
        if not self.may_write(owner):
            only = f"only {_listed(self.namespaces)}" if self.namespaces else "no namespace"
            whose = f"the namespace {owner[1:]!r}" if owner[:1] == NAMESPACE_MARK else "another's"
            raise outside(f"writes {only}, and the call would change {whose}", "--namespace")


#: Stands for the socket's caller, and for the daemon at its own work.
UNLIMITED = Token("", "", Role.ADMIN)


def revoked() -> Refusal:
    message = "this token was revoked; ask an admin for a new one (`cofio token create`)"
    return Refusal(Reason.TOKEN_REVOKED, message)


def outside(limit: str, flag: str, field: str | None = None) -> Refusal:
    message = f"this token {limit}; keep to that, or ask an admin for a token with another {flag}"
    return Refusal(Reason.OUTSIDE_TOKEN, message, field)


def _listed(names: tuple[str, ...]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(map(repr, distinct[:8])) + " and others" * (len(distinct) > 8)
