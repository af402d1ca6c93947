import pytest

from tests.kinds.checks import KIB, lines_under, refused

TASK = "database migration"


def counts(strategy):
    return strategy.details.successes, strategy.details.partials, strategy.details.failures


def approaches(hits):
    return [hit.memory.details.approach for hit in hits]


def test_the_same_task_and_approach_are_one_strategy(memory):
    memory.strategies.reflect(TASK, "Small batches", "success", lesson="Watch the locks")
    memory.strategies.reflect("Database  Migration", "small batches.", "partial")
    saved = memory.strategies.reflect(TASK, "Small batches", "failure")
    assert (saved.outcome, counts(saved.memory)) == ("updated", (1, 1, 1))
    assert (saved.memory.details.outcome, len(list(memory.list()))) == ("failure", 1)
    (line,) = lines_under("Lessons", memory.recall(TASK))
    assert line.endswith(f"worked 1.5 of 3] For {TASK}: Small batches. Lesson: Watch the locks.")


def test_a_new_lesson_makes_a_new_version_and_keeps_the_counts(memory):
    for lesson in (None, "Watch the locks", "Pause between them"):
        strategy = memory.strategies.reflect(TASK, "Small batches", "success", lesson=lesson).memory
    assert counts(strategy) == (3, 0, 0)
    assert strategy.text.endswith("Lesson: Pause between them.")
    assert memory.history(strategy)[1].details.lesson == "Watch the locks"


def test_an_attempt_dated_earlier_is_counted_and_is_not_the_last_word(memory):
    memory.strategies.reflect(TASK, "Small batches", "success")
    for lesson in ("Watch the locks", "Give up"):
        memory.strategies.reflect(
            TASK, "Small batches", "failure", lesson=lesson, occurred_at="2020-01-01"
        )
    (strategy,) = memory.list()
    assert counts(strategy) == (1, 0, 2)
    assert (strategy.details.outcome, strategy.details.lesson) == ("success", "Watch the locks")


def test_what_worked_is_recommended_and_what_failed_is_to_be_avoided(memory):
    tried = {
        "Copy the table": ["partial"],
        "Small batches": ["success"] * 4,
        "Lock the table": ["success", "failure", "failure"],
        "One big transaction": ["failure"] * 4,
    }
    for approach, outcomes in tried.items():
        for outcome in outcomes:
            memory.strategies.reflect(TASK, approach, outcome)
    memory.strategies.reflect("baking bread", "A hot oven", "success")
    query = "migrate the database"
    assert approaches(memory.strategies.recommend(query)) == ["Small batches", "Copy the table"]
    assert approaches(memory.strategies.avoid(query)) == ["One big transaction", "Lock the table"]
    assert approaches(memory.strategies.avoid(query, k=1)) == ["One big transaction"]
    assert memory.strategies.avoid("baking bread") == []


def test_what_to_avoid_is_found_among_many_that_worked(memory):
    memory.strategies.reflect(
        TASK, "Drop everything and restore it from the nightly dump", "failure"
    )
    memory.add_many({"text": f"For {TASK}: plan {n}", "kind": "strategy"} for n in range(30))
    assert len(memory.strategies.avoid(TASK, k=1)) == 1


REFUSALS = [
    ("task_type", lambda s: s.reflect(" ", "Batches", "success")),
    ("approach", lambda s: s.reflect(TASK, " ", "success")),
    ("approach", lambda s: s.reflect(TASK, "a" * 8 * KIB, "success")),
    ("outcome", lambda s: s.reflect(TASK, "Batches", "fine")),
    ("outcome", lambda s: s.reflect(TASK, "Batches", None)),
    ("lesson", lambda s: s.reflect(TASK, "Batches", "success", lesson="l" * 8 * KIB)),
    ("query", lambda s: s.recommend("")),
]


@pytest.mark.parametrize(("field", "call"), REFUSALS)
def test_refusals(memory, field, call):
    with refused(field):
        call(memory.strategies)
    assert list(memory.list()) == []
