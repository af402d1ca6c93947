"""Erasing a message erases what it taught, and erasing what was learned hides its message."""

from itertools import permutations

import pytest

import cofio
from tests.e2e.disk import holders
from tests.learn.reading import exported, finish_jobs, say, texts


def test_a_message_takes_along_all_that_it_taught(memory):
    message = say(
        memory,
        "I live in Ghent. I moved to Porto. Zorvex reports to Quill. Never push to main. "
        "My goal is to run a marathon. We decided to use Redis. See PROJ-123.",
    )
    receipt = memory.forget(message)
    assert (receipt.memories, receipt.source_message_ids) == (8, [])
    assert receipt.entities >= 2
    assert (exported(memory), memory.graph.entities(), memory.stats().total) == ("", [], 0)


@pytest.mark.parametrize("order", [1, -1])
def test_what_was_saved_directly_stays(memory, order):
    messages = []

    def save():
        memory.add("User drinks coffee")
        memory.profile.set("location", "Ghent")
        memory.profile.set("languages", "Dutch")
        memory.graph.add("Zorvex", "reports_to", "Quill")

    def tell():
        said = "I drink coffee. I live in Ghent. I speak Dutch. Zorvex reports to Quill."
        messages.append(say(memory, said))

    for step in (save, tell)[::order]:
        step()
    assert memory.forget(messages[0]).memories == 2
    assert texts(memory) == ["Dutch", "Ghent", "User drinks coffee"]
    assert len(memory.graph.relations()) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_what_two_messages_taught_goes_with_the_last(memory, order):
    memory.concepts.define("editor", "The editor in use")
    said = "I live in Ghent. Zorvex reports to Quill. My editor is Zed. We decided to use Redis."
    first, second = [say(memory, said), say(memory, said)][::order]
    before = texts(memory), texts(memory, "relation")
    assert memory.forget(first).memories == 1
    assert (texts(memory), texts(memory, "relation")) == before
    memory.forget(second)
    assert exported(memory) == ""


@pytest.mark.parametrize(
    ("gone", "history", "now"),
    [
        (0, ["Porto", "Oslo"], {"location": "Oslo"}),
        (1, ["Ghent", "Oslo"], {"location": "Oslo"}),
        (2, ["Ghent", "Porto"], {}),
    ],
)
def test_a_slot_loses_only_that_value(memory, gone, history, now):
    messages = [say(memory, f"I moved to {place}.") for place in ("Ghent", "Porto", "Oslo")]
    memory.forget(messages[gone])
    assert [value.text for value in memory.profile.history("location")] == history
    assert memory.profile.get() == now


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_list_loses_only_the_items_that_no_other_message_gave(memory, order):
    given = {0: ["Dutch", "French"], 1: ["Welsh"], 2: ["Dutch", "Polish"]}
    messages = [say(memory, f"I speak {' and '.join(items)}.") for items in given.values()]
    for gone in order:
        memory.forget(messages[gone])
        del given[gone]
        left = {item for items in given.values() for item in items}
        assert set(filter(None, memory.profile.get().get("languages", "").split(", "))) == left
        stored = exported(memory)
        assert {item for item in ("Dutch", "French", "Welsh", "Polish") if item in stored} == left


def test_a_concept_loses_only_that_item(memory):
    memory.concepts.save("allergy", values=["pollen"], description="What to keep away")
    message = say(memory, "My allergy is peanuts.")
    memory.learn("My allergy is shellfish.")
    memory.forget(message)
    assert memory.concepts.load("allergy")["allergy"].value == ["pollen", "shellfish"]
    assert "peanuts" not in exported(memory)


def test_the_receipt_names_the_messages_and_blocks_leave_them_out(memory):
    turns = [memory.record_turn("My dog is called Biscuit.", session_id=s) for s in "st"]
    receipt = memory.forget(turns[0][0])
    assert sorted(receipt.source_message_ids) == sorted(turn.messages[0].id for turn in turns)
    assert memory.recall("What is my dog called?", session_id="s", history_turns=3).text == ""
    assert memory.conversation("s").as_messages() == []
    assert memory.learn(turns[0].messages) == []
    assert memory.get(turns[0].messages[0]).details.withheld


def test_with_sources_erases_the_messages_and_what_else_they_taught(memory):
    turn = memory.record_turn("My dog is called Biscuit. I drink coffee.", "Noted.")
    receipt = memory.forget(turn[0], with_sources=True)
    assert (receipt.memories, receipt.source_message_ids) == (3, [])
    assert [record.memory.text for record in memory.export()] == ["Noted."]


def test_forgetting_a_fact_erases_the_relation_that_says_the_same(memory):
    fact = memory.learn("Zorvex reports to Quill.")[0]
    memory.forget(fact)
    assert exported(memory) == ""


def test_a_message_is_left_out_when_its_lesson_is_shown_or_superseded(memory):
    def shown():
        return [(m.kind, m.text) for m in memory.recall("Which port does staging use?").memories]

    for port in (5433, 5434):
        say(memory, f"The staging database listens on port {port}.")
        assert shown() == [("fact", f"The staging database listens on port {port}")]
    assert len(memory.search("staging port", kinds=["message"])) == 2


def test_a_value_replaced_in_the_same_batch_hides_its_message_too(memory):
    memory.concepts.define("editor", "The editor in use")
    said = [cofio.Message("user", f"My editor is {name}.") for name in ("Vim", "Zed")]
    memory.learn(memory.conversation("s").add_messages(said))
    block = memory.recall("my editor", kinds=["message"])
    assert [message.text for message in block.memories] == ["My editor is Zed."]


def test_a_session_takes_what_only_it_taught(memory):
    say(memory, "I speak Dutch. I live in Ghent.", "kept")
    say(memory, "I speak Welsh. I drink coffee. Zorvex reports to Quill. See PROJ-123.", "gone")
    memory.learn("My dog is called Biscuit.", session_id="gone")
    say(memory, "I drink coffee. I speak French.", "kept")
    memory.forget_session("gone")
    assert texts(memory) == ["Dutch, French", "Ghent", "User drinks coffee"]
    stored = exported(memory)
    assert [word for word in ("Welsh", "Zorvex", "PROJ", "Biscuit") if word in stored] == []
    assert [session.session_id for session in memory.sessions()] == ["kept"]
    assert len(memory.conversation("kept").as_messages()) == 2


def test_after_compaction_no_file_holds_what_a_message_taught(own_daemon):
    words = ("Zorvex", "Quill", "Welsh", "Ghent")
    with own_daemon.start().connect() as memory:
        message = say(memory, "Zorvex reports to Quill. I speak Welsh. I live in Ghent.")
        say(memory, "I speak Dutch. I moved to Porto.")
        memory.conversation("s").add_messages([cofio.Message("user", "Go on")] * 21)
        assert "Zorvex" in texts(memory, "summary")[0]
        memory.admin.compact()
        assert all(holders(own_daemon, word) for word in words)
        memory.forget(message)
        finish_jobs(memory)
        memory.admin.compact()
        assert [word for word in words if holders(own_daemon, word)] == []
    own_daemon.kill()
    with own_daemon.start().connect() as memory:
        assert memory.profile.get() == {"languages": "Dutch", "location": "Porto"}
        assert "Porto" in texts(memory, "summary")[0]
