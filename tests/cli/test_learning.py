"""`cofio learn`, `verify` and `resolve`, and what `add` says of the facts that it bears on."""


def test_learn_shows_what_changed(cli, memory):
    said = "i live in Ghent and I am allergic to peanuts"
    assert cli("learn", said, "--dry-run").stdout.count("(not saved)") == 2
    assert memory.stats().total == 0
    shown = cli("learn", "-", stdin=said.encode()).stdout
    assert "location: Ghent" in shown and "User is allergic to peanuts" in shown
    (moved,) = cli.json("learn", "I moved to Porto")["saved"]
    assert (moved["outcome"], memory.profile.get()) == ("updated", {"location": "Porto"})
    assert "Nothing new" in cli("learn", "ok thanks").stderr


def test_add_names_what_it_replaces(cli, memory):
    old = memory.add("Staging listens on port 5433").memory
    saved, replaced = cli("add", "Staging listens on port 5434").stdout.splitlines()
    assert saved.startswith("Saved: ")
    assert replaced.startswith(f"  replaces {old.id[:8]}") and replaced.endswith(old.text)


def test_resolve_lists_conflicts_and_settles_them(cli, memory):
    old = memory.add("The service is written in Go").memory
    assert f"may disagree with {old.id[:8]}" in cli("add", "The service is written in Rust").stdout
    assert cli("resolve").stdout.count("[conflicted]") == 2
    (pair,) = cli.json("resolve")["conflicts"]
    assert [m["text"].split()[-1] for m in pair["memories"]] == ["Go", "Rust"]
    assert [m["status"] for m in cli.json("resolve", old.id[:8])["replaced"]] == ["superseded"]
    assert cli.json("resolve") == {"conflicts": []}
    assert "must name conflicted" in cli("resolve", old.id[:8], status=1).stderr


def test_resolve_lists_a_conflict_with_what_every_project_reads(cli, memory):
    wide = memory.add("The talk was on Monday", kind="episode").memory
    narrow = memory.for_project("shop").add("The talk was on Friday", kind="episode").memory
    memory.graph.link(narrow, wide, "contradicts")
    (pair,) = cli.json("resolve")["conflicts"]
    assert [m["status"] for m in pair["memories"]] == ["active", "conflicted"]
    assert "`cofio archive` one" in cli("resolve").stderr
    cli("resolve", wide.id, narrow.id)
    assert cli("resolve").stderr == "No conflicts.\n"


def test_verify(cli, memory):
    saved = memory.add("The kettle is blue").memory
    assert "[verified]" in cli("verify", saved.id[:8]).stdout
    assert memory.get(saved).verified


def test_forget_names_the_message_that_may_still_hold_it(cli, memory):
    first, second = (memory.record_turn(f"I am allergic to {food}") for food in ("nuts", "fish"))
    assert first.messages[0].id[:8] in cli("forget", first[0].memory.id).stderr
    assert cli.json("forget", second[0].memory.id, "--with-sources")["memories"] == 2
