from tests.daemons import settle


def test_a_text_that_the_model_cannot_take_costs_no_other_its_vector(own_daemon):
    # The model has places for 512 tokens.
    own_daemon.configure("[encoder]\npassage_tokens = 1000")
    asked = {
        "what car do I have?": "I drive a Skoda Octavia",
        "which instrument?": "I play the cello",
        "who is the boss?": "Priya manages the team",
        "when do we ship?": "Releases are cut on Thursdays",
        "which city is home?": "I live in Porto",
    }
    first, *others = asked.values()
    with own_daemon.start().connect() as memory:
        saved = memory.add_many({"text": text} for text in (first, "walrus " * 320, *others))
        settle(memory)
        for query, text in asked.items():
            best = memory.search(query, min_relevance=0)[0]
            assert (best.memory.text, best.relevance > 0.15) == (text, True)
        assert memory.search("walrus")[0].memory.id == saved[1].memory.id
        (warning,) = memory.admin.status().warnings
        assert warning.code == "embedding_failed"
        assert saved[1].memory.id in warning.message
