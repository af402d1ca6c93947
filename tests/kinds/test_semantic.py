from datetime import timedelta
from uuid import uuid4

import pytest

from tests.kinds.checks import KIB, NOW, lines_under, refused, texts

FILLER = "This rule holds for all staff at every site, and is reviewed once a year. " * 4
LEAVE = f"# Leave\n\nParental leave lasts twenty weeks. {FILLER}\n"
TRAVEL = f"# Travel\n\nTrain tickets are booked in second class. {FILLER}\n"
HANDBOOK = f"{LEAVE}\n{TRAVEL}"


def chunks(client, **filters):
    return sorted(client.list(kinds=["semantic"], **filters), key=lambda m: m.source.first_line)


def cited(client):
    return [(chunk.source.first_line, chunk.source.last_line) for chunk in chunks(client)]


def test_knowledge_is_shared_only_when_no_user_is_named(daemon, memory):
    assert memory.semantic.add("Water boils at 100 C").memory.namespace is None
    memory.semantic.ingest(LEAVE, source="own.md")
    assert [m.namespace for m in memory.list(kinds=["semantic"])] == [None, None]
    with daemon.connect(project=uuid4().hex) as nobody:
        saved = nobody.semantic.add("Ice melts at 0 C")
        try:
            nobody.semantic.ingest(TRAVEL, source="all.md")
            assert {m.namespace for m in nobody.list(kinds=["semantic"])} == {"shared"}
            assert memory.semantic.search("train tickets")[0].memory.namespace == "shared"
            assert nobody.add("Steam is hot", kind="semantic").memory.user_id == "default"
            assert memory.semantic.forget_source("all.md").memories == 0
        finally:
            nobody.forget(saved)
            nobody.forget_all()
            assert nobody.semantic.forget_source("all.md").memories == 1


def test_a_namespace_is_read_by_those_who_name_it(connect):
    team = uuid4().hex
    writer, reader = connect(), connect(user_id=uuid4().hex, namespaces=[team])
    writer.semantic.add("Water boils at 100 C", namespace=team)
    writer.semantic.ingest(HANDBOOK, source="handbook.md", namespace=team)
    assert [len(list(client.list(kinds=["semantic"]))) for client in (writer, reader)] == [0, 3]
    assert writer.semantic.forget_source("handbook.md", namespace=team).memories == 2


def test_a_topic_narrows_the_search(memory):
    memory.semantic.add("Night trains have beds", topic="rail", metadata={"n": 1})
    memory.semantic.ingest(TRAVEL, topic="policy")
    memory.facts.add("My train leaves at nine")
    assert len(memory.semantic.search("train", min_relevance=0)) == 2
    (hit,) = memory.semantic.search("train", topic="rail")
    assert hit.memory.metadata == {"n": 1, "topic": "rail"}
    assert memory.semantic.search("train", topic="policy")[0].memory.source is not None


def test_what_is_known_already_gains_a_topic_if_it_has_none(memory):
    saves = [memory.semantic.add("Ice is cold", topic=topic) for topic in (None, "a", "b")]
    assert [saved.memory.metadata.get("topic") for saved in saves] == [None, "a", "a"]


def test_a_chunk_is_found_by_meaning_and_cites_its_lines(memory):
    done = memory.semantic.ingest(HANDBOOK, source="handbook.md", occurred_at="2026-03-02")
    assert (done.source, done.chunks, done.added, done.removed) == ("handbook.md", 2, 2, 0)
    assert cited(memory) == [(1, 3), (5, 7)]
    hits = memory.semantic.search("time off after having a baby", k=1)
    assert (texts(hits), hits.degraded) == ([LEAVE.strip("# \n").replace("\n\n", "\n")], False)
    line = lines_under("Background knowledge", memory.recall("parental leave"))[0]
    assert line.startswith("[2026-03-02, handbook.md:1-3] ")


def test_chunks_are_listed_only_when_asked_for(memory):
    memory.semantic.add("Water boils at 100 C")
    memory.semantic.ingest(HANDBOOK)
    assert texts(memory.list()) == ["Water boils at 100 C"]
    assert len(list(memory.list(kinds=["semantic"]))) == 3


