import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cofio_daemon.text.sentences import sentences
from cofio_daemon.text.summary import summarize

ROOM = 1000


def by_user(*texts):
    return [("user", text) for text in texts]


def busy_talk(turns):
    """Statements that are each worth keeping, and unlike one another."""
    pick = random.Random(1)

    def word():
        return "".join(pick.choices("bdgkmprt", k=3)) + pick.choice(["ora", "ilo", "um"])

    for _ in range(turns):
        name, number = word().title(), pick.randrange(999)
        yield "user", f"We decided to send {number} {word()} {word()} {word()} to {name}."
        yield "assistant", "Certainly! Let me know if you need anything else."


def roll(said, step, summary=""):
    for start in range(0, len(said), step):
        summary = summarize(summary, said[start : start + step], ROOM)
        assert len(summary) <= ROOM
    return summary


def test_statements_are_kept_in_order_and_the_rest_is_not():
    said = [
        ("user", "Hi there! I moved to Oslo in May. How are you?"),
        ("assistant", "Great question! Here are 5 tips for Oslo:"),
        ("user", "```py\nport = 5433\n```\nx = load(7)\nThanks, that sounds great!"),
        ("Marit", "We chose Postgres for Atlas."),
        ("assistant", "I booked flight SK4417 to Bergen for Monday."),
    ]
    assert summarize("", said, ROOM).splitlines() == [
        "user: I moved to Oslo in May.",
        "Marit: We chose Postgres for Atlas.",
        "assistant: I booked flight SK4417 to Bergen for Monday.",
    ]


@pytest.mark.parametrize("text", ["I'm vegan.", "I'm Ana.", "Use Postgres.", "Quill leads Atlas."])
def test_a_short_statement_counts(text):
    assert f"user: {text}" in summarize("", by_user(text, "We moved to Oslo."), ROOM)


def test_a_fact_wins_over_a_question_and_the_assistant():
    said = [
        ("user", "Which trains run from Oslo to Bergen at 9?"),
        ("assistant", "The Bergen Line has 4 trains a day."),
        ("user", "My budget is 900 euros for the trip."),
    ]
    assert summarize("", said, 60) == "user: My budget is 900 euros for the trip."


def test_repeats_and_echoes_are_left_out():
    said = [
        *by_user("My locker code is 4417.", "As I said, my locker code is 4417."),
        ("assistant", "I saved that your locker code is 4417."),
    ]
    assert summarize("", said, ROOM) == "user: My locker code is 4417."


@pytest.mark.parametrize(
    "said",
    [
        by_user("The staging database is on port 5433.", "The live database is on port 5433."),
        by_user("I am allergic to peanuts.", "I am not allergic to peanuts."),
        [("Marit", "I live in Oslo."), ("Quill", "I live in Oslo.")],
    ],
)
def test_a_small_difference_is_no_repeat(said):
    assert summarize("", said, ROOM) == "\n".join(f"{voice}: {text}" for voice, text in said)


def test_a_statement_never_outlives_its_latest_correction():
    first, second, last = by_user(*(f"My gym locker code is {code}." for code in (11, 22, 33)))
    summary = roll([first, *busy_talk(30), second, last, *busy_talk(100)], 14)
    assert [line for line in summary.splitlines() if "locker" in line] == [
        "user: My gym locker code is 11.",
        "user: My gym locker code is 33.",
    ]


@pytest.mark.parametrize("step", [2, 14, 5000])
def test_a_long_talk_keeps_its_start_and_its_end(step):
    early = ["The codename is Bluebird.", "My daughter Ines is allergic to peanuts."]
    late = "The venue is now the Grieg Hall."
    turns = 200 if step == 2 else 2000
    said = [*by_user("Hello!", *early), *busy_talk(turns), *by_user(late)]
    lines = roll(said, step).splitlines()
    assert lines[:2] == [f"user: {text}" for text in early]
    assert lines[-1] == f"user: {late}"


def test_small_talk_changes_nothing():
    summary = roll(list(busy_talk(40)), 14)
    assert summarize(summary, by_user("Thanks!", "OK"), ROOM) == summary
    assert summarize(summary, [], ROOM) == summary


@pytest.mark.parametrize(
    ("prose", "lines"),
    [
        ("They plan a trip. It is short.", ["earlier: They plan a trip.", "earlier: It is short."]),
        ("Topics: tea. Then jam.", ["earlier: Topics: tea.", "earlier: Then jam."]),
        ("- City: Oslo\n- Pet: cat", ["earlier: City: Oslo", "earlier: Pet: cat"]),
        ("City: Oslo\nPet: cat", ["City: Oslo", "Pet: cat"]),
    ],
)
def test_a_models_summary_is_carried_on(prose, lines):
    summary = roll(by_user("I work at Acme.", "Thanks!"), 1, prose)
    assert summary.splitlines() == [*lines, "user: I work at Acme."]


@pytest.mark.parametrize("text", ["ok", "?", "```\nx = 1\n```", "我住在奥斯陆。"])
def test_something_is_kept_until_there_is_better(text):
    summary = summarize("", by_user(text, " "), ROOM)
    assert summary == f"user: {' '.join(text.split())}"
    assert summarize(summary, by_user("I work at Acme."), 25) == "user: I work at Acme."


@pytest.mark.parametrize("unit", ["x", ".", "a b. ", "```", "f(x);\n", " "])
def test_a_fact_is_found_after_a_huge_paste(unit):
    paste = f"{unit * ((1 << 20) // len(unit) // 2 * 2)}\nI work at Acme."
    assert "user: I work at Acme." in summarize("", by_user(paste), ROOM)


TEXTS = st.text() | st.sampled_from([text for _, text in busy_talk(5)])


@given(TEXTS, st.lists(st.tuples(st.text(max_size=50), TEXTS)), st.integers(1, 400))
def test_any_talk_gives_a_summary_that_fits(earlier, said, room):
    summary = summarize(earlier, said, room)
    assert len(summary) <= room
    assert summary.strip() or not any(text.strip() for _, text in said)


def test_sentences_end_where_a_reader_would_stop():
    text = (
        '## Plan\n1. **Ask** Dr. Lee, e.g. about v2.5. She said "no!" Why?\n```\na. b\n```\n好。是'
    )
    assert sentences(text) == [
        "Plan",
        "Ask Dr. Lee, e.g. about v2.5.",
        'She said "no!"',
        "Why?",
        "好。",
        "是",
    ]
