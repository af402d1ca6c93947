"""What an index needs to know of a memory and would be slow to work out. It is stored beside it."""

import hashlib
import zlib
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from cofio_daemon.domain.details import (
    ConceptDetails,
    EntityDetails,
    RelationDetails,
    Role,
    SynthesisDetails,
)
from cofio_daemon.domain.kinds import KINDS
from cofio_daemon.domain.memory import Memory, Tier
from cofio_daemon.text.dates import find_periods, mentions_time
from cofio_daemon.text.names import name_key
from cofio_daemon.text.normal_forms import normalized
from cofio_daemon.text.wikilinks import Wikilink, note_name, wikilinks
from cofio_daemon.text.words import STEMMER, terms

#: Raise the number when a memory would get another digest. Older ones are then made again.
EDITION = f"1, {STEMMER}"

#: What its members have in common: a ("key", ...), the `same_text_form` of a ("text", ...), a
#: ("kind", ...), ("session", ...), ("source", ...) or ("file", ...); the `note_name` of a
#: ("wikilink", ...) or of the ("note", ...) that they begin; or the `name_key` of an
#: ("entity", ...), its ("first word", ...) or an ("end", ...) of relations.
Group = tuple[str, str]

# The kinds whose operations read them all.
_GROUPED_KINDS = ("profile", "goal", "decision", "entity", "relation")
# Dates are looked for in this much of a text. A long log names so many that they mean nothing.
_DATED_CHARS = 8192


class Digest(NamedTuple):
    edition: str
    terms: tuple[str, ...]
    #: Whether it asks a question, and whether it says when.
    asks: bool
    timed: bool
    #: For each period that it speaks of, the ordinals of the first and the last day.
    periods: tuple[int, ...]
    #: The `group_hash` of each of its groups.
    groups: tuple[int, ...]
    text_hash: int
    began: datetime
    tier: Tier
    chunk: bool
    pulled: bool
    role: Role | None
    speaker: str | None


def digest_of(memory: Memory) -> Digest:
    dated = memory.text[:_DATED_CHARS]
    timed = mentions_time(dated)
    periods = find_periods(dated, day_of(memory)) if timed else ()
    return Digest(
        EDITION,
        tuple(terms(f"{memory.label or ''} {memory.keywords} {memory.text}")),
        "?" in memory.text[-200:],
        timed,
        tuple(day.toordinal() for period in periods for day in (period.first, period.last)),
        tuple(map(group_hash, groups_of(memory))),
        text_hash(memory),
        began(memory),
        memory.tier,
        memory.source is not None,
        memory.pulled,
        memory.role,
        memory.speaker,
    )


def text_hash(memory: Memory) -> int:
    """Tells one memory's texts apart."""
    text = f"{memory.label or ''}\n{memory.text}".encode()
    return zlib.crc32(text) << 31 ^ zlib.adler32(text)


def began(memory: Memory) -> datetime:
    """Before it occurred only if it was made of other memories: when the first of those did."""
    details = memory.details
    return details.since if isinstance(details, SynthesisDetails) else memory.occurred_at


def day_of(memory: Memory) -> date:
    """Its writer's, from which words such as "yesterday" count."""
    return (memory.occurred_at + timedelta(seconds=memory.utc_offset)).date()


def same_text_form(text: str) -> str:
    """The form in which two texts count as the same."""
    return normalized("NFC", text.strip())


def wikilinks_of(memory: Memory) -> list[Wikilink]:
    source = memory.source
    return wikilinks(memory.text) if source and source.path and not source.language else []


def group_hash(group: Group) -> int:
    name = "\n".join(group).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(name, digest_size=8).digest(), signed=True)


def groups_of(memory: Memory) -> list[Group]:
    return list(dict.fromkeys(_groups_of(memory)))


def _groups_of(memory: Memory) -> Iterator[Group]:
    if memory.key is not None:
        yield "key", memory.key
    if not KINDS[memory.kind].recurs and memory.source is None:
        yield "text", same_text_form(memory.text)
    if memory.kind in _GROUPED_KINDS:
        yield "kind", memory.kind
    if (source := memory.source) is not None:
        yield ("source", source.name) if source.path is None else ("file", source.path)
        if source.path is not None and source.position == 0:
            yield "note", note_name(source.path)
        yield from (("wikilink", link.name) for link in wikilinks_of(memory))
    if memory.kind == "working" and memory.session_id is not None:
        yield "session", memory.session_id
    details = memory.details
    if isinstance(details, EntityDetails):
        for key in map(name_key, details.names):
            yield "entity", key
            if " " in key:
                yield "first word", key.partition(" ")[0]
    elif isinstance(details, RelationDetails):
        yield from (("end", name_key(name)) for name in (details.subject, details.object))
    elif isinstance(details, ConceptDetails):
        yield "kind", "concept"
