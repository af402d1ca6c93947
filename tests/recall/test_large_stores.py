def test_the_scan_of_signs_finds_the_answer_and_keeps_to_the_filter(own_daemon):
    with own_daemon.start("tests.recall.serve_roughly").connect() as memory:
        chores = [{"text": f"Watered flower bed {n}", "kind": "episode"} for n in range(40)]
        memory.add_many(chore | {"scopes": ["home"]} for chore in chores)
        memory.add("I never eat meat or fish", kind="preference", scopes=["home"])
        memory.add("I like my lunch without any animal in it", kind="preference", scopes=["work"])
        memory.add("Asked for a vegetarian meal", kind="decision", scopes=["work"])
        for ranking in ("default", "rrf"):
            hits = memory.search("am I vegetarian?", scope="home", min_relevance=0, ranking=ranking)
            assert hits[0].memory.text == "I never eat meat or fish"
            assert [hit.memory.scopes for hit in hits] == [["home"]] * 5
        block = memory.recall("am I vegetarian?", scope="home")
        assert [shown.text for shown in block.memories] == ["I never eat meat or fish"]
