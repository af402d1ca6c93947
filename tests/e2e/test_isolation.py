"""Who sees what: users, projects, namespaces, visibility and scopes."""

from uuid import uuid4

import pytest

import cofio

BY_ID = ("get", "history", "update", "pin", "archive", "invalidate", "restore", "forget")


def seen(client):
    """The texts that a client reads, after checking that all ways of reading agree."""
    texts = {m.text for m in client.list()}
    assert {hit.memory.text for hit in client.search("locker", 50, min_relevance=0)} == texts
    assert {m.text for m in client.recall("locker", min_relevance=0).memories} == texts
    assert client.stats().total == len(texts)
    return texts


def assert_out_of_reach(client, saved):
    for verb in BY_ID:
        with pytest.raises(cofio.NotFound):
            getattr(client, verb)(saved)
    with pytest.raises(cofio.NotFound):
        client.get(saved.memory.id[:12], by_prefix=True)


@pytest.mark.parametrize("suffix", ["2", " ", "' OR 'a'='a", "%", "\0", "/../x"])
def test_users_never_see_each_other(connect, suffix):
    name = f"o'neil-{uuid4().hex}"
    ana, bo = connect(user_id=name), connect(user_id=name + suffix)
    start = ana.admin.status().revision
    theirs = bo.add("My locker is 9902", key="locker", session_id="theirs")
    ours = ana.add("My locker is 4471", key="locker")
    assert (ours.outcome, seen(ana)) == ("created", {"My locker is 4471"})
    assert [record.memory.id for record in ana.export()] == [ours.memory.id]
    assert [e.memory_id for e in ana.events(after_revision=start, follow=False)] == [ours.memory.id]
    assert ana.sessions() == []
    assert_out_of_reach(ana, theirs)
    assert (ana.forget_session("theirs").memories, ana.forget_all().memories) == (0, 1)
    assert bo.history(theirs) == [theirs.memory]


@pytest.mark.parametrize("user_id", [None, "", " ", "@shared"])
def test_a_missing_user_is_refused_not_taken_for_the_default(memory, connect, user_id):
    for erase in (
        lambda: connect(user_id=user_id).forget_all(),
        lambda: memory.for_user(user_id).forget_all(),
    ):
        with pytest.raises(cofio.InvalidInput, match=r"^user_id: "):
            erase()


@pytest.mark.parametrize("memory_id", ["q' OR 'a'='a", "%", "*", ""])
def test_a_strange_id_removes_nothing(memory, memory_id):
    memory.add("My locker is 4471")
    with pytest.raises(cofio.NotFound):
        memory.forget(memory_id)
    assert seen(memory) == {"My locker is 4471"}


def test_scopes_match_whole_parts_and_no_wildcards(memory):
    scopes = ["shop", "shop-eu", "shop.db", "shop.db.x", "a_b.x", "axb.x"]
    memory.add_many({"text": f"locker {scope}", "scopes": [scope]} for scope in scopes)
    for scope, expected in {
        "shop": ["shop"],
        "shop.*": ["shop.db", "shop.db.x"],
        "a_b.*": ["a_b.x"],
        "*": scopes,
    }.items():
        hits = memory.search("locker", 10, scope=scope, min_relevance=0)
        assert sorted(hit.memory.scopes[0] for hit in hits) == sorted(expected)


def test_a_project_reads_its_own_and_what_has_none(connect):
    a, b = connect(project="a"), connect(project="b")
    in_a = a.add("A")
    b.add("B")
    a.add("Everywhere", everywhere=True)
    a.add("Profile", kind="profile")
    assert seen(b) == {"B", "Everywhere", "Profile"}
    assert seen(connect()) == {"A", "B", "Everywhere", "Profile"}
    assert_out_of_reach(b, in_a)
    assert connect().update(in_a, text="A2").project == "a"
    assert a.update(in_a, everywhere=True).project is None
    assert b.forget_all().memories == 1
    assert seen(connect()) == {"A2", "Everywhere", "Profile"}


def test_forgetting_a_session_spares_another_projects_of_the_same_name(connect):
    a, b = connect(project="a"), connect(project="b")
    a.add("A", session_id="main")
    b.add("B", session_id="main")
    assert a.forget_session("main").memories == 1
    assert seen(connect()) == {"B"}


def test_a_namespace_is_read_by_those_who_name_it(connect):
    team = uuid4().hex
    ana, bo = connect(namespaces=[team]), connect(user_id=team, namespaces=[team])
    shared = ana.add("Team locker", namespace=team)
    assert (shared.memory.namespace, shared.memory.user_id) == (team, None)
    assert ana.add("Team locker").outcome == "created"
    assert seen(bo) == {"Team locker"}
    assert seen(connect(user_id=team)) == set()
    assert_out_of_reach(connect(user_id=team), shared)
    assert ana.forget_all().memories == 1
    assert list(bo.export()) == []
    assert [record.memory.id for record in bo.export(namespace=team)] == [shared.memory.id]


def test_the_default_user_and_the_default_namespace(own_daemon):
    with own_daemon.start().connect() as client, own_daemon.connect(namespaces=[]) as alone:
        assert client.add("Mine").memory.user_id == "default"
        client.add("For all", namespace="shared")
        assert seen(client.for_user("bo")) == {"For all"}
        assert seen(alone) == {"Mine"}
        assert client.admin.users() == [cofio.User(user_id="default", memories=1)]


@pytest.mark.parametrize("level", ["agent", "feature", "product", "organization"])
def test_visibility_needs_the_writers_name_at_that_level(connect, level):
    writer, start = connect(**{level: "x"}), connect().admin.status().revision
    saved = writer.add("Private locker", visibility=level, session_id="s", pinned=True)
    assert seen(writer) == seen(connect(see_all=True)) == {"Private locker"}
    elsewhere = "product" if level == "agent" else "agent"
    for outsider in (connect(), connect(**{level: "y"}), connect(**{elsewhere: "x"})):
        assert seen(outsider) == set()
        assert_out_of_reach(outsider, saved)
        assert list(outsider.export()) == outsider.sessions() == []
        assert list(outsider.events(after_revision=start, follow=False)) == []


def test_sharing_a_memory_keeps_its_private_past_private(connect):
    writer = connect(agent="x")
    saved = writer.add("Private words", visibility="agent")
    writer.update(saved, text="Public words", visibility="all")
    assert [m.text for m in connect().history(saved)] == ["Public words"]
    assert len(writer.history(saved)) == 2


def test_making_a_memory_private_hides_its_earlier_values(connect):
    writer = connect(agent="x")
    writer.add("Locker 1", key="locker", occurred_at="2025-01-01")
    writer.update(writer.add("Locker 2", key="locker"), visibility="agent")
    assert list(connect().list(as_of="2025-02-01")) == []
    assert [m.text for m in writer.list(as_of="2025-02-01")] == ["Locker 1"]
