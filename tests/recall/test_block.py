from collections import Counter

import pytest

import cofio

DAY = {"occurred_at": "2026-03-02"}


def fill(memory):
    memory.add_many(
        [
            {"text": "The staging database listens on port 5433", "source_agent": "coder", **DAY},
            {"text": "We deploy to staging with blue-green releases", "kind": "decision", **DAY},
            {"text": "Staging runs in the Frankfurt region", "kind": "semantic", **DAY},
            {"text": "Priya is allergic to peanuts"},
            {"text": "The office door code changes monthly", "pinned": True, **DAY},
            {"text": "Ship version 2", "kind": "goal"},
            {"text": "Ana", "kind": "profile", "key": "profile.name"},
            {"text": "Answer in British English", "kind": "rule"},
        ]
    )


PREFIX = """\
<cofio-memory>
## Instructions
- Answer in British English
## About the user
- name: Ana
## Open goals
- Ship version 2
## Keep in mind
- [2026-03-02] The office door code changes monthly
"""


def test_the_block_is_the_prefix_and_then_what_is_relevant(memory):
    fill(memory)
    block = memory.recall("deploy to staging")
    assert block.text == PREFIX + (
        "## Relevant memories\n"
        "- [2026-03-02, by coder] The staging database listens on port 5433\n"
        "## Earlier decisions\n"
        "- [2026-03-02] We deploy to staging with blue-green releases\n"
        "## Background knowledge\n"
        "- [2026-03-02] Staging runs in the Frankfurt region\n"
        "</cofio-memory>"
    )
    assert list(block.counts().values()) == [1] * 7
    assert (block.omitted, block.degraded) == ([], False)


def test_the_prefix_depends_on_no_query_and_no_filter(memory):
    fill(memory)
    assert memory.recall("how do volcanoes form?").text == PREFIX + "</cofio-memory>"
    assert memory.recall("door code", kinds=["episode"]).text == PREFIX + "</cofio-memory>"
    assert memory.recall("door code").text.count("door code") == 1


def test_the_prefix_takes_half_of_the_budget_at_most_and_the_most_important_first(memory):
    rules = [{"text": f"Follow house rule number {n}", "kind": "rule"} for n in range(40)]
    rules[-1]["importance"] = 1.0
    memory.add_many([*rules, {"text": "The staging database listens on port 5433"}])
    block = memory.recall("staging database", budget_tokens=200)
    assert block.sections[0].memories[0].text.endswith("39")
    assert "port 5433" in block.text
    assert memory.recall(budget_tokens=200).tokens <= 100
    assert len(block.omitted) + block.counts()["Instructions"] == 40


def test_what_does_not_fit_is_listed(memory):
    saved = memory.add_many({"text": f"Invoice {n} from the printer is overdue"} for n in range(8))
    block = memory.recall("overdue invoices", budget_tokens=80)
    shown, omitted = [m.id for m in block.memories], [o.memory_id for o in block.omitted]
    assert shown and omitted
    assert sorted(shown + omitted) == sorted(entry.memory.id for entry in saved)
    assert {o.section for o in block.omitted} == {"Relevant memories"}


def test_with_no_query_it_is_the_brief(memory):
    fill(memory)
    memory.add("Tests are red in the parser", kind="handoff", occurred_at="2026-03-04")
    memory.add("Started on the parser", kind="handoff", occurred_at="2026-03-03")
    assert memory.recall().text == PREFIX + (
        "## Relevant memories\n"
        "- [2026-03-04] Tests are red in the parser\n"
        "## Earlier decisions\n"
        "- [2026-03-02] We deploy to staging with blue-green releases\n"
        "</cofio-memory>"
    )


def test_the_brief_tells_each_decision_once(memory):
    memory.learn("We went with Vitest. We chose Postgres for sessions.")
    memory.learn("Let's use Postgres for the job queue because we already run it")
    memory.learn("We decided to drop IE support")
    saved = ["Use Postgres for the job queue, since SKIP LOCKED is enough", "Dropped IE support"]
    memory.add_many({"text": text, "kind": "decision"} for text in saved)
    memory.decisions.record("Test runner", chosen="Vitest")
    shown = {each.text.removesuffix(".") for each in memory.recall().memories}
    assert shown == {*saved, "Test runner: chose Vitest", "sessions: chose Postgres"}


@pytest.mark.parametrize(
    "decided",
    [
        ("Use Go for the billing service", "Use Postgres for the billing service"),
        ("Auth - use JWT", "Auth - sessions last 30 days"),
        ("Use Redis for the cache", "Don't use Redis for the cache in tests"),
        ("Use Redis for the cache", "We cannot use Redis for the cache"),
        ("Use Postgres for the database", "Use Postgres for the analytics database"),
    ],
)
def test_the_brief_hides_no_decision_that_says_something_else(memory, decided):
    memory.add_many({"text": text, "kind": "decision"} for text in decided)
    assert {each.text for each in memory.recall().memories} == set(decided)


