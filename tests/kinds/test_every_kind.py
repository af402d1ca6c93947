"""What holds for the writes of every accessor."""

from collections.abc import Callable
from dataclasses import asdict
from typing import NamedTuple
from uuid import uuid4

import pytest

import cofio
from tests.kinds.checks import refused

# Joined at run time, so that scanners do not flag this file.
BODY = "q7R2x9K4mZ" * 4
TOKEN = "ghp" + "_" + BODY


class Write(NamedTuple):
    operation: Callable
    #: Stored as they are, so a secret in one is refused.
    names: dict
    #: The free text.
    texts: dict
    #: The accessor's own way to read it.
    read: Callable

    def __call__(self, client, **changes):
        return self.operation(client)(**self.names | self.texts | changes)


def reflect(client):
    return lambda **given: client.strategies.reflect(outcome="success", **given)


def ids(found):
    return [getattr(each, "memory", each).id for each in found]


def chain(client):
    try:
        return client.decisions.chain("Otters")
    except cofio.NotFound:
        return []


WRITES = {
    "profile": Write(
        lambda m: m.profile.set, {"slot": "pet"}, {"value": "otters"}, lambda m: m.profile.get()
    ),
    "fact": Write(
        lambda m: m.facts.add,
        {"key": "pet"},
        {"text": "Otters are my pets"},
        lambda m: ids(m.facts.search("otters", key="pet")),
    ),
    "concept": Write(
        lambda m: m.concepts.save,
        {"keyword": "pet", "subject": "home"},
        {"value": "otters", "description": "Who lives here"},
        lambda m: m.concepts.list(),
    ),
    "concept of many": Write(
        lambda m: m.concepts.save,
        {"keyword": "pets"},
        {"values": ["otters", "cats"]},
        lambda m: m.concepts.load("pets"),
    ),
    "knowledge": Write(
        lambda m: m.semantic.add,
        {},
        {"text": "Otters eat fish", "topic": "diet"},
        lambda m: ids(m.semantic.search("otters", topic="diet")),
    ),
    "document": Write(
        lambda m: m.semantic.ingest,
        {"source": "zoo.md"},
        {"text": "Otters swim well", "topic": "sport"},
        lambda m: ids(m.semantic.search("otters", topic="sport")),
    ),
    "episode": Write(
        lambda m: m.episodes.record,
        {},
        {"text": "Saw otters", "where": "zoo", "who": ["Bo"], "outcome": "wet", "emotion": "glad"},
        lambda m: m.episodes.timeline(),
    ),
    "working": Write(
        lambda m: m.working("s").set,
        {"slot": "topic"},
        {"value": ["otters"]},
        lambda m: m.working("s").snapshot(),
    ),
    "goal": Write(
        lambda m: m.goals.add,
        {},
        {"text": "Feed the otters", "criteria": ["All are full"], "reason": "They are hungry"},
        lambda m: m.goals.tree(),
    ),
    "procedure": Write(
        lambda m: m.procedures.add,
        {"name": "Wash otters"},
        {"steps": ["Soap"], "when_to_use": "Muddy", "preconditions": ["Calm"], "tools": ["Tub"]},
        lambda m: ids(m.procedures.find("wash otters")),
    ),
    "rule": Write(
        lambda m: m.procedures.add_rule,
        {},
        {"text": "Never wake the otters"},
        lambda m: list(m.list(kinds=["rule"])),
    ),
    "skill": Write(
        lambda m: m.skills.add,
        {"name": "Name otters"},
        {"description": "Finds a name", "body": "Name {one}", "inputs": ["one"]},
        lambda m: ids(m.skills.find("name otters")),
    ),
    "strategy": Write(
        reflect,
        {"task_type": "catching otters"},
        {"approach": "Use fish", "lesson": "Be patient"},
        lambda m: ids(m.strategies.recommend("catching otters")),
    ),
    "decision": Write(
        lambda m: m.decisions.record,
        {"title": "Otters"},
        {"chosen": "Two", "options": ["One"], "rationale": "Company", "context": "A pond"},
        chain,
    ),
}

every_write = pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)


def everything(client):
    """Every field of every version. A memory's repr shows only a few."""
    return [asdict(record) for record in client.export()]


def only(client):
    (record,) = client.export()
    return record.memory


# The second is known only by its name, which the text around it could hide.
@pytest.mark.parametrize("secret", [f"with {TOKEN}", "password: swordfish"], ids=["shape", "name"])
@every_write
def test_a_secret_in_any_text_is_redacted_and_reported(memory, write, secret):
    for field, plain in write.texts.items():
        client = memory.for_user(uuid4().hex)
        result = write(client, **{field: [secret, *plain] if isinstance(plain, list) else secret})
        stored = repr([asdict(result), everything(client)])
        assert result.redactions, field
        assert "[redacted]" in stored
        assert secret.split()[-1] not in stored, field


@pytest.mark.parametrize("kind", [kind for kind, write in WRITES.items() if write.names])
def test_a_secret_in_a_name_is_refused(memory, kind):
    write = WRITES[kind]
    for field in write.names:
        with refused(field):
            write(memory, **{field: TOKEN})
    assert everything(memory) == []


def test_a_secret_in_a_later_change_is_redacted(memory):
    said = f"with {TOKEN}"
    goal = memory.goals.add("Feed the otters")
    memory.decisions.record("Otters", chosen="Two")
    memory.concepts.define("pet", said)
    results = [
        memory.goals.update(goal, note=said),
        memory.goals.complete(goal, note=said),
        memory.decisions.set_outcome("Otters", said),
        memory.decisions.revert("Otters", outcome=f"Again {said}"),
        memory.decisions.supersede("Otters", chosen=said, rationale=said),
        memory.concepts.save("pet", "otters"),
    ]
    assert all("[redacted]" in repr(asdict(result)) for result in results)
    assert BODY not in repr([*map(asdict, results), everything(memory)])


