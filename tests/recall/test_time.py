from datetime import UTC, datetime

import pytest

import cofio

NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)


def texts(hits):
    return [hit.memory.text for hit in hits]


def test_a_day_is_the_day_in_the_readers_time_zone(connect):
    tokyo, utc = connect(timezone="Asia/Tokyo"), connect(timezone="UTC")
    tokyo.add("Signed the lease", kind="episode", occurred_at="2026-03-01T00:30+09:00")
    first_of_march = {"since": "2026-03-01", "until": "2026-03-01"}
    assert texts(tokyo.search("lease", **first_of_march)) == ["Signed the lease"]
    assert utc.search("lease", **first_of_march) == []
    assert texts(tokyo.search("What happened on 1 March 2026?")) == ["Signed the lease"]
    assert utc.search("What happened on 1 March 2026?") == []
    assert "[2026-03-01] Signed" in tokyo.recall("lease").text
    assert "[2026-02-28] Signed" in utc.recall("lease").text


@pytest.mark.parametrize(
    "question", ["What happened on 29 February 2024?", "What did I ship on 2024-02-29?"]
)
def test_yesterday_in_a_message_is_the_day_before_it_was_said(memory, question):
    for day, text in {"03-01": "I shipped it yesterday", "03-09": "I shipped it today"}.items():
        said = cofio.Message("user", text, occurred_at=f"2024-{day}")
        memory.conversation(day).add_messages([said])
    hits = memory.search(question)
    assert hits[0].memory.text == "I shipped it yesterday"
    assert ["period" in hit.signals for hit in hits] == [True] + [False] * (len(hits) - 1)


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("yesterday", "the canteen"),
        ("last week", "the harbour"),
        ("in March", "the station"),
        ("in 2024", "the airport"),
    ],
)
def test_a_period_in_a_question_picks_among_like_memories(memory, daemon, words, place):
    daemon.set_time(NOW)
    meals = {
        "2026-06-16": "the canteen",
        "2026-06-10": "the harbour",
        "2026-03-20": "the station",
        "2024-08-02": "the airport",
    }
    memory.add_many(
        {"text": f"Had lunch at {where}", "kind": "episode", "occurred_at": day}
        for day, where in meals.items()
    )
    assert texts(memory.search(f"Where did I have lunch {words}?"))[0] == f"Had lunch at {place}"
    assert texts(memory.search(f"What happened {words}?")) == [f"Had lunch at {place}"]


def test_a_question_about_when_prefers_a_text_that_says_when(memory):
    memory.add_many([{"text": "We repainted the shed last Tuesday"}, {"text": "We painted a shed"}])
    signals = {h.memory.text: h.signals for h in memory.search("When did we repaint the shed?")}
    assert ["says_when" in found for found in signals.values()] == [True, False]


def test_recency_counts_only_when_the_question_asks_for_the_latest(memory, daemon):
    daemon.set_time(NOW)
    memory.add_many(
        {"text": "Went to the dentist", "kind": "episode", "occurred_at": day}
        for day in ("2025-01-10", "2026-06-01", "2025-09-03")
    )
    latest = memory.search("my latest visit to the dentist")
    assert [hit.memory.occurred_at.month for hit in latest] == [6, 9, 1]
    assert all("recency" not in hit.signals for hit in memory.search("dentist"))


@pytest.mark.parametrize("question", ["do I work on Sunday?", "Sunday", "2024"])
def test_a_date_in_a_question_may_also_be_a_word_in_a_text(memory, question):
    text = "I never work on Sundays, says rule 2024"
    memory.add(text, occurred_at="2020-01-07")
    assert texts(memory.search(question)) == [text]


def test_a_match_by_date_is_relevant_and_an_old_yesterday_is_none(memory):
    memory.add("Fixed the gate", kind="episode", occurred_at="yesterday")
    memory.add("Yesterday it snowed", kind="episode", occurred_at="2020-01-07")
    assert texts(memory.search("what did I do yesterday?", min_relevance=0.4)) == ["Fixed the gate"]


@pytest.mark.parametrize("zone", ["Asia", "Asia/Tokyo/" * 5, "a/" * 2000 + "a"], ids=len)
def test_what_is_no_time_zone_is_refused_by_name(connect, zone):
    with pytest.raises(cofio.InvalidInput, match="is not a time zone"):
        connect(timezone=zone).search("today")
