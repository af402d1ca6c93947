"""What reading a file gives: entries to store, and records that are skipped."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple, TypeVar

from cofio_daemon.domain import limits
from cofio_daemon.domain.details import Role
from cofio_daemon.domain.errors import Refusal, invalid

Made = TypeVar("Made")

ROLES = {role.value: role for role in Role} | {
    "developer": Role.SYSTEM,
    "function": Role.TOOL,
    "human": Role.USER,
    "ai": Role.ASSISTANT,
    "model": Role.ASSISTANT,
}


@dataclass(frozen=True, slots=True)
class Options:
    format: str | None = None
    namespace: str | None = None
    from_user: str | None = None
    text_column: str | None = None
    date_order: str | None = None
    learn: bool = False


class Skip(StrEnum):
    ALREADY_STORED = auto()
    INVALID = auto()
    NO_TEXT = auto()
    TOOL_USE = auto()
    NOT_SAID = auto()
    OTHER_BRANCH = auto()
    SUBAGENT = auto()
    OTHER_USER = auto()
    DELETED = auto()
    DO_NOT_REMEMBER = auto()
    CHANGED_HERE = auto()
    WATCHED_FILE = auto()


class Place(NamedTuple):
    line: int
    #: Its place in its list, where the line alone does not find it.
    item: int | None = None
    #: Within a zip archive.
    file: str | None = None


@dataclass(frozen=True, slots=True)
class Problem:
    place: Place
    message: str


@dataclass(frozen=True, slots=True)
class Record:
    """A JSON object, or a row."""

    place: Place
    fields: dict[str, Any]
    #: Tells apart the lists of a file that has several at its top.
    group: int = 0

    def first(self, *names: str) -> Any:
        """The value under the first of these names that has one."""
        return next((v for name in names if (v := self.fields.get(name)) not in (None, "")), None)

    def name(self, *names: str) -> str | None:
        """Like `first`, for a name or an id, which may be written as a number."""
        if (value := self.first(*names)) is None:
            return None
        name = next(name for name in names if self.first(name) is value)
        if type(value) not in (str, int):
            raise invalid(name, "must be text")
        # A conversation's are copied to each of its messages.
        return limits.check_length(name, str(value), limits.PATH_CHARS)


@dataclass(slots=True)
class Entry:
    place: Place
    #: As `add` takes them, but times are as the file has them and metadata is a dict.
    fields: dict[str, Any]
    #: What its source knows it by. Without that, its content tells it from the others.
    origin: tuple[str, ...] = ()
    #: Which of the file's conversations it is in, if that has no id.
    thread: Place | None = None
    user_id: str | None = None
    #: The fields that no draft can set.
    settled: dict[str, Any] = field(default_factory=dict)
    #: It was said in one project, so an import for another, or for none, does not store it again.
    of_one_project: bool = False


Read = Entry | Skip | Problem


def each(
    records: Iterable[Record | Problem], read: Callable[[Record], Iterable[Made]]
) -> Iterator[Made | Problem]:
    """A record that is refused becomes a problem, and the rest go on."""
    for record in records:
        if isinstance(record, Problem):
            yield record
            continue
        try:
            yield from read(record)
        except Refusal as refusal:
            yield Problem(record.place, str(refusal))


def chars_to_read_again(length: int) -> int:
    """What a reader may spend on going back after bad records, so that its time stays linear."""
    return 10 * length + 100_000


def role_named(name: object) -> Role:
    if (role := ROLES.get(name.strip().lower()) if isinstance(name, str) else None) is None:
        raise invalid("role", "must be one of user, assistant, system, developer, tool, function")
    return role
