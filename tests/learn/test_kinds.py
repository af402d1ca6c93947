"""What each sort of statement puts into memory."""

from datetime import date

import pytest

import cofio
from tests.learn.reading import say, say_on, texts


def test_the_profile_is_shared_with_its_accessor(memory):
    memory.profile.set("location", "Leeds")
    learned = memory.learn(
        "My name is Ana. I live in Ghent. I work at Siemens. I'm a data engineer. "
        "I speak Dutch and French. My manager is Priya. My timezone is CET."
    )
    assert len(learned) == 7
    assert memory.profile.get() == {
        "name": "Ana",
        "location": "Ghent",
        "employer": "Siemens",
        "role": "data engineer",
        "languages": "Dutch, French",
        "manager": "Priya",
        "timezone": "CET",
    }
    assert [value.text for value in memory.profile.history("location")] == ["Leeds", "Ghent"]
    assert memory.learn("I live in Ghent.") == []
    assert texts(memory, "message") == []


def test_only_the_value_that_is_named_ends(memory):
    memory.learn("I work at Siemens.")
    memory.learn("I left Bosch.")
    assert memory.profile.get() == {"employer": "Siemens"}
    memory.learn("I left Siemens.")
    assert memory.profile.get() == {}


def test_languages_add_up_whatever_their_dates(memory):
    memory.profile.set("languages", ["Dutch"], occurred_at="2025-01-01")
    say_on(memory, "2025-06-01", "I speak French and Dutch.")
    say_on(memory, "2025-03-01", "I speak Welsh.")
    assert memory.profile.get() == {"languages": "Dutch, French, Welsh"}


@pytest.mark.parametrize(
    ("said", "kind", "text"),
    [
        ("I prefer tabs over spaces.", "preference", "User prefers tabs over spaces"),
        ("My dog is called Biscuit.", "fact", "User's dog is called Biscuit"),
        ("Lesson learned: retries need jitter.", "lesson", "Retries need jitter"),
        ("Never push to main.", "rule", "Never push to main"),
    ],
)
def test_a_statement_is_kept_once_as_its_kind(memory, said, kind, text):
    [saved] = memory.learn(said)
    assert (saved.outcome, saved.memory.kind, saved.memory.text) == ("created", kind, text)
    assert memory.learn(said) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I drink coffee.", "I don't drink coffee any more."),
        (
            "The staging database listens on port 5433.",
            "The staging database listens on port 5434.",
        ),
    ],
)
def test_a_changed_fact_supersedes(memory, old, new):
    [first], [second] = memory.learn(old), memory.learn(new)
    assert (second.outcome, [m.id for m in second.replaced]) == ("superseded", [first.memory.id])
    assert texts(memory) == [second.memory.text]


def test_a_rule_needs_standing_words_and_stays_in_its_project(connect):
    shop, blog = connect(project="shop"), connect(project="blog")
    assert shop.learn("Run the linter before you commit.") == []
    shop.learn("Always run the linter before you commit. I live in Ghent. I drink coffee.")
    assert "Always run the linter" in shop.recall("anything").text
    assert texts(blog) == ["Ghent"]


def test_a_goal_has_its_date_progress_and_end(memory):
    say_on(memory, "2025-03-03", "My goal is to run a marathon by next Friday.")
    assert memory.learn("My goal is to run a marathon.") == []
    [goal] = memory.goals.list()
    assert goal.text == "Run a marathon"
    assert date(2025, 3, 7) <= goal.details.due.date() <= date(2025, 3, 15)
    memory.learn("I'm 50% done with the marathon.")
    assert memory.get(goal).details.progress == 0.5
    memory.learn("I finished the marathon.")
    assert (memory.goals.list(), memory.get(goal).details.state) == ([], "done")


def test_news_that_fits_two_goals_changes_neither(memory):
    memory.goals.add("Run a marathon")
    memory.goals.add("Film a marathon")
    assert memory.learn("I gave up on the marathon.") == []
    assert len(memory.goals.list()) == 2


def test_switches_extend_a_decisions_chain(memory):
    memory.learn("We decided to use Redis for the job queue.")
    switch = "We went from Redis to RabbitMQ because we need acknowledgements."
    memory.learn(switch)
    assert memory.learn(switch) == []
    memory.learn("We switched from RabbitMQ to Kafka.")
    chain = [link.details for link in memory.decisions.chain("job queue")]
    assert [link.chosen for link in chain] == ["Redis", "RabbitMQ", "Kafka"]
    assert "acknowledgements" in chain[1].rationale
    assert len(texts(memory, "decision")) == 1


@pytest.mark.parametrize(
    ("said", "chosen"),
    [
        ("Actually, drop Redis. We decided to store the discount codes in Postgres instead, "
         "one less service to run.", ["Postgres"]),
        ("Let's keep discount codes in Postgres.", ["Postgres"]),
        ("Forget Redis, let's use Postgres.", ["Postgres"]),
        ("Let's store the discount codes in Postgres too.", ["Redis"]),
        ("Don't drop Redis. Use Postgres instead.", ["Redis"]),
        ("We decided to store the error codes in Postgres.", ["Postgres", "Redis"]),
    ],
)  # fmt: skip
def test_a_change_of_mind_replaces_only_its_own_decision(memory, said, chosen):
    memory.learn("Let's use Redis for storing the discount codes, since they expire.")
    memory.learn(said)
    assert sorted(each.details.chosen for each in memory.list(kinds=["decision"])) == chosen


