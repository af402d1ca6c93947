"""The signals that come from who said what, and in reply to what."""

import pytest

import cofio


def say(memory, session, *turns, role="user"):
    messages = [cofio.Message(role, text, speaker) for speaker, text in turns]
    return memory.conversation(session).add_messages(messages)


def signals_by_text(memory, query):
    return {hit.memory.text: hit.signals for hit in memory.search(query, 20, min_relevance=0)}


def test_a_reply_is_found_by_its_question(memory):
    say(memory, "a", ("Ana", "What did you name the new puppy?"), ("Bo", "Biscuit, in the end."))
    say(memory, "b", ("Ana", "The train was late again."), ("Bo", "I cycled, in the end."))
    hits = memory.search("What is the name of Bo's puppy?", k=2)
    assert "Biscuit, in the end." in [hit.memory.text for hit in hits]
    assert signals_by_text(memory, "puppy's name")["Biscuit, in the end."]["reply"] > 0


def test_nobody_replies_to_their_own_question_or_across_sessions(memory):
    say(memory, "a", ("Ana", "What should I name the puppy?"), ("Ana", "It is raining."))
    say(memory, "b", ("Ana", "Is the puppy's name settled?"))
    say(memory, "c", ("Bo", "Lunch is ready."))
    signals = signals_by_text(memory, "puppy's name")
    assert "reply" not in signals["It is raining."].keys() | signals["Lunch is ready."].keys()
    assert "words" not in signals["Lunch is ready."]


def test_a_message_takes_from_the_one_that_follows_it(memory):
    say(memory, "a", ("Ana", "Look what I finished!"), ("Bo", "A patchwork quilt, how lovely."))
    say(memory, "b", ("Ana", "Look what I found!"), ("Bo", "A parking ticket, how annoying."))
    hits = memory.search("Ana's quilt", k=2)
    assert "Look what I finished!" in [hit.memory.text for hit in hits]
    assert signals_by_text(memory, "quilt")["Look what I finished!"]["follow_up"] > 0


def test_neighbours_close_up_when_a_message_is_forgotten(memory):
    turns = ("Ana", "Which wine goes with trout?"), ("Bo", "One moment."), ("Bo", "A dry Riesling.")
    memory.forget(say(memory, "a", *turns)[1])
    assert signals_by_text(memory, "wine for trout")["A dry Riesling."]["reply"] > 0


def test_the_speaker_who_is_named_comes_first(memory):
    say(memory, "a", ("Ana", "I play the violin."))
    say(memory, "b", ("Bo", "I play the drums."))
    for speaker in ("Ana", "Bo"):
        first, second = memory.search(f"What instrument does {speaker} play?")
        assert first.memory.details.speaker == speaker
        assert ("speaker" in first.signals, "speaker" in second.signals) == (True, False)


def test_i_and_you_name_the_sides_of_a_chat(memory):
    memory.conversation("a").add_messages(
        [
            cofio.Message("user", "I bought a road bike."),
            cofio.Message("assistant", "A gravel bike is a good bike to buy."),
        ]
    )
    assert memory.search("What bike did I buy?")[0].memory.details.role == "user"
    assert memory.search("Which bike did you suggest?")[0].memory.details.role == "assistant"


def test_a_speaker_in_another_project_changes_nothing(connect):
    ours = connect(project="a")
    ours.add("Robin is the model that we use for reviews")
    before = signals_by_text(ours, "Robin reviews")
    say(connect(project="b"), "s", ("Robin", "Good morning."))
    assert signals_by_text(ours, "Robin reviews") == before


def test_an_answer_that_shares_nothing_with_the_query_passes_the_floor(memory):
    answer = "Copy package.json first, so that the install layer is cached."
    memory.conversation("a").add_messages(
        [cofio.Message("user", "my docker is slow, any ideas?"), cofio.Message("assistant", answer)]
    )
    assert answer in memory.recall("What did you tell me about docker?").text


def test_the_block_keeps_a_conversations_order_and_leaves_its_courtesies(memory):
    said = [
        ("user", "Which store should hold the discount codes?"),
        ("assistant", "Postgres, since the discount codes must outlive a restart."),
        ("user", "Add stackable discount codes to the checkout"),
        ("assistant", "Discount codes are half done: stacking them still needs a rule."),
        ("user", "thanks, bye"),
    ]
    memory.conversation("s").add_messages(cofio.Message(*turn) for turn in said)
    task = "finish stackable discount codes"
    found = [hit.memory.text for hit in memory.search(task)]
    assert (found[0], found[-1]) == (said[2][1], "thanks, bye")
    assert [shown.text for shown in memory.recall(task).memories] == [text for _, text in said[:4]]


def chat(memory, *said):
    for number, text in enumerate(said):
        memory.record_turn(text, "Noted.", session_id=f"s{number}")


@pytest.mark.parametrize(
    ("said", "query", "answer"),
    [
        (["I live in Ghent.", "I moved to Porto."], "where do I live?", "Porto"),
        (["I live in Ghent.", "I moved to Porto."], "where do I live today?", "Porto"),
        (
            [f"Our staging database listens on port {port}." for port in (5433, 5434, 5435)],
            "is the staging database on port 5433?",
            "5435",
        ),
        (
            [
                "We decided to use MongoDB for the orders database because it is flexible.",
                "We switched from MongoDB to Postgres for the orders database because of locks.",
            ],
            "which database do we use for orders?",
            "Postgres",
        ),
    ],
)
def test_an_outdated_message_stands_behind_what_replaced_it(memory, said, query, answer):
    chat(memory, *said)
    assert answer in memory.search(query, k=1)[0].memory.text
    old = next(hit for hit in memory.search(query, k=10) if hit.memory.text == said[0])
    assert old.signals["outdated"] < 0
    assert old.score == pytest.approx(sum(old.signals.values()))


@pytest.mark.parametrize("query", ["where did I live before?", "where does my sister live?"])
def test_it_keeps_its_place_for_a_question_about_the_past_or_the_rest_of_it(memory, query):
    chat(memory, old := "I live in Ghent. My sister lives in Oslo.", "I moved to Porto.")
    assert "outdated" not in signals_by_text(memory, query)[old]
