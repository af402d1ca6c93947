import pytest

from tests.kinds.checks import KIB, lines_under, refused, texts


def test_a_slot_has_one_value_and_keeps_the_earlier_ones(memory):
    assert (memory.profile.get(), memory.profile.history("location")) == ({}, [])
    saves = [memory.profile.set("location", city) for city in ("Ghent", "Porto", "Porto", "Ghent")]
    assert [saved.outcome for saved in saves] == ["created", "updated", "duplicate", "updated"]
    assert (saves[0].memory.kind, saves[0].memory.key) == ("profile", "profile.location")
    assert memory.profile.get() == {"location": "Ghent"}
    assert texts(memory.profile.history("location")) == ["Ghent", "Porto", "Ghent"]


def test_a_value_dated_earlier_only_joins_the_history(memory):
    for city, day in (("Ghent", "2020-01-01"), ("Porto", "2024-01-01"), ("Oslo", "2022-01-01")):
        memory.profile.set("location", city, occurred_at=day)
    assert memory.profile.get() == {"location": "Porto"}
    assert texts(memory.profile.history("location")) == ["Ghent", "Oslo", "Porto"]


def test_values_keep_their_types(memory):
    slots = {
        "age": 0,
        "zip": "1000",
        "vegan": False,
        "languages": ["pt", "日本語"],
        "desk": {"a": 1},
    }
    for slot, value in slots.items():
        memory.profile.set(slot, value)
    assert repr(memory.profile.get()) == repr(dict(sorted(slots.items())))
    memory.profile.set("zip", 1000)
    assert memory.profile.get()["zip"] == 1000


def test_two_slots_may_have_the_same_value(memory):
    memory.profile.set("location", "Porto")
    memory.profile.set("birthplace", "Porto")
    assert memory.profile.get() == {"birthplace": "Porto", "location": "Porto"}


def test_a_removed_slot_keeps_its_history_and_can_be_set_again(memory):
    memory.profile.set("employer", "Acme")
    assert [memory.profile.remove("employer") for _ in range(2)] == [True, False]
    assert (memory.profile.get(), memory.recall("Acme").text) == ({}, "")
    assert texts(memory.profile.history("employer")) == ["Acme"]
    memory.profile.set("employer", "Acme")
    assert memory.profile.get() == {"employer": "Acme"}
    assert [value.status for value in memory.profile.history("employer")] == [
        "superseded",
        "active",
    ]


def test_the_profile_holds_in_every_project_and_every_block(connect):
    connect(project="a").profile.set("name", "Ana")
    other = connect(project="b")
    assert other.profile.get() == {"name": "Ana"}
    assert lines_under("About the user", other.recall("how do volcanoes form?")) == ["name: Ana"]


def test_slots_are_shared_with_keys_and_with_learning(memory):
    memory.add("Ana", kind="profile", key="profile.name")
    memory.profile.set("location", "Ghent")
    memory.learn("I live in Porto.")
    assert memory.profile.get() == {"location": "Porto", "name": "Ana"}
    assert texts(memory.profile.history("location")) == ["Ghent", "Porto"]


@pytest.mark.parametrize(
    ("field", "slot", "value"),
    [
        ("slot", " ", "x"),
        ("slot", "s" * 129, "x"),
        ("value", "name", None),
        ("value", "name", " "),
        ("value", "password", " "),
        ("value", "name", {1, 2}),
        ("value", "name", "x" * (8 * KIB + 1)),
    ],
    ids=lambda value: str(value)[:10],
)
def test_refusals(memory, field, slot, value):
    with refused(field):
        memory.profile.set(slot, value)
    assert memory.profile.get() == {}
