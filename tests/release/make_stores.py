"""Writes a home in today's format, its encrypted twin, and what both hold.

Run it once for a new format, as `python -m tests.release.make_stores`. Those of a format that
has been released must stay as they are.
"""

import json
import secrets
import shutil
import tarfile
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from cofio import Kind, Status
from cofio_daemon.store.stamp import FORMAT
from cofio_daemon.store.tables import TABLES
from tests.daemons import ROOT, Daemon, settle
from tests.release.furnishing import WRITTEN_AT, furnish, write_last
from tests.release.reading import READ_AT, STORES, read_all
from tests.store.household import contents
from tests.teams import PLAIN

#: The store keeps a watched folder's path, so it is one that says nothing of this machine.
NOTES = Path("/tmp/cofio-sample-notes")
UNFLUSHING = "tests.release.serve_without_flushing"


def main():
    (target := STORES / f"format-{FORMAT}").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder, ExitStack() as ending:
        daemon, twin = (Daemon(Path(folder, name)) for name in ("plain", "encrypted"))
        for each in (daemon, twin):
            ending.callback(each.kill)
        secret = fill(daemon)

        daemon.set_time(READ_AT - timedelta(minutes=10))
        write_last(daemon.start(UNFLUSHING))
        daemon.set_time(READ_AT)
        # What a kill would leave. Reading comes after, since it may flush.
        pack(daemon, target / "plain.tar.xz")
        expected = read_all(daemon)
        daemon.stop()
        check_is_whole(daemon.home, expected)
        (target / "expected.json").write_text(as_lines(expected), encoding="utf-8")
        (target / "token.txt").write_text(f"{secret}\n")

        shutil.unpack_archive(target / "plain.tar.xz", twin.home, filter="data")
        (key := twin.home / "throwaway.key").touch(0o600)
        key.write_text(secrets.token_hex(32))
        twin.configure(f'{PLAIN}\n[encryption]\nkey_file = "{key.name}"\n')
        twin.set_time(READ_AT)
        pack(twin.start(UNFLUSHING), target / "encrypted.tar.xz")


def fill(daemon):
    daemon.configure(PLAIN)
    daemon.set_time(WRITTEN_AT)
    NOTES.mkdir()
    try:
        secret = furnish(daemon.start(), NOTES)
        with daemon.connect() as client:
            settle(client)
            client.admin.compact()
        daemon.stop()
    finally:
        shutil.rmtree(NOTES)
    return secret


def pack(daemon, archive):
    with daemon.connect() as client:
        assert client.admin.status().pending_writes == 3

    def anonymous(entry):
        if entry.name.startswith(("daemon.", "run")):
            return None
        if entry.isfile():
            data = (daemon.home / entry.name).read_bytes()
            for path in (daemon.home.parent, ROOT, Path.home()):
                assert b"%s/" % bytes(path) not in data, f"{entry.name} holds {path}"
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        entry.mtime = int(WRITTEN_AT.timestamp())
        return entry

    with tarfile.open(archive, "w:xz") as packed:
        for path in sorted(daemon.home.iterdir()):
            packed.add(path, path.name, filter=anonymous)


def check_is_whole(home, expected):
    memories = [record["memory"] for record in expected["memories of ana"]]
    assert not set(Kind) - {memory["kind"] for memory in memories}
    assert not set(Status) - {memory["status"] for memory in memories}
    assert all(expected.values())
    assert [name for name, rows in contents(home).items() if rows] == [t.name for t in TABLES]


def as_lines(expected):
    """JSON with one item a line."""
    parts = (
        f'"{name}": [\n' + ",\n".join(json.dumps(it, ensure_ascii=False) for it in items) + "\n]"
        for name, items in expected.items()
    )
    return "{\n" + ",\n".join(parts) + "\n}\n"


if __name__ == "__main__":
    main()
