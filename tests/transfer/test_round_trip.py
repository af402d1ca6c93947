"""Cofio's own export, and importing it."""

import json
import stat
from dataclasses import fields
from datetime import UTC, datetime
from typing import get_args
from uuid import uuid4

import pytest

import cofio
from cofio_daemon.domain.definitions import Sort
from cofio_daemon.domain.details import Details, Source
from cofio_daemon.domain.links import WIKILINK_MARK, Link
from cofio_daemon.domain.memory import Memory
from tests.daemons import settle
from tests.sources.folder import BOILER, KEY, Notes
from tests.transfer.files import (
    adds_nothing_again,
    chat,
    exported,
    imported,
    lines,
    records_in,
    stored,
    texts,
)
from tests.upkeep.samples import GARDEN, record


def fill(connect, folder):
    """Uses every field of a memory and of a link, and every sort of details and definition."""
    memory, hidden = connect(), connect(project="shop", agent="bot", timezone="Asia/Tokyo")
    everything = hidden.add(
        "Zoë's 部屋\u2028has a door",
        visibility="agent",
        scopes=["a.b"],
        pinned=True,
        verified=True,
        key="door",
        run_id="r",
        source_agent="bot",
        source_phase="review",
        files=["/a.py"],
        actor_id="zoe",
        actor_type="human",
        expires_at="2999-01-01",
        decided_by="Bo",
        trigger_event={"n": 2**70},
        evidence=[1.0, None],
        alternatives_rejected=["x"],
        metadata={"deep": {"none": None}},
    )
    hidden.update(everything, importance=0.1)
    for city, year in ("Porto", 2020), ("Porto", 2021), ("Lisbon", 2023):
        memory.add(f"Bo lives in {city}", occurred_at=f"{year}-01-01")
        memory.graph.add("Bo", "lives_in", city, occurred_at=f"{year}-01-01")
    for value, year in ("tea", 2023), ("rum", 2024), ("milk", 2020):
        memory.add(value, key="drink", occurred_at=f"{year}-01-01")
    one, other = memory.add("The launch is on"), memory.add("We wait for the lawyers")
    memory.graph.link(one, other, type="contradicts")
    memory.archive(memory.add("The staging database listens on port 5433"))
    memory.add_many({"text": f"The staging database has {x}"} for x in ("backups", "a replica"))
    memory.add("A lesson that has lapsed", kind="lesson", occurred_at="2019-01-01")
    memory.graph.register_vocabulary("boat", parent="artifact", terms=["ferry"])
    memory.graph.register_predicate("moored_at", single_valued=True)
    memory.graph.add_entity("Lisbon", aliases=["Lisboa"])
    memory.concepts.define_subject("home", "The house", 1)
    memory.concepts.define("diet", "What they eat")
    memory.concepts.save("pets", values=["cat", {"dog": None}], subject="home")
    memory.record_turn("My name is Ana and I prefer tabs.", "Noted.", session_id="s1")
    memory.record_turn("I work at Acme.", session_id="s1")
    memory.profile.set("employer", "Acme")
    turns = chat(*(f"Turn {n} is about the harbour." for n in range(10)))
    memory.conversation("s2", 1, 2).add_messages(cofio.Message(*t.values()) for t in turns)
    memory.working("s1").set("files", ["a.py"])
    memory.episodes.record("Ran 5 km", where="Faro", who=["Cy"], outcome="success")
    parent = memory.goals.add("Ship it", due="2020-01-01")
    memory.goals.update(memory.goals.add("Test it", parent=parent), progress=0.5, note="Half")
    memory.procedures.record_outcome(memory.procedures.add("Release", steps=["Tag"]), success=True)
    memory.skills.record_use(memory.skills.add("Greet", body="Hi"), success=True, latency_ms=3)
    memory.strategies.reflect("reset password", "email-link-2", "success")
    memory.decisions.record("Queue", chosen="Redis")
    memory.decisions.supersede("Queue", chosen="SQS")
    memory.semantic.ingest("Otters swim well", source="zoo.md")
    Notes(folder, memory).watch({"a.md": "See [[b]] for more.", "b.md": BOILER})
    record(memory, GARDEN)
    memory.consolidate(apply=True)
    memory.parametric.register_model("tuned", base_model="small")
    memory.search("staging database")
    settle(memory)
    return connect(see_all=True)


@pytest.fixture
def full(connect, tmp_path):
    yield (client := fill(connect, tmp_path / "notes"))
    client.forget_all()


@pytest.fixture
def other(connect):
    return connect(user_id=uuid4().hex, see_all=True)


