import pytest

import cofio
from tests.e2e.disk import holders
from tests.upkeep.samples import add, everything, texts


@pytest.fixture
def shop(memory, later):
    memory.add("Orders ship on Mondays", scopes=["shop.orders"])
    memory.add("The sale banner is red", scopes=["shop.site"], key="banner")
    memory.add("Refunds need a receipt", scopes=["shop.orders"], pinned=True)
    later(40)
    memory.episodes.record("Packed nine parcels", scopes=["shop.orders"])
    return memory


@pytest.mark.parametrize(
    ("filters", "first_words"),
    [
        ({"older_than_days": 30}, ["Orders", "The"]),
        ({"key": "banner"}, ["The"]),
        ({"kinds": ["episodic"]}, ["Packed"]),
        ({"scope": "shop.orders"}, ["Orders", "Packed"]),
        ({"scope": "shop.*", "kinds": ["fact"]}, ["Orders", "The"]),
    ],
)
def test_it_archives_what_matches_every_filter(shop, filters, first_words):
    before, preview = everything(shop), shop.cleanup(**filters)
    assert [text.split()[0] for text in texts(preview.candidates)] == first_words
    assert all(candidate.reason for candidate in preview.candidates)
    applied = shop.cleanup(**filters, apply=True)
    assert texts(shop.list(statuses=["archived"])) == texts(preview.candidates)
    shop.undo(applied)
    assert everything(shop) == before


def test_a_pin_is_spared_and_said_to_be(shop):
    (spared,) = shop.cleanup(scope="shop.orders", erase=True, apply=True).spared
    assert (shop.get(spared).text, spared.reason) == ("Refunds need a receipt", "it is pinned")


def test_it_needs_a_filter(memory):
    with pytest.raises(cofio.InvalidInput, match="must say what to clean up"):
        memory.cleanup(erase=True, apply=True)


def test_an_erasure_lists_what_goes_with_it_and_cannot_be_undone(memory):
    memory.record_turn("I live in Ghent.", session_id="s")
    (archived,) = add(memory, ["An old note"], kind="message")
    memory.archive(archived)
    before, preview = everything(memory), memory.cleanup(kinds=["message"], erase=True)
    assert {"I live in Ghent.", "An old note", "Ghent"} <= set(texts(preview.candidates))
    assert everything(memory) == before

    applied = memory.cleanup(kinds=["message"], erase=True, apply=True)
    assert texts(applied.candidates) == texts(preview.candidates)
    assert not everything(memory)
    with pytest.raises(cofio.Conflict, match="cannot be undone"):
        memory.undo(applied)


def test_what_is_spared_is_told_to_a_retry_but_not_logged(own_daemon):
    memory = own_daemon.start().connect()
    memory.add("Orders ship on Mondays")
    memory.add("Refunds need a receipt", pinned=True)
    for _ in range(2):
        applied = memory.cleanup(kinds=["fact"], apply=True, request_id="once")
        assert texts(applied.candidates) == ["Orders ship on Mondays"]
        assert texts(applied.spared) == ["Refunds need a receipt"]
    memory.admin.compact()
    assert holders(own_daemon, applied.candidates[0].reason)
    assert not holders(own_daemon, applied.spared[0].reason)
