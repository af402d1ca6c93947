"""SWEEP_SEED picks other bytes to change."""

import os
import random
import shutil

import pytest

from cofio_daemon import offline
from cofio_daemon.domain.errors import CannotStart, Refusal
from cofio_daemon.store.checking import check_store
from cofio_daemon.store.tables import TABLES
from tests.crash import killer
from tests.daemons import Daemon
from tests.store import household
from tests.store.files import files, flipped, rows
from tests.store.household import FACT, PRIVATE, USER, answer, contents, encrypt, exported, readable

UNFLUSHED = "This zorvex note waits in the journal"


def warnings(daemon):
    with daemon.connect() as client:
        return {warning.code: warning.message for warning in client.admin.status().warnings}


@pytest.fixture(scope="module")
def vectors(furnished):
    found = rows(furnished.home, "vectors")
    return [bytes(n % 256 for n in row["vector"][:24]) for row in found] + [
        row["token_bits"][:24] for row in found if row["token_bits"]
    ]


@pytest.fixture
def sealed(lived_in):
    lived_in.key = encrypt(lived_in)
    contents(lived_in.home)
    return lived_in


def test_without_a_key_the_search_for_readable_words_finds_each(furnished, vectors, tmp_path):
    """Or finding none would show nothing."""
    words = {word.lower().encode() for word in PRIVATE}
    found = {word for _, word in readable(furnished.home, *vectors)}
    assert found > words
    shutil.copy(furnished.backup, tmp_path)
    assert {word for _, word in readable(tmp_path)} == words


@pytest.mark.long
def test_no_file_of_a_new_encrypted_home_is_readable(own_daemon, vectors, tmp_path):
    own_daemon.configure("[encryption]\nkey_env = 'STORE_KEY'")
    household.furnish(own_daemon.start(STORE_KEY="k" * 32), tmp_path)
    with own_daemon.connect(user_id=USER) as client:
        assert client.admin.create_backup(own_daemon.home / "backup.zip").encrypted
        client.add(UNFLUSHED, request_id="zorvex")
    own_daemon.kill()
    assert readable(own_daemon.home, *vectors) == set()
    assert UNFLUSHED in household.texts(own_daemon.start(STORE_KEY="k" * 32), user_id=USER)
    assert answer(own_daemon) == FACT


def test_switching_it_on_keeps_every_row_and_leaves_none_readable(furnished, sealed, vectors):
    assert readable(sealed.home, *vectors) == set()
    assert contents(sealed.home) == contents(furnished.home)
    assert exported(sealed.start()) == furnished.export
    assert answer(sealed) == FACT
    assert warnings(sealed) == {}


@pytest.mark.long
def test_a_switch_that_is_killed_at_each_step_is_finished_by_the_next_start(lived_in, vectors):
    with killer.start(lived_in, flush_seconds=3600).connect(user_id=USER) as client:
        saved = client.add(UNFLUSHED, request_id="once")
        before, events = exported(lived_in), list(client.events(after_revision=0, follow=False))
    lived_in.kill()
    encrypt(lived_in)
    trap = killer.Trap(lived_in.home)
    for point in ("in encryption", "tables sealed", "key recorded", "journal sealed"):
        trap.set(point)
        killer.spawn(lived_in, flush_seconds=3600)
        trap.assert_killed(lived_in, point)

    with killer.start(lived_in, flush_seconds=3600).connect(user_id=USER) as client:
        assert readable(lived_in.home, *vectors) == set()
        assert client.add(UNFLUSHED, request_id="once").outcome == saved.outcome
        assert list(client.events(after_revision=0, follow=False)) == events
    assert exported(lived_in) == before


@pytest.mark.long
def test_status_warns_of_a_key_that_others_can_read_and_of_readable_copies(lived_in):
    (kept := lived_in.home / "store/damaged/earlier").mkdir(parents=True)
    (kept / "journal.db").write_text(FACT)
    (key := encrypt(lived_in)).chmod(0o644)
    said = warnings(lived_in.start())
    assert f"chmod 600 {key}" in said["key_exposed"]
    ((copy, _),) = readable(lived_in.home)
    assert f"{copy.parent.parent} is not encrypted" in said["readable_copy"]


@pytest.mark.parametrize("key_file_lost", [False, True])
def test_a_wrong_or_missing_key_is_refused_and_touches_nothing(furnished, sealed, key_file_lost):
    home, right = sealed.home, (sealed.home / "cofio.toml").read_text()
    if key_file_lost:
        shutil.rmtree(home / "store/encrypted/key")
    before = files(home / "store")
    encrypt(sealed, "other-key")
    for said in ("was encrypted with another key", "is encrypted, and the settings name no key"):
        with pytest.raises(CannotStart, match=said):
            contents(home)
        with pytest.raises(offline.Failed, match=said):
            offline.repair(home)
        sealed.configure("")
    assert files(home / "store") == before
    sealed.configure(right)
    assert offline.repair(home) == []
    assert contents(home) == contents(furnished.home)


@pytest.mark.long
def test_a_changed_byte_is_a_clear_error_that_damages_nothing(sealed, tmp_path):
    with killer.start(sealed, flush_seconds=3600).connect(user_id=USER) as client:
        for number in range(3):
            client.add(f"{UNFLUSHED} ({number})", kind="episode")
    sealed.kill()
    store, chance = sealed.home / "store", random.Random(os.environ.get("SWEEP_SEED", "1"))
    sound = shutil.copytree(store, tmp_path / "sound")
    durable = [table.name for table in TABLES if table.durable]

    def read():
        with household.opened(sealed.home) as opened:
            for problem in check_store(opened)[1]:
                raise CannotStart(problem)
        return list(map(contents(sealed.home).get, durable))

    whole, refused = read(), 0
    patterns = "*/memories.lance/**/*", "*/vectors.lance/**/*", "FORMAT", "marks/flushed"
    paths = [path for pattern in patterns for path in sound.glob(pattern) if path.is_file()]
    for path in sorted(paths) * 3 + [sound / "journal.db"] * 12:
        shutil.rmtree(store)
        changed, data = shutil.copytree(sound, store) / path.relative_to(sound), path.read_bytes()
        at = chance.choice([at for at, byte in enumerate(data) if byte])
        changed.write_bytes(flipped(data, at, chance.randrange(8)))
        try:
            assert read() == whole, f"byte {at} of {changed}"
        except (CannotStart, Refusal) as refusal:
            assert str(store) in str(refusal)
            refused += 1
            if changed.name != "journal.db" and changed.exists():
                changed.write_bytes(data)
                assert read() == whole, f"byte {at} of {changed}, put back"
    assert refused > 10


@pytest.mark.long
@pytest.mark.parametrize("new_key", ["new-key", None])
def test_a_backup_carries_the_store_to_another_key_or_none(furnished, sealed, own_cli, new_key):
    with sealed.start().connect() as client:
        client.admin.create_backup(backup := sealed.home.with_name("backup.zip"))
    encrypt(sealed, new_key) if new_key else sealed.configure("")
    assert "name that key with --key-file" in own_cli("backup", "restore", backup, status=1).stderr
    said = own_cli("backup", "restore", backup, "--key-file", sealed.key).stdout
    assert ("is now not encrypted" in said) == (new_key is None)
    assert exported(sealed) == furnished.export
    assert answer(sealed) == FACT
    assert bool(readable(sealed.home / "store")) == (new_key is None)
    own_cli("stop")
    if new_key:
        encrypt(sealed, "third-key").write_bytes(sealed.key.read_bytes())
        status, said = Daemon(sealed.home).refusal()
        assert (status, "was encrypted with another key" in said) == (1, True)
