"""A damaged store recovers or is refused. It never loses an acknowledged write in silence."""

import os
import shutil

import pytest

import cofio
from tests.crash import killer
from tests.daemons import Daemon, wait_for
from tests.store.files import files, flipped
from tests.store.household import texts

FLUSHED = ["The first note", "The second note"]
IN_JOURNAL = ["The third note", "The fourth note"]


@pytest.fixture(scope="module")
def _crashed_home(tmp_path_factory):
    daemon = Daemon(tmp_path_factory.mktemp("crashed") / "home")
    try:
        with killer.start(daemon, flush_seconds=3600).connect() as client:
            for text in FLUSHED:
                client.add(text)
                client.admin.users()  # Counting them flushes.
            for text in IN_JOURNAL:
                client.add(text)
            assert client.admin.status().pending_writes == len(IN_JOURNAL)
    finally:
        daemon.kill()
    return daemon.home


@pytest.fixture
def store(_crashed_home, own_daemon):
    """The store of `own_daemon`, as a crash left it."""
    return shutil.copytree(_crashed_home / "store", own_daemon.home / "store")


def repair(cli):
    return cli("doctor", "--repair").stdout


def newest_manifest(store, table):
    return min((store / "lancedb" / f"{table}.lance" / "_versions").glob("*.manifest"))


def test_what_a_power_cut_tears_is_set_aside(own_daemon, store):
    # A commit under way, whose rows are still in the journal.
    newest = newest_manifest(store, "memories")
    newest.with_stem(str(int(newest.stem) - 1)).touch()
    # Vectors can be made again, so even a commit that was complete is spared.
    os.truncate(vectors := newest_manifest(store, "vectors"), vectors.stat().st_size // 2)
    with (store / "journal.db-wal").open("ab") as journal:
        journal.write(b"half a frame" * 200)

    assert texts(own_daemon.start()) == FLUSHED + IN_JOURNAL
    with own_daemon.connect() as client:
        assert [warning.code for warning in client.admin.status().warnings] == ["store_repaired"]
        client.admin.compact()
    assert len(files(store / "damaged")) == 2


@pytest.mark.long
def test_an_empty_manifest_of_acknowledged_writes_is_refused(own_daemon, own_cli, store):
    os.truncate(newest_manifest(store, "memories"), 0)
    status, said = own_daemon.refusal()
    assert status == 1
    assert "memories.lance is damaged: it lacks writes that were acknowledged" in said

    assert "run `cofio doctor --repair`" in said
    assert "The table memories keeps 1 of 1 rows, and its last changes are lost" in repair(own_cli)
    assert texts(own_daemon) == FLUSHED[:1] + IN_JOURNAL


@pytest.mark.long
def test_a_journal_torn_within_an_acknowledged_write_is_refused(own_daemon, own_cli, store):
    os.truncate(journal := store / "journal.db-wal", journal.stat().st_size - 100)
    torn = journal.read_bytes()
    status, said = own_daemon.refusal()
    assert status == 1
    assert "journal.db is damaged: it lacks writes that were acknowledged" in said

    assert "run `cofio doctor --repair`" in said
    assert "Others of its last second may be lost" in repair(own_cli)
    assert torn in [path.read_bytes() for path in store.glob("damaged/*/journal.db-wal")]
    assert texts(own_daemon) == FLUSHED + IN_JOURNAL[:1]


def test_a_stream_cannot_resume_across_a_lost_journal(own_daemon, store):
    for path in [*store.glob("journal.db*"), store / "marks" / "acknowledged"]:
        path.unlink()
    assert texts(own_daemon.start()) == FLUSHED
    with own_daemon.connect() as client, pytest.raises(cofio.InvalidInput, match="too old"):
        list(client.events(after_revision=1, follow=False))


def test_a_newer_format_is_refused_untouched(own_daemon, store):
    (store / "FORMAT").write_text("2\n")
    before = files(store)
    status, said = own_daemon.refusal()
    assert status == 1
    assert "has format 2, written by a newer Cofio" in said
    assert files(store) == before


def test_status_warns_of_a_changed_byte_until_it_is_put_back(lived_in):
    file = next(lived_in.home.glob("store/lancedb/memories.lance/data/*"))
    file.write_bytes(flipped(sound := file.read_bytes(), 0))
    with lived_in.start().connect() as client:
        # The owner of a watched folder is loaded unasked.
        wait_for(lambda: "were not embedded: STORE_DAMAGED" in lived_in.log.read_text())
        said = {warning.code: warning.message for warning in client.admin.status().warnings}
        assert "memories.lance is damaged" in said["store_damaged"]
        file.write_bytes(sound)
        assert not client.admin.check_store().problems
        assert "store_damaged" not in [warning.code for warning in client.admin.status().warnings]
    assert "Nothing caught this" not in lived_in.log.read_text()
