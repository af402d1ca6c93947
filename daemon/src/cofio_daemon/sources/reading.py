"""Reads a watched file into the memories that should be stored for it."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any, NamedTuple

from tzlocal import get_localzone

from cofio_daemon.documents.blocks import Interrupted, Unreadable, Unsuitable
from cofio_daemon.documents.formats import format_of
from cofio_daemon.documents.readers import Readers
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.clock import from_micros
from cofio_daemon.domain.details import Source
from cofio_daemon.domain.errors import Refusal
from cofio_daemon.domain.folders import FileRecord, FileState, file_id
from cofio_daemon.domain.limits import DOCUMENT_BYTES
from cofio_daemon.domain.memory import Memory
from cofio_daemon.encoder.loader import EncoderLoader
from cofio_daemon.sources.disk import read_bytes
from cofio_daemon.sources.placement import Placement
from cofio_daemon.sources.tree import unreadable
from cofio_daemon.text.times import read_time, zone_named
from cofio_daemon.write.chunks import memories_of
from cofio_daemon.write.compose import propose

# Some file systems take dates that Python does not.
_LAST_MICROSECOND = 200 * 365 * 86_400 * 10**6
_DAILY_NOTE = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")


class Reading(NamedTuple):
    record: FileRecord
    #: None if a passing fault kept it from being read. Its stored chunks then stay.
    chunks: Iterator[Memory] | None


def read_file(
    owner: str, path: str, placed: Placement, readers: Readers, loader: EncoderLoader, now: datetime
) -> Reading:
    limit, cut_for = loader.token_limit()
    stamp, size = placed.stamp(readers.encodings), placed.signature.size
    record = FileRecord(file_id(owner, path), owner, path, FileState.FAILED, stamp, cut_for, size)
    written_in = format_of(os.path.basename(path))
    assert written_in is not None, "the listing passes over all other files"
    time.sleep(placed.signature.unsettled_for)
    try:
        content = read_bytes(path, DOCUMENT_BYTES)
    except FileNotFoundError:
        raise
    except OSError as error:
        return Reading(record._replace(stamp="", reason=unreadable(error).reason), None)
    try:
        document = readers.read(content, written_in, limit)
        if not document.chunks:
            raise Unsuitable("it has no text")
    except Interrupted as error:
        return Reading(record._replace(stamp="", reason=str(error)), None)
    except Unreadable as error:
        state = FileState.SKIPPED if isinstance(error, Unsuitable) else FileState.FAILED
        return Reading(record._replace(state=state, reason=str(error)), iter(()))
    pattern, remarks = _pattern(owner, path, placed, document.metadata, now)
    reason = "; ".join(filter(None, (document.remark, *remarks))) or None
    source = Source(placed.name_of(path), path=path, language=written_in.language)
    return Reading(
        record._replace(state=FileState.INDEXED, chunks=len(document.chunks), reason=reason),
        memories_of(pattern, source, document.chunks),
    )


def _pattern(
    owner: str, path: str, placed: Placement, metadata: dict[str, Any], now: datetime
) -> tuple[Memory, list[str]]:
    """What all of the file's chunks have in common, checked and redacted like any save."""
    folder, remarks = placed.folders[0], []
    zone = _zone(folder.timezone)
    date = from_micros(min(max(placed.signature.modified_ns // 1000, 0), _LAST_MICROSECOND))
    if day := _DAILY_NOTE.match(os.path.basename(path)):
        with suppress(Refusal):
            date = read_time("date", day[0], zone, date)
    if written := metadata.get("date") or metadata.get("created"):
        try:
            date = read_time("date", str(written), zone, date)
        except Refusal:
            remarks.append(
                "the date in its front matter is unclear or ambiguous, so the file's is used; "
                "write it as 2026-03-01"
            )
    draft = {
        "text": "chunk",
        "kind": "semantic",
        "scopes": placed.scopes,
        "occurred_at": date.isoformat(),
        "metadata": json.dumps(metadata, ensure_ascii=False),
    }
    caller = Caller(zone, folder.watched_by, placed.project)
    return propose(draft, caller, now).memory._replace(owner=owner), remarks


def _zone(name: str) -> tzinfo:
    # The machine's own zone may have no name.
    with suppress(Refusal):
        return zone_named(name)
    return get_localzone()
