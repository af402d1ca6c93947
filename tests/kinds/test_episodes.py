from datetime import timedelta

import pytest

import cofio
from tests.kinds.checks import NOW, lines_under, refused, texts

LUNCH = {"where": "Lisbon", "who": ["Priya", "Bo"], "outcome": "a deal", "emotion": "relieved"}


def test_an_episode_keeps_its_details_and_shows_them_in_the_block(memory):
    episode = memory.episodes.record("Had a long lunch", when="2026-03-02", **LUNCH).memory
    assert (episode.details, episode.confidence) == (cofio.EpisodeDetails(**LUNCH), 0.75)
    assert lines_under("Relevant memories", memory.recall("lunch")) == [
        "[2026-03-02, at Lisbon, with Priya and Bo, outcome: a deal, felt relieved] "
        "Had a long lunch"
    ]


def test_it_is_found_by_its_place_and_its_people(memory):
    memory.episodes.record("Had a long lunch", where="Lisbon", who="Priya")
    memory.episodes.record("Fixed the bicycle")
    for query in ("Lisbon", "Priya"):
        assert texts(memory.search(query)) == ["Had a long lunch"]


def test_the_same_thing_can_happen_twice(memory):
    assert [memory.episodes.record("Ran 5 km").outcome for _ in range(2)] == ["created"] * 2


def test_the_timeline_goes_by_when_things_happened(memory):
    for text, when in (("b", "2026-03-02T23:30"), ("c", "2026-03-03"), ("a", "1969-07-20")):
        memory.episodes.record(text, when=when)
    memory.add("d", kind="episodic")
    memory.add("The office is in Porto")
    assert texts(memory.episodes.timeline()) == ["a", "b", "c", "d"]
    assert texts(memory.episodes.timeline(since="2026-03-02", until="2026-03-02")) == ["b"]


def test_a_day_is_the_readers_day(connect):
    connect().episodes.record("Landed", when="2026-03-01T00:30+09:00")
    day = {"since": "2026-03-01", "until": "2026-03-01"}
    assert texts(connect(timezone="Asia/Tokyo").episodes.timeline(**day)) == ["Landed"]
    assert connect().episodes.timeline(**day) == []


def test_recent_is_newest_first_and_leaves_out_the_future(daemon, memory):
    daemon.set_time(NOW)
    for days in (-3, -8, 1, 0):
        memory.episodes.record(str(days), when=NOW + timedelta(days))
    assert texts(memory.episodes.recent()) == ["0", "-3"]
    assert texts(memory.episodes.recent(days=0.5)) == ["0"]
    assert texts(memory.episodes.recent(days=30)) == ["0", "-3", "-8"]


def test_three_outcomes_are_understood_and_any_other_is_kept(memory):
    given = [" Success", "FAILURE", "Neutral", "Sold Out"]
    kept = [memory.episodes.record(text, outcome=text).memory.details.outcome for text in given]
    assert kept == ["success", "failure", "neutral", "Sold Out"]
    assert texts(memory.episodes.timeline(outcome="Failure")) == ["FAILURE"]
    assert texts(memory.episodes.timeline(outcome="Sold Out")) == ["Sold Out"]


REFUSALS = [
    ("text", lambda e: e.record(" ")),
    ("occurred_at", lambda e: e.record("Ran", when="some day")),
    ("occurred_at", lambda e: e.record("Ran", when=5)),
    ("where", lambda e: e.record("Ran", where=" ")),
    ("who", lambda e: e.record("Ran", who=["Bo"] * 101)),
    ("outcome", lambda e: e.record("Ran", outcome="")),
    ("since", lambda e: e.timeline(since="some day")),
    ("days", lambda e: e.recent(days=-1)),
    ("days", lambda e: e.recent(days=float("inf"))),
]


@pytest.mark.parametrize(("field", "call"), REFUSALS)
def test_refusals(memory, field, call):
    with refused(field):
        call(memory.episodes)
    assert memory.episodes.timeline() == []
