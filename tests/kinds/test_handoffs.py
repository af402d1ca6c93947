import pytest

FIRST = "Add retries to the payment webhook"
LAST = "Now cover the backoff with a unit test"
ACCOUNT = (
    "I added test_backoff, which passes. The jitter case still fails on slow machines, "
    "so the next step is to inject the clock into the retry loop."
)


@pytest.fixture
def chat(memory):
    chat = memory.conversation("s1")
    chat.add_turn("hi", "Hello! What shall we work on?")
    chat.add_turn(FIRST, "The webhook now retries three times.")
    chat.add_turn(LAST, ACCOUNT)
    chat.add_turn("thanks", "You're welcome! Good luck with the release.")
    return chat


def message(memory, text):
    return next(m for m in memory.list(kinds=["message"]) if m.text == text)


def every_wording(memory):
    handoffs = memory.list(kinds=["handoff"])
    return " ".join(version.text for each in handoffs for version in memory.history(each))


def test_it_quotes_the_work_and_opens_the_next_brief(memory, chat):
    assert chat.hand_off().text.splitlines() == [
        f"A session began with “{FIRST}”",
        f"Its last request was “{LAST}”",
        f"It ended with “{ACCOUNT}”",
    ]
    assert "inject the clock" in memory.recall(session_id="s2").text


def test_it_ends_with_the_work_however_many_short_turns_follow(memory):
    chat, done = memory.conversation("s1"), "The pay button is now blue and 48px high."
    chat.add_turn("Make the pay button blue", f"First I will look around. {ACCOUNT}")
    chat.add_messages([{"role": "assistant", "text": done}])
    chat.add_turn("commit this", "Committed as 4f2a9c1.")
    chat.add_turn("Great, thanks, see you tomorrow", "You're welcome!")
    assert chat.hand_off().text.endswith(f"It ended with “{done}”")


def test_a_handoff_written_since_the_last_request_opens_the_brief(memory):
    chat = memory.conversation("s1")
    chat.add_turn(FIRST)
    memory.add("To do: inject the clock", kind="handoff")
    chat.add_messages([{"role": "assistant", "text": "I have noted where it stands."}])
    chat.add_turn("thanks", "Bye!")
    chat.hand_off()
    assert [each.text for each in memory.recall().memories] == ["To do: inject the clock"]
    chat.add_turn(LAST, ACCOUNT)
    quoted = chat.hand_off()
    assert [each.id for each in memory.recall().memories] == [quoted.id]


def test_a_conversation_has_one_however_often_it_hands_off(memory, chat):
    first = chat.hand_off()
    assert chat.hand_off().version == first.version
    chat.add_turn("Inject the clock into the retry loop")
    latest = chat.hand_off()
    assert latest.text.endswith("retry loop”\nThat was not answered.")
    assert [handoff.text for handoff in memory.list(kinds=["handoff"])] == [latest.text]


def test_small_talk_does_not_displace_the_last_handoff(memory, chat):
    chat.hand_off()
    memory.conversation("s2").add_turn("hello there", "Hello! How can I help you today?")
    assert memory.conversation("s2").hand_off() is None
    assert memory.conversation("never held").hand_off() is None
    assert FIRST in memory.recall().text


@pytest.mark.parametrize(
    ("asked", "messages", "displaces"),
    [
        ("what does git rebase --onto do", 1, False),
        ("Quick question: is Python 3.12 installed here?", 2, False),
        ("Why does the checkout test fail on slow machines?", 5, True),
        ("Why does the checkout test fail? Fix it.", 1, True),
        ("Can you rename the queue to payouts?", 1, True),
        ("Can you explain and fix the flaky checkout test", 1, True),
    ],
)
def test_one_quick_question_does_not_displace_it(memory, chat, asked, messages, displaces):
    chat.hand_off()
    later = memory.conversation("s2")
    later.add_turn(asked)
    later.add_messages([{"role": "assistant", "text": "Here is what I found."}] * messages)
    later.hand_off()
    assert (asked if displaces else FIRST) in memory.recall().text


def test_a_question_that_leads_to_work_displaces_it(memory, chat):
    chat.hand_off()
    later = memory.conversation("s2")
    later.add_turn("Why does the login test fail?", "The fixture has expired.")
    later.add_turn("fix it", "Renewed the fixture; the migration is still to do.")
    later.hand_off()
    assert "migration is still to do" in memory.recall().text


@pytest.mark.parametrize("filler", ["a line of the log ", "日志", "x"])
def test_a_long_message_keeps_both_ends_and_the_handoff_stays_small(memory, filler):
    chat, middle = memory.conversation("s1"), filler * (10_000 // len(filler))
    chat.add_turn(f"Read this build log {middle} and fix the linker", f"Done. {middle} Next: ship")
    text = chat.hand_off().text
    assert all(end in text for end in ("“Read this", "the linker”", "“Done.", "Next: ship”"))
    assert memory.recall().tokens < 400


@pytest.mark.parametrize("change", ["forget", "invalidate", "update"])
def test_it_keeps_no_word_that_a_message_has_lost(memory, chat, change):
    chat.hand_off()
    chat.add_turn("Rename the queue to payouts", "The queue is renamed.")
    chat.hand_off()
    assert "jitter" in every_wording(memory)
    options = {"text": "It is done."} if change == "update" else {}
    getattr(memory, change)(message(memory, ACCOUNT), **options)
    assert "jitter" not in every_wording(memory)
    assert "payouts" in memory.recall().text


def test_it_does_not_quote_the_source_of_a_forgotten_fact(memory):
    turn = memory.record_turn(
        "The staging database listens on port 4417.", "Noted.", session_id="s1"
    )
    memory.conversation("s1").hand_off()
    assert "4417" in every_wording(memory)
    memory.forget(turn[0].memory)
    assert "4417" not in every_wording(memory)


def test_it_goes_with_its_session(memory, chat):
    chat.hand_off()
    memory.forget_session("s1")
    assert list(memory.list(kinds=["handoff", "message"])) == []


def test_it_stays_in_its_project_and_quotes_nothing_private(connect):
    shop = connect(project="shop", agent="coder")
    shop.conversation("s1").add_turn(FIRST, ACCOUNT)
    private = shop.conversation("s1").add_turn(LAST)[0]
    shop.update(private, visibility="agent")
    assert LAST not in shop.conversation("s1").hand_off().text
    assert FIRST in connect(project="shop").recall().text
    assert connect(project="blog").recall().text == ""


def test_a_search_finds_the_message_and_not_its_retelling(memory, chat):
    chat.hand_off()
    assert {hit.memory.kind for hit in memory.search(FIRST)} == {"message"}
