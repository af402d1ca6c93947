"""Relations, and the periods in which they held."""

from itertools import permutations

import pytest

import cofio

JOBS = [("Acme", "2020-01-01"), ("Bosch", "2022-01-01"), ("Canva", "2024-01-01")]


def objects(relations):
    return [relation.details.object for relation in relations]


@pytest.mark.parametrize("jobs", list(permutations(JOBS)))
def test_a_single_valued_relation_closes_the_one_before(memory, jobs):
    for employer, day in jobs:
        memory.graph.add("Marit", "Works at", employer, occurred_at=day)
    assert objects(memory.graph.relations()) == ["Canva"]
    days = ("2019-12-31", "2020-01-01", "2021-12-31", "2022-01-01")
    held = [objects(memory.graph.relations(at=day)) for day in days]
    assert held == [[], ["Acme"], ["Acme"], ["Bosch"]]
    assert objects(memory.graph.about("Marit", at="2023-01-01").relations) == ["Bosch"]
    assert memory.graph.add("Marit", "works_at", "Acme", occurred_at="2021").outcome == "duplicate"


def test_other_predicates_take_many_until_they_are_registered(memory):
    outcomes = [memory.graph.add("Marit", "drives", car).outcome for car in ("Fiat", "Saab")]
    assert outcomes == ["created", "created"]
    memory.graph.register_predicate("drives")
    saved = memory.graph.add("Marit", "drives", "Volvo")
    assert (saved.outcome, objects(saved.replaced)) == ("superseded", ["Fiat", "Saab"])
    assert memory.graph.add("Bo", "drives", "Fiat").outcome == "created"


def test_projects_do_not_close_each_other_s_relations(connect):
    for project, boss in (("a", "Quill"), ("b", "Marit")):
        assert connect(project=project).graph.add("Bo", "reports_to", boss).outcome == "created"
    assert objects(connect(project="a").graph.relations()) == ["Quill"]
    assert connect(user_id="other").graph.neighbors("Bo") == []


def test_neighbors_paths_and_filters(memory):
    graph = memory.graph
    for triple in ("Bo reports_to Marit", "Marit leads Atlas", "Atlas uses Redis", "Cy likes Jazz"):
        graph.add(*triple.split())
    assert {each.name for each in graph.neighbors("marit")} == {"Bo", "Atlas"}
    far = graph.neighbors("Bo", depth=2)
    assert [(each.name, each.depth) for each in far] == [("Marit", 1), ("Atlas", 2)]
    assert objects(graph.path("Redis", "Bo")) == ["Redis", "Atlas", "Marit"]
    assert graph.path("Bo", "Jazz") == graph.path("Bo", "Nobody") == []
    assert objects(graph.relations(subject="Marit")) == ["Atlas"]
    assert [m.text for m in graph.relations(object="Marit")] == ["Bo reports to Marit"]
    assert objects(graph.relations(predicate="uses")) == ["Redis"]
    memory.archive(graph.relations(subject="Marit")[0])
    assert graph.path("Redis", "Bo") == []


def test_relations_are_read_only_when_asked_for_and_in_the_block(memory):
    memory.graph.add("Bo", "reports_to", "Marit")
    assert list(memory.list()) == memory.search("who is Bo's boss?") == []
    assert len(memory.search("who is Bo's boss?", kinds=["relation"])) == 1
    assert memory.recall("who is Bo's boss?").counts() == {"Known relationships": 1}
    memory.add("Bo reports to Marit")
    assert memory.recall("who does Bo report to?").counts() == {"Relevant memories": 1}


@pytest.mark.parametrize(
    ("call", "field"),
    [
        (lambda graph: graph.add(" ", "likes", "tea"), "subject"),
        (lambda graph: graph.add("Bo", "--", "tea"), "predicate"),
        (lambda graph: graph.add("Bo", "likes", "x" * 201), "object"),
        (lambda graph: graph.add("Bo", "holds", "ghp_" + "a1B2" * 9), "object"),
        (lambda graph: graph.add("staging", "has_password", "Tr0ub4dor-x8"), "object"),
        (lambda graph: graph.add("\u200b", "likes", "tea"), "subject"),
        (lambda graph: graph.neighbors("Bo", depth=7), "depth"),
        (lambda graph: graph.relations(at="whenever"), "at"),
    ],
)
def test_refusals_name_the_field(memory, call, field):
    with pytest.raises(cofio.InvalidInput) as refusal:
        call(memory.graph)
    assert (refusal.value.field, memory.stats().entities) == (field, 0)


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"confidence": 0.2}, "active"),
        ({"evidence_type": "behavioral_signal"}, "conflicted"),
        ({"scopes": ["choir"]}, "active"),
        ({"actor_id": "bo"}, "active"),
    ],
)
def test_a_relation_is_not_retired_by_a_guess_or_from_another_place(memory, fields, status):
    stated = memory.graph.add("Ana", "reports_to", "Quill", scopes=["work"])
    memory.graph.add("Ana", "reports_to", "Marit", **fields)
    assert memory.get(stated).status == status


def test_a_relation_can_hold_twice(memory):
    jobs = [("Acme", "2020"), ("Acme", "2023"), ("Siemens", "2021"), ("Bosch", "2020-06-01")]
    for employer, day in jobs:
        memory.graph.add("Ana", "works_at", employer, occurred_at=day)
    days = ("2020-03-01", "2020-08-01", "2022-01-01", None)
    held = [objects(memory.graph.relations(at=day)) for day in days]
    assert held == [["Acme"], ["Bosch"], ["Siemens"], ["Acme"]]


def test_one_user_s_predicates_do_not_retire_what_is_shared(connect, memory):
    space = memory.add("Lunch is at noon").memory.id
    graph = connect(namespaces=[space]).graph
    graph.register_predicate("drives")
    graph.add("Bo", "drives", "Fiat", namespace=space)
    assert graph.add("Bo", "drives", "Saab", namespace=space).outcome == "created"
    graph.register_predicate("drives", namespace=space)
    assert graph.add("Bo", "drives", "Volvo", namespace=space).outcome == "superseded"


def test_a_relation_s_text_cannot_be_edited_apart_from_its_names(memory):
    with pytest.raises(cofio.InvalidInput, match=r"^text: is fixed"):
        memory.update(memory.graph.add("Ana", "likes", "tea"), text="Ana likes coffee")
