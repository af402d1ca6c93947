"""Entities are pulled from memories, go with them, and have one node for all of their names."""

import pytest

import cofio
from tests.e2e.disk import holders


def names(client, **options):
    return [entity.details.name for entity in client.graph.entities(**options)]


def test_names_become_entities_that_are_listed_only_when_asked(memory):
    saved = memory.add("Zorvex reports to Quill")
    memory.episodes.record("Had lunch", where="Lisbon", who=["Quill"])
    memory.conversation("s").add_turn("I met Marit there", "Did you see Belem too?")
    assert names(memory) == ["Lisbon", "Marit", "Quill", "Zorvex"]
    assert len(list(memory.list(kinds=["entity"]))) == memory.stats().entities == 4
    assert [hit.memory.text for hit in memory.search("Zorvex", kinds=["entity"])] == ["Zorvex"]
    assert [hit.memory.id for hit in memory.search("Zorvex", k=1)] == [saved.memory.id]
    assert (memory.stats().total, len(list(memory.export()))) == (4, 4)
    about = memory.graph.about("quill")
    assert [m.text for m in about.memories] == ["Had lunch", "Zorvex reports to Quill"]
    assert memory.graph.about("Nobody") == cofio.About(entity=None, relations=[], memories=[])


def test_an_entity_lasts_as_long_as_a_memory_names_it(memory):
    first, second = memory.add("Zorvex reports to Quill"), memory.add("We thanked Quill")
    assert memory.forget(first).entities == 1
    assert names(memory) == ["Quill"]
    memory.update(second, text="We thanked Marit")
    assert names(memory) == ["Marit"]


def test_an_entity_is_no_more_visible_than_its_memory(connect):
    writer = connect(agent="x", project="a")
    writer.add("We hired Zorvex", visibility="agent")
    shared = writer.add("We hired Quill")
    assert (names(writer), names(connect(project="a"))) == (["Quill", "Zorvex"], ["Quill"])
    assert names(connect(agent="x", project="b")) == names(connect(user_id="other")) == []
    writer.update(shared, visibility="agent")
    assert names(connect()) == []
    assert connect().graph.about("Quill") == cofio.About(entity=None, relations=[], memories=[])


def test_a_name_or_an_alias_is_one_node(memory):
    memory.add("We asked Bob about the audit")
    memory.graph.add("Robert Lind", "leads", "Atlas")
    declared = memory.graph.add_entity("Robert Lind", type="person", aliases=["Bob"])
    assert (declared.outcome, names(memory)) == ("created", ["Atlas", "Robert Lind"])
    assert memory.graph.add_entity("Robert Lind").outcome == "duplicate"
    more = memory.graph.add_entity("Robert Lind", aliases=["Rob"])
    assert (more.outcome, more.memory.id) == ("updated", declared.memory.id)
    assert (more.memory.details.type, more.memory.details.aliases) == ("person", ["Rob", "Bob"])
    assert memory.graph.add("BOB", "leads", "Atlas").outcome == "duplicate"
    about = memory.graph.about("rob")
    assert [len(about.relations), len(about.memories), about.entity.id] == [1, 1, more.memory.id]
    assert memory.search("any news of Robert Lind?")[0].signals["graph"] > 0


def test_two_declared_entities_merge_when_one_takes_the_other_as_an_alias(memory):
    memory.graph.add_entity("Bob", type="person")
    memory.graph.add_entity("Robert", aliases=["Rob"])
    merged = memory.graph.add_entity("Robert", aliases=["Bob"])
    assert (names(memory, type="actor"), len(merged.replaced)) == (["Robert"], 1)


def test_registered_terms_sort_entities_into_types(memory):
    memory.add("We called Acme Bank about the loan")
    memory.graph.register_vocabulary("company", parent="actor")
    memory.graph.register_vocabulary("bank", parent="company", terms=["bank"])
    memory.add("We left Nordic Bank, and told Banks")
    assert names(memory, type="bank") == names(memory, type="actor") == ["Acme Bank", "Nordic Bank"]
    assert names(memory, type="artifact") == []
    memory.forget_all()
    with pytest.raises(cofio.InvalidInput, match="type: is not a type"):
        memory.graph.add_entity("Acme", type="bank")


@pytest.mark.parametrize(
    ("name", "parent"), [("ship", "vessel"), ("person", "artifact"), ("company", "bank")]
)
def test_a_parent_must_be_known_and_make_no_loop(memory, name, parent):
    memory.graph.register_vocabulary("company")
    memory.graph.register_vocabulary("bank", parent="company")
    with pytest.raises(cofio.InvalidInput, match=r"^parent: "):
        memory.graph.register_vocabulary(name, parent=parent)


def test_the_graph_outlives_a_crash_and_leaves_the_disk_when_erased(own_daemon):
    def state(client):
        links = [(link.type, link.target_id) for link in client.graph.links(effect)]
        return client.graph.entities(type="actor"), client.graph.relations(), links

    with own_daemon.start().connect() as client:
        client.graph.register_vocabulary("guild", parent="team", terms=["Quill"])
        cause = client.add("Zorvex reports to Quill")
        effect = client.add("Lunch is late", links=[cofio.Link(cause, "derives_from")])
        relation = client.graph.add("Zorvex", "likes", "tea")
        before = state(client)
    own_daemon.kill()
    with own_daemon.start().connect() as client:
        assert state(client) == before and all(before)
        assert (client.forget(cause).links, client.forget(relation).entities) == (1, 2)
        client.admin.compact()
        assert state(client) == ([], [], [])
        assert holders(own_daemon, "Zorvex") == set()
        assert client.get(effect).status == "active"


def test_two_people_do_not_become_one_through_an_alias(memory):
    memory.graph.add_entity("Marit Olsen", aliases=["Marit"])
    with pytest.raises(cofio.InvalidInput, match=r"^aliases: one is an alias of entity"):
        memory.graph.add_entity("Marit Berg", aliases=["Marit"])
    assert memory.graph.add_entity("marit", type="person").memory.details.name == "Marit Olsen"


def test_declaring_a_pulled_entity_keeps_its_id(memory):
    memory.add("We thanked Quill")
    pulled = memory.graph.about("Quill").entity
    assert memory.graph.add_entity("Quill", type="person").memory.id == pulled.id
