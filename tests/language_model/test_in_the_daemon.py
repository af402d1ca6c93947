"""The model adds to what the rules did, in the background, and can spoil none of it."""

import json
import threading
from contextlib import contextmanager

import pytest

import cofio
from tests.daemons import wait_for
from tests.language_model.stand_in import StandIn, broken_json, busy, hangs_up, says, slow
from tests.learn.reading import exported, finish_jobs, say, texts

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
# The rules read its first sentence, and not its second.
SAID = "I live in Ghent. Between us, the choir has shifted its rehearsals to the old chapel."
CHOIR = "The choir has shifted its rehearsals to the old chapel"
LAUNCH = "We decided to hold the launch in Tromso on 12 May."
PROSE = "They decided on Tromso for the launch, on 12 May."


def remembers(*sentences, kind="fact"):
    return says({"memories": [{"kind": kind, "text": text} for text in sentences]})


@contextmanager
def holding(model, memory, reply):
    """The model gives its reply when the block ends, and the daemon has acted on it after that."""
    released = threading.Event()
    model.script(lambda request: released.wait(60) and reply)
    try:
        yield
    finally:
        released.set()
    finish_jobs(memory)


def warning(memory):
    finish_jobs(memory)
    found = {each.code: each.message for each in memory.admin.status().warnings}
    return found.get("language_model_failing", "")


def summarize(memory):
    """Returns the message that the summary covers."""
    talk = memory.conversation("s", keep_last=1, summarize_after=1)
    return talk.add_messages([cofio.Message("user", LAUNCH), cofio.Message("user", "Go on")])[0]


def test_it_adds_what_the_rules_missed(model, memory):
    model.script(remembers("User lives in Ghent", CHOIR))
    message = say(memory, SAID)
    assert warning(memory) == ""
    [added] = memory.list(kinds=["fact"])
    assert (added.text, added.evidence_type) == (CHOIR, "implicit_inference")
    assert CHOIR in memory.recall("Where does the choir rehearse?").text
    memory.forget(message)
    assert exported(memory) == ""


def test_it_adds_only_the_kinds_that_are_named(model, memory):
    model.script(remembers(CHOIR))
    memory.learn(SAID, kinds=["profile", "preference"])
    assert warning(memory) == ""
    assert (len(model.requests), texts(memory)) == (1, ["Ghent"])


def test_it_is_sent_only_what_the_user_states(model, memory):
    model.script(remembers())
    memory.learn(SAID, apply=False)
    memory.learn(["ok thanks", "Does the choir rehearse here?", "If I moved I would ski daily."])
    for _ in range(2):
        memory.record_turn(f"{SAID} My token is {TOKEN}.", "The organ is tuned.", request_id="r")
    finish_jobs(memory)
    assert [request.material.split() for request in model.requests] == [SAID.split()]


def test_it_is_shown_examples_and_no_schema(model, memory):
    model.script(remembers())
    memory.learn([cofio.Message("user", SAID, speaker="Bo")])
    finish_jobs(memory)
    [request] = model.requests
    replies = [json.loads(m["content"]) for m in request.body["messages"][2::2]]
    assert {"memories": []} in replies
    assert ("Bo" in str(replies), "Schema" in request.instructions) == (True, False)


def test_it_rewords_the_summary(model, memory):
    model.script(PROSE)
    summarize(memory)
    assert (warning(memory), texts(memory, "summary")) == ("", [PROSE])
    assert PROSE in memory.conversation("s", keep_last=1).context()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (hangs_up(), "broke off"),
        (busy(), "HTTP 429"),
        (broken_json(), "other than a chat completion"),
        (says('{"memories": [{"kind'), "other than JSON"),
        (remembers(CHOIR, kind="rule"), "wrong shape"),
        (remembers("User owns a yacht in Monaco"), "does not bear out"),
        (remembers(f"{CHOIR} in Bruges"), "does not bear out"),
        (remembers(f"{CHOIR} at 7"), "does not bear out"),
        (remembers(CHOIR.replace("has", "has not")), "does not bear out"),
        (remembers(f"{CHOIR} {TOKEN}"), "does not bear out"),
    ],
)
def test_a_bad_answer_stores_nothing_and_status_says_why(model, memory, reply, cause):
    model.script(reply)
    memory.learn(SAID)
    assert cause in warning(memory)
    assert texts(memory) == ["Ghent"]
    model.script(remembers())
    memory.learn(SAID)
    assert warning(memory) == ""


