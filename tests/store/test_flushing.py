"""Writes that meet a flush or a crash at one exact moment, which no client can choose."""

import shutil
import threading

import pytest

from cofio_daemon.store import store as storing
from cofio_daemon.store.change import Change
from cofio_daemon.store.lance import Lance
from cofio_daemon.store.tables import ALIASES, SourceAlias
from tests.store.household import opened


@pytest.fixture
def store(tmp_path, monkeypatch):
    """It flushes only when it is told to."""
    monkeypatch.setattr(storing, "FLUSH_SECONDS", 3600)
    (tmp_path / "home").mkdir()
    with opened(tmp_path / "home") as store:
        yield store


def commit(store, *, erase=(), **values):
    change = Change()
    change.erase(erase)
    for name, value in values.items():
        change.put(ALIASES, SourceAlias(name, "ana", value))
    store.commit(change, [], None)


def held(store):
    return sorted((row.id, row.shown_as) for row in store.read(ALIASES))


def after_a_crash(tmp_path):
    return opened(shutil.copytree(tmp_path / "home", tmp_path / "crashed"))


def test_the_journal_syncs_each_commit_and_wipes_what_it_deletes(store):
    """No kill shows a missing sync: only a power cut would."""
    wanted = {"journal_mode": "wal", "synchronous": 2, "fullfsync": 1, "secure_delete": 1}
    database = store.journal._db
    assert {name: database.execute(f"PRAGMA {name}").fetchone()[0] for name in wanted} == wanted


def test_a_write_during_a_flush_survives_a_crash(store, tmp_path):
    apply = Lance.apply

    def overtaken(lance, change):
        commit(store, during="2")
        apply(lance, change)

    commit(store, before="1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Lance, "apply", overtaken)
        store.flush()
    with after_a_crash(tmp_path) as again:
        assert held(again) == [("before", "1"), ("during", "2")]


def test_a_failed_flush_keeps_its_change_and_what_came_meanwhile(store):
    def failing(*_):
        commit(store, erase=["erased"], changed="new", added="new")
        raise OSError

    commit(store, kept="old", changed="old", erased="old")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Lance, "apply", failing)
        store.flush()
    store.flush()
    assert held(store) == [("added", "new"), ("changed", "new"), ("kept", "old")]


def test_an_erasure_that_only_the_journal_holds_is_replayed_and_purged(
    store, tmp_path, monkeypatch
):
    commit(store, kept="1", erased="2")
    store.flush()
    commit(store, erase=["erased"])
    purged = threading.Event()

    def purge(_):
        purged.set()

    monkeypatch.setattr(storing, "PURGE_SECONDS", 0)
    monkeypatch.setattr(storing.Store, "purge", purge)
    with after_a_crash(tmp_path) as again:
        assert held(again) == [("kept", "1")]
        assert purged.wait(30)
