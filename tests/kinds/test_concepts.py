import pytest

from tests.kinds.checks import KIB, lines_under, refused


def value_of(client, keyword):
    return client.concepts.load(keyword)[keyword].value


@pytest.mark.parametrize("value", ["dark", "0", 0, 4096, 0.5, False, {"a": [1]}], ids=repr)
def test_a_value_is_loaded_as_it_was_saved(memory, value):
    memory.concepts.save("max_tokens", value)
    assert repr(value_of(memory, "max_tokens")) == repr(value)


def test_a_concept_is_a_keyed_fact(memory):
    first = memory.concepts.save("Shoe size", 41, description="European size", subject="Bo")
    second = memory.concepts.save("shoe-size", 42, subject="bo", occurred_at="now")
    assert (first.memory.kind, second.outcome) == ("fact", "updated")
    assert [version.details.value for version in memory.history(second)] == [41, 42]
    assert memory.concepts.save("shoe_size", 42, subject="bo").outcome == "duplicate"
    (line,) = lines_under("Relevant memories", memory.recall("shoe size"))
    assert line.endswith("] shoe size (bo): 42 (European size)")


def test_load_answers_under_the_keywords_asked_and_skips_the_unknown(memory):
    memory.concepts.save("shoe_size", 41)
    memory.concepts.define("diet", "What they eat")
    assert list(memory.concepts.load("Shoe size", "diet", "height")) == ["Shoe size"]
    assert memory.concepts.load() == {}


def test_many_values_are_replaced_whole_and_have_no_repeats(memory):
    memory.concepts.save("allergies", values=["nuts", "soy", "nuts"])
    concept = memory.concepts.load("allergies")["allergies"]
    assert (concept.many, concept.values) == (True, ["nuts", "soy"])
    memory.concepts.save("allergies", ["milk"])
    assert value_of(memory, "allergies") == ["milk"]


def test_the_lowest_priority_wins_then_the_undefined_then_everything(memory):
    memory.concepts.define_subject("trip", "The trip at hand", 1)
    memory.concepts.define_subject("work", "Work in general", 5)
    order = ["trip", "work", "undefined", "everything"]
    saves = [memory.concepts.save("seat", subject, subject=subject) for subject in order]
    for subject, saved in zip(order, saves, strict=True):
        concept = memory.concepts.load("seat")["seat"]
        assert (concept.subject, concept.value) == (subject, subject)
        memory.archive(saved)
    assert memory.concepts.load("seat") == {}


def test_lists_are_joined_in_the_order_of_their_subjects_which_can_change(memory):
    memory.concepts.save("tools", values=["git"])
    for priority, (subject, tools) in enumerate({"web": ["npm", "git"], "data": ["dbt"]}.items()):
        memory.concepts.define_subject(subject, "A line of work", priority)
        memory.concepts.save("tools", values=tools, subject=subject)
    assert value_of(memory, "tools") == ["npm", "git", "dbt"]
    memory.concepts.define_subject("data", "A line of work", -1)
    assert value_of(memory, "tools") == ["dbt", "npm", "git"]


def test_list_has_one_for_each_keyword_and_subject(connect):
    shop = connect(project="shop")
    shop.concepts.save("seat", "aisle", everywhere=True)
    shop.concepts.save("seat", "window")
    shop.concepts.save("seat", "front", subject="train")
    shop.concepts.save("diet", "vegan")
    listed = [(concept.keyword, concept.value) for concept in shop.concepts.list()]
    assert listed == [("diet", "vegan"), ("seat", "front"), ("seat", "window")]
    assert [concept.value for concept in shop.concepts.list(subject="Train")] == ["front"]
    assert value_of(connect(project="blog"), "seat") == "aisle"


def test_find_goes_by_the_description_and_gives_the_value_that_wins(memory):
    memory.concepts.save("dr", "vegan", description="What food the user can eat")
    memory.concepts.save("dr", "raw", subject="retreat")
    memory.concepts.save("tz", "CET", description="The time zone for meetings")
    memory.facts.add("The food at the canteen is good")
    (found,) = memory.concepts.find("dietary restrictions on food", k=1)
    assert (found.keyword, found.value) == ("dr", "raw")
    assert memory.concepts.find("how do volcanoes form?") == []


def test_a_description_stays_with_its_subject(memory):
    memory.concepts.define("size", "How large")
    memory.concepts.save("size", 41, subject="shoes", description="European size")
    memory.concepts.save("size", "M", subject="shirts", description="Letter size")
    assert memory.concepts.save("size", 42, subject="shoes").memory.details.description == (
        "European size"
    )
    assert memory.concepts.save("size", "big").memory.details.description == "How large"


@pytest.mark.parametrize("level", ["agent", "feature", "product", "organization"])
def test_a_private_concept_is_seen_only_under_its_writers_name(connect, level):
    ours, theirs = connect(**{level: "a"}), connect(**{level: "b"})
    ours.concepts.save("tone", "curt", description="How to answer the rude", visibility=level)
    assert (theirs.concepts.list(), theirs.concepts.find("tone")) == ([], [])
    assert ours.concepts.save("tone", "warm").memory.details.description is None
    assert [value_of(client, "tone") for client in (ours, theirs)] == ["curt", "warm"]


REFUSALS = [
    ("keyword", lambda c: c.save("--", 1)),
    ("keyword", lambda c: c.define("k" * 101, "A thing")),
    ("subject", lambda c: c.save("k", 1, subject=" ")),
    ("subject", lambda c: c.save("hunter2", 1, subject="password")),
    ("value", lambda c: c.save("k")),
    ("value", lambda c: c.save("k", " ")),
    ("value", lambda c: c.save("k", 1, values=[2])),
    ("value", lambda c: c.save("k", "x" * 8 * KIB)),
    ("values", lambda c: c.save("k", values=[])),
    ("values", lambda c: c.save("k", values="abc")),
    ("values", lambda c: c.save("k", values=7)),
    ("values", lambda c: c.save("k", values={"a": 1})),
    ("values", lambda c: c.save("k", values=range(3000))),
    ("description", lambda c: c.save("k", 1, description="x" * 8 * KIB)),
    ("description", lambda c: c.define("k", " ")),
    ("visibility", lambda c: c.save("k", 1, visibility="agent")),
    ("name", lambda c: c.define_subject("Everything", "All", 1)),
    ("priority", lambda c: c.define_subject("work", "Work", 1.5)),
    ("keywords", lambda c: c.load(" ")),
    ("k", lambda c: c.find("diet", k=0)),
]


@pytest.mark.parametrize(("field", "call"), REFUSALS)
def test_refusals(memory, field, call):
    with refused(field):
        call(memory.concepts)
    assert memory.concepts.list() == []
