import os
import re
import shutil
from contextlib import closing
from uuid import uuid4

import pytest

import cofio
from cofio_daemon import offline
from tests.cli.conftest import Cli
from tests.crash import killer
from tests.daemons import Daemon, settle, wait_for
from tests.packaging.programs import needs
from tests.store import s3
from tests.store.files import flipped, rows
from tests.store.household import FACT, USER, answer, encrypt, exported, readable, texts

pytestmark = [pytest.mark.long, needs("weed")]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with s3.seaweedfs(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture(autouse=True)
def _variables(server, monkeypatch):
    """With all of them set, no library looks for them on the network."""
    more = {"AWS_REGION": s3.REGION, "AWS_ENDPOINT_URL": server.endpoint}
    for name, value in (s3.CREDENTIALS | more | {"TEST_RENEW_SECONDS": "2"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_SESSION_TOKEN", raising=False)


@pytest.fixture
def proxy(server):
    with closing(s3.Proxy(server)) as proxy:
        yield proxy


@pytest.fixture
def path():
    return uuid4().hex


@pytest.fixture
def other(tmp_path):
    """The daemon of another machine."""
    yield (daemon := Daemon(tmp_path / "other"))
    daemon.kill()


def settings(path, through, bucket=s3.BUCKET):
    s3_table = f"[s3]\nendpoint = '{through.endpoint}'\nregion = '{s3.REGION}'\n"
    return f"store = 's3://{bucket}/{path}'\n{s3_table}"


def warnings(client):
    return " ".join(warning.message for warning in client.admin.status().warnings)


def test_a_home_moves_into_a_bucket_and_a_new_machine_recovers_it(
    furnished, lived_in, other, server, path
):
    for daemon in (lived_in, other):
        daemon.configure(settings(path, server))
    assert exported(killer.start(lived_in, flush_seconds=3600)) == furnished.export
    assert not (lived_in.home / "store/lancedb").exists()

    status, said = other.refusal()
    assert status == 1
    assert f"another Cofio daemon ({lived_in.home} on " in said

    with lived_in.connect(user_id=USER) as client:
        client.add("This was flushed")
        client.admin.compact()
        flushed = exported(lived_in)
        client.add("This never left the journal")
    lived_in.kill()
    assert exported(other.start()) == flushed
    assert answer(other) == FACT
    assert other.stop() == 0

    assert "has writes that may not have reached it (1)" in lived_in.refusal()[1]
    lived_in.configure("")
    assert f"this home's memories are in s3://{s3.BUCKET}/{path}" in lived_in.refusal()[1]


def test_a_home_at_the_same_path_on_a_machine_of_the_same_name_is_refused(
    own_daemon, server, path, tmp_path
):
    own_daemon.configure(settings(path, server))
    own_daemon.start().home.rename(tmp_path / "elsewhere")
    (twin := Daemon(own_daemon.home)).configure(settings(path, server))
    try:
        assert "another Cofio daemon" in twin.refusal()[1]
    finally:
        twin.kill()


def commit_of(table):
    return re.compile(rb"PUT \S+/%s.lance/_versions/\d+.manifest" % table.encode())


def test_an_outage_in_mid_flush_loses_and_doubles_nothing(
    own_daemon, server, proxy, path, tmp_path
):
    own_daemon.configure(settings(path, proxy))
    outages = [
        (re.compile(rb"PUT \S+/memories.lance/data/"), False),
        (commit_of("memories"), True),
        (commit_of("history"), False),
        (re.compile(rb"PUT \S+/LEASE"), True),
    ]
    with own_daemon.start().connect() as client:
        saved = [client.add("The counter is at zero", key="counter").memory.text]
        for number, (request, delivered) in enumerate(outages):
            settle(client)
            proxy.fail_at(request, delivered=delivered)
            saved.append(client.add(f"The counter is at {number}", key="counter").memory.text)
            saved.append(client.add(f"Parcel {number} came", kind="episode").memory.text)
            wait_for(lambda: "flush fails" in warnings(client))
            assert "cannot be reached" in warnings(client)
            assert not re.search(r"doctor|\.rs:", warnings(client))

            saved.append(client.add(f"Letter {number} came", kind="episode").memory.text)
            assert client.search(f"Letter {number}")[0].memory.text == saved[-1]
            with pytest.raises(cofio.Unavailable, match="cannot be reached"):
                client.for_user(f"not-in-ram-{number}").search("parcel")
            proxy.down = False
            wait_for(lambda: not warnings(client))
    assert own_daemon.stop() == 0
    server.download(path, tmp_path / "copy/store")
    stored = rows(tmp_path / "copy", "memories") + rows(tmp_path / "copy", "history")
    assert sorted(row["text"] for row in stored) == sorted(saved)


def test_a_check_and_a_backup_name_an_outage(own_daemon, proxy, path, tmp_path):
    own_daemon.configure(settings(path, proxy))
    with own_daemon.start().connect() as client:
        proxy.down = True
        with pytest.raises(cofio.Unavailable, match="cannot be reached"):
            client.admin.create_backup(tmp_path / "backup.zip")
        (said,) = client.admin.check_store().problems
        assert "cannot be reached" in said and "doctor" not in said
        proxy.down = False
        assert not client.admin.check_store().problems


def test_another_machine_finishes_half_a_flush_and_the_first_stops(
    own_daemon, other, proxy, server
):
    key = encrypt(own_daemon, settings=settings(path := uuid4().hex, proxy))
    other.configure(f"{settings(path, server)}[encryption]\nkey_file = '{key}'")
    with own_daemon.start().connect() as client:
        editor = client.add("My editor is Vim", key="editor")
        settle(client)
        proxy.fail_at(commit_of("history"), delivered=False)
        client.add("My editor is Zed", key="editor")
        wait_for(lambda: proxy.down)
    with other.start().connect() as client:
        assert [v.text for v in client.history(editor)] == ["My editor is Vim", "My editor is Zed"]
        client.forget(editor)
        settle(client)

        proxy.down = False
        assert own_daemon.process.wait(60) == 1
        assert f"stopped, since another Cofio daemon ({other.home} on" in own_daemon.log.read_text()
    assert other.stop() == 0
    assert texts(other.start()) == []


def test_nothing_readable_reaches_the_bucket(furnished, lived_in, other, server, path, tmp_path):
    key = encrypt(lived_in, settings=settings(path, server))
    assert lived_in.start().stop() == 0
    assert readable(server.download(path, tmp_path / "copy")) == set()

    encrypt(other, "wrong-key", settings(path, server))
    assert "was encrypted with another key" in other.refusal()[1]
    other.configure(f"{settings(path, server)}[encryption]\nkey_file = '{key}'")
    assert exported(other.start()) == furnished.export
    assert answer(other) == FACT


def test_a_move_with_a_key_goes_on_after_an_outage(furnished, lived_in, proxy, server, path):
    encrypt(lived_in, settings=settings(path, proxy))
    proxy.fail_at(re.compile(rb"PUT \S+/encrypted/\w+.lance/"), delivered=True)
    assert "cannot be reached" in lived_in.refusal()[1]
    proxy.down = False
    # The files go in no order, and the key's may be the last.
    for found in (objects := server.objects(path)).list("encrypted/key").collect():
        objects.delete(found["path"])
    assert exported(lived_in.start()) == furnished.export


def test_a_damaged_table_stays_where_its_checksums_are_compared(lived_in, server, path):
    file = next(lived_in.home.glob("store/lancedb/memories.lance/data/*"))
    file.write_bytes(flipped(file.read_bytes(), 0))
    lived_in.configure(settings(path, server))
    assert f"{file.name} is not as it was written" in lived_in.refusal()[1]
    assert file.exists()


def test_half_a_flush_is_finished_before_a_new_machine_brings_a_key(
    own_daemon, other, proxy, server, path
):
    own_daemon.configure(settings(path, proxy))
    with own_daemon.start().connect() as client:
        proxy.fail_at(commit_of("memories"), delivered=False)
        client.add(FACT)
        wait_for(lambda: proxy.down)
    own_daemon.kill()
    encrypt(other, settings=settings(path, server))
    assert "start once with the encryption settings that its last" in other.refusal()[1]
    other.configure(settings(path, server))
    assert texts(other.start()) == [FACT]


def test_a_repair_of_an_old_home_brings_back_nothing_that_a_new_one_erased(
    own_daemon, other, proxy, server, path
):
    own_daemon.configure(settings(path, proxy))
    other.configure(settings(path, server))
    with own_daemon.start().connect() as client:
        proxy.fail_at(commit_of("memories"), delivered=False)
        fact = client.add(FACT)
        wait_for(lambda: proxy.down)
        client.add("This write will be torn")
    own_daemon.kill()
    os.truncate(log := own_daemon.home / "store/journal.db-wal", log.stat().st_size - 100)
    with other.start().connect() as client:
        client.forget(fact)
    assert other.stop() == 0

    own_daemon.configure(settings(path, server))
    assert "and 0 of its writes were kept" in offline.repair(own_daemon.home)[0].said
    assert texts(own_daemon.start()) == []


def test_a_backup_goes_into_an_empty_path_and_back_to_disk(furnished, own_daemon, server, path):
    own_daemon.configure(settings(path, server))
    cli, backup = Cli(own_daemon), own_daemon.home.with_name("backup.zip")
    own_daemon.start()
    assert (
        "a restore overwrites none" in cli("backup", "restore", furnished.backup, status=1).stderr
    )
    own_daemon.configure(settings(f"{path}-new", server))
    cli("backup", "restore", furnished.backup)
    assert not (own_daemon.home / "store/lancedb").exists()
    cli("backup", "create", backup)
    own_daemon.configure("")
    cli("backup", "restore", backup)
    assert exported(own_daemon) == furnished.export
    assert rows(own_daemon.home, "memories")


def test_a_home_goes_back_to_a_bucket_that_it_served_before(own_daemon, other, server, path):
    other.configure(settings(f"{path}-other", server))
    with other.start().connect() as client:
        for number in range(4):
            client.add(f"Parcel {number} came", kind="episode")
            client.admin.users()  # Counting them flushes.
    assert other.stop() == 0
    for name, count in [(path, 0), (f"{path}-other", 4), (path, 0)]:
        own_daemon.configure(settings(name, server))
        assert len(texts(own_daemon.start())) == count
        assert own_daemon.stop() == 0


def test_what_is_wrong_with_the_bucket_is_named(lived_in, server, path):
    lived_in.configure(settings(path, server))
    assert "needs AWS_ACCESS_KEY_ID and" in lived_in.refusal(AWS_SECRET_ACCESS_KEY="")[1]
    said = lived_in.refusal(AWS_SECRET_ACCESS_KEY="a-wrong-secret")[1]
    assert "403" in said and "SignatureDoesNotMatch" in said and "<" not in said
    assert "check the network, the bucket and its credentials" in said
    assert "a-wrong-secret" not in said
    lived_in.configure(settings(path, server).replace("http://", ""))
    assert "such as https://s3.example.com" in lived_in.refusal()[1]
    lived_in.configure(settings(path, server))

    tables = shutil.copytree(lived_in.home / "store", lived_in.home / "tables")
    assert lived_in.start().stop() == 0
    objects = server.objects(path)
    for found in objects.list("lancedb/memories.lance/data").collect():
        objects.put(found["path"], b"no table" * 1000)
    with lived_in.start().connect(user_id=USER) as client:
        with pytest.raises(cofio.CofioError, match="restore a backup") as failure:
            client.search("puppy")
        assert failure.value.reason != "BUCKET_UNREACHABLE"
        for found in objects.list("lancedb/links.lance/data").collect():
            objects.delete(found["path"])
        assert "cannot be reached" not in " ".join(client.admin.check_store().problems)
    lived_in.kill()

    shutil.rmtree(lived_in.home / "store")
    tables.rename(lived_in.home / "store")
    assert "each hold a store" in lived_in.refusal()[1]
