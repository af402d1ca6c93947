"""Pages. A token holds the sort key of the last item, so writes between pages disturb nothing."""

import base64
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.limits import MIB

Item = TypeVar("Item")
#: Items are listed in ascending order of this.
Key = tuple[int, str, int]

_DEFAULT_SIZE, _LARGEST_SIZE = 200, 1000
# Clients in other languages take 4 MB a message unless they are told otherwise.
_PAGE_BYTES = 3 * MIB


@dataclass(frozen=True, slots=True)
class Page(Generic[Item]):
    items: list[Item]
    next_token: str


class Paging:
    def __init__(self, size: int, token: str) -> None:
        if size < 0:
            raise invalid("page_size", "must not be negative; leave it out for the default")
        self.size = min(size or _DEFAULT_SIZE, _LARGEST_SIZE)
        self.after = _read_token(token) if token else None

    def page(
        self,
        items: Iterable[Item],
        key: Callable[[Item], Key],
        size_of: Callable[[Item], int] = lambda item: 0,
    ) -> Page[Item]:
        after = self.after
        waiting = sorted((item for item in items if after is None or key(item) > after), key=key)
        taken: list[Item] = []
        room = _PAGE_BYTES
        for item in waiting[: self.size]:
            room -= size_of(item)
            if taken and room < 0:
                break
            taken.append(item)
        return Page(taken, _token(key(taken[-1])) if len(taken) < len(waiting) else "")

    def in_order(
        self, items: Iterable[Item], size_of: Callable[[Item], int] = lambda item: 0
    ) -> Page[Item]:
        """By position, for a list that has no key to sort by."""
        page = self.page(enumerate(items), lambda at: (at[0], "", 0), lambda at: size_of(at[1]))
        return Page([item for _, item in page.items], page.next_token)


def _token(key: Key) -> str:
    return base64.urlsafe_b64encode(json.dumps(key).encode()).decode()


def _read_token(token: str) -> Key:
    parts: Any
    try:
        parts = json.loads(base64.urlsafe_b64decode(token[:4096]))
    except (ValueError, RecursionError):
        parts = None
    match parts:
        case [int(first), str(second), int(third)] if abs(first) < 2**63:
            return first, second, third
    raise invalid("page_token", "is not one that a page gave; start again without it")
