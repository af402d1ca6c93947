"""A change to a whole store that stops at a bad moment is finished or dropped, and costs no row."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from cofio_daemon import offline
from cofio_daemon.domain.clock import system_clock
from cofio_daemon.domain.errors import CannotStart, Refusal
from cofio_daemon.domain.health import Health
from cofio_daemon.store import repairing
from cofio_daemon.store.place import Disk
from cofio_daemon.store.restoring import swap_in
from tests.store.household import contents, encrypt


class Stopped(BaseException):
    """No handler of the store's takes it."""


@contextmanager
def stopping_at(owner, name, when=lambda *args: True):
    method = getattr(owner, name)

    def stop(*args):
        if when(*args):
            raise Stopped
        return method(*args)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Stopped):
        patch.setattr(owner, name, stop)
        yield


def test_a_key_that_was_half_recorded_is_still_the_right_one(furnished, lived_in):
    encrypt(lived_in)
    with stopping_at(Path, "replace", lambda _, target: Path(target).parent.name == "key"):
        contents(lived_in.home)
    assert contents(lived_in.home) == contents(furnished.home)


def test_a_table_that_is_lost_right_after_the_switch_is_not_begun_again(lived_in):
    encrypt(lived_in)
    contents(lived_in.home)
    (manifest,) = lived_in.home.glob("store/encrypted/memories.lance/_versions/*.manifest")
    os.truncate(manifest, 0)
    with pytest.raises(Refusal, match=r"memories\.lance is damaged: it lacks writes"):
        contents(lived_in.home)


def test_no_key_is_switched_on_over_a_damaged_journal(lived_in):
    """A repair could no longer read its entries, and would set a readable copy aside unnoticed."""
    (lived_in.home / "store/journal.db").write_bytes(b"no database" * 500)
    encrypt(lived_in)
    with pytest.raises(Refusal, match=r"journal\.db is damaged"):
        contents(lived_in.home)
    assert not (lived_in.home / "store/encrypted").exists()


@pytest.mark.long
@pytest.mark.parametrize(
    "step",
    [
        (Disk, "write", lambda disk, name, _: disk.folder.name == "store" and ".lance/" in name),
        (repairing, "_drop_leftovers"),
    ],
)
def test_a_repair_that_stopped_is_asked_for_and_finished(furnished, lived_in, step):
    sums = lived_in.home / "store/lancedb/memories.lance/checksums.json"
    sums.write_text(sums.read_text().replace(": ", ": 1"))
    with stopping_at(*step):
        offline.repair(lived_in.home)
    with pytest.raises(CannotStart, match="run `cofio doctor --repair` again"):
        contents(lived_in.home)
    assert offline.repair(lived_in.home)
    after, before = contents(lived_in.home), contents(furnished.home)
    # Watched files are marked to be read again.
    assert after.pop("files").keys() == before.pop("files").keys()
    assert after == before


def test_the_copies_of_a_killed_repair_go_at_the_next_start(lived_in):
    scratch = shutil.copytree(lived_in.home / "store/lancedb", lived_in.home / "store/scratch")
    contents(lived_in.home)
    assert not scratch.exists()


def test_a_restore_whose_command_is_gone_takes_no_stores_place(lived_in):
    """The daemon may have served for weeks since."""
    home = lived_in.home
    shutil.copytree(home / "store", home / "store.restored")
    swap_in(home, system_clock(), Health())
    assert [path.name for path in home.glob("store*")] == ["store"]

    # Unless the swap had begun.
    (home / "store").rename(home / "store.restored")
    swap_in(home, system_clock(), Health())
    assert [path.name for path in home.glob("store*")] == ["store"]
