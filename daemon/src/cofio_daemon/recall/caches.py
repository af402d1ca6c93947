"""The queries' vectors and the latest blocks. No entry serves another user, whom its speed would
tell what had been asked."""

import threading
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

from cachetools import LRUCache

from cofio_daemon.domain.caller import Caller
from cofio_daemon.index.reader import View
from cofio_daemon.recall.block import Block

if TYPE_CHECKING:
    from cofio_daemon.encoder.model import EncodedQuery, Encoder

_QUERIES, _BLOCK_CHARS = 4096, 2_000_000
_BLOCKS_LAST = timedelta(seconds=15)
# What an entry takes beside its text, in the same measure.
_CHARS_PER_ENTRY = 2000


@dataclass(slots=True)
class HitRate:
    hits: int = 0
    misses: int = 0

    @property
    def rate(self) -> float:
        return self.hits / max(self.hits + self.misses, 1)

    def count(self, *, hit: bool) -> None:
        self.hits += hit
        self.misses += not hit


class _Key(NamedTuple):
    #: Those whom the caller reads, their own user first.
    owners: tuple[str, ...]
    digest: bytes

    @classmethod
    def of(cls, caller: Caller, text: str) -> "_Key":
        return cls(tuple(caller.owners), blake2b(text.encode(), digest_size=16).digest())


class _Kept(NamedTuple):
    block: Block
    stamp: tuple[object, ...]
    since: datetime
    until: datetime


class Caches:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queries: LRUCache[_Key, EncodedQuery] = LRUCache(_QUERIES)
        self._encoder: Encoder | None = None
        self._blocks: LRUCache[_Key, _Kept] = LRUCache(
            _BLOCK_CHARS, lambda kept: min(_CHARS_PER_ENTRY + len(kept.block.text), _BLOCK_CHARS)
        )
        #: By user.
        self.query_rates = defaultdict[str, HitRate](HitRate)
        self.block_rates = defaultdict[str, HitRate](HitRate)

    def encoded(self, caller: Caller, text: str, encoder: "Encoder") -> "EncodedQuery":
        key = _Key.of(caller, text)
        with self._lock:
            if encoder is not self._encoder:
                self._queries.clear()
                self._encoder = encoder
            encoded = self._queries.get(key)
            self.query_rates[caller.user_id].count(hit=encoded is not None)
        if encoded is None:
            encoded = encoder.encode_query(text)
            with self._lock:
                self._queries[key] = encoded
        return encoded

    def block(self, view: View, asked: str) -> Block | None:
        with self._lock:
            kept = self._blocks.get(_Key.of(view.caller, asked))
            if kept and not (kept.stamp == view.stamp and kept.since <= view.now < kept.until):
                kept = None
            self.block_rates[view.caller.user_id].count(hit=kept is not None)
        return replace(kept.block, cached=True) if kept else None

    def keep(self, view: View, asked: str, block: Block) -> None:
        """Call it under the view's locks, so that no erasure comes between."""
        if block.degraded:
            return
        # A memory expires without a write.
        ends = (memory.expires_at for section in block.sections for memory in section.memories)
        until = min([view.now + _BLOCKS_LAST, *(end for end in ends if end and end > view.now)])
        with self._lock:
            self._blocks[_Key.of(view.caller, asked)] = _Kept(block, view.stamp, view.now, until)

    def drop(self, owners: Collection[str]) -> None:
        """The queries go too, since one may quote what was erased."""
        with self._lock:
            for cache in (self._queries, self._blocks):
                for key in [key for key in cache if any(owner in owners for owner in key.owners)]:
                    del cache[key]
