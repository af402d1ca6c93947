"""What stays in RAM. No RPC shows that, so the parts are put together here."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from datetime import UTC
from types import SimpleNamespace

import pytest

from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.clock import system_clock
from cofio_daemon.domain.health import Health
from cofio_daemon.encoder.loader import EncoderLoader
from cofio_daemon.index import owner
from cofio_daemon.index.embedder import Embedder
from cofio_daemon.index.indexes import Indexes
from cofio_daemon.index.presenter import Presenter
from cofio_daemon.index.vectors import Vectors
from cofio_daemon.settings import Settings
from cofio_daemon.store import store as storing
from cofio_daemon.store.change import Change
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import MEMORIES, VECTORS
from cofio_daemon.write import saving
from cofio_daemon.write.retries import Request
from cofio_daemon.write.writer import Writer

BUDGET, EACH = 200_000, 20


@pytest.fixture(scope="module")
def loader(tmp_path_factory):
    loader = EncoderLoader(Settings().encoder, tmp_path_factory.mktemp("model"), Health())
    loader.start()
    assert loader.wait(120)
    return loader


@pytest.fixture
def parts(tmp_path, loader):
    with ExitStack() as running:
        store = Store(tmp_path, Settings(), system_clock, Health())
        running.callback(store.close)
        embedder = Embedder(loader, store, Health())
        running.callback(embedder.stop)
        indexes = Indexes(store, embedder, BUDGET)
        writer = Writer(store, indexes, embedder, Presenter(store), system_clock, [])

        def save(user):
            drafts = [{"text": f"Parcel {number} went to {user}"} for number in range(EACH)]
            request = Request(Caller(UTC, user, namespaces=()))
            return saving.add_many(writer, request, drafts).embedded

        yield SimpleNamespace(store=store, embedder=embedder, indexes=indexes, save=save)


def test_the_budget_holds_once_batches_are_embedded(parts):
    users = [f"user-{number}" for number in range(6)]
    wait([work for user in users for work in parts.save(user)])
    assert 0 < sum(index.ram_bytes for index in parts.indexes.loaded()) <= BUDGET
    for user in users:
        with parts.indexes.open([user]) as (index,):
            assert len(index.rows) == len(index.vectors) == EACH


def test_an_index_that_is_only_written_is_read_again_when_it_is_worn(parts, monkeypatch):
    monkeypatch.setattr(owner, "_MOST_OBJECTS", EACH - 1)
    wait(parts.save("ana"))
    with parts.indexes.open(["ana"]) as (index,):
        assert not index.worn
        assert len(index.rows) == len(index.vectors) == EACH


def test_a_load_that_fails_lets_go_of_the_tables(parts, monkeypatch):
    def out_of_memory(*_):
        raise MemoryError

    wait(parts.save("ana"))
    parts.store.flush()
    monkeypatch.setattr(Vectors, "_extend", out_of_memory)
    fresh = Indexes(parts.store, parts.embedder, BUDGET)
    with pytest.raises(MemoryError) as caught, fresh.open(["ana"]):
        pass
    # While the error and its frames are still held, as they are on the way to the client.
    with ThreadPoolExecutor(1) as other:
        assert other.submit(parts.store._lance_turn.acquire, timeout=5).result(), caught
        other.submit(parts.store._lance_turn.release)


def test_a_stored_row_leaves_its_groups_count_when_it_is_erased(parts):
    wait(parts.save("ana"))
    group = "text", "Parcel 3 went to ana"
    with Indexes(parts.store, parts.embedder, BUDGET).open(["ana"]) as (index,):
        (memory,) = index.catalog.in_group(group)
        assert index.catalog.count(group) == 1
        index.apply([memory.id], (), ())
        assert index.catalog.count(group) == 0


def test_a_load_shows_its_owners_changes_that_wait_for_a_flush(parts, monkeypatch):
    monkeypatch.setattr(storing, "FLUSH_SECONDS", 3600)
    monkeypatch.setattr(storing, "LAZY_FLUSH_SECONDS", 3600)
    wait(parts.save("ana"))
    parts.store.flush()
    erased, edited, *others = parts.store.read(MEMORIES, owner="ana")
    change = Change()
    change.erase([erased.id])
    change.put(MEMORIES, edited._replace(text="Edited"))
    parts.store.commit(change, [], None)
    wait(parts.save("bo"))
    with Indexes(parts.store, parts.embedder, BUDGET).open(["ana"]) as (index,):
        texts = [index.at(row).text for row in range(len(index.rows))]
    assert sorted(texts) == sorted(["Edited", *(memory.text for memory in others)])


def test_a_load_takes_no_vector_of_another_model(parts):
    wait(parts.save("ana"))
    passages = parts.store.read(VECTORS, owner="ana")
    parts.store.note(VECTORS, [passage._replace(model="another") for passage in passages])
    with Indexes(parts.store, parts.embedder, BUDGET).open(["ana"]) as (index,):
        assert len(index.vectors) == EACH
        # As when the index is in RAM before the encoder is.
        index.forget_vectors()
        parts.embedder.adopt(index)
        assert len(index.vectors) == EACH
