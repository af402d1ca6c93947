"""The ids of imported memories. They follow from the file, so a second import finds the first's."""

import hashlib
import json
import re
import threading
import weakref

from cofio_daemon.store.store import Store

_ID = re.compile("[0-9a-f]{20}")


def digest(*parts: object) -> str:
    """In the shape of a memory's id."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=10).hexdigest()


def as_id(name: str) -> str:
    return name if _ID.fullmatch(name) else digest(name)


class _Owners(dict[str, str]):
    """By id: who has it, or is about to."""


class Ids:
    """Rows are keyed and erased by id across all owners, so no two owners may share one."""

    def __init__(self, owner: str, owners: dict[str, str]) -> None:
        self._owner = owner
        self._owners = owners

    def claim(self, wanted: str) -> str:
        """That id if it is free or the owner's, and else one that follows from it."""
        while True:
            instead = digest(self._owner, wanted)
            moved = self._owners.get(instead) == self._owner != self._owners.get(wanted)
            fit = not moved and _ID.fullmatch(wanted)
            if fit and self._owners.setdefault(wanted, self._owner) == self._owner:
                return wanted
            wanted = instead


class Registry:
    """Imports that run at the same time share their claims. The last to end lets them go."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._shared = weakref.ref(_Owners())

    def ids_for(self, owner: str) -> Ids:
        with self._lock:
            if (owners := self._shared()) is None:
                self._shared = weakref.ref(owners := _Owners())
            owners.update(self._store.owners_by_id())
        return Ids(owner, owners)