@pytest.mark.parametrize("ending", ["\r\n", "\r"], ids=repr)
def test_a_bom_and_other_line_endings_change_nothing(memory, ending):
    first = memory.semantic.ingest("\ufeff" + HANDBOOK.replace("\n", ending))
    assert cited(memory) == [(1, 3), (5, 7)]
    again = memory.semantic.ingest(HANDBOOK)
    assert (again.source, again.added, again.removed) == (first.source, 0, 0)


def test_a_secret_of_many_lines_goes_whole_and_moves_no_line(memory):
    label, body = "PRIVATE KEY-----", "q7R2x9K4mZ" * 6
    key = "\n".join([f"-----BEGIN {label}", *[body] * 20, f"-----END {label}"])
    document = f"{LEAVE}\n{key}\n\n{TRAVEL}"
    assert memory.semantic.ingest(document).redactions
    assert body not in "".join(texts(chunks(memory)))
    assert cited(memory)[-1][1] == document.count("\n")


def test_ingesting_again_replaces_the_chunks_and_keeps_the_unchanged(memory):
    memory.semantic.ingest(HANDBOOK, source="handbook.md")
    leave, travel = chunks(memory)
    edited = f"{TRAVEL}\n{LEAVE.replace('twenty', 'thirty')}"
    done = memory.semantic.ingest(edited, source="handbook.md", topic="policy")
    assert (done.chunks, done.added, done.removed) == (2, 1, 1)
    moved, new = chunks(memory, metadata={"topic": "policy"})
    assert (moved.id, moved.source.first_line) == (travel.id, 1)
    assert new.id != leave.id
    assert "twenty" not in repr(list(memory.export()))


def test_unchanged_chunks_take_the_new_fields_and_are_current_again(daemon, memory):
    daemon.set_time(NOW)
    memory.semantic.ingest(HANDBOOK, source="handbook.md", expires_at=NOW + timedelta(days=1))
    leave, travel = chunks(memory)
    memory.archive(leave)
    memory.pin(travel)
    daemon.set_time(NOW + timedelta(days=2))
    memory.semantic.ingest(HANDBOOK, source="handbook.md", importance=0.9, run_id="second")
    found = [(m.id, m.importance, m.pinned) for m in chunks(memory, run_id="second")]
    assert found == [(leave.id, 0.9, False), (travel.id, 0.9, True)]


def test_sources_and_projects_keep_their_own_chunks(connect):
    ours, theirs = connect(project="a"), connect(project="b")
    for client, source in ((ours, "one.md"), (ours, "two.md"), (theirs, "one.md")):
        assert client.semantic.ingest(HANDBOOK, source=source).added == 2
    assert [ours.semantic.forget_source("one.md").memories for _ in range(2)] == [2, 0]
    assert {hit.memory.source.name for hit in ours.semantic.search("parental leave")} == {"two.md"}
    assert len(chunks(theirs)) == 2


REFUSALS = [
    ("text", lambda s: s.add("x" * (8 * KIB + 1))),
    ("topic", lambda s: s.add("Ice is cold", topic=" ")),
    ("namespace", lambda s: s.add("Ice is cold", namespace=" ")),
    ("metadata", lambda s: s.add("Ice is cold", topic="ice", metadata=[1])),
    ("text", lambda s: s.ingest("\ufeff \r\n")),
    ("text", lambda s: s.ingest("x" * (50 * KIB * KIB + 1))),
    ("source", lambda s: s.ingest(LEAVE, source=" ")),
    ("source", lambda s: s.ingest(LEAVE, source="s" * 257)),
    ("key", lambda s: s.ingest(LEAVE, key="k")),
    ("source", lambda s: s.forget_source("")),
]


@pytest.mark.parametrize(("field", "call"), REFUSALS)
def test_refusals(memory, field, call):
    with refused(field):
        call(memory.semantic)
    assert chunks(memory) == []
