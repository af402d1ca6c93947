"""A wrong argument is an InvalidInput that names it."""

import pickle

import pytest

import cofio


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.add(7), "text: must be a string, not int"),
        (lambda m: m.add(b"a"), "text: must be a string, not bytes"),
        (lambda m: m.add("a", importance="high"), "importance: must be a number, not str"),
        (lambda m: m.add("a", importance=10**400), "importance: is out of range"),
        (lambda m: m.add("a", pinned="no"), "pinned: must be True or False, not str"),
        (lambda m: m.add("a", scopes=7), "scopes: must be a list, not int"),
        (lambda m: m.add("a", scopes=[None]), "scopes: must be a string, not NoneType"),
        (lambda m: m.add("a", occurred_at=1.7e9), "occurred_at: must be a string, not float"),
        (lambda m: m.add("a", metadata={"a": object()}), "metadata: holds a value of type object"),
        (lambda m: m.add("a", tags=["x"]), "tags: is not a field; use text, kind"),
        (lambda m: m.add_many({"text": "a"}), "memories: must be a list, not dict"),
        (lambda m: m.add_many("a"), "memories: must be a list, not str"),
        (lambda m: m.search("a", k=2.5), "k: must be a whole number, not float"),
        (lambda m: m.search("a", k="5"), "k: must be a whole number, not str"),
        (lambda m: m.search(None), "query: must not be blank"),
        (lambda m: m.search("a", kind="fact"), "kind: is not a field; use kinds"),
        (lambda m: m.recall("a", budget_tokens=10**12), "budget_tokens: is out of range"),
        (lambda m: m.get(7), "id: must be an id or a result that has one, not int"),
        (lambda m: m.forget(None), "id: must be an id or a result that has one, not NoneType"),
        (lambda m: m.forget_session(None), "session_id: must not be blank"),
        (lambda m: m.for_user(7), "user_id: must be a string, not int"),
        (lambda m: m.for_user("a", timezone="Mars").stats(), "timezone: 'Mars' is not a time zone"),
    ],
)
def test_a_call(memory, call, message):
    with pytest.raises(cofio.InvalidInput, match=f"^{message}") as refused:
        call(memory)
    assert refused.value.field == message.partition(":")[0]
    assert memory.stats().total == 0


@pytest.mark.parametrize(
    ("field", "value"),
    [("timeout", "5"), ("timeout", 0), ("user", "ana"), ("namespaces", 7), ("project", " ")],
)
def test_connecting(connect, field, value):
    with pytest.raises(cofio.InvalidInput, match=f"^{field}: "):
        connect(**{field: value}).stats()


def test_any_result_with_an_id_stands_for_it(memory):
    with memory.events() as stream:
        saved = memory.add("The kettle is blue")
        results = [saved, saved.memory, next(stream), *memory.search("kettle"), *memory.export()]
    assert [memory.get(result).id for result in results] == [saved.memory.id] * 5


def test_results_and_errors_can_cross_to_another_process(memory):
    memory.add("The kettle is blue")
    hits = memory.search("kettle")
    assert pickle.loads(pickle.dumps(hits)) == hits != []
    with pytest.raises(cofio.NotFound) as failed:
        memory.get("nothing")
    assert vars(pickle.loads(pickle.dumps(failed.value))) == {
        "reason": "MEMORY_NOT_FOUND",
        "field": "id",
    }


def test_no_k_is_too_large(memory):
    memory.add("The kettle is blue")
    for search in (memory.search, memory.facts.search):
        assert len(search("kettle", 10**20)) == 1
    assert memory.skills.find("kettle", 10**20) == memory.concepts.find("kettle", 10**20) == []
