"""A change to any number of tables, which the journal makes atomic."""

import json
from collections.abc import Iterable
from typing import Any

from cofio_daemon.store.tables import TABLES, Row, Table


class Change:
    """Applied as: erase `erased` from every table, then put the rows. Twice is the same as once."""

    def __init__(self) -> None:
        self.erased: set[str] = set()
        self.puts: dict[Table[Any], dict[Any, Any]] = {}

    def __len__(self) -> int:
        return len(self.erased) + sum(map(len, self.puts.values()))

    def put(self, table: Table[Row], row: Row) -> None:
        self.puts.setdefault(table, {})[table.key_of(row)] = row

    def rows(self, table: Table[Row]) -> dict[Any, Row]:
        """The rows to put, by key."""
        return self.puts.get(table, {})

    def erase(self, ids: Iterable[str]) -> None:
        if gone := set(ids):
            self.erased |= gone
            for table, rows in self.puts.items():
                self.puts[table] = {key: row for key, row in rows.items() if row.id not in gone}

    def absorb(self, later: "Change") -> None:
        self.erase(later.erased)
        for table, rows in later.puts.items():
            self.puts.setdefault(table, {}).update(rows)

    def to_json(self) -> bytes:
        """Without the tables that can be spared."""
        durable = ((table, rows) for table, rows in self.puts.items() if table.durable)
        puts = {t.name: [t.to_plain(row) for row in rows.values()] for t, rows in durable}
        return json.dumps({"erase": list(self.erased), "put": puts}, ensure_ascii=False).encode()

    @classmethod
    def from_json(cls, text: bytes) -> "Change":
        entry, change = json.loads(text), cls()
        change.erase(entry["erase"])
        for table in TABLES:
            for plain in entry["put"].get(table.name, ()):
                change.put(table, table.from_plain(plain))
        return change
