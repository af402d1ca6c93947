import io
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

import cofio
from tests.upkeep.samples import DEPLOYS, GARDEN, OUTDOORS, WORDINGS, add, everything, record, texts

CACHE = [
    "Cleared the build cache and the build passed",
    "The build passed after clearing the build cache",
    "Cleared the cache again, and the nightly build passed",
]


def summaries(memory):
    return list(memory.list(kinds=["summary"]))


def test_related_episodes_become_one_linked_memory_that_still_answers(memory):
    deploys, _ = record(memory, DEPLOYS), record(memory, GARDEN)
    record(memory, ["Renewed my passport at the post office"])
    before, preview = everything(memory), memory.consolidate()
    assert sorted(texts(b.memories) for b in preview.bundles) == [sorted(DEPLOYS), sorted(GARDEN)]
    assert everything(memory) == before

    applied = memory.consolidate(apply=True)
    assert [b.text for b in applied.bundles] == [b.text for b in preview.bundles]
    assert texts(summaries(memory)) == sorted(bundle.text for bundle in preview.bundles)
    assert texts(memory.list(kinds=["episode"])) == ["Renewed my passport at the post office"]
    assert len(memory.episodes.recent(statuses=["active", "archived"])) == 8
    assert not memory.consolidate().bundles
    assert not memory.decay(older_than_days=0, min_recalls=9, kinds=["fact"]).candidates

    made = next(b.memory_id for b in applied.bundles if "billing" in b.text)
    links = [link for link in memory.graph.links(made) if link.type == "synthesized_from"]
    assert {link.target_id for link in links} == {episode.id for episode in deploys}
    assert memory.get(made).details == cofio.SynthesisDetails(
        sources=4, since=deploys[0].occurred_at
    )

    undone = memory.undo(applied)
    assert (undone.restored, undone.removed, undone.skipped) == (7, 2, 0)
    assert everything(memory) == before

    memory.consolidate(apply=True)
    assert "INV-7741" in memory.recall("Which invoice made us roll back?").text
    assert "900 grams" in memory.search("How many tomatoes did I pick?")[0].excerpt


def test_a_summary_reads_as_a_dated_record(memory):
    for day in (4, 6, 8):
        memory.episodes.record(
            "Stand-up, nothing blocking", when=f"2025-01-0{day}", where="the office"
        )
    memory.episodes.record(
        "At stand-up Wen said the release is blocked.",
        when="2025-01-09",
        who=["Wen", "Bo"],
        outcome="failure",
    )
    (bundle,) = memory.consolidate("stand-up").bundles
    assert bundle.text == (
        "4 episodes from 4 Jan to 9 Jan 2025:\n"
        "4 Jan, 6 Jan and 8 Jan 2025: Stand-up, nothing blocking. (at the office)\n"
        "9 Jan 2025: At stand-up Wen said the release is blocked. (with Bo; it failed)"
    )
    memory.consolidate("stand-up", apply=True)
    assert "[2025-01-04 to 2025-01-09]" in memory.recall("What happened on 9 January 2025?").text
    for day, found in {"03": 0, "04": 1, "06": 1, "09": 1, "10": 0}.items():
        on_that_day = {"since": f"2025-01-{day}", "until": f"2025-01-{day}"}
        assert len(memory.search("stand-up", **on_that_day)) == found


def test_the_options_choose_and_cut_the_bundles(memory):
    record(memory, DEPLOYS)
    record(memory, GARDEN)

    def sizes(*query, **options):
        return sorted(len(b.memories) for b in memory.consolidate(*query, **options).bundles)

    assert sizes(bundle_size=2) == [2, 2, 2]
    assert sizes("tomatoes in the garden") == sizes("gardening") == [3]
    assert sizes("renewing a certificate") == []
    assert sizes(window_hours=84) == [3, 3]
    assert sizes(older_than_days=1.5) == [2, 3]
    with pytest.raises(cofio.InvalidInput, match="bundle_size: must be at least 2"):
        sizes(bundle_size=1)

    memory.consolidate(keep_sources=True, apply=True)
    assert (len(list(memory.list(kinds=["episode"]))), len(summaries(memory))) == (7, 2)
    assert sizes() == []


