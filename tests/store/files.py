"""Looks at a store from outside, as another tool would."""

import lancedb


def rows(home, table):
    database = lancedb.connect(home / "store" / "lancedb")
    return database.open_table(table).to_arrow().to_pylist()


def files(folder):
    """Each file's size and time of change."""
    found = {}
    for path in folder.rglob("*"):
        if path.is_file():
            facts = path.stat()
            found[path] = facts.st_size, facts.st_mtime_ns
    return found


def flipped(data, at, bit=0):
    return data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]
