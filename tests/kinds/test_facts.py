import cofio
from tests.kinds.checks import lines_under, refused, texts


def test_a_fact_or_a_preference(memory):
    fact = memory.facts.add("The office is in Porto").memory
    liking = memory.facts.add("I prefer window seats", preference=True).memory
    assert [(m.kind, m.importance) for m in (fact, liking)] == [("fact", 0.5), ("preference", 0.7)]


def test_a_key_has_one_value(memory):
    memory.facts.add("My editor is Vim", key="editor")
    assert memory.facts.add("My editor is Zed", key="editor").outcome == "updated"
    assert texts(memory.facts.search("editor")) == ["My editor is Zed"]


def test_verifying_changes_nothing_else(memory):
    saved = memory.facts.add("The office is in Porto", scopes=["work"], metadata={"floor": 2})
    checked = memory.facts.verify(saved)
    changed = {name for name, value in vars(checked).items() if vars(saved.memory)[name] != value}
    assert checked.verified
    assert changed == {"verified", "version", "updated_at"}


def test_search_is_among_facts_and_preferences(memory):
    memory.facts.add("The coffee machine is on the second floor", scopes=["office"])
    memory.facts.add("I like my coffee black", preference=True)
    memory.episodes.record("Spilled coffee on the keyboard")
    hits = memory.facts.search("coffee", min_relevance=0)
    assert sorted(hit.memory.kind for hit in hits) == ["fact", "preference"]
    assert len(memory.facts.search("coffee", k=1)) == 1
    assert [hit.memory.kind for hit in memory.facts.search("coffee", scope="office")] == ["fact"]


def test_both_stand_under_relevant_memories(memory):
    memory.facts.add("The coffee machine is upstairs", occurred_at="2026-03-02")
    memory.facts.add("I like my coffee black", preference=True, occurred_at="2026-03-02")
    assert sorted(lines_under("Relevant memories", memory.recall("coffee"))) == [
        "[2026-03-02] I like my coffee black",
        "[2026-03-02] The coffee machine is upstairs",
    ]


def test_refusals(memory):
    with refused("text"):
        memory.facts.add(" ")
    with refused("key"):
        memory.facts.add("My editor is Zed", key=" ")
    with refused("id", cofio.NotFound):
        memory.facts.verify("no-such-id")
    with refused("query"):
        memory.facts.search("")
