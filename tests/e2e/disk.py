"""Looks for a word in all that a daemon has written."""

import lancedb


def holders(daemon, word):
    """The files that hold the word, and, since LanceDB compresses, the versions of its tables."""
    files = [daemon.log, *(path for path in daemon.home.rglob("*") if path.is_file())]
    found = {path.name for path in files if word.encode() in path.read_bytes()}
    database = lancedb.connect(daemon.home / "store" / "lancedb")
    for folder in (daemon.home / "store" / "lancedb").glob("*.lance"):
        table = database.open_table(folder.stem)
        for version in table.list_versions():
            table.checkout(version["version"])
            if word in repr(table.to_arrow().to_pylist()):
                found.add(folder.stem)
    return found


def data_files(daemon):
    """Of the tables that hold texts and what is made from them. A link holds only ids."""
    files = daemon.home.glob("store/lancedb/*.lance/data/*")
    return {path for path in files if "links.lance" not in path.parts}
