"""An index that was read from the store answers like the one that the writes built."""

import random
from datetime import UTC, datetime, timedelta

import pytest

import cofio
from tests.daemons import settle

START = datetime(2024, 3, 1, tzinfo=UTC)
THINGS = [
    "kettle",
    "ledger",
    "violin",
    "harbour",
    "compiler",
    "orchard",
    "lantern",
    "glacier",
    "invoice",
    "sparrow",
]
DEEDS = ["was repaired yesterday", "needs a new owner", "arrived in May 2023", "costs too much"]
QUERIES = [*THINGS, "what did Mira say about the kettle", "what happened in May 2023"]
FILTERS = [{}, {"scope": "home"}, {"metadata": {"shelf": 1}}, {"as_of": START + timedelta(days=40)}]


class Writes:
    def __init__(self, seed):
        self.random, self.ids, self.made = random.Random(seed), [], 0

    def make(self, memory, count):
        kinds = [self.add] * 3 + [self.keyed, self.long, self.say, self.say]
        kinds += [self.edit, self.tag, self.link, self.archive, self.forget]
        self.add(memory)
        for _ in range(count):
            self.made += 1
            self.random.choice(kinds)(memory)
        settle(memory)

    def text(self):
        thing, other = self.random.sample(THINGS, 2)
        return f"The {thing} number {self.made} by the {other} {self.random.choice(DEEDS)}"

    def add(self, memory, text=None, **fields):
        fields["scopes"] = self.random.sample(["home", "work"], self.random.randrange(3))
        fields["metadata"] = {"shelf": self.random.randrange(3)}
        saved = memory.add(text or self.text(), occurred_at=self.moment(), **fields)
        self.ids.append(saved.memory.id)

    def keyed(self, memory):
        # Few values, so that a key comes back to one that it had.
        key = f"slot-{self.random.randrange(3)}"
        self.add(memory, f"The {key} holds the {self.random.choice(THINGS[:3])}", key=key)

    def long(self, memory):
        self.add(memory, ". ".join(self.text() for _ in range(25)))

    def say(self, memory):
        speaker = self.random.choice(["Mira", "Jon"])
        message = cofio.Message("user", f"{self.text()}?", speaker, self.moment())
        memory.conversation(f"chat-{self.random.randrange(3)}").add_messages([message])

    def edit(self, memory):
        memory.update(self.random.choice(self.ids), text=self.text())

    def tag(self, memory):
        memory.update(self.random.choice(self.ids), metadata={"shelf": self.random.randrange(3)})

    def link(self, memory):
        if len(ends := set(self.random.choices(self.ids, k=2))) == 2:
            source, target = sorted(ends, key=self.ids.index)
            memory.graph.link(source, target, type="supports")

    def archive(self, memory):
        memory.archive(self.random.choice(self.ids))

    def forget(self, memory):
        if len(set(self.ids)) > 1:
            memory.forget(gone := self.random.choice(self.ids))
            self.ids = [each for each in self.ids if each != gone]

    def moment(self):
        return START + timedelta(days=self.made)


def answers(memory, ids):
    found = {"sessions": memory.sessions()}
    for number, where in enumerate(FILTERS):
        found["list", number] = [(m.id, m.version) for m in memory.list(**where)]
        for query in QUERIES:
            hits = memory.search(query, k=200, min_relevance=0, **where)
            assert not hits.degraded
            found[query, number] = {
                (hit.memory.id, hit.memory.version): pytest.approx(hit.score, abs=1e-4)
                for hit in hits
            }
    for memory_id in ids:
        found[memory_id] = [
            (link.source_id, link.target_id) for link in memory.graph.links(memory_id)
        ]
    return found


def test_a_restart_changes_no_answer(own_daemon):
    writes = Writes(seed=1)
    own_daemon.start()
    # The later rounds change rows that were read from the store.
    for _ in range(3):
        with own_daemon.connect() as memory:
            writes.make(memory, 45)
            before = answers(memory, writes.ids)
        assert own_daemon.stop() == 0
        with own_daemon.start().connect() as memory:
            after = answers(memory, writes.ids)
            assert memory.admin.status().pending_embeddings == 0
        for name, answer in before.items():
            assert after[name] == answer, name
