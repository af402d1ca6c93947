import random

import pytest

import cofio

NOTES = {
    "deadline": "The project deadline is March 3rd",
    "database": "The staging database listens on port 5433",
    "allergy": "Priya is allergic to peanuts",
    "car": "The car needs new brake pads before the winter",
    "flight": "Our flight to Lisbon leaves from gate 14",
}
COOKING = [
    "Rest the pancake batter for half an hour",
    "Salt the aubergines before frying them",
    "Risotto needs hot stock, one ladle at a time",
    "Bake the sourdough with the lid on for twenty minutes",
]


def store(memory, texts, **fields):
    return memory.add_many({"text": text, **fields} for text in texts)


def texts(hits):
    return [hit.memory.text for hit in hits]


@pytest.mark.parametrize("ranking", [None, "rrf"])
def test_a_question_in_other_words_finds_its_memory(memory, ranking):
    store(memory, NOTES.values())
    asked = {
        "when is it due?": "deadline",
        "how do I connect to the test DB?": "database",
        "who can't eat nuts?": "allergy",
        "what repairs does my vehicle require?": "car",
        "where do we board the plane?": "flight",
    }
    found = {question: texts(memory.search(question, ranking=ranking))[0] for question in asked}
    assert found == {question: NOTES[name] for question, name in asked.items()}


def test_a_save_is_found_by_meaning_at_once(memory):
    memory.add(NOTES["deadline"])
    hits = memory.search("when is it due?")
    assert (texts(hits), hits.degraded) == ([NOTES["deadline"]], False)


def test_hits_come_best_first_and_their_signals_add_up(memory):
    store(memory, NOTES.values())
    hits = memory.search("staging database", k=4, min_relevance=0)
    assert len(hits) == 4
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert [sum(hit.signals.values()) for hit in hits] == pytest.approx([h.score for h in hits])
    assert hits[0].signals.keys() == {"tokens", "meaning", "context", "words", "all_words"}
    assert all(part > 0 for part in hits[0].signals.values())
    assert hits[0].relevance > 0.5 > hits[1].relevance >= 0
    assert hits[0].excerpt == NOTES["database"]


def test_rrf_scores_by_rank_alone(memory):
    store(memory, NOTES.values())
    first, second = memory.search("staging database", k=2, ranking="rrf", min_relevance=0)
    assert first.signals == pytest.approx({"meaning": 1 / 61, "words": 1 / 61})
    assert second.signals == pytest.approx({"meaning": 1 / 62})
    about_time = memory.search("when is the deadline?", ranking="rrf")[0]
    assert about_time.signals["recency"] <= 0.5 / 61 + 1e-6


@pytest.mark.parametrize("stored", [1, len(COOKING)])
@pytest.mark.parametrize("ranking", [None, "rrf"])
def test_an_unrelated_question_gets_no_hits(memory, stored, ranking):
    store(memory, COOKING[:stored])
    question = "How do I renew a certificate?"
    assert memory.search(question, ranking=ranking) == []
    assert memory.recall(question, ranking=ranking).text == ""
    assert len(memory.search(question, ranking=ranking, min_relevance=0)) == stored


def test_min_relevance_drops_each_weaker_hit(memory):
    store(memory, NOTES.values())
    everything = memory.search("staging database", min_relevance=0)
    bar = sorted(hit.relevance for hit in everything)[-2]
    assert len(memory.search("staging database", min_relevance=bar)) == 2


def test_one_rare_word_finds_its_memory(memory):
    note = "We spent the afternoon tidying the garden shed, where ticket QX7731 came up, and left"
    store(memory, [note, *COOKING])
    assert texts(memory.search("QX7731"))[0] == note


def test_the_end_of_a_long_text_is_found_and_excerpted(memory):
    filler = "The committee reviewed the quarterly figures and agreed to meet again. " * 100
    ending = "The spare key is under the blue flowerpot by the back door."
    store(memory, [filler + ending, *COOKING])
    hit = memory.search("how can I get into the house if I'm locked out?")[0]
    assert len(hit.memory.text) > 7000
    assert hit.excerpt.endswith(ending)
    assert len(hit.excerpt) < 800
    assert ending in memory.recall("where do we hide the extra key?", budget_tokens=300).text


def test_the_middle_of_a_huge_message_is_found_by_its_words(memory):
    filler = "education" + " " * 60_000
    said = cofio.Message("user", f"{filler} our cat bought a café {filler}")
    memory.conversation("s").add_messages([said])
    for query in ("cat", "cafe", "what did we buy?"):
        assert "our cat bought a café" in memory.search(query)[0].excerpt


@pytest.mark.long
def test_filters_apply_before_the_cut(memory):
    for start in range(0, 5000, 1000):
        store(memory, (f"Invoice {n} is overdue" for n in range(start, start + 1000)), scopes="a")
    store(memory, COOKING[:3], scopes="b")
    hits = memory.search("overdue invoice", scope="b", min_relevance=0)
    assert sorted(texts(hits)) == sorted(COOKING[:3])
    assert len(memory.search("overdue invoice", k=5000)) == 200
    assert texts(memory.search("invoice 4321"))[0] == "Invoice 4321 is overdue"


@pytest.mark.parametrize("field", ["importance", "confidence"])
def test_importance_and_confidence_break_a_tie_but_do_not_outweigh_meaning(memory, field):
    ids = [
        memory.add("The boiler was serviced", kind="episode", **{field: value}).memory.id
        for value in (0.7, 1.0, 0.8)
    ]
    memory.add("The bicycle was serviced", **{field: 1.0})
    hits = memory.search("boiler serviced", k=3)
    assert [hit.memory.id for hit in hits] == [ids[1], ids[2], ids[0]]


def test_a_cold_memory_needs_a_strong_match(memory):
    memory.add(NOTES["car"], confidence=0.5)
    assert memory.search("what repairs does my vehicle require?") == []
    assert texts(memory.search("brake pads for the car")) == [NOTES["car"]]


def test_a_namespace_and_the_user_are_ranked_together(connect):
    team = f"team-{random.getrandbits(64)}"
    memory = connect(namespaces=[team])
    store(memory, ["The production database is backed up nightly", NOTES["car"]])
    store(memory, [NOTES["database"], NOTES["flight"]], namespace=team)
    for ranking in (None, "rrf"):
        hits = memory.search("which port does the database use?", k=2, ranking=ranking)
        assert [hit.memory.namespace for hit in hits] == [team, None]


def test_an_edited_memory_is_found_by_its_new_text_only(memory):
    saved = memory.add(NOTES["car"])
    memory.update(saved, text=NOTES["allergy"])
    assert texts(memory.search("who can't eat nuts?")) == [NOTES["allergy"]]
    assert memory.search("brake pads") == []