def test_a_denial_is_not_dropped(model, memory):
    model.script(remembers(CHOIR))
    memory.learn(SAID.replace("has", "has not"))
    assert "does not bear out" in warning(memory)
    assert CHOIR not in texts(memory)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (busy(), "HTTP 429"),
        ("They spoke of yachts.", "said what the talk did not"),
        (f"{PROSE} So says Priya.", "said what the talk did not"),
        (f"{PROSE} {TOKEN}", "said what the talk did not"),
        ("They decided to hold a launch.", "left out too many"),
        pytest.param(PROSE * 30, "too long", id="too long"),
    ],
)
def test_a_bad_summary_leaves_the_rules_own(model, memory, reply, cause):
    model.script(reply)
    summarize(memory)
    assert cause in warning(memory)
    assert texts(memory, "summary") == [f"user: {LAUNCH}"]


def test_calls_are_answered_while_it_thinks(model, memory):
    with holding(model, memory, remembers(CHOIR)):
        say(memory, SAID)
        wait_for(lambda: model.requests)
        memory.add("The ferry leaves at noon")
        assert "noon" in memory.recall("When does the ferry leave?").text
        assert (memory.admin.status().pending_jobs, CHOIR in texts(memory)) == (1, False)
    assert CHOIR in texts(memory)


@pytest.mark.parametrize(
    "change",
    [
        lambda memory, message: memory.forget(message),
        lambda memory, message: memory.forget(next(iter(memory.list(kinds=["profile"])))),
        lambda memory, message: memory.update(message, text="Never mind."),
        lambda memory, message: memory.update(message, visibility="agent"),
        lambda memory, message: memory.invalidate(message),
    ],
    ids=["forgotten", "its lesson forgotten", "edited", "made private", "invalidated"],
)
def test_a_message_that_changes_meanwhile_teaches_no_more(model, memory, change):
    with holding(model, memory, remembers(CHOIR)):
        message = say(memory, SAID)
        wait_for(lambda: model.requests)
        change(memory, message)
    assert texts(memory, "fact") == []


@pytest.mark.parametrize("erase", [lambda m: m.forget_all(), lambda m: m.forget_session("s")])
def test_an_erasure_that_finds_nothing_yet_still_holds(model, memory, erase):
    with holding(model, memory, remembers(CHOIR)):
        assert memory.learn(SAID.removeprefix("I live in Ghent. "), session_id="s") == []
        wait_for(lambda: model.requests)
        erase(memory)
    assert exported(memory) == ""


def test_a_summary_does_not_bring_back_what_was_erased_meanwhile(model, memory):
    with holding(model, memory, PROSE):
        message = summarize(memory)
        wait_for(lambda: model.requests)
        memory.forget(message)
    assert "Tromso" not in exported(memory)


def test_a_job_that_is_skipped_does_not_end_the_warning(model, memory):
    with holding(model, memory, busy()):
        memory.learn([SAID, SAID])
        wait_for(lambda: model.requests)
        memory.forget_all()
    assert "HTTP 429" in warning(memory)


def test_a_model_that_is_slow_or_down_is_reported(own_daemon):
    with StandIn(slow()) as model:
        own_daemon.configure(model.toml(timeout_seconds=0.5))
        with own_daemon.start().connect() as memory:
            memory.learn(SAID)
            assert "did not finish within 0.5 s" in warning(memory)
            model.stop()
            memory.learn(SAID)
            assert "cannot be reached" in warning(memory)
            assert texts(memory) == ["Ghent"]
    assert "chapel" not in own_daemon.log.read_text()


def test_the_daemon_stops_without_waiting_for_it(own_daemon):
    with StandIn(slow()) as model:
        own_daemon.configure(model.toml(timeout_seconds=600))
        with own_daemon.start().connect() as memory:
            memory.learn([SAID, SAID])
            wait_for(lambda: model.requests)
        assert own_daemon.stop() == 0
    assert "Traceback" not in own_daemon.log.read_text()
