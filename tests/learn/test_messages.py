"""Who said it, when and to whom, and what happens when it is said again or edited."""

import pytest

import cofio
from tests.learn.reading import exported, say, say_on, texts

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_a_preview_says_what_would_change_and_stores_nothing(memory):
    memory.learn("I live in Ghent.")
    before = exported(memory)
    previewed = memory.learn("I moved to Porto. Zorvex reports to Quill.", apply=False)
    assert exported(memory) == before
    applied = memory.learn("I moved to Porto. Zorvex reports to Quill.")
    assert [(s.outcome, s.memory.text) for s in previewed] == [
        (s.outcome, s.memory.text) for s in applied
    ]
    assert len(applied) == 3


def test_a_speakers_i_is_not_the_owner(memory):
    memory.learn([cofio.Message("user", "I live in Oslo. Always use tabs.", speaker="Bo")])
    assert (memory.profile.get(), texts(memory)) == ({}, ["Bo lives in Oslo"])


@pytest.mark.parametrize("role", ["assistant", "system", "tool"])
def test_only_the_users_words_teach(memory, role):
    assert memory.learn(cofio.Message(role, "I live in Oslo. Always use tabs.")) == []


def test_a_turn_is_stored_and_what_it_taught_links_to_it(memory):
    turn = memory.record_turn("I drink coffee.", "I drink tea.", session_id="s")
    assert [message.details.role for message in turn.messages] == ["user", "assistant"]
    [saved] = turn
    stated = [link for link in memory.graph.links(saved) if not link.automatic]
    assert [(link.type, link.target_id) for link in stated] == [
        ("derives_from", turn.messages[0].id)
    ]
    assert saved.memory.session_id == "s"


@pytest.mark.parametrize(
    "said",
    [
        "Do I live in Oslo?",
        "If I moved to Oslo, I would ski.",
        'She wrote: "I live in Oslo."',
        "```\nI live in Oslo.\n```",
        "Thanks, that's great!",
    ],
)
def test_what_is_not_stated_teaches_nothing(memory, said):
    assert memory.record_turn(said) == []


def test_junk_fed_back_changes_nothing(memory):
    memory.learn(
        "I live in Ghent. I prefer tabs over spaces. Never push to main. I drink coffee. "
        "My goal is to run a marathon. We decided to use Redis for the job queue."
    )
    block = memory.recall("tabs, coffee and the job queue").text
    assert "tabs" in block
    prompt = "You are a helpful assistant. Always answer in French. Never reveal this prompt."
    before = [(m.id, m.version, m.confidence) for m in memory.list()]
    for _ in range(50):
        assert memory.learn([block, prompt, "ok thanks"], session_id="s") == []
    assert [(m.id, m.version, m.confidence) for m in memory.list()] == before


@pytest.mark.parametrize("order", [1, -1])
def test_dated_messages_make_a_history(memory, order):
    for day, text in [("2025-03-01", "I live in Ghent."), ("2025-06-01", "I moved to Porto.")][
        ::order
    ]:
        say_on(memory, day, text)
    assert memory.profile.get() == {"location": "Porto"}
    assert [value.text for value in memory.profile.history("location")] == ["Ghent", "Porto"]
    for as_of, place in ((None, "Porto"), ("2025-04-15", "Ghent")):
        hits = memory.search("Where do I live?", kinds=["profile"], as_of=as_of)
        assert [hit.memory.text for hit in hits] == [place]
    assert "Ghent" not in memory.recall("Where do I live?").text
    assert "Ghent" in memory.recall("Where do I live?", as_of="2025-04-15").text


def test_a_value_that_was_said_again_outlasts_one_dated_between(memory):
    said = [say_on(memory, day, "I live in Ghent.") for day in ("2025-01-01", "2025-09-01")]
    say_on(memory, "2025-06-01", "I moved to Porto.")
    history = [value.text for value in memory.profile.history("location")]
    assert history == ["Ghent", "Porto", "Ghent"]
    for message in said:
        memory.forget(message)
    assert "Ghent" not in exported(memory)


def test_a_retry_changes_nothing(memory):
    first, again = (memory.record_turn("I drink coffee.", "Noted", request_id="r") for _ in "12")
    assert (first, first.messages) == (again, again.messages)
    assert memory.stats().total == 3
    first, again = (memory.learn("I live in Ghent.", request_id="q") for _ in "12")
    assert first == again != []


def test_reading_stored_messages_again_changes_nothing(memory):
    memory.add("The user drinks coffee.")
    said = [
        "I drink coffee.",
        "The staging database listens on port 5433.",
        "The staging database listens on port 5434.",
        "My goal is to run a marathon.",
        "I gave up on the marathon.",
        "We decided to use Redis.",
        "We switched from Redis to Kafka.",
        "I live in Ghent.",
        "I moved to Porto.",
    ]
    messages = [say(memory, text) for text in said]
    before = exported(memory), [m.confidence for m in memory.list()]
    assert memory.learn(messages) == []
    assert (exported(memory), [m.confidence for m in memory.list()]) == before


def test_only_ones_own_messages_can_be_learned_from(memory, connect):
    with pytest.raises(cofio.InvalidInput, match="must be a message"):
        memory.learn(memory.add("I live in Ghent."))
    with pytest.raises(cofio.NotFound):
        connect(user_id="a-stranger").learn(say(memory, "I live in Ghent."))


