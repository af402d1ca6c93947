import io
import json
import os
import random
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import grpc
import pytest

import cofio
from cofio.v1 import admin_pb2_grpc, store_pb2
from cofio_daemon import offline
from cofio_daemon.domain.errors import BadBackup
from cofio_daemon.store.backups import open_backup
from cofio_daemon.store.cipher import Cipher
from cofio_daemon.store.tables import HISTORY, MEMORIES, TABLES
from tests.daemons import wait_for
from tests.store.files import files, flipped
from tests.store.household import FACT, USER, answer, contents, exported, texts

#: Enough to take every thread that the daemon has for long calls.
COMPACTIONS = 6


def rows_in(path, tables=TABLES):
    with open_backup(path, Cipher()) as backup:
        return [[row for rows in backup.batches(t) for row in rows.to_pylist()] for t in tables]


def test_every_kind_of_row_comes_back_in_a_new_home(furnished, own_daemon, own_cli):
    assert "Restored" in own_cli("backup", "restore", furnished.backup).stdout
    assert exported(own_daemon) == furnished.export
    assert answer(own_daemon) == FACT
    own_cli("stop")
    before = contents(furnished.home)
    assert [name for name, rows in before.items() if not rows] == []
    assert contents(own_daemon.home) == before
    assert furnished.backup.stat().st_mode & 0o777 == 0o600


@pytest.mark.long
def test_a_restore_keeps_the_store_that_it_replaces(furnished, lived_in, own_cli):
    with lived_in.start().connect(user_id=USER) as client:
        client.add("Saved after the backup")
        revision, pid = client.admin.status().revision, client.admin.status().pid
    # The daemon comes back in the same process.
    said = own_cli("backup", "restore", furnished.backup).stdout
    (replaced,) = lived_in.home.glob("store.replaced-*")
    assert str(replaced) in said
    assert exported(lived_in) == furnished.export
    with lived_in.connect(user_id=USER) as client:
        assert client.admin.status().pid == pid
        with pytest.raises(cofio.InvalidInput, match="too old"):
            list(client.events(after_revision=revision, follow=False))

    own_cli("stop")
    shutil.rmtree(lived_in.home / "store")
    replaced.rename(lived_in.home / "store")
    assert "Saved after the backup" in texts(lived_in.start(), user_id=USER)


@pytest.mark.long
def test_a_backup_stands_at_one_revision_while_clients_write(own_daemon, tmp_path):
    done, answered = threading.Event(), []

    def write(user):
        with own_daemon.connect(user_id=user) as client:
            for number in count():
                client.add(f"The counter is at {number}", key="counter")
                client.forget(client.add(f"Parcel {number} came", kind="episode"))
                answered.append(number)
                if done.is_set():
                    return

    users, reports = ["ana", "bo", "cy"], {}
    with own_daemon.start().connect() as admin, ThreadPoolExecutor(3) as pool:
        runs = [pool.submit(write, user) for user in users]
        for number in range(5):
            answered.clear()
            wait_for(lambda: len(answered) > 5)
            acknowledged = admin.admin.status().revision
            reports[path] = admin.admin.create_backup(path := tmp_path / f"{number}.zip")
            assert reports[path].revision >= acknowledged
            admin.admin.compact()
        done.set()
        for run in runs:
            run.result()
        events = [
            e for u in users for e in admin.for_user(u).events(after_revision=0, follow=False)
        ]

    for path, report in reports.items():
        versions = {}
        for event in (event for event in events if event.revision <= report.revision):
            versions[event.memory_id] = versions.get(event.memory_id, 0) + 1
            if event.type == "forgotten":
                del versions[event.memory_id]
        current, earlier = rows_in(path, (MEMORIES, HISTORY))
        assert sorted((row["id"], row["version"]) for row in current + earlier) == sorted(
            (memory_id, n + 1) for memory_id, last in versions.items() for n in range(last)
        )


def test_a_changed_byte_is_refused_unless_it_changes_no_row(furnished, tmp_path):
    whole, rows, refused = furnished.backup.read_bytes(), rows_in(furnished.backup), 0
    chance, path = random.Random(1), tmp_path / "changed.zip"
    # The zip's own directory is at its end.
    for at in [*chance.sample(range(len(whole)), 100), *range(len(whole) - 200, len(whole))]:
        path.write_bytes(flipped(whole, at, chance.randrange(8)))
        try:
            assert rows_in(path) == rows
        except BadBackup as refusal:
            assert f"{path} is damaged" in str(refusal)
            refused += 1
    assert refused > 100


