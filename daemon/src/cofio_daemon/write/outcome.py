"""What a write did."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from cofio_daemon.domain.memory import Memory


class Outcome(StrEnum):
    CREATED = "created"
    DUPLICATE = "duplicate"
    UPDATED = "updated"
    REINFORCED = "reinforced"
    SUPERSEDED = "superseded"
    CONFLICTED = "conflicted"


class Saved(NamedTuple):
    memory: Memory
    outcome: Outcome | None = None
    redactions: tuple[str, ...] = ()
    replaced: tuple[Memory, ...] = ()
    conflicts: tuple[Memory, ...] = ()


@dataclass(slots=True)
class Result:
    saved: list[Saved] = field(default_factory=list)
    #: Counts and ids, and never a text: it is kept for a day to answer a retry.
    report: dict[str, Any] = field(default_factory=dict)
    #: All done once what was saved can be found by meaning.
    embedded: list[Future[None]] = field(default_factory=list)
    #: It answers a retry, so nothing was done.
    repeated: bool = False
