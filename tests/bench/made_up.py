"""Writes a large store directly, in minutes where embedding it would take hours.

A memory is two real sentences. Its vector is made up: the sum of those two sentences' real ones.
"""

import random
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import islice

import numpy as np

from cofio_daemon.domain.details import MessageDetails, Role
from cofio_daemon.domain.health import Health
from cofio_daemon.domain.links import Link, LinkType
from cofio_daemon.domain.memory import Memory, Usage
from cofio_daemon.encoder.loader import EncoderLoader
from cofio_daemon.settings import EncoderSettings
from cofio_daemon.store.digests import text_hash
from cofio_daemon.store.keys import cipher_for
from cofio_daemon.store.lance import Lance
from cofio_daemon.store.layouts import layout_for
from cofio_daemon.store.place import STORE_FOLDER, Disk
from cofio_daemon.store.stamp import stamp
from cofio_daemon.store.tables import LINKS, MEMORIES, USAGE, VECTORS, StoredPassage
from tests.bench import report

_SENTENCES, _AT_ONCE, _SESSION = 20_000, 16_384, 25
_START = datetime(2023, 1, 1, tzinfo=UTC)
_SPEAKERS = [MessageDetails(Role.USER, name) for name in ("Caroline", "John")]


class MadeUp:
    def __init__(self, corpus, home):
        loader = EncoderLoader(EncoderSettings(), home, Health())
        loader.start()
        encoder = loader.wait(600)
        self._model, self._random = encoder.fingerprint, random.Random(1)
        self._sentences = self._random.sample(
            corpus.sentences, min(_SENTENCES, len(corpus.sentences))
        )
        embedding = report.progress("Embedding", self._sentences)
        passages = [encoder.passages(text)[0]() for text in embedding]
        vectors = np.array([np.frombuffer(p.vector, np.int8) for p in passages], np.float32)
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._bits = [passage.token_bits for passage in passages]

    def write(self, home, owners):
        """`owners` has one entry for each memory. Half are facts, and half are messages.

        Each fact has an automatic link, and each tenth memory has been recalled.
        """
        disk, numbered = Disk(home / STORE_FOLDER), enumerate(owners)
        stamp(disk)
        layout = layout_for(cipher_for(None, home))
        with closing(Lance(disk, layout, disk.folder, Health())) as lance:
            for _ in report.progress("Writing", range(0, len(owners), _AT_ONCE)):
                for table, rows in self._rows(list(islice(numbered, _AT_ONCE))).items():
                    lance.fill(table, table.to_arrow(rows).to_batches())
            lance.optimize(purge=False)

    def _rows(self, numbered):
        pairs = [self._random.sample(range(len(self._sentences)), 2) for _ in numbered]
        memories = [self._memory(*entry, pair) for entry, pair in zip(numbered, pairs, strict=True)]
        summed = self._vectors[pairs].sum(axis=1)
        vectors = np.rint(summed * 127 / np.abs(summed).max(axis=1, keepdims=True)).astype(np.int8)
        passages = [
            StoredPassage(
                *(m.id, m.owner, self._model, text_hash(m), 0, len(m.text)),
                *(vector.tobytes(), self._bits[first] + self._bits[second]),
            )
            for m, vector, (first, second) in zip(memories, vectors, pairs, strict=True)
        ]
        now, earlier, links = datetime.now(UTC), {}, []
        for fact in (memory for memory in memories if memory.kind == "fact"):
            if other := earlier.get(fact.owner):
                link = Link.between(fact.owner, fact.id, LinkType.ASSOCIATES, other.id, now)
                links.append(link._replace(used_at=now, strength=self._random.uniform(0.5, 0.9)))
            earlier[fact.owner] = fact
        usage = [Usage(memory.id, memory.owner, 1, now) for memory in memories[::10]]
        return {MEMORIES: memories, VECTORS: passages, LINKS: links, USAGE: usage}

    def _memory(self, number, owner, pair):
        text = " ".join(self._sentences[at] for at in pair)
        at, memory_id = _START + timedelta(minutes=number), self._random.randbytes(10).hex()
        fact = Memory(memory_id, owner, "fact", text, 1, number + 1, 0.5, 0.88, at, at, at)
        if (session := number // _SESSION) % 2:
            return fact
        details = _SPEAKERS[number % 2]
        return fact._replace(kind="message", session_id=f"s{session}", details=details)
