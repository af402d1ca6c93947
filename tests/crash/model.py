"""Clients that write at random, and know what the daemon owes them."""

import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count
from operator import attrgetter
from typing import NamedTuple

import cofio
from tests.daemons import wait_for

#: What is saved, and a question about it that shares no word with it.
TOPICS = {
    "The puppy barks at the postman": "noisy dog",
    "Our flight departs from gate nine": "airport travel",
    "Simmer the lentils with garlic": "cooking recipe",
    "The invoice was paid by bank transfer": "money payment",
    "She practises the cello": "musical instrument",
    "My knee aches after jogging": "leg pain",
}


class Write(NamedTuple):
    send: Callable
    #: What it does to `Writer.owed`. None erases.
    effect: dict


class Writer:
    """One user. Memories are named by their key, or else by their first text."""

    def __init__(self, user_id, seed):
        self.user_id = user_id
        #: The texts of each memory's versions, oldest first.
        self.owed = {}
        self.ids = {}
        self.answered = []
        self.unanswered = None
        self._random = random.Random(f"{seed} {user_id}")
        self._numbers = count()

    def write_until_refused(self, daemon):
        deadline = time.monotonic() + 60
        with daemon.connect(user_id=self.user_id) as client, suppress(cofio.Unavailable):
            while time.monotonic() < deadline:
                self.unanswered = self._choose()
                self._finish(client)
                time.sleep(0.01)

    def check(self, daemon):
        """Compares the store with what is owed, and retries as a client would."""
        with daemon.connect(user_id=self.user_id) as client:
            found = self._read(client)
            if self.unanswered is None or found != self._after(self.unanswered):
                assert found == self.owed
            for write in self.answered[-10:]:
                # The answer to a retry whose memory has been erased since.
                with suppress(cofio.NotFound):
                    write.send(client)
            assert self._read(client) == found
            if self.unanswered is not None:
                self._finish(client)
            assert self._read(client) == self.owed

    def check_meaning(self, daemon):
        with daemon.connect(user_id=self.user_id) as client:
            wait_for(lambda: not client.search("anything").degraded)
            memories = sorted((r.memory for r in client.export()), key=attrgetter("occurred_at"))
            # A period at a time, since a search gives at most 200 hits.
            for start in range(0, len(memories), 100):
                since = memories[start].occurred_at
                until = memories[start:][:100][-1].occurred_at + timedelta(microseconds=1)
                within = [m.text for m in memories if since <= m.occurred_at < until]
                for topic, question in TOPICS.items():
                    owed = {text for text in within if text.startswith(topic)}
                    hits = client.search(
                        question, k=len(owed) or 1, min_relevance=0, since=since, until=until
                    )
                    assert owed <= {hit.memory.text for hit in hits}

    def _finish(self, client):
        write = self.unanswered
        answer = write.send(client)
        saves = answer if isinstance(answer, list) else [answer]
        for name, saved in zip(write.effect, saves, strict=True):
            if isinstance(saved, cofio.Saved):
                assert self.ids.setdefault(name, saved.memory.id) == saved.memory.id
            elif write.effect[name] is None:
                del self.ids[name]
        self.owed, self.unanswered = self._after(write), None
        self.answered.append(write)

    def _after(self, write):
        return {name: texts for name, texts in (self.owed | write.effect).items() if texts}

    def _read(self, client):
        found = {}
        for record in client.export():
            texts = [version.text for version in (*record.history, record.memory)]
            name = record.memory.key or texts[0]
            assert name not in found, f"{name} is doubled"
            assert record.memory.id == self.ids.get(name, record.memory.id)
            found[name] = texts
        return found

    def _text(self):
        return f"{self._random.choice(list(TOPICS))} ({next(self._numbers)})"

    def _choose(self):
        choose, text = self._random.choice, self._text()
        once = {"request_id": f"request-{next(self._numbers)}"}
        action = choose(["add", "batch", "key", "key", "edit", "forget", "forget"])
        if action == "batch":
            # Episodes, because a repeated one is saved again where a fact would be a duplicate.
            items = [{"text": self._text(), "kind": "episode"} for _ in range(3)]
            effect = {item["text"]: [item["text"]] for item in items}
            return Write(lambda client: client.add_many(items, **once), effect)
        if action == "key":
            key = choose(["alpha", "beta", "gamma"])
            effect = {key: [*self.owed.get(key, ()), text]}
            return Write(lambda client: client.add(text, key=key, **once), effect)
        if action == "add" or not self.owed:
            return Write(lambda client: client.add(text, kind="episode", **once), {text: [text]})
        name = choose(list(self.owed))
        memory_id = self.ids[name]
        if action == "edit":
            effect = {name: [*self.owed[name], text]}
            return Write(lambda client: client.update(memory_id, text=text, **once), effect)
        return Write(lambda client: client.forget(memory_id, **once), {name: None})


@contextmanager
def writing(daemon, writers):
    """They write during the block, which must end the daemon."""
    with ThreadPoolExecutor(len(writers)) as pool:
        runs = [pool.submit(writer.write_until_refused, daemon) for writer in writers]
        try:
            yield
        finally:
            daemon.kill()
        for run in runs:
            run.result()
