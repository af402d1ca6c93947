from uuid import uuid4

import pytest

import cofio
from tests.kinds.checks import KIB, lines_under, refused, texts

TITLE = "Job queue"


def links(client):
    return [(link.details.chosen, link.details.state) for link in client.decisions.chain(TITLE)]


def test_a_decision_keeps_what_it_was_given_and_stands_in_the_block(memory):
    given = {"chosen": "Redis", "options": ["Redis", "SQS"], "rationale": "We run it already"}
    given["context"] = "Few jobs"
    memory.decisions.record(TITLE, review_at="2031-06-01", occurred_at="2026-03-02", **given)
    details = memory.decisions.get("job  QUEUE").details
    assert {name: getattr(details, name) for name in given} == given
    assert (details.state, str(details.review_at.date())) == ("accepted", "2031-06-01")
    for block in (memory.recall("why Redis?"), memory.recall()):
        assert lines_under("Earlier decisions", block) == [
            "[2026-03-02] Job queue: chose Redis over SQS. Why: We run it already. "
            "Context: Few jobs."
        ]


def test_a_title_recorded_again_extends_its_chain_and_only_the_last_is_recalled(memory):
    first = memory.decisions.record(TITLE, chosen="Redis", occurred_at="2025-01-01")
    assert memory.decisions.record(TITLE, chosen="Redis").outcome == "duplicate"
    memory.decisions.record(TITLE, chosen="SQS")
    assert links(memory) == [("Redis", "superseded"), ("SQS", "accepted")]
    assert memory.decisions.get(first).details.chosen == "SQS"
    assert texts(memory.recall("job queue Redis").memories) == ["Job queue: chose SQS"]
    assert texts(memory.search("job queue", as_of="2025-06-01")) == ["Job queue: chose Redis"]


def test_the_chain_is_in_the_order_of_its_dates(memory):
    for chosen, year in (("Redis", 2022), ("SQS", 2024), ("cron", 2020)):
        memory.decisions.record(TITLE, chosen=chosen, occurred_at=f"{year}-01-01")
    assert [chosen for chosen, _ in links(memory)] == ["cron", "Redis", "SQS"]


def test_superseding_names_the_choice_that_it_replaces(memory):
    memory.decisions.record(TITLE, chosen="Redis", rationale="We run it already")
    new = memory.decisions.supersede("job queue", chosen="SQS", rationale="Jobs were lost").memory
    assert new.text == "Job queue: chose SQS over Redis. Why: Jobs were lost."
    assert links(memory) == [("Redis", "superseded"), ("SQS", "accepted")]
    assert memory.decisions.supersede(TITLE, rationale="None is needed").memory.text == (
        "Job queue. Why: None is needed."
    )


def test_the_successor_stays_where_the_decision_was(connect):
    team = uuid4().hex
    writer = connect(project="shop", agent="planner", namespaces=[team])
    writer.decisions.record(TITLE, chosen="Redis", namespace=team, visibility="agent", scopes=["a"])
    new = connect(see_all=True, namespaces=[team]).decisions.supersede(TITLE, chosen="SQS").memory
    assert (new.namespace, new.project, new.audience, new.scopes) == (
        team,
        "shop",
        "planner",
        ["a"],
    )
    assert links(writer) == [("Redis", "superseded"), ("SQS", "accepted")]


def test_a_proposal_is_flagged_until_it_is_accepted(memory):
    memory.decisions.record(TITLE, options=["Redis", "SQS"], state="proposed")
    (line,) = lines_under("Earlier decisions", memory.recall())
    assert line.endswith(", proposed] Job queue. Options: Redis, SQS.")
    memory.decisions.record(TITLE, chosen="SQS")
    assert links(memory) == [(None, "superseded"), ("SQS", "accepted")]


def test_an_outcome_is_noted_on_the_last_link_and_adds_none(memory):
    memory.decisions.record(TITLE, chosen="Redis")
    memory.decisions.set_outcome(TITLE, "Fine so far")
    assert memory.decisions.set_outcome(TITLE, "Lost jobs").text == (
        "Job queue: chose Redis. Outcome: Lost jobs."
    )
    assert memory.decisions.record(TITLE, chosen="Redis").outcome == "duplicate"
    memory.decisions.supersede(TITLE, chosen="SQS")
    assert [link.details.outcome for link in memory.decisions.chain(TITLE)] == ["Lost jobs", None]


def test_reverting_flags_the_last_link_and_brings_back_no_other(memory):
    for chosen in ("Redis", "SQS"):
        memory.decisions.record(TITLE, chosen=chosen)
    memory.decisions.revert(TITLE, outcome="Too slow")
    (line,) = lines_under("Earlier decisions", memory.recall("job queue"))
    assert line.endswith(", reverted] Job queue: chose SQS. Outcome: Too slow.")
    memory.decisions.record(TITLE, chosen="SQS")
    assert links(memory) == [("Redis", "superseded"), ("SQS", "reverted"), ("SQS", "accepted")]


def test_one_saved_by_its_kind_can_be_reverted_but_has_no_title_to_supersede(memory):
    plain = memory.add("We queue jobs in Redis", kind="decision")
    reverted = memory.decisions.revert(plain, outcome="Lost jobs")
    assert reverted.text == "We queue jobs in Redis. Outcome: Lost jobs."
    assert memory.decisions.chain(plain) == [reverted]
    with refused("title"):
        memory.decisions.supersede(plain, chosen="SQS")


def test_a_text_that_was_corrected_outlasts_an_outcome(memory):
    memory.update(memory.decisions.record(TITLE, chosen="Redis"), text="Jobs go through Redis 7")
    assert memory.decisions.revert(TITLE).text == "Jobs go through Redis 7"
    memory.decisions.set_outcome(TITLE, "Fine so far")
    assert memory.decisions.set_outcome(TITLE, "Lost jobs").text == (
        "Jobs go through Redis 7. Outcome: Lost jobs."
    )


REFUSALS = [
    ("title", lambda d: d.record(" ")),
    ("title", lambda d: d.get("t" * 201)),
    ("chosen", lambda d: d.record(TITLE, chosen=" ")),
    ("state", lambda d: d.record(TITLE, state="superseded")),
    ("state", lambda d: d.record(TITLE, state="maybe")),
    ("review_at", lambda d: d.record(TITLE, review_at="some day")),
    ("context", lambda d: d.record(TITLE, rationale="Cheap", context="c" * 8 * KIB)),
    ("outcome", lambda d: d.set_outcome(TITLE, None)),
    ("outcome", lambda d: d.set_outcome(TITLE, " ")),
    ("outcome", lambda d: d.set_outcome(TITLE, "o" * 8 * KIB)),
]


@pytest.mark.parametrize(("field", "call"), REFUSALS)
def test_refusals(memory, field, call):
    decision = memory.decisions.record(TITLE, chosen="Redis").memory
    with refused(field):
        call(memory.decisions)
    assert memory.decisions.chain(TITLE) == [decision]


@pytest.mark.parametrize("operation", ["get", "chain", "supersede", "revert"])
def test_an_unknown_title_is_not_found(memory, operation):
    with refused("title", cofio.NotFound):
        getattr(memory.decisions, operation)(TITLE)