def test_a_bundle_has_64_at_most_and_its_summary_fits_a_memory(memory):
    add(memory, [f"Ran lap {number} of the track" for number in range(70)], kind="episode")
    long = [
        f"Audit {n} of the vault. " + "The ledger was checked line by line. " * 150
        for n in range(14)
    ]
    add(memory, long, kind="episode")
    bundles = memory.consolidate(bundle_size=500, apply=True).bundles
    assert not memory.search("running").degraded
    assert sum(len(bundle.memories) for bundle in bundles) == 84
    assert max(len(bundle.memories) for bundle in bundles) <= 64
    assert all(len(bundle.text.encode()) <= 8192 for bundle in bundles)
    assert all(f"Audit {n} " in "".join(b.text for b in bundles) for n in range(14))
    # The summary shortens these, and the rest of what they say must still be found.
    assert texts(memory.list(kinds=["episode"])) == sorted(long)
    assert not memory.consolidate().bundles


def test_nothing_is_bundled_across_projects_audiences_or_scopes(connect):
    record(connect(project="a"), GARDEN[:2])
    record(connect(project="b"), GARDEN[:2])
    record(connect(agent="x"), GARDEN[:2], visibility="agent", metadata={"plot": 4})
    record(connect(), GARDEN[:2], scopes=["allotment"])
    record(connect(), GARDEN[:2], pinned=True)
    owner = connect(see_all=True)
    assert [len(b.memories) for b in owner.consolidate(apply=True).bundles] == [2] * 4
    places = {(s.project, s.audience, *s.scopes, *s.metadata.values()) for s in summaries(owner)}
    assert places == {("a", None), ("b", None), (None, "x", 4), (None, None, "allotment")}
    assert len(summaries(connect(project="a"))) == 2


def test_repeated_successes_become_a_belief_that_later_tries_join(memory):
    record(memory, CACHE[:2], outcome="success")
    assert not memory.consolidate(apply=True).beliefs
    record(memory, CACHE[2:], outcome="success")
    (belief,) = memory.consolidate(apply=True).beliefs
    assert belief.text.startswith("This has worked 3 of 3 times")
    assert (memory.get(belief.memory_id).kind, memory.get(belief.memory_id).confidence) == (
        "pattern",
        0.8,
    )
    assert "Lessons" in memory.recall("the build fails, should I clear the cache?").counts()

    record(memory, ["Cleared the build cache, and the build did not pass"] * 2, outcome="failure")
    doubted = memory.consolidate(apply=True)
    assert [b.memory_id for b in doubted.beliefs] == [belief.memory_id]
    assert memory.get(belief.memory_id).status == "expired"
    memory.undo(doubted)
    assert (memory.get(belief.memory_id).status, memory.get(belief.memory_id).text) == (
        "active",
        belief.text,
    )


def test_what_mostly_fails_is_no_belief(memory):
    record(memory, CACHE, outcome="success")
    record(memory, CACHE, outcome="failure")
    assert not memory.consolidate().beliefs


def test_paraphrases_merge_and_facts_that_only_look_alike_do_not(memory):
    first, second = add(memory, WORDINGS)
    add(memory, ["Mina is afraid of spiders", "Locker 12 is free", "Locker 13 is free"])
    memory.pin(second)
    before, applied = everything(memory), memory.consolidate(apply=True)
    (merge,) = applied.merges
    assert [m.id for m in merge.memories] == [second.id, first.id]
    assert memory.get(first).status == "archived"
    assert memory.get(second).confidence > second.confidence
    memory.undo(applied)
    assert everything(memory) == before

    memory.consolidate(apply=True)
    assert memory.forget(second).memories == 2
    assert not memory.search("Ravi", statuses=list(cofio.Status), min_relevance=0.6)


def test_a_wording_that_was_merged_away_outlives_the_session_of_the_other(memory):
    memory.add(WORDINGS[0], session_id="s", confidence=0.95)
    memory.add(WORDINGS[1])
    assert memory.consolidate(apply=True).merges[0].memories[0].session_id == "s"
    memory.forget_session("s")
    assert texts(memory.list()) == WORDINGS[1:]