@pytest.mark.long
def test_a_damaged_ledger_is_named(own_daemon, tmp_path):
    (own_daemon.start().home / "hook.db").write_bytes(b"no database" * 500)
    with own_daemon.connect() as client, pytest.raises(cofio.CofioError, match=r"hook\.db cannot"):
        client.admin.create_backup(tmp_path / "backup.zip")


@pytest.mark.parametrize("kept", [0, 0.5, 0.999])
def test_a_cut_backup_is_refused(furnished, tmp_path, kept):
    whole = furnished.backup.read_bytes()
    (cut := tmp_path / "cut.zip").write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(offline.Failed, match="its end is missing"):
        offline.verify(tmp_path, cut, None)


def rewritten(backup, path, name, change):
    """A sound zip, in which only Cofio's own checks can find fault."""
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(path, "w") as new:
        for part in old.namelist():
            new.writestr(part, change(old.read(part)) if part == name else old.read(part))
    return path


def with_fields(**fields):
    return lambda manifest: json.dumps(json.loads(manifest) | fields)


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("manifest.json", with_fields(format=2), "has format 2, written by a newer Cofio"),
        ("manifest.json", with_fields(parts={}), "manifest.json is not as it was written"),
        ("manifest.json", lambda _: b"[]", "manifest.json is not one of Cofio's"),
        ("links/000000.arrows", lambda data: data[:-1], "000000.arrows is not as it was written"),
    ],
)
def test_a_backup_that_is_not_as_it_was_written_is_refused(furnished, tmp_path, name, change, said):
    with pytest.raises(offline.Failed, match=said):
        offline.verify(
            tmp_path, rewritten(furnished.backup, tmp_path / "a.zip", name, change), None
        )


def test_a_restore_that_fails_at_the_last_table_changes_nothing(furnished, lived_in, own_cli):
    bad = lived_in.home.with_name("bad.zip")
    rewritten(furnished.backup, bad, "recalls/000000.arrows", lambda data: flipped(data, 99))
    before = files(lived_in.home / "store")
    assert "Nothing was changed" in own_cli("backup", "restore", bad, status=1).stderr
    assert [path.name for path in lived_in.home.glob("store*")] == ["store"]
    assert files(lived_in.home / "store") == before


@pytest.mark.long
def test_a_start_removes_what_a_killed_restore_left(lived_in):
    shutil.copytree(lived_in.home / "store", lived_in.home / "store.restoring")
    lived_in.start()
    assert [path.name for path in lived_in.home.glob("store*")] == ["store"]


@pytest.mark.long
@pytest.mark.parametrize("ending", ["cancelled", "finished"])
def test_compactions_wait_for_a_backup_and_no_longer(own_daemon, ending):
    with (
        own_daemon.start().connect() as client,
        # With a fixed window, what the client does not read stays with the daemon.
        grpc.insecure_channel(own_daemon.address, [("grpc.http2.bdp_probe", 0)]) as channel,
        ThreadPoolExecutor(COMPACTIONS) as pool,
    ):
        client.add_many(
            {"text": "A scan", "kind": "episode", "metadata": {"data": os.urandom(30_000).hex()}}
            for _ in range(300)
        )
        stream = admin_pb2_grpc.AdminServiceStub(channel).CreateBackup(
            store_pb2.CreateBackupRequest(), timeout=60
        )
        data = next(stream).data
        compactions = [pool.submit(client.admin.compact) for _ in range(COMPACTIONS)]
        client.add("Writes go on meanwhile")
        with pytest.raises(TimeoutError):
            compactions[0].result(2)
        if ending == "cancelled":
            stream.cancel()
        else:
            data += b"".join(response.data for response in stream)
            assert zipfile.ZipFile(io.BytesIO(data)).testzip() is None
        assert all(compaction.result(60).bytes_after for compaction in compactions)


def test_a_name_that_ends_as_a_folders_makes_no_file(own_cli, tmp_path):
    assert "names a folder" in own_cli("backup", "create", f"{tmp_path}/new/", status=2).stderr
    assert not (tmp_path / "new").exists()