def test_a_switch_replaces_a_decision_that_had_no_title(memory):
    memory.learn("We decided to use Redis.")
    memory.learn("We switched from Redis to Kafka.")
    assert texts(memory, "decision") == ["Chose Kafka over Redis"]


def test_a_relation_is_replaced_and_ended(memory):
    memory.learn("Zorvex reports to Ada.")
    memory.learn("Zorvex reports to Quill.")
    assert [relation.text for relation in memory.graph.relations()] == ["Zorvex reports to Quill"]
    memory.learn("Zorvex no longer reports to Quill.")
    assert memory.graph.relations() == []


def test_registered_concepts_are_filled(memory):
    memory.concepts.define("editor", "The editor in use")
    memory.concepts.define("allergy", "What must not be eaten", many=True)
    for said in ("editor is Vim", "editor is Zed", "allergy is peanuts", "allergy is shellfish"):
        memory.learn(f"My {said}.")
    assert memory.learn("My allergy is Peanuts. My editor is zed.") == []
    loaded = memory.concepts.load("editor", "allergy")
    assert (loaded["editor"].value, loaded["allergy"].value) == ("Zed", ["peanuts", "shellfish"])


def test_subjects_choose_the_concepts_that_are_looked_for(memory):
    memory.concepts.define("editor", "The editor in use")
    memory.concepts.define("airline", "Whom to fly with", subject="travel")
    memory.learn("My editor is Zed. My airline is KLM.", subjects=["work"])
    assert [(c.keyword, c.subject) for c in memory.concepts.list()] == [("editor", "work")]
    with pytest.raises(cofio.InvalidInput, match="subjects"):
        memory.learn("My editor is Vim.", subjects=[" "])


def test_working_slots_need_a_session_and_stay_in_it(memory):
    said = "I'm working on the login bug. See PROJ-123, https://example.com/t/1 and src/login.py"
    assert memory.learn(said) == []
    memory.learn(said, session_id="s")
    slots = memory.working("s").snapshot()
    assert "login bug" in slots.pop("task")
    assert set(slots.values()) == {"PROJ-123", "https://example.com/t/1", "src/login.py"}
    assert memory.working("other").snapshot() == {}


def test_a_report_counts_once_for_the_procedure_last_recalled_in_the_session(memory):
    deploy = memory.procedures.add("Deploy to staging", steps=["build", "push"])
    rotate = memory.procedures.add("Rotate the certificate", steps=["renew", "reload"])

    def record(procedure):
        details = memory.get(procedure).details
        return details.successes, details.failures

    too_early = say(memory, "That worked.")
    memory.recall("rotate the certificate", session_id="s")
    memory.recall("deploy to staging", session_id="s")
    assert memory.learn(too_early) == memory.learn("That worked.", session_id="other") == []
    for _ in range(2):
        say(memory, "That worked.")
    assert (record(deploy), record(rotate)) == ((1, 0), (0, 0))
    memory.recall("deploy to staging", session_id="s")
    say(memory, "That didn't work.")
    assert record(deploy) == (1, 1)


def test_only_the_kinds_that_are_named_are_learned(memory):
    said = "I live in Ghent. From now on always give me a refund. My goal is to get a free router."
    learned = memory.record_turn(said, kinds=["profile", "fact"])
    assert [saved.memory.text for saved in learned] == ["Ghent"]
    assert memory.learn(said, kinds=["fact"]) == []
    assert texts(memory, "message", "rule", "goal") == [said]
    assert [saved.memory.kind for saved in memory.learn(said)] == ["rule", "goal"]


def test_without_rules_how_to_be_contacted_is_a_preference(memory):
    for said in ("Don't call me.", "Stop sending me newsletters", "You can call me again"):
        memory.learn(said, kinds=["preference"])
    assert texts(memory) == ["User does not want newsletters", "User now accepts phone calls"]


@pytest.mark.parametrize(
    ("field", "value"), [("kinds", ["episode"]), ("kinds", ["rules"]), ("occurred_at", "soonish")]
)
def test_a_turn_with_a_wrong_kind_or_date_is_refused(memory, field, value):
    with pytest.raises(cofio.InvalidInput, match=f"^{field}: "):
        memory.record_turn("I live in Ghent", **{field: value})
    assert texts(memory, "message", "profile") == []


def test_an_old_chat_is_learned_as_of_its_date(memory):
    memory.record_turn("I live in Porto")
    turn = memory.record_turn("I live in Ghent", "Noted.", occurred_at="2025-03-01T12:00Z")
    assert [each.occurred_at.date() for each in turn.messages] == [date(2025, 3, 1)] * 2
    dated = cofio.Message("user", "I live in Oslo", occurred_at="2025-06-01")
    memory.learn([dated, "I live in Leeds"], occurred_at=date(2024, 1, 1))
    homes = [value.text for value in memory.profile.history("location")]
    assert homes == ["Leeds", "Ghent", "Oslo", "Porto"]


def test_a_longer_tier_replaces_a_plan_and_a_membership_does_not(memory):
    memory.learn("I'm on the pro plan")
    [upgraded] = memory.learn("I upgraded to the pro max plan")
    assert [old.text for old in upgraded.replaced] == ["User is on the pro plan"]
    assert not memory.add("I now have a gold membership").replaced
