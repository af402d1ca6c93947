"""Writes from several threads lose no update."""

from concurrent.futures import ThreadPoolExecutor

import pytest

CALLS = 24


def at_once(call):
    with ThreadPoolExecutor(6) as threads:
        return list(threads.map(call, range(CALLS)))


def test_every_use_of_a_skill_is_counted(memory):
    skill = memory.skills.add("Summary")
    at_once(lambda n: memory.skills.record_use(skill, success=n % 3 > 0, latency_ms=n))
    used = memory.get(skill).details
    assert (used.successes, used.failures, used.mean_latency_ms) == (16, 8, pytest.approx(11.5))


def test_every_outcome_is_counted_while_the_procedure_is_edited(memory):
    def edit_and_count(n):
        memory.procedures.add("Release", steps=["Tag"], tools=[f"tool{n % 2}"])
        memory.procedures.record_outcome("Release", success=n % 3 > 0)

    at_once(edit_and_count)
    (procedure,) = memory.list()
    assert (procedure.details.successes, procedure.details.failures) == (16, 8)


def test_every_reflection_is_counted(memory):
    outcomes, lessons = ("success", "partial", "failure"), (None, "Watch the locks")
    at_once(
        lambda n: memory.strategies.reflect(
            "migration", "Batches", outcomes[n % 3], lesson=lessons[n % 2]
        )
    )
    (strategy,) = (found.details for found in memory.list())
    assert (strategy.successes, strategy.partials, strategy.failures) == (8, 8, 8)


def test_every_note_is_in_the_trail(memory):
    goal = memory.goals.add("Ship it")
    at_once(lambda n: memory.goals.update(goal, note=str(n)))
    assert sorted(int(step.note) for step in memory.get(goal).details.updates) == list(range(CALLS))


KEYED = {
    "profile": lambda m, value: m.profile.set("mood", value),
    "facts": lambda m, value: m.facts.add(value, key="mood"),
    "concepts": lambda m, value: m.concepts.save("mood", value),
    "working": lambda m, value: m.working("s").set("mood", value),
    "decisions": lambda m, value: m.decisions.record("Mood", chosen=value),
}


@pytest.mark.parametrize("accessor", KEYED)
def test_every_value_of_a_key_is_in_its_history_and_one_is_current(memory, accessor):
    saves = at_once(lambda n: KEYED[accessor](memory, f"mood {n}"))
    assert len({saved.memory.id for saved in saves}) == 1
    versions = memory.history(saves[0])
    assert len({version.text for version in versions}) == CALLS
    assert [version.status for version in versions].count("active") == 1


def test_a_session_never_holds_more_than_its_capacity(memory):
    task = memory.working("s", capacity=5)
    sizes = at_once(lambda n: (task.set(str(n), n), len(task.snapshot()))[1])
    assert max(sizes) == len(task.snapshot()) == 5
