"""Writes samples of today's formats: a plain home, its encrypted twin, their backups, an export.

Run it for a new format, as `python -m tests.release.make_stores`. It keeps the samples that there
are, since those of a release must stay as they are. `--rewrite` replaces them.
"""

import json
import secrets
import shutil
import sys
import tarfile
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from cofio import Kind, Status
from cofio_daemon.store.stamp import FORMAT
from cofio_daemon.store.tables import TABLES
from cofio_daemon.transfer.lines import VERSION
from tests.daemons import ROOT, Daemon, settle
from tests.release.furnishing import WRITTEN_AT, furnish, write_last
from tests.release.reading import EXPORTS, KEY_FILE, READ_AT, STORES, read_all
from tests.store.household import contents
from tests.teams import PLAIN

#: The store keeps a watched folder's path, so it is one that says nothing of this machine.
NOTES = Path("/tmp/cofio-sample-notes")
UNFLUSHING = "tests.release.serve_without_flushing"


def main():
    with TemporaryDirectory() as folder:
        (stores := Path(folder, "stores")).mkdir()
        make(Path(folder), stores, export := Path(folder, "export"))
        for sample in (export, *stores.iterdir()):
            check_is_anonymous(sample, folder)
        for copy, made, target in (
            (shutil.copyfile, export, EXPORTS / f"version-{VERSION}.jsonl"),
            (partial(shutil.copytree, dirs_exist_ok=True), stores, STORES / f"format-{FORMAT}"),
        ):
            if "--rewrite" in sys.argv or not target.exists():
                copy(made, target)
                print(f"Wrote {target}")


def make(folder, target, export):
    with ExitStack() as ending:
        daemon, twin = (Daemon(folder / name) for name in ("plain", "encrypted"))
        for each in (daemon, twin):
            ending.callback(each.kill)
        secret = fill(daemon)

        daemon.set_time(READ_AT - timedelta(minutes=10))
        write_last(daemon.start(UNFLUSHING))
        daemon.set_time(READ_AT)
        # What a kill would leave. Reading comes after, since it may flush.
        pack(daemon, target)
        expected = read_all(daemon)
        with daemon.connect(user_id="ana", see_all=True) as ana:
            ana.export_file(export)
        daemon.stop()
        check_is_whole(daemon.home, expected)
        (target / "expected.json").write_text(as_lines(expected), encoding="utf-8")
        (target / "token.txt").write_text(f"{secret}\n")

        shutil.unpack_archive(target / "plain.tar.xz", twin.home, filter="data")
        (key := twin.home / KEY_FILE).touch(0o600)
        key.write_text(secrets.token_hex(32))
        twin.configure(f'{PLAIN}\n[encryption]\nkey_file = "{KEY_FILE}"\n')
        twin.set_time(READ_AT)
        pack(twin.start(UNFLUSHING), target)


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


def pack(daemon, target):
    """The home, and then its backup."""

    def anonymous(entry):
        if entry.name.startswith(("daemon.", "run")):
            return None
        if entry.isfile():
            check_is_anonymous(daemon.home / entry.name, daemon.home.parent)
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        entry.mtime = int(WRITTEN_AT.timestamp())
        return entry

    with daemon.connect() as client:
        assert client.admin.status().pending_writes == 3
        with tarfile.open(target / f"{daemon.home.name}.tar.xz", "w:xz") as packed:
            for path in sorted(daemon.home.iterdir()):
                packed.add(path, path.name, filter=anonymous)
        client.admin.create_backup(target / f"{daemon.home.name}-backup.zip")


def check_is_anonymous(file, folder):
    for path in (folder, ROOT, Path.home()):
        assert f"{path}/".encode() not in file.read_bytes(), f"{file.name} holds {path}"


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
