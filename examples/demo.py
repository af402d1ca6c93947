"""Stores a few memories in a throwaway daemon, asks in other words, and changes a fact."""

import cofio
import cofio.testing

MEMORIES = [
    {"text": "Answer briefly, in British English", "kind": "rule"},
    {"text": "The project deadline is March 3rd"},
    {"text": "The staging database listens on port 5433", "occurred_at": "2026-01-12"},
    {"text": "We deploy with blue-green releases, since rollbacks were slow", "kind": "decision"},
    {"text": "I never eat meat or fish", "kind": "preference"},
]
CHAT = [
    cofio.Message("user", "What did you call the new puppy?", speaker="Bo"),
    cofio.Message("user", "Biscuit, in the end.", speaker="Ana"),
]
QUESTIONS = [
    "When is it due?",
    "How do I connect to the test DB?",
    "What should I order for dinner?",
    "What is Ana's dog named?",
    "How do volcanoes form?",
]
NEWS = "btw the staging database now listens on port 5434, and i moved to Porto"


def main() -> None:
    print("Starting a daemon. A first start fetches the model, which is 23 MB.", flush=True)
    with cofio.testing.daemon(), cofio.connect(user_id="ana") as memory:
        for warning in memory.admin.status().warnings:
            print(warning.message)
        memory.add_many(MEMORIES)
        memory.conversation("monday").add_messages(CHAT)
        print(f"Stored {memory.stats().total} memories.")

        for question in QUESTIONS:
            print(f"\n{question}")
            answers = [hit.memory.text for hit in memory.search(question, k=1)]
            print("  ->", *answers or ["(nothing relevant)"])

        print(f"\nThe user says: {NEWS}")
        for saved in memory.learn(NEWS):
            print(f"  {saved.outcome} {saved.memory.kind}: {saved.memory.text}")
            for old in saved.replaced:
                print(f"    in place of: {old.text}")
        (before,) = memory.search("staging database port", k=1, as_of="2026-02-01")
        print(f"As of 1 February 2026: {before.memory.text}")

        task = "deploy to staging"
        block = memory.recall(task, budget_tokens=300)
        print(f"\nThe block for {task!r}, in {block.tokens} tokens:\n\n{block.text}")


if __name__ == "__main__":
    main()
