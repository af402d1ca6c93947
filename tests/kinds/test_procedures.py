import pytest

import cofio
from tests.kinds.checks import KIB, lines_under, refused, texts

STEPS = ["Tag the commit", "Push the tag"]


def record(procedure):
    return procedure.details.successes, procedure.details.failures


def test_a_procedure_stands_whole_in_the_block_with_its_record(memory):
    given = {"steps": STEPS, "when_to_use": "CI is green", "preconditions": ["On main"]}
    saved = memory.procedures.add("Release", tools=["git"], occurred_at="2026-03-02", **given)
    assert {name: getattr(saved.memory.details, name) for name in given} == given
    for success in (True, True, False):
        memory.procedures.record_outcome("release", success=success)
    assert lines_under("Procedures", memory.recall("how do I release?")) == [
        "[2026-03-02, worked 2 of 3] Release. Use when: CI is green. First: On main. "
        "Steps: (1) Tag the commit (2) Push the tag. Tools: git."
    ]


def test_a_one_line_habit_is_a_procedure(memory):
    habit = memory.procedures.add("Run the linter before each commit").memory
    assert (habit.details.steps, habit.confidence) == ([], 0.7)
    memory.add("The linter is ruff")
    assert texts(memory.procedures.find("linter")) == ["Run the linter before each commit"]
    assert memory.procedures.find("how do volcanoes form?") == []


def test_new_steps_keep_when_to_use_unless_another_is_given(memory):
    def after(step, **given):
        return memory.procedures.add("Thaw", steps=[step], **given).memory.details.when_to_use

    assert after("Wait", when_to_use="A pipe is frozen") == after("Heat it") == "A pipe is frozen"
    assert after("Salt it", when_to_use="The path is icy") == "The path is icy"


def test_when_to_use_finds_it_though_the_steps_share_nothing(memory):
    steps = [
        f"Turn valve {number} a quarter to the left and note the gauge" for number in range(40)
    ]
    memory.procedures.add("Plan B", steps=steps, when_to_use="A customer wants their money back")
    memory.procedures.add("Release", steps=STEPS)
    for query in ("customer wants money back", "how do I refund a client?"):
        assert [hit.memory.details.name for hit in memory.procedures.find(query)] == ["Plan B"]


def test_new_steps_make_a_new_version_whose_record_starts_afresh(memory):
    first = memory.procedures.add("Release", steps=STEPS)
    proven = memory.procedures.record_outcome(first, success=True)
    assert (proven.version, proven.details.last_used_at is None) == (1, False)
    assert memory.procedures.add("Release", steps=STEPS).outcome == "duplicate"
    described = memory.procedures.add("Release", steps=STEPS, tools=["git"]).memory
    assert (record(described), described.confidence) == ((1, 0), proven.confidence)
    new = memory.procedures.add("Release", steps=["Press the button"]).memory
    assert (new.id, new.version, record(new), new.confidence) == (proven.id, 3, (0, 0), 0.7)
    assert memory.history(new)[0].details.steps == STEPS
    assert texts(memory.procedures.find("release")) == [new.text]


def test_those_that_work_rank_first_and_gain_confidence(memory):
    names = [f"Deploy the shop with {tool}" for tool in ("rsync", "Docker", "Ansible")]
    for name in names:
        memory.procedures.add(name)
    for _ in range(4):
        failing = memory.procedures.record_outcome(names[0], success=False)
        working = memory.procedures.record_outcome(names[2], success=True)
    assert working.confidence > 0.85 > failing.confidence
    assert texts(memory.procedures.find("deploy the shop")) == names[::-1]
    assert texts(memory.recall("deploy the shop").memories)[0] == names[2]


def test_an_outdated_procedure_that_is_added_again_is_back(memory):
    memory.feedback(memory.procedures.add("Release", steps=STEPS), "outdated")
    memory.procedures.add("Release", steps=STEPS)
    assert len(memory.procedures.find("release")) == 1


def test_one_saved_by_its_kind_has_a_record_too(memory):
    memory.add("To release, tag the commit and push the tag", kind="procedure")
    (hit,) = memory.procedures.find("release")
    assert record(memory.procedures.record_outcome(hit, success=True)) == (1, 0)


def test_a_name_means_the_projects_own_before_the_general_one(connect):
    shop = connect(project="shop")
    own = shop.procedures.add("Release", steps=["Press the button"]).memory
    general = connect().procedures.add("Release", steps=STEPS).memory
    assert shop.procedures.record_outcome("Release", success=True).id == own.id
    assert connect(project="b").procedures.record_outcome("Release", success=True).id == general.id


def test_a_rule_stands_in_every_block(memory):
    rule = memory.procedures.add_rule("Never push to main").memory
    assert (rule.kind, rule.importance) == ("rule", 0.9)
    assert lines_under("Instructions", memory.recall("how do volcanoes form?")) == [rule.text]


REFUSALS = [
    ("name", lambda p: p.add(" ")),
    ("name", lambda p: p.add("n" * 201)),
    ("steps", lambda p: p.add("x", steps=["Tag", " "])),
    ("steps", lambda p: p.add("x", steps=["Tag"] * 101)),
    ("steps", lambda p: p.add("x", steps=["s" * KIB] * 8)),
    ("when_to_use", lambda p: p.add("x", steps=STEPS, when_to_use="w" * 8 * KIB)),
    ("success", lambda p: p.record_outcome("Release", success=None)),
    ("success", lambda p: p.record_outcome("Release", success="no")),
    ("text", lambda p: p.add_rule("")),
    ("query", lambda p: p.find(" ")),
    ("k", lambda p: p.find("release", k=0)),
]


@pytest.mark.parametrize(("field", "call"), REFUSALS)
def test_refusals(memory, field, call):
    procedure = memory.procedures.add("Release").memory
    with refused(field):
        call(memory.procedures)
    assert list(memory.list()) == [procedure]


def test_only_a_procedure_has_an_outcome(memory):
    for other in ("Release", memory.add("Ice is cold"), memory.skills.add("Release")):
        with refused("name", cofio.NotFound):
            memory.procedures.record_outcome(other, success=True)