def test_a_round_trip_into_an_empty_home_keeps_everything(full, own_daemon):
    data = exported(full)
    memories, links = records_in(data, "memory"), records_in(data, "link")
    assert {name for each in memories for name in each} == {
        *Memory._fields,
        "record",
        "history",
    } - {"owner"}
    assert {name for each in links for name in each} == {*Link._fields, "record"} - {"owner"}
    assert len({next(iter(m["details"])) for m in memories if "details" in m}) == len(
        get_args(Details)
    )
    assert {each["sort"] for each in records_in(data, "definition")} == set(Sort)
    assert sum(link["id"].endswith(WIKILINK_MARK) for link in links) == 1
    assert ["2021-01-01T00:00:00Z"] in [each["restated"] for each in memories]
    user_id = records_in(data, "header")[0]["user_id"]

    def shown(client):
        entities = [(e.details.name, e.details.type) for e in client.graph.entities()]
        return list(client.export()), sorted(entities), client.recall(session_id="s2").text

    with own_daemon.start().connect(user_id=user_id, see_all=True) as empty:
        report = imported(empty, data)
        assert (report.problems, report.notes, report.redacted) == ([], [], 0)
        assert (report.taken, report.links, report.definitions) == (len(memories), len(links), 5)
        assert exported(empty) == data
        imported(empty.for_user("bo"), chat("Hi", "Hello", "Hi"))
    own_daemon.kill()
    with own_daemon.start().connect(user_id=user_id, see_all=True) as restarted:
        assert exported(restarted) == data
        adds_nothing_again(restarted, data)
        adds_nothing_again(restarted.for_user("bo"), chat("Hi", "Hello", "Hi"))
        assert shown(restarted) == shown(full)


def test_another_user_of_the_same_home_gets_a_copy_of_their_own(full, other, daemon):
    data = exported(full)
    report = imported(other, data)
    assert (report.problems, report.links) == ([], len(records_in(data, "link")))
    assert texts(other) == texts(full)
    assert not {m.id for m in stored(other)} & {m.id for m in stored(full)}
    assert [len(root.children) for root in other.goals.tree()] == [1]
    adds_nothing_again(other, data)
    copy = exported(other)
    other.forget_session("s1")
    assert "name" not in other.profile.get()
    other.forget_all()
    assert exported(full) == data
    forged = data.replace(data.splitlines()[0], copy.splitlines()[0])
    assert imported(other, forged).taken == report.taken
    assert not {m.id for m in stored(other)} & {m.id for m in stored(full)}
    full.forget_all()
    adds_nothing_again(other, forged)


def test_a_watched_files_chunk_and_a_stale_flag_are_kept(memory, other):
    memory.semantic.ingest("Otters swim well", source="zoo.md")
    (chunk,) = records_in(exported(memory), "memory")
    source = {f.name: "x" if "str" in str(f.type) else 3 for f in fields(Source)}
    imported(other, lines(chunk | {"source": source, "stale": True}))
    (kept,) = records_in(exported(other), "memory")
    assert (kept["source"], kept["stale"]) == (source, True)


def test_a_later_export_brings_later_versions_unless_they_were_changed_here(memory, other):
    saved = [memory.add(text) for text in ("Ana lives in Porto", "The gate is green")]
    imported(other, earlier := exported(memory))
    memory.add("Ana lives in Lisbon")
    memory.update(saved[1], text="The gate is blue")
    other.update(stored(other)[1], text="The gate is red")
    assert imported(other, exported(memory)).skipped_by_reason == {"changed_here": 1}
    assert sorted(m.text for m in other.list()) == ["Ana lives in Lisbon", "The gate is red"]
    adds_nothing_again(other, earlier)


def test_it_joins_what_the_user_has_already(memory, other):
    memory.profile.set("name", "Ana")
    for client, city in (memory, "Porto"), (other, "Lisbon"):
        client.add("The gate is green")
        client.add(f"Bo lives in {city}")
        client.semantic.ingest("Otters swim well", source="zoo.md")
    other.profile.set("name", "Anna")
    data = exported(memory)
    assert imported(other, data).skipped_by_reason == {"already_stored": 2}
    assert [value.text for value in other.profile.history("name")] == ["Ana", "Anna"]
    assert len(list(other.list(statuses=["conflicted"]))) == 2
    assert len(list(other.graph.entities())) == len({"Bo", "Porto", "Lisbon"})
    adds_nothing_again(other, data)


def test_a_namespace_goes_back_to_its_name_and_links_to_it_follow(connect, other):
    name = uuid4().hex
    memory = connect(namespaces=[name])
    memory.graph.link(memory.add("Mine"), memory.add("Ours", namespace=name), type="refines")
    assert name in memory.export_file("/dev/null").notes[0]
    ours, mine = exported(memory, namespace=name), exported(memory)
    memory.forget(next(iter(memory.export(namespace=name))).memory)
    reader = connect(user_id=uuid4().hex, namespaces=[name])
    assert "import the namespace" in imported(reader, mine).problems[0].message
    assert name in imported(reader, ours).notes[0]
    assert imported(reader, mine).links == 1


