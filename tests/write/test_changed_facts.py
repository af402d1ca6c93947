"""A fact that changes keeps its history, and one that may still be true is never lost."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

import cofio

GO, RUST = "The service is written in Go", "The service is written in Rust"


def texts(found):
    return [getattr(each, "memory", each).text for each in found]


def test_a_new_quantity_supersedes_and_the_old_one_stays_readable(memory):
    start = memory.admin.status().revision
    old = memory.add("Staging listens on port 5433")
    new = memory.add("Staging listens on port 5434")
    assert (new.outcome, [m.id for m in new.replaced]) == ("superseded", [old.memory.id])
    assert texts(memory.search("which port does staging use?")) == [new.memory.text]
    assert "5433" not in memory.recall("which port does staging use?").text
    gone = memory.get(old)
    assert (gone.status, gone.valid_until) == ("superseded", new.memory.occurred_at)
    assert texts(memory.list(statuses=["superseded"])) == [old.memory.text]
    (link,) = memory.graph.links(new)
    assert (link.type, link.source_id, link.target_id) == ("supersedes", new.memory.id, gone.id)
    events = [event.type for event in memory.events(after_revision=start, follow=False)]
    assert events == ["created", "created", "superseded"]


def test_numbers_that_identify_make_two_memories(memory):
    first, second = memory.add("Run 41 took 93 s"), memory.add("Run 42 took 39 s")
    again = memory.add("Run 41 took 93 s")
    assert [each.outcome for each in (first, second, again)] == ["created", "created", "duplicate"]
    assert again.memory.id == first.memory.id
    assert [m.status for m in memory.list()] == ["active", "active"]


def test_a_negation_ends_a_fact_which_can_become_true_again(memory):
    first = memory.add("I drink coffee")
    assert memory.add("I don't drink coffee any more").outcome == "superseded"
    assert texts(memory.list()) == ["I don't drink coffee any more"]
    again = memory.add("I drink coffee")
    assert (again.outcome, again.memory.id != first.memory.id) == ("superseded", True)
    assert texts(memory.list()) == ["I drink coffee"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_move_is_dated_whichever_is_saved_first(memory, order):
    for text, day in [("I live in Ghent", "2026-03-01"), ("I moved to Porto", "2026-06-01")][
        ::order
    ]:
        memory.add(text, occurred_at=day)
    assert texts(memory.search("where do I live?")) == ["I moved to Porto"]
    assert texts(memory.search("where do I live?", as_of="2026-04-15")) == ["I live in Ghent"]
    assert memory.search("where do I live?", as_of="2026-02-01") == []


def test_a_fact_that_arrives_late_ends_at_the_first_change_after_it(memory):
    for town, month in [("Porto", 3), ("Oslo", 5), ("Ghent", 1)]:
        memory.add(f"I live in {town}", occurred_at=f"2026-0{month}-01")
    held = [texts(memory.list(as_of=f"2026-0{month}-01")) for month in (2, 4, 6)]
    assert held == [["I live in Ghent"], ["I live in Porto"], ["I live in Oslo"]]


@pytest.mark.parametrize("key", [None, "home"])
def test_what_was_said_again_outlasts_an_older_change_that_arrives_late(memory, key):
    for town, month in [("Ghent", 1), ("Ghent", 5), ("Porto", 3)]:
        memory.add(f"I live in {town}", key=key, occurred_at=f"2026-0{month}-01")
    held = [texts(memory.list(as_of=f"2026-0{month}-01")) for month in (2, 4, 6)]
    assert held == [["I live in Ghent"], ["I live in Porto"], ["I live in Ghent"]]
    assert texts(memory.list()) == ["I live in Ghent"]


@pytest.mark.parametrize(
    "pair",
    [
        ("The app runs on Linux", "The app runs on macOS"),
        ("The service supports Python 3.11", "The service supports Python 3.12"),
        ("I speak French", "I speak German"),
        ("Ana lives in Ghent", "Bo lives in Porto"),
    ],
)
def test_facts_that_both_hold_stay_active(memory, pair):
    assert [memory.add(text).outcome for text in pair] == ["created", "created"]
    assert [hit.memory.status for hit in memory.search(pair[0], min_relevance=0)] == ["active"] * 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"project": "a"}, {"project": "b"}),
        ({"project": "a"}, {}),
        ({"scopes": ["shop"]}, {"scopes": ["blog"]}),
        ({"visibility": "agent"}, {}),
        ({"actor_id": "ana"}, {"actor_id": "bo"}),
        ({"key": "shop.port"}, {"key": "blog.port"}),
        ({"kind": "episode"}, {"kind": "episode"}),
    ],
)
def test_what_is_filed_apart_is_never_replaced(connect, first, second):
    for port, fields in ((8080, dict(first)), (9090, dict(second))):
        client = connect(project=fields.pop("project", None), agent="x")
        assert client.add(f"The API listens on port {port}", **fields).outcome == "created"
    assert [hit.memory.status for hit in connect(agent="x").search("API port")] == ["active"] * 2


def test_nearly_the_same_words_reinforce(memory):
    first = memory.add("User prefers Celsius", confidence=0.72).memory
    again = memory.add("I prefer Celsius.", scopes=["weather"])
    assert (again.outcome, again.memory.id, again.memory.text) == (
        "reinforced",
        first.id,
        first.text,
    )
    assert (again.memory.confidence > first.confidence, again.memory.scopes) == (True, ["weather"])
    assert memory.add("user prefers Celsius", metadata={"from": "form"}).outcome == "created"


def test_a_doubt_flags_both_until_one_is_kept(memory):
    old, new = memory.add(GO), memory.add(RUST)
    assert (new.outcome, texts(new.conflicts)) == ("conflicted", [GO])
    block = memory.recall("what is the service written in?").text
    assert block.count(", conflicted] ") == 2 and "may disagree with" in block
    resolved = memory.resolve_conflict(keep=old)
    assert [(m.text, m.status) for m in resolved.kept] == [(GO, "active")]
    assert [(m.text, m.status) for m in resolved.replaced] == [(RUST, "superseded")]
    assert texts(memory.list()) == texts(memory.list(as_of="now")) == [GO]
    with pytest.raises(cofio.InvalidInput, match="keep: must name conflicted"):
        memory.resolve_conflict(keep=old)


def test_a_projects_memory_cannot_win_over_one_that_every_project_reads(memory):
    wide, narrow = memory.add(GO), memory.for_project("shop").add(RUST)
    memory.graph.link(narrow, wide, "contradicts")
    with pytest.raises(cofio.InvalidInput, match="archive it instead"):
        memory.resolve_conflict(keep=narrow)
    kept = memory.resolve_conflict(keep=[narrow, wide]).kept
    assert [each.status for each in kept] == ["active", "active"]


def test_keeping_both_clears_the_flags_for_good(memory):
    both = [memory.add(GO), memory.add(RUST)]
    assert memory.resolve_conflict(keep=both).replaced == []
    memory.graph.relink()
    assert [hit.memory.status for hit in memory.search("the service")] == ["active", "active"]


@pytest.mark.parametrize(
    "retire",
    [
        lambda memory, saved: memory.forget(saved),
        lambda memory, saved: memory.archive(saved),
        lambda memory, saved: memory.feedback(saved, "outdated"),
        lambda memory, saved: memory.update(saved, text="Lunch is at noon"),
    ],
)
def test_a_conflict_ends_with_either_side(memory, retire):
    old, new = memory.add(GO), memory.add(RUST)
    retire(memory, new)
    assert memory.get(old).status == "active"


def test_a_guess_does_not_retire_a_statement(memory):
    memory.add("User lives in Ghent")
    guess = memory.add("User lives in Porto", evidence_type="implicit_inference")
    assert (guess.outcome, guess.replaced) == ("conflicted", [])


def test_what_the_save_did_not_compare_is_flagged_afterwards(memory):
    memory.add("Staging listens on port 5433")
    edited = memory.update(memory.add("Lunch is at noon"), text="Staging listens on port 5434")
    assert edited.status == "active"
    assert [hit.memory.status for hit in memory.search("staging port")] == ["conflicted"] * 2


def test_a_pin_passes_to_the_successor(memory):
    memory.add("The release is due on 15 December", pinned=True)
    memory.add("The release is due on 22 December")
    assert texts(memory.recall().memories) == ["The release is due on 22 December"]


def test_a_batch_is_reconciled_within_itself_and_a_retry_is_answered_alike(memory):
    items = [{"text": f"The team has {count} testers"} for count in (6, 7, 8)]
    first, again = (memory.add_many(items, request_id="one") for _ in range(2))
    assert [each.outcome for each in first] == ["created", "superseded", "superseded"]
    assert [(s.outcome, texts(s.replaced)) for s in again] == [
        (s.outcome, texts(s.replaced)) for s in first
    ]
    assert texts(memory.list()) == ["The team has 8 testers"]


def test_the_old_fact_is_found_among_many_like_it(memory):
    memory.add("User lives in Berlin")
    memory.add_many({"text": f"Tenant {n} lives in flat {n + 100}"} for n in range(150))
    assert texts(memory.add("User moved to Lisbon").replaced) == ["User lives in Berlin"]
    assert memory.stats().by_status == {"active": 151, "superseded": 1}


def test_concurrent_changes_leave_the_latest_current(memory):
    def save(day):
        when = datetime(2026, 1, day, tzinfo=UTC)
        memory.add(f"The API listens on port {8000 + day}", occurred_at=when)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(save, range(1, 11)))
    for day in range(1, 11):
        held = memory.list(as_of=f"2026-01-{day:02}")
        assert texts(held) == [f"The API listens on port {8000 + day}"]
    assert texts(memory.list()) == ["The API listens on port 8010"]


def test_an_earlier_date_for_a_known_fact_moves_its_start_and_an_import_repeats_nothing(memory):
    said = [("Ghent", "2020-01-01"), ("Porto", "2023-01-01"), ("Porto", "2021-01-01")]
    for town, day in said:
        memory.add(f"I live in {town}", occurred_at=day)
    assert texts(memory.list(as_of="2022-01-01")) == ["I live in Porto"]
    again = [memory.add(f"I live in {town}", occurred_at=day).outcome for town, day in said]
    assert (again, memory.stats().total) == (["duplicate"] * 3, 2)


def test_forgetting_a_fact_that_held_twice_takes_both_periods(memory):
    for town, month in [("Ghent", 1), ("Ghent", 5), ("Porto", 3)]:
        memory.add(f"I live in {town}", occurred_at=f"2026-0{month}-01")
    memory.forget(next(memory.list()))
    assert texts(memory.export()) == ["I live in Porto"]


def test_a_change_that_lies_ahead_retires_nothing_yet(memory, daemon):
    soon = datetime.now(UTC) + timedelta(days=90)
    old, new = memory.add("I live in Ghent"), memory.add("I live in Porto", occurred_at=soon)
    assert (memory.get(old).status, texts(memory.list(as_of="now"))) == (
        "active",
        [old.memory.text],
    )
    daemon.set_time(soon + timedelta(days=1))
    assert texts(memory.list()) == [new.memory.text]


def test_an_archived_fact_that_is_said_again_replaces_its_successor(memory):
    memory.archive(memory.add("Staging listens on port 5433"))
    memory.add("Staging listens on port 5434")
    assert memory.add("Staging listens on port 5433").outcome == "superseded"
    assert texts(memory.list()) == ["Staging listens on port 5433"]


def test_news_in_one_scope_does_not_retire_what_another_scope_shares(memory):
    for port, scope in ((5433, "shop"), (5433, "blog"), (5434, "blog")):
        memory.add(f"The server listens on port {port}", scopes=[scope])
    assert texts(memory.search("server port", scope="shop")) == ["The server listens on port 5433"]


def test_saying_it_again_keeps_the_stronger_evidence_the_later_expiry_and_its_subject(memory):
    soon = datetime.now(UTC) + timedelta(days=1)
    memory.add("User drinks tea", evidence_type="behavioral_signal", expires_at=soon)
    known = memory.add("User drinks tea", verified=True).memory
    assert (known.tier, known.verified, known.expires_at) == ("hot", True, None)
    assert memory.add("User drinks tea", actor_id="bo").outcome == "created"


@pytest.mark.parametrize(
    "pair",
    [
        ("Marit's birthday is on 4 May", "Marit joined in 2021"),
        ("I like old rings", "I inherited a ring after my aunt passed away"),
    ],
)
def test_a_shared_subject_alone_raises_no_flag(memory, pair):
    memory.add_many({"text": text} for text in pair)
    assert memory.stats().by_status == {"active": 2}


def test_a_flag_needs_a_cause_that_its_readers_see(connect, memory):
    writer = connect(agent="x")
    public, private = writer.add(GO), writer.add("We dropped it", visibility="agent")
    writer.graph.link(public, private, "contradicts")
    assert (memory.get(public).status, writer.get(private).status) == ("active", "conflicted")
    with pytest.raises(cofio.InvalidInput, match="all of its readers see"):
        writer.graph.link(private, public, "supersedes")
