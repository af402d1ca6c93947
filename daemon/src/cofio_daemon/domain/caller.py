"""Who is calling, and what they may see."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, tzinfo
from typing import Any

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.memory import NAMESPACE_MARK, Memory, Reach, Visibility
from cofio_daemon.domain.tokens import LEVELS, SHARED, UNLIMITED, Token, outside

DEFAULT_USER = "default"
DEFAULT_NAMESPACES = (SHARED,)


@dataclass(frozen=True, slots=True)
class Caller:
    timezone: tzinfo
    user_id: str = DEFAULT_USER
    project: str | None = None
    agent: str | None = None
    feature: str | None = None
    product: str | None = None
    organization: str | None = None
    namespaces: tuple[str, ...] = DEFAULT_NAMESPACES
    see_all: bool = False
    #: No caller can be made whose user or namespaces lie outside it.
    token: Token = field(default=UNLIMITED, repr=False)

    def __post_init__(self) -> None:
        if limits.check_name("user_id", self.user_id).startswith(NAMESPACE_MARK):
            raise invalid("user_id", f"must not start with '{NAMESPACE_MARK}'; choose another id")
        self.token.check_user(self.user_id)
        for place in ("project", *LEVELS):
            if (name := getattr(self, place)) is not None:
                limits.check_name(place, name, limits.KEY_CHARS)
        limits.check_count("namespaces", self.namespaces, limits.NAMESPACES)
        for namespace in self.namespaces:
            self.token.check_reads(limits.check_name("namespaces", namespace), "namespaces")

    @classmethod
    def bearing(cls, token: Token, timezone: tzinfo, **claimed: Any) -> "Caller":
        """The caller that a request describes, with what its token says of them."""
        if len(token.user_ids) == 1 and claimed.get("user_id", DEFAULT_USER) == DEFAULT_USER:
            claimed["user_id"] = token.user_ids[0]
        if names := token.names:
            for level in LEVELS:
                if claimed.get(level) not in (None, names.get(level)):
                    only = ", ".join(f"{each}={name!r}" for each, name in names.items())
                    raise outside(f"has only the names {only}", f"--{level}", level)
            claimed |= {**names, "see_all": False}
        return cls(timezone, token=token, **claimed)

    @classmethod
    def on_behalf_of(cls, owner: str) -> "Caller":
        """The daemon itself, at work on one owner's memories."""
        if owner.startswith(NAMESPACE_MARK):
            return cls(UTC, namespaces=(owner[1:],), see_all=True)
        return cls(UTC, owner, namespaces=(), see_all=True)

    @classmethod
    def within(cls, memory: Memory) -> "Caller":
        """One who sees this memory, and of the private ones only those with its audience."""
        return replace(cls.on_behalf_of(memory.owner), see_all=False).narrowed_to(memory)

    def narrowed_to(self, memory: Memory) -> "Caller":
        names: dict[str, Any] = {"project": memory.project or self.project}
        if memory.audience is not None:
            names[memory.visibility.value] = memory.audience
        return replace(self, **names)

    @property
    def owners(self) -> list[str]:
        """Whose memories this caller reads, their own first."""
        return [self.user_id, *(NAMESPACE_MARK + name for name in dict.fromkeys(self.namespaces))]

    @property
    def leaves_traces(self) -> bool:
        """Whether its recalls are counted and logged. Counts spare a memory from decay."""
        return self.token.may_write(self.user_id)

    def owner_for(self, namespace: str | None) -> str:
        if namespace is None:
            return self.user_id
        self.token.check_reads(limits.check_name("namespace", namespace), "namespace")
        return NAMESPACE_MARK + namespace

    def name_at(self, level: Visibility) -> str | None:
        return None if level is Visibility.ALL else getattr(self, level.value)

    def reads_project(self, project: str | None) -> bool:
        return self.project is None or project is None or project == self.project

    def sees(self, reach: Reach) -> bool:
        if not self.reads_project(reach.project):
            return False
        return self.see_all or self.name_at(reach.visibility) == reach.audience

    def may_reach(self, memory: Memory) -> bool:
        """Whether its token's names allow for the memory's audience."""
        return not self.token.names or self.name_at(memory.visibility) == memory.audience

    def nearest_first(self, memories: Iterable[Memory]) -> list[Memory]:
        """Those that it sees: its own before a namespace's, and its project's before others."""
        return sorted(
            (memory for memory in memories if self.sees(memory.reach)),
            key=lambda m: (
                m.owner == self.user_id,
                m.project == self.project,
                m.audience is not None,
                m.occurred_at,
            ),
            reverse=True,
        )