@pytest.mark.parametrize("value", ["correct horse battery", 73914, {"old": "hunter2"}], ids=repr)
def test_a_value_under_a_secrets_name_is_a_secret(memory, value):
    for put in (memory.profile.set, memory.working("s").set, memory.concepts.save):
        saved = put("wifi_password", value)
        assert saved.redactions == ["password"]
        assert "[redacted]" in saved.memory.text


def test_talk_about_secrets_stays(memory):
    saves = [
        memory.strategies.reflect("reset password", "magic-link", "success"),
        memory.procedures.add("password"),
        memory.working("s").set("authorization", "waiting for legal"),
    ]
    assert [(saved.memory.text, saved.redactions) for saved in saves] == [
        ("For reset password: magic-link", []),
        ("password", []),
        ("waiting for legal", []),
    ]


@every_write
def test_it_has_a_history_and_events_and_forget_erases_it(memory, write):
    start = memory.admin.status().revision
    write(memory)
    made = only(memory)
    memory.update(made, importance=0.99)
    assert [version.importance for version in memory.history(made)] == [made.importance, 0.99]
    assert write.read(memory)
    receipt = memory.forget(made)
    assert (receipt.memories, receipt.versions) == (1, 2)
    assert not write.read(memory)
    assert (everything(memory), memory.recall("otters", session_id="s").text) == ([], "")
    events = memory.events(after_revision=start, follow=False)
    assert [(event.type, event.memory_id, event.kind) for event in events] == [
        (happened, made.id, made.kind) for happened in ("created", "updated", "forgotten")
    ]


@every_write
def test_a_retry_changes_nothing(memory, write):
    first = write(memory, request_id="once")
    stored = everything(memory)
    assert write(memory, request_id="once") == first
    assert everything(memory) == stored


def test_a_retried_change_is_made_once(memory):
    for write in WRITES.values():
        write(memory)
    for slot in ("a", "b"):
        memory.working("s").set(slot, "value")
    (goal,) = memory.goals.list()
    changes = [
        lambda **once: memory.skills.record_use("Name otters", success=True, **once),
        lambda **once: memory.procedures.record_outcome("Wash otters", success=True, **once),
        lambda **once: memory.goals.update(goal, note="Begun", **once),
        lambda **once: memory.goals.complete(goal, note="Fed", **once),
        lambda **once: memory.decisions.supersede("Otters", chosen="Three", **once),
        lambda **once: memory.decisions.revert("Otters", **once),
        lambda **once: memory.profile.remove("pet", **once),
        lambda **once: memory.semantic.forget_source("zoo.md", **once),
        lambda **once: memory.working("s").remove("a", **once),
        lambda **once: memory.working("s").promote("b", **once),
        lambda **once: memory.end_session("s", **once),
    ]
    for number, change in enumerate(changes):
        first, stored = change(request_id=str(number)), everything(memory)
        assert first
        assert (change(request_id=str(number)), everything(memory)) == (first, stored)


@every_write
def test_another_user_and_another_project_do_not_see_it(connect, write):
    ours = connect(project="zoo")
    write(ours)
    made = only(ours)
    assert write.read(ours)
    assert write.read(connect())
    strangers = [ours.for_user(uuid4().hex)]
    if write is not WRITES["profile"]:
        strangers.append(connect(project="farm"))
    for stranger in strangers:
        assert not write.read(stranger)
        assert (everything(stranger), stranger.recall("otters", session_id="s").text) == ([], "")
        with refused("id", cofio.NotFound):
            stranger.get(made)
        write(stranger)
        assert ours.get(made).version == 1
        assert only(stranger).id != made.id


def test_another_project_cannot_change_it_by_its_id(connect):
    ours, theirs = connect(project="zoo"), connect(project="farm")
    changes = {
        "goal": lambda made: theirs.goals.complete(made),
        "procedure": lambda made: theirs.procedures.record_outcome(made, success=True),
        "skill": lambda made: theirs.skills.render_prompt(made, {"one": "x"}),
        "decision": lambda made: theirs.decisions.revert(made),
    }
    for kind, change in changes.items():
        with pytest.raises(cofio.NotFound):
            change(WRITES[kind](ours))


def test_all_reads_back_equal_after_a_restart(own_daemon):
    def reading(client):
        return everything(client), client.concepts.load("pet"), client.goals.tree(), chain(client)

    with own_daemon.start().connect() as client:
        for write in WRITES.values():
            write(client)
        client.concepts.define_subject("home", "The house", 1)
        client.concepts.save("pet", {"legs": 4, "wet": True}, subject="work")
        part = client.goals.add("Buy fish", parent=client.goals.list()[0], due="2031-01-01")
        client.goals.update(part, progress=0.5, note="Half way")
        client.procedures.record_outcome("Wash otters", success=True)
        client.skills.record_use("Name otters", success=False, latency_ms=12.5)
        client.decisions.record("Otters", chosen="Three", review_at="2031-01-01")
        before = reading(client)
    assert own_daemon.stop() == 0
    with own_daemon.start().connect() as client:
        assert reading(client) == before
        assert all(write.read(client) for write in WRITES.values())
        assert client.semantic.ingest("Otters swim well", source="zoo.md").added == 0
