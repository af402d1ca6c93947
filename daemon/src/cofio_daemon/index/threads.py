"""Which message came before and after which, in each session."""

from collections.abc import Iterator

import numpy as np

from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.arrays import Codes, Growing
from cofio_daemon.store.columnar import Columns

NONE = -1


class Threads:
    def __init__(self) -> None:
        self.before = Growing(np.intp)
        self.after = Growing(np.intp)
        #: A code for each message's session; NONE for any other row.
        self.session = Growing(np.intp)
        self._codes = Codes[str]()
        self._last: dict[int, int] = {}

    def load(self, stored: Columns[Memory]) -> None:
        self.reserve(len(stored))
        alike, values = stored.alike("kind", "session_id")
        codes = [
            self._codes[session] if kind == "message" and session is not None else NONE
            for kind, session in values
        ]
        session = self.session.values
        session[:] = np.take(codes, alike)
        rows = np.flatnonzero(session != NONE)
        rows = rows[np.argsort(session[rows], kind="stable")]
        joined = session[rows[:-1]] == session[rows[1:]]
        self.after.values[rows[:-1][joined]] = rows[1:][joined]
        self.before.values[rows[1:][joined]] = rows[:-1][joined]
        last = rows[self.after.values[rows] == NONE]
        self._last = dict(zip(session[last].tolist(), last.tolist(), strict=True))

    def reserve(self, rows: int) -> None:
        for column in (self.before, self.after, self.session):
            column.pad(rows, NONE)

    @property
    def any(self) -> bool:
        return bool(self._last)

    def backwards(self, session_id: str) -> Iterator[int]:
        row = self._last.get(self._codes.get(session_id, NONE), NONE)
        while row != NONE:
            yield row
            row = int(self.before.values[row])

    def insert(self, row: int, session_id: str, behind: int = NONE) -> None:
        """Puts a message behind another of its session, or else at the session's end."""
        code = self.session.values[row] = self._codes[session_id]
        if behind == NONE or self.session.values[behind] != code:
            behind = self._last.get(code, NONE)
        following = NONE if behind == NONE else int(self.after.values[behind])
        self._join(code, behind, row)
        self._join(code, row, following)

    def remove(self, row: int) -> None:
        if (code := int(self.session.values[row])) != NONE:
            self._join(code, int(self.before.values[row]), int(self.after.values[row]))
            self.before.values[row] = self.after.values[row] = self.session.values[row] = NONE

    def _join(self, code: int, first: int, second: int) -> None:
        if first != NONE:
            self.after.values[first] = second
        if second != NONE:
            self.before.values[second] = first
        else:
            self._last[code] = first
