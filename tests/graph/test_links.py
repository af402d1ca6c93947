"""Links between memories: those that callers state, and those that the daemon makes."""

from datetime import UTC, datetime, timedelta

import pytest

import cofio

UNRELATED = ["The printer jams on thick paper", "Lunch is at noon", "Tulips like cold winters"]
ALIKE = ["Redis holds the login sessions", "The login sessions in Redis expire after a day"]


@pytest.fixture
def three(memory):
    return [saved.memory for saved in memory.add_many({"text": text} for text in UNRELATED)]


def test_every_type_links_and_only_three_read_both_ways(memory, three):
    a, b, _ = three
    for link_type in set(cofio.LinkType) - {"supersedes"}:
        made = memory.graph.link(a, b, link_type)
        assert memory.graph.links(b) == [made] == [memory.graph.link(a, b, link_type)]
        both_ways = link_type in ("associates", "contradicts", "supports")
        assert memory.graph.unlink(b, a, link_type) == both_ways
        assert memory.graph.unlink(a, b) == (not both_ways)
    assert [m.status for m in memory.list()] == ["active"] * 3


def test_links_at_save_time(memory, connect, three):
    saved = memory.add("We bought a new one", links=[cofio.Link(three[0], "supersedes")])
    assert (saved.outcome, [m.status for m in saved.replaced]) == ("superseded", ["superseded"])
    doubt = memory.add("We skip meals", links=[cofio.Link(three[1].id, "contradicts")])
    assert (doubt.outcome, memory.get(three[1]).status) == ("conflicted", "conflicted")
    foreign = connect(user_id="other").add("Not yours")
    for target in ("missing", foreign):
        with pytest.raises(cofio.NotFound, match=r"^links\[0\]"):
            memory.add("Dangling", links=[cofio.Link(target)])
    with pytest.raises(cofio.InvalidInput, match="links: 65 is over the limit of 64"):
        memory.add("Many", links=[cofio.Link(three[2])] * 65)
    with pytest.raises(cofio.InvalidInput, match="target_id: is the source itself"):
        memory.graph.link(saved, saved)
    assert memory.stats().total == 5


def test_related_goes_as_deep_as_asked(memory, three):
    a, b, c = three
    memory.graph.link(a, b, "caused")
    memory.graph.link(c, b, "part_of")
    found = [(each.memory.id, each.depth, each.link.type) for each in memory.graph.related(a)]
    assert found == [(b.id, 1, "caused"), (c.id, 2, "part_of")]
    assert len(memory.graph.related(a, depth=1)) == 1
    assert memory.forget(b).links == 2
    assert memory.graph.related(a) == memory.graph.links(c) == []


def test_a_link_is_seen_only_by_those_who_see_both_ends(connect, memory):
    writer, space = connect(agent="x"), f"team-{memory.add('Lunch is at noon').memory.id}"
    public, private = writer.add(UNRELATED[0]), writer.add(UNRELATED[2], visibility="agent")
    writer.graph.link(public, private)
    assert (len(writer.graph.links(public)), memory.graph.links(public)) == (1, [])
    assert [hit.memory.id for hit in memory.search("printer jams")] == [public.memory.id]
    member, other = connect(namespaces=[space]), connect(user_id="other", namespaces=[space])
    shared = member.add("The office opens at nine", namespace=space)
    member.graph.link(public, shared, "contradicts")
    assert (other.graph.links(shared), other.get(shared).status) == ([], "active")


def test_search_follows_links_two_steps_out_and_the_block_says_how(memory, three):
    a, b, c = three
    far = memory.add("Penguins huddle together")
    assert len(memory.search("why does the printer jam?")) == 1
    for source, target in ((b, a), (c, b), (far, c)):
        memory.graph.link(source, target, "caused")
    hits = memory.search("why does the printer jam?")
    assert [hit.memory.id for hit in hits] == [a.id, b.id, c.id]
    assert all(hit.score == pytest.approx(sum(hit.signals.values())) for hit in hits)
    fused = memory.search("why does the printer jam?", ranking="rrf")
    assert ["graph" in hit.signals for hit in fused].count(True) == 2
    assert len(memory.search("why does the printer jam?", until=a.occurred_at)) == 0
    said = "## How these memories connect\n- “Lunch is at noon” caused “The printer jams"
    assert said in memory.recall("why does the printer jam?").text


@pytest.mark.parametrize("stated", [True, False])
def test_a_question_about_a_person_finds_work_that_never_names_them(memory, three, stated):
    work = memory.add("The Atlas migration is blocked on the schema review").memory
    memory.add("The Borealis launch is blocked on legal")
    assert memory.search("what is Marit busy with?") == []
    if stated:
        memory.graph.add("Marit", "leads", "Atlas")
    else:
        memory.add("Marit leads Atlas")
    hits = memory.search("what is marit busy with?")
    assert [hit.memory.text for hit in hits] == ["Marit leads Atlas"] * (not stated) + [work.text]
    assert hits[-1].signals["graph"] > 0
    assert memory.search("what is Marit busy with?", scope="elsewhere") == []


def test_automatic_links_are_few_and_explained(memory, three):
    memory.graph.add("Marit", "owns", "Redis")
    one, other = memory.add_many({"text": text, "session_id": "s"} for text in ALIKE)
    (link,) = memory.graph.links(one)
    why = memory.graph.explain(one, other)
    assert (link.automatic, link.type, link.source_id) == (True, "associates", other.memory.id)
    assert (why.shared_names, why.shared_words) == (["Redis"], ["login", "sessions"])
    assert (why.same_session, why.similarity > 0.6, len(why.links)) == (True, True, 1)
    assert link.strength == pytest.approx(why.score, abs=0.01)
    apart = memory.graph.explain(one, memory.add("We thanked Marit"))
    assert ([m.text for m in apart.relations], apart.links) == (["Marit owns Redis"], [])
    assert not any(map(memory.graph.links, three))
    crowd = memory.add_many({"text": f"Crate {n} holds ripe apples"} for n in range(30))
    assert 0 < max(len(memory.graph.links(saved)) for saved in crowd) <= 6


def test_automatic_links_fade_unless_used_and_stated_ones_never_do(memory, connect, daemon, three):
    busy = connect(user_id=f"busy-{three[0].id}")
    unused, used = (client.add_many({"text": t} for t in ALIKE)[0] for client in (memory, busy))
    memory.graph.link(three[0], three[1])
    for days in (150, 300, 450):
        daemon.set_time(datetime.now(UTC) + timedelta(days=days))
        assert len(busy.search("where are the login sessions?")) == 2
    assert (memory.graph.links(unused), len(busy.graph.links(used))) == ([], 1)
    assert [link.strength for link in memory.graph.links(three[0])] == [1]
    assert memory.graph.relink() == cofio.Relinked(examined=4, linked=1)
    assert len(memory.graph.links(unused)) == 1


@pytest.mark.parametrize("stated", [True, False])
def test_a_person_s_work_is_found_beside_trivia_and_in_a_crowd(connect, stated):
    memory = connect(project="a")
    if stated:
        memory.graph.add("Marit Olsen", "leads", "Atlas")
    else:
        memory.add("Marit Olsen leads Atlas")
    trivia = ("likes oat milk", "has a red bike", "sings in a choir", "was born in May", "is tall")
    memory.add_many({"text": f"Marit Olsen {each}"} for each in trivia)
    for client in (memory, connect(project="b")):
        client.add_many({"text": f"Atlas ticket {n} needs a review"} for n in range(45))
    found = [hit.memory.text for hit in memory.search("what is Marit working on?")]
    assert any(text.startswith("Atlas ticket") for text in found), found
