"""What filters and signals need to know of each row, in columns."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from cofio_daemon.domain.clock import to_micros
from cofio_daemon.domain.details import Role
from cofio_daemon.domain.memory import Memory, Reach, Status, Tier
from cofio_daemon.index.arrays import Codes, Growing, Mask, Rows
from cofio_daemon.store.columnar import Columns
from cofio_daemon.store.digests import Digest, began
from cofio_daemon.text.words import terms

NEVER = np.iinfo(np.int64).max
GONE = 0


class Facet(NamedTuple):
    """The fields that have few values. A filter judges each facet once, not each row."""

    kind: str
    status: Status
    tier: Tier
    reach: Reach
    pinned: bool
    #: An earlier value of a key, kept for `as_of`.
    former: bool
    chunk: bool
    pulled: bool


class Voice(NamedTuple):
    """Who said a message. Both are None for any other kind."""

    role: Role | None
    speaker: str | None


class Traits:
    def __init__(self) -> None:
        self.facets = Codes[Facet | None]({None: GONE})
        self.voices = Codes[Voice]()
        #: The voices whose speaker's name has a term.
        self.voices_by_term: dict[str, set[int]] = {}
        self.facet, self.voice = Growing(np.intp), Growing(np.intp)
        self.sequence, self.occurred = Growing(np.int64), Growing(np.int64)
        #: Before `occurred` only for what was made of other memories: when the first occurred.
        self.began = Growing(np.int64)
        #: When it expires, and when it stops holding for whatever reason.
        self.expires, self.ends = Growing(np.int64), Growing(np.int64)
        self.importance, self.confidence = Growing(np.float32), Growing(np.float32)
        #: The number of its terms; whether it asks a question; whether it says when.
        self.length, self.asks, self.timed = Growing(np.float32), Growing(bool), Growing(bool)
        #: The periods that texts speak of: a row, then the ordinals of a first and a last day.
        self.mentions = Growing(np.intp, 3)
        #: Names the row's text, as the stored vectors do: its id's hash, xor its `text_hash`.
        self.text_key = Growing(np.int64)

    def load(self, stored: Columns[Memory], lengths: Rows) -> None:
        reach = "project", "visibility", "audience"
        alike, values = stored.alike("kind", "status", "tier", "pinned", "chunk", "pulled", *reach)
        facets = [
            self.facets[Facet(kind, status, tier, Reach(*seen_by), pinned, False, chunk, pulled)]
            for kind, status, tier, pinned, chunk, pulled, *seen_by in values
        ]
        self.facet.extend(np.take(facets, alike))
        alike, values = stored.alike("role", "speaker")
        self.voice.extend(np.take([self._code_of(Voice(*voice)) for voice in values], alike))
        for name in ("sequence", "began", "importance", "confidence", "asks", "timed"):
            getattr(self, name).extend(stored.numbers(name))
        self.occurred.extend(stored.numbers("occurred_at"))
        self.expires.extend(stored.numbers("expires_at", NEVER))
        self.ends.extend(np.minimum(self.expires.values, stored.numbers("valid_until", NEVER)))
        self.length.extend(lengths)
        rows, days = stored.numbers_in("periods")
        self.mentions.extend(np.column_stack([rows[::2], days.reshape(-1, 2)]))
        self.text_key.extend(stored.hashes("id") ^ stored.numbers("text_hash"))

    def extend(self, memories: Sequence[tuple[Memory, bool]], digests: Sequence[Digest]) -> None:
        first_row = len(self.facet)
        changeable = zip(*(self._changeable(*entry) for entry in memories), strict=True)
        for column, values in zip(self._changeable_columns(), changeable, strict=True):
            column.extend(values)
        self.sequence.extend([memory.sequence for memory, _ in memories])
        self.length.extend([len(digest.terms) for digest in digests])
        self.voice.extend([self._code_of(Voice(each.role, each.speaker)) for each in digests])
        self.asks.extend([digest.asks for digest in digests])
        self.timed.extend([digest.timed for digest in digests])
        self.mentions.extend(
            [
                (row, *digest.periods[at : at + 2])
                for row, digest in enumerate(digests, first_row)
                for at in range(0, len(digest.periods), 2)
            ]
        )
        pairs = zip(memories, digests, strict=True)
        self.text_key.extend([hash(memory.id) ^ digest.text_hash for (memory, _), digest in pairs])

    def judge(self, wanted: Callable[[Facet], bool]) -> Mask:
        """One answer for each facet, to be looked up by the codes in `facet`."""
        return np.array([facet is not None and wanted(facet) for facet in self.facets])

    def rewrite(self, row: int, memory: Memory, former: bool) -> None:
        values = self._changeable(memory, former)
        for column, value in zip(self._changeable_columns(), values, strict=True):
            column.values[row] = value

    def _changeable_columns(self) -> tuple[Growing, ...]:
        times = self.began, self.occurred, self.expires, self.ends
        return self.facet, *times, self.importance, self.confidence

    def _changeable(self, memory: Memory, former: bool) -> tuple[float, ...]:
        flags = memory.pinned, former, memory.source is not None, memory.pulled
        facet = Facet(memory.kind, memory.status, memory.tier, memory.reach, *flags)
        expires = _micros_or_never(memory.expires_at)
        ends = min(expires, _micros_or_never(memory.valid_until))
        times = to_micros(began(memory)), to_micros(memory.occurred_at), expires, ends
        return self.facets[facet], *times, memory.importance, memory.confidence

    def _code_of(self, voice: Voice) -> int:
        if voice not in self.voices:
            for term in terms(voice.speaker or ""):
                self.voices_by_term.setdefault(term, set()).add(self.voices[voice])
        return self.voices[voice]


def _micros_or_never(moment: datetime | None) -> int:
    return NEVER if moment is None else to_micros(moment)