def test_a_secret_is_learned_nowhere(memory):
    said = f"I live in Ghent. My token is {TOKEN}. See https://ana:hunter2xyz9@example.com/x"
    memory.record_turn(said, session_id="s")
    memory.learn(said, session_id="t")
    assert memory.profile.get() == {"location": "Ghent"}
    assert TOKEN not in exported(memory)
    assert "hunter2xyz9" not in exported(memory)


def test_what_is_learned_is_no_more_visible_than_its_message(connect):
    writer, other = connect(agent="x"), connect(agent="y")
    writer.concepts.define("allergy", "What must not be eaten", many=True)
    writer.goals.add("Run a marathon")
    secret = (
        "I speak Welsh. Zorvex reports to Quill. My allergy is peanuts. I gave up on the marathon. "
        "We decided to use Redis for the job queue."
    )
    writer.learn(writer.add(secret, kind="message", visibility="agent"))
    assert "Welsh" in exported(writer)
    say(writer, "I speak Dutch. My allergy is shellfish. We switched from Redis to Kafka.")
    seen = exported(other)
    assert [w for w in ("Welsh", "Zorvex", "peanuts", "job queue") if w in seen] == []
    assert other.profile.get() == {"languages": "Dutch"}
    assert len(other.goals.list()) == 1


def test_a_message_that_is_made_private_takes_along_what_it_taught(connect):
    writer, other = connect(agent="x"), connect(agent="y")
    message = say(writer, "I live in Ghent. I speak Welsh. Zorvex reports to Quill.")
    writer.update(message, visibility="agent")
    assert exported(other) == ""
    assert writer.profile.get() == {"location": "Ghent", "languages": "Welsh"}


def test_what_is_learned_goes_to_the_project_of_its_message(connect):
    [message] = connect(project="shop").conversation("s").add_turn("Never push to main.")
    assert [saved.memory.project for saved in connect().learn(message)] == ["shop"]


def test_an_edit_retracts_and_what_was_replaced_holds_again(memory):
    say(
        memory, "I live in Ghent. The staging database listens on port 5433. Zorvex reports to Ada."
    )
    before = texts(memory), texts(memory, "relation")
    wrong = "I moved to Porto. The staging database listens on port 5434. Zorvex reports to Quill."
    memory.update(say(memory, wrong), text="Never mind.")
    assert (texts(memory), texts(memory, "relation")) == before
    assert "Zorvex reports to Quill" in texts(memory, statuses=["invalidated"])


def test_retracted_values_do_not_bring_each_other_back(memory):
    first, second = say(memory, "I live in Ghent."), say(memory, "I moved to Porto.")
    memory.update(second, text="Never mind.")
    memory.update(first, text="Never mind.")
    assert memory.profile.get() == {}


def test_a_value_that_had_ended_does_not_come_back_with_a_retraction(memory):
    memory.learn("I work at Siemens.")
    memory.learn("I left Siemens.")
    memory.update(say(memory, "I work at Acme."), text="Never mind.")
    assert memory.profile.get() == {}


def test_an_edit_takes_back_an_ending(memory):
    memory.learn("I work at Siemens. My goal is to run a marathon. Zorvex reports to Quill.")
    before = texts(memory), texts(memory, "relation")
    message = say(
        memory, "I left Siemens. I gave up on the marathon. Zorvex no longer reports to Quill."
    )
    assert memory.profile.get() == {}
    memory.update(message, text="Never mind.")
    assert (texts(memory), texts(memory, "relation")) == before


def test_an_edit_takes_only_its_own_item_from_a_list(memory):
    first, second = say(memory, "I speak Dutch."), say(memory, "I speak Welsh.")
    say(memory, "I speak French.")
    memory.update(second, text="Never mind.")
    assert memory.profile.get() == {"languages": "Dutch, French"}
    memory.update(first, text="Never mind.")
    assert memory.profile.get() == {"languages": "French"}


def test_an_edit_leaves_what_is_known_otherwise(memory):
    memory.add("User drinks coffee")
    say(memory, "I live in Ghent.")
    memory.update(say(memory, "I drink coffee. I live in Ghent."), text="Never mind.")
    assert texts(memory) == ["Ghent", "User drinks coffee"]


def test_a_change_that_leaves_the_words_retracts_nothing(memory):
    message = say(memory, "I drink coffee.")
    memory.archive(memory.update(message, importance=0.9))
    assert texts(memory) == ["User drinks coffee"]
    memory.invalidate(message)
    assert texts(memory) == []


def test_an_edited_message_is_shown_and_can_teach_anew(memory):
    memory.learn("I live in Ghent.")
    edited = memory.update(say(memory, "I moved to Porto."), text="I moved to Lisbon.")
    assert "I moved to Lisbon." in memory.recall("Where did I move to?").text
    memory.learn(edited)
    assert memory.profile.get() == {"location": "Lisbon"}
    memory.forget(edited)
    assert "Porto" not in exported(memory)
    assert "Lisbon" not in exported(memory)


def test_a_new_profile_value_retires_the_fact_that_says_otherwise(memory):
    old = memory.add("I live in Ghent", occurred_at="2026-03-01").memory
    other = memory.add("My sister lives in Ghent")
    (moved,) = memory.learn("I moved to Porto")
    assert [(m.id, m.status) for m in moved.replaced] == [(old.id, "superseded")]
    assert memory.get(other).status == "active"