def test_a_word_of_courtesy_may_be_what_is_asked_about(memory):
    memory.conversation("earlier").add_turn("We were in Nice")
    assert "We were in Nice" in memory.recall("When were we in Nice?").text


def test_small_talk_brings_up_no_talk_and_is_not_brought_up(memory):
    chat, asked = memory.conversation("earlier"), "my router keeps rebooting"
    chat.add_turn("hi", "Hello! How can I help you today?")
    chat.add_turn(asked)
    chat.add_turn("ok thanks", "You're welcome, and have a nice day!")
    for query in (
        "ok thanks",
        "Hello!",
        "great, that's all for today 👍",
        "thank you so much, bye",
    ):
        assert memory.recall(query).text == ""
    for query in ("ok thanks, and the router?", "what did I say today?"):
        assert {each.text for each in memory.recall(query).memories} <= {asked}
    assert asked in memory.recall("ok thanks, and the router?").text


def test_hot_memories_join_the_prefix_when_asked(memory):
    memory.add_many([{"text": "The boiler is new"}, {"text": "It may rain", "confidence": 0.75}])
    assert memory.recall().text == ""
    assert [m.text for m in memory.recall(include_hot=True).memories] == ["The boiler is new"]


def test_a_session_brings_its_task_its_summary_and_its_last_turns(memory):
    for session in ("s1", "s2"):
        memory.add(f"fix {session}", kind="working", key="task", session_id=session)
        memory.add(f"Greetings in {session}", kind="summary", session_id=session, **DAY)
        memory.conversation(session).add_messages(
            cofio.Message(role, f"{role} {turn} of {session}", **DAY)
            for turn in range(3)
            for role in ("user", "assistant")
        )
    block = memory.recall("How do volcanoes form?", session_id="s1", history_turns=2)
    assert block.text == (
        "<cofio-memory>\n"
        "## Current task\n"
        "- task: fix s1\n"
        "## Earlier in this session\n"
        "- [2026-03-02] Greetings in s1\n"
        "## Recent turns\n"
        "- [2026-03-02] user: user 1 of s1\n"
        "- [2026-03-02] assistant: assistant 1 of s1\n"
        "- [2026-03-02] user: user 2 of s1\n"
        "- [2026-03-02] assistant: assistant 2 of s1\n"
        "</cofio-memory>"
    )


def test_a_summary_is_shortened_before_it_is_dropped(memory):
    memory.add("We went over the plan once more. " * 100, kind="summary", session_id="s")
    block = memory.recall(session_id="s", budget_tokens=120)
    assert block.text.endswith("…\n</cofio-memory>")
    assert (block.counts(), block.omitted) == ({"Earlier in this session": 1}, [])


def test_a_preference_keeps_its_place_among_closer_matches(memory):
    memory.add_many({"text": f"Restaurant {n} serves dinner until late"} for n in range(150))
    memory.add("I never eat meat or fish", kind="preference")
    question = "Which restaurant should I book for dinner?"
    assert all(hit.memory.kind == "fact" for hit in memory.search(question, k=20))
    assert "I never eat meat or fish" in memory.recall(question, budget_tokens=300).text


def test_the_intent_sizes_the_sections(memory):
    memory.add_many(
        {"text": f"Database backup {kind} number {n}", "kind": kind}
        for kind in ("decision", "procedure")
        for n in range(12)
    )

    def lead_of_decisions(question):
        kinds = Counter(m.kind for m in memory.recall(question, budget_tokens=150).memories)
        return kinds["decision"] - kinds["procedure"]

    assert lead_of_decisions("Why do we back up the database?") >= 2
    assert lead_of_decisions("How do I back up the database?") <= -2


def test_a_memory_that_is_not_current_is_flagged(memory):
    memory.archive(memory.add("The boiler is new", **DAY))
    assert "[2026-03-02, archived] The boiler" in memory.recall("boiler", statuses="archived").text


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"budget_tokens": -1}, "budget_tokens"),
        ({"history_turns": 2}, "history_turns"),
        ({"min_relevance": 2}, "min_relevance"),
        ({"ranking": "best"}, "ranking"),
    ],
)
def test_a_wrong_option_is_refused_by_name(memory, options, field):
    with pytest.raises(cofio.InvalidInput) as refusal:
        memory.recall("anything", **options)
    assert refusal.value.field == field


def test_a_clear_match_does_not_drag_in_the_rest(memory):
    fill(memory)
    memory.add("PAY-1432 is the bug that charges twice")
    memory.add("Can write Rust macros", kind="skill")
    found = memory.recall("PAY-1432").text.removeprefix(PREFIX).splitlines()
    assert (len(found), "charges twice" in found[1]) == (3, True)
    assert memory.recall("recipe for banana bread").text == PREFIX + "</cofio-memory>"


def test_working_slots_leave_room_for_what_the_query_found(memory):
    slot = {"kind": "working", "session_id": "s"}
    memory.add_many({"text": f"step {n} is under way", "key": f"k{n}", **slot} for n in range(40))
    memory.add("The spare key is under the flowerpot")
    assert "flowerpot" in memory.recall("spare key", session_id="s", budget_tokens=200).text