def test_a_dense_cluster_of_facts_becomes_a_schema_with_their_confidence(memory):
    add(memory, OUTDOORS[:3], confidence=0.8)
    add(memory, ["Sam loves hiking in the mountains"], kind="preference")
    add(memory, ["The user banks with Monzo", "The user was born in 1987"])
    add(memory, ["The Alps are high", "The Alps have glaciers", "The Alps are popular with hikers"])
    memory.consolidate(apply=True)
    (schema,) = memory.schemas.list()
    assert schema.text == (
        "The user goes hiking most weekends and loves trail running. "
        "The user owns a tent and camps in the Alps."
    )
    assert schema.confidence == pytest.approx(0.8)
    assert memory.recall("How do I renew a TLS certificate?").counts() == {"The user in general": 1}
    assert "The user in general" not in memory.recall("Does the user go hiking?").counts()
    assert all(hit.memory.kind != "schema" for hit in memory.search("hiking", min_relevance=0))

    add(memory, OUTDOORS[3:])
    memory.consolidate(apply=True)
    (grown,) = memory.schemas.list()
    assert (grown.id, grown.details.sources) == (schema.id, 4)


def test_a_schema_holds_while_its_facts_do(memory):
    facts = add(memory, OUTDOORS)
    memory.consolidate(apply=True)
    memory.invalidate(facts[0])
    assert "hiking" not in memory.schemas.list()[0].text
    memory.archive(facts[1])
    assert not memory.schemas.list()
    memory.restore(facts[1])
    assert "trail running" in memory.schemas.list()[0].text


def test_facts_in_conflict_make_no_schema(memory):
    facts = add(memory, OUTDOORS)
    memory.graph.link(facts[0], facts[1], type="contradicts")
    assert not memory.consolidate().schemas


def test_a_summary_follows_its_episodes(connect):
    memory = connect(agent="x")
    episodes = record(memory, DEPLOYS)
    made = memory.consolidate(apply=True).bundles[0].memory_id
    memory.update(episodes[0], text="Deployed the billing service in 41 minutes")
    memory.update(episodes[1], visibility="agent")
    memory.invalidate(episodes[2])
    (only,) = memory.history(made)
    assert "41 minutes" in only.text
    assert not any(gone in only.text for gone in ("14 minutes", "Zorvex", "INV-7741"))
    for change in ({"text": "Mine"}, {"kind": "fact"}, {"everywhere": True}, {"scopes": ["a"]}):
        with pytest.raises(cofio.InvalidInput, match="follows the memories"):
            memory.update(made, **change)
    with pytest.raises(cofio.InvalidInput, match="must follow it"):
        memory.graph.unlink(made, episodes[0])


def test_an_episode_that_moves_out_of_its_summarys_place_is_active_again(connect):
    memory = connect(agent="x")
    episodes = record(memory, DEPLOYS, scopes=["work"])
    memory.consolidate(apply=True)
    memory.update(episodes[0], scopes=["secret"])
    memory.update(episodes[1], visibility="agent")
    assert texts(memory.list(kinds=["episode"])) == sorted(DEPLOYS[:2])
    assert "14 minutes" not in summaries(memory)[0].text
    assert summaries(memory)[0].details.sources == 2


def test_two_runs_at_once_make_one_summary(memory):
    record(memory, GARDEN)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: memory.consolidate(keep_sources=True, apply=True), range(4)))
    assert len(summaries(memory)) == 1


def test_decay_spares_a_summary_unless_it_is_named(memory, later):
    record(memory, GARDEN)
    memory.consolidate(apply=True)
    later(400)
    assert not memory.decay().candidates
    assert len(memory.decay(kinds=["summary"]).candidates) == 1


def test_what_was_made_follows_its_sources_after_an_export_and_import(connect):
    old, new = connect(), connect(user_id=f"new-{uuid4().hex}")
    record(old, DEPLOYS)
    add(old, OUTDOORS)
    old.consolidate(apply=True)
    old.export_file(file := io.BytesIO())
    assert not new.import_file(io.BytesIO(file.getvalue())).problems
    assert texts(new.list()) == texts(old.list())
    new.forget(next(m for m in new.list(statuses=["archived"]) if "Zorvex" in m.text))
    assert "Zorvex" not in summaries(new)[0].text