def test_a_client_exports_only_what_it_sees(connect, memory):
    secret = connect(agent="bot").add("For the bot", visibility="agent")
    connect(agent="bot").graph.link(secret, memory.add("For all"))
    data = exported(memory)
    assert [each["text"] for each in records_in(data, "memory")] == ["For all"]
    assert secret.memory.id.encode() not in data
    assert "see_all" in memory.export_file("/dev/null").notes[0]
    assert "see_all" not in str(connect(see_all=True).export_file("/dev/null").notes)


def test_a_namespaces_export_tells_nothing_of_others_private_memories(connect, memory):
    name = uuid4().hex
    before = memory.export_file("/dev/null", namespace=name)
    connect(user_id=uuid4().hex, agent="bot").add("Mine", visibility="agent", namespace=name)
    assert memory.export_file("/dev/null", namespace=name) == before
    assert "see_all" in before.notes[0]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"text": " "}, "text"),
        ({"text": "\ud800"}, "record"),
        ({"kind": "wish"}, "kind"),
        ({"kind": "fact"}, "details"),
        ({"importance": 7}, "importance"),
        ({"sequence": 2**70}, "sequence"),
        ({"utc_offset": 10**6}, "utc_offset"),
        ({"occurred_at": "2024-03-01T00:00"}, "occurred_at"),
        ({"created_at": None}, "created_at"),
        ({"status": "lost"}, "status"),
        ({"visibility": "agent"}, "audience"),
        ({"metadata": {"n": float("nan")}}, "metadata"),
        ({"owner": "root"}, "owner"),
        ({"history": [7]}, "history"),
        ({"details": {"goal": {"parent_id": "me"}}, "id": "me"}, "parent_id"),
        ({"details": {"goal": {"progress": "far"}}}, "details.progress"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_edited_line_is_checked(memory, change, field):
    now = datetime.now(UTC).isoformat()
    goal = {"record": "memory", "id": "g", "kind": "goal", "text": "Ship it", "version": 1}
    goal |= {"sequence": 1, "importance": 0.5, "confidence": 0.9, "details": {"goal": {}}}
    goal |= dict.fromkeys(("occurred_at", "created_at", "updated_at"), now)
    (problem,) = imported(memory, lines(goal, goal | {"id": "h"} | change)).problems
    assert str(problem).startswith(f"line 2: {field}: ")
    assert [goal.text for goal in memory.goals.list()] == ["Ship it"]


def test_an_export_that_lost_lines_says_so(memory, other):
    memory.add_many([{"text": "One thing"}, {"text": "Quite another"}])
    header, first, *_ = map(json.loads, exported(memory).splitlines())
    assert "cut short" in imported(other, lines(header, first)).notes[-1]


def test_a_file_is_private_and_whole_or_not_there(memory, tmp_path):
    def interrupt(report):
        raise KeyboardInterrupt

    memory.add("Kept", metadata={"filler": "x " * 30_000})
    (path := tmp_path / "out.jsonl").write_text("the last one")
    with pytest.raises(KeyboardInterrupt):
        memory.export_file(path, on_progress=interrupt)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "the last one")
    assert memory.export_file(path).memories == 1
    assert (stat.S_IMODE(path.stat().st_mode), path.read_bytes()) == (0o600, exported(memory))


def test_a_watched_folder_gets_no_old_chunks_back(memory, tmp_path):
    notes = Notes(tmp_path / "notes", memory).watch({"a.md": f"{KEY} See [[b]].", "b.md": BOILER})
    memory.graph.link(memory.add("Hartley is away"), notes.chunks("b.md")[0])
    data = exported(memory)
    notes.write("a.md", "The key is with the neighbours.")
    notes.write(".cofioignore", "b.md")
    notes.sync()
    report = adds_nothing_again(memory, data)
    assert (report.problems, report.skipped_by_reason["watched_file"] >= 4) == ([], True)
    assert notes.texts() == {"a.md": "The key is with the neighbours."}
    memory.forget_all()


def test_notes_that_moved_keep_their_chunks_if_the_export_names_the_new_path(memory, tmp_path):
    old = Notes(tmp_path / "old", memory).watch({"a.md": "See [[b]].", "b.md": BOILER})
    memory.update(old.chunks("b.md")[0], pinned=True)
    before, data = [(c.id, c.pinned) for c in old.chunks()], exported(memory)
    memory.forget_all()
    new = Notes(old.path.rename(tmp_path / "new"), memory)
    imported(memory, data.decode().replace(f'"{old.path}/', f'"{new.path}/'))
    assert [(c.id, c.pinned) for c in new.watch().chunks()] == before
    assert old.chunks() == []
    assert len(records_in(exported(memory), "link")) == len(records_in(data, "link"))
    memory.forget_all()
