"""Keeps what can still be read of a damaged store. No daemon may be serving it."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from cofio_daemon.domain.clock import system_clock
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.health import Health
from cofio_daemon.settings import Settings
from cofio_daemon.store.aside import DAMAGED, copy_aside
from cofio_daemon.store.change import Change
from cofio_daemon.store.checking import UNREADABLE, check_table, rows_of
from cofio_daemon.store.checksums import CHECKSUMS_FILE
from cofio_daemon.store.cipher import Altered, Cipher
from cofio_daemon.store.encrypting import check_key
from cofio_daemon.store.journal import JOURNAL_FILES, Journal, context_of
from cofio_daemon.store.keys import cipher_for
from cofio_daemon.store.lance import Lance
from cofio_daemon.store.layouts import Layout, layout_for
from cofio_daemon.store.marks import (
    ACKNOWLEDGED,
    FLUSHED,
    mark_of,
    mark_path,
    require,
    skip_marks_past,
)
from cofio_daemon.store.opening import has_tables, hold_bucket, is_followed
from cofio_daemon.store.place import REPAIRING, SCRATCH, STORE_FOLDER, Disk, Place, sync_folder
from cofio_daemon.store.scanning import BATCH_ROWS, Scanner
from cofio_daemon.store.stamp import is_stamped
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import (
    BASELINES,
    FILES,
    HISTORY,
    LINKS,
    MEMORIES,
    TABLES,
    USAGE,
    VECTORS,
    Table,
)

_DAMAGE = Reason.STORE_DAMAGED, Reason.STORE_FAILED


class Repair(NamedTuple):
    said: str
    #: What it cost that is not made again, such as "3 rows of memories".
    lost: str = ""


def repair(home: Path, settings: Settings) -> list[Repair]:
    """Returns what it did. Whatever it rebuilds, it first copies aside."""
    disk, cipher = Disk(home / STORE_FOLDER), cipher_for(settings.encryption, home)
    with ExitStack() as held:
        place: Place = disk
        followed = True
        if settings.store is not None and not has_tables(disk):
            place = bucket = hold_bucket(home, settings, cipher, held)
            followed = is_followed(disk, bucket)
        if not is_stamped(place):
            return []
        layout = layout_for(cipher if check_key(place, cipher) else Cipher())
        done = []
        if (disk.folder / REPAIRING).exists():
            _put_in_place(place, layout, disk)
            said = f"An earlier repair was finished. Its files are in {disk.url}/{DAMAGED}."
            done.append(Repair(said, "whatever the earlier repair could not read"))
        done += [one for table in TABLES if (one := _repair_table(place, layout, table, disk))]
        done += _repair_journal(place, layout, disk, followed)
    if done:
        with closing(Store(home, settings, system_clock, Health(), repair=True)) as store:
            _drop_leftovers(store)
        disk.remove(REPAIRING)
    return done


@contextmanager
def _scratch(disk: Disk) -> Iterator[Path]:
    disk.remove(SCRATCH)
    (folder := disk.folder / SCRATCH).mkdir(parents=True)
    try:
        yield folder
    finally:
        disk.remove(SCRATCH)


def _begin_changing(disk: Disk) -> Path:
    """Half a repair may lack a table or show what was erased, so no daemon starts on one."""
    disk.write(f"{REPAIRING}/begun", b"")
    return disk.folder / REPAIRING


def _put_in_place(place: Place, layout: Layout, disk: Disk) -> None:
    rebuilt = Disk(disk.folder / REPAIRING)
    for table in TABLES:
        if rebuilt.files(path := layout.path_of(table)):
            place.remove(path)
            rebuilt.copy_to(place, path)
            mark_path(disk.folder, table.name).unlink(missing_ok=True)
            rebuilt.remove(path)


def _repair_table(place: Place, layout: Layout, table: Table[Any], disk: Disk) -> Repair | None:
    with _suppressing_damage():
        tables = Scanner(place, layout).open_all([table])
        require(mark_of(disk.folder, table.name), tables.version(table), table.name)
        check_table(tables, table)
        return None
    path = layout.path_of(table)
    aside = copy_aside(place, [path], disk.folder)
    with _scratch(disk) as scratch:
        old, new = Disk(scratch / "old"), Disk(scratch / "new")
        aside.copy_to(old, path)
        new.folder.mkdir()
        source = _newest_that_opens(old, layout, table)
        with closing(Lance(new, layout, new.folder, Health())) as rebuilt:
            rebuilt.fill(table, _salvaged(source, table) if source else ())
            kept = rebuilt.count(table)
        had = source.count(table) if source else None
        behind = not source or source.version(table) < mark_of(disk.folder, table.name)
        (waiting := _begin_changing(disk) / layout.folder).mkdir(exist_ok=True)
        (new.folder / path).rename(waiting.parent / path)
        sync_folder(waiting)
    _put_in_place(place, layout, disk)
    caveats = ", and its last changes are lost" * behind
    if kept and table.durable and layout.cipher.key_id is None:
        caveats += "; a row that was changed but still reads may be among those kept"
    rows = f"{kept:,} rows" if had is None else f"{kept:,} of {had:,} rows"
    said = f"The table {table.name} keeps {rows}{caveats}. Its files are in {aside.url}."
    return Repair(said, _loss(table, had, kept, behind) if table.durable else "")


def _loss(table: Table[Any], had: int | None, kept: int, behind: bool) -> str:
    if had is None:
        return f"all rows of {table.name}"
    parts = [f"{had - kept:,} row{'s' * (had - kept > 1)}"] * (had > kept)
    parts += ["the last changes"] * behind
    return f"{' and '.join(parts)} of {table.name}" if parts else ""


def _newest_that_opens(copy: Disk, layout: Layout, table: Table[Any]) -> Scanner | None:
    (copy.folder / layout.path_of(table) / CHECKSUMS_FILE).unlink(missing_ok=True)
    for manifest in Scanner(copy, layout).manifests(table):
        with _suppressing_damage():
            tables = Scanner(copy, layout).open_all([table])
            tables.count(table)
            return tables
        copy.remove(manifest)
    return None


def _salvaged(tables: Scanner, table: Table[Any]) -> Iterator[pa.Table]:
    def readable(places: range) -> list[Any]:
        with _suppressing_damage(), suppress(*UNREADABLE):
            return [row for rows in tables.take(table, places) for row in table.from_arrow(rows)]
        half = len(places) // 2
        return readable(places[:half]) + readable(places[half:]) if half else []

    # A damaged list of deletions shows a row beside the one that replaced it, which lies later.
    seen: set[Any] = set()
    everything = range(tables.count(table))
    for start in reversed(everything[::BATCH_ROWS]):
        rows = {table.key_of(row): row for row in readable(everything[start : start + BATCH_ROWS])}
        if fresh := [row for key, row in rows.items() if key not in seen]:
            yield table.to_arrow(fresh)
        seen.update(rows)


def _repair_journal(place: Place, layout: Layout, disk: Disk, followed: bool) -> list[Repair]:
    # On a copy, since opening a journal cuts off whatever follows the damage.
    with _scratch(disk) as scratch:
        copy = Disk(scratch)
        for name in (*JOURNAL_FILES, "marks"):
            disk.copy_to(copy, name)
        with _suppressing_damage(), closing(Journal(copy.folder, layout.cipher)) as journal:
            journal.check()
            return []
        flushed, change, kept = mark_of(disk.folder, FLUSHED), Change(), 0
        entries = _readable_entries(copy.folder / JOURNAL_FILES[0], flushed, layout.cipher)
        # They would undo what another home has changed or erased since.
        for entry in entries if followed else ():
            change.absorb(entry)
            kept += 1
    aside = copy_aside(disk, [*JOURNAL_FILES, "marks"], disk.folder)
    _begin_changing(disk)
    with closing(Lance(place, layout, disk.folder, Health())) as lance:
        lance.apply(change)
    skip_marks_past(disk, max(flushed, mark_of(disk.folder, ACKNOWLEDGED)))
    for name in reversed(JOURNAL_FILES):
        disk.remove(name)
    said = (
        f"The journal was begun again, and {kept:,} of its writes were kept. Others of its last "
        f"second may be lost, erasures too. Its files are in {aside.url}."
    )
    return [Repair(said, "any writes that the journal no longer had whole")]


def _readable_entries(path: Path, after: int, cipher: Cipher) -> Iterator[Change]:
    query = "SELECT revision, change FROM pending WHERE revision > ? ORDER BY revision"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as database:
        for revision, entry in database.execute(query, (after,)):
            with suppress(Altered, *UNREADABLE):
                yield Change.from_json(cipher.unseal(entry, context_of("pending", revision)))


def _drop_leftovers(store: Store) -> None:
    """What belonged to memories that are lost, and erased ones that older files still held."""
    last = {event.memory_id: event.type for event in store.journal.all_events()}
    erased = {memory_id for memory_id, what in last.items() if what is EventType.FORGOTTEN}
    live, change = store.owners_by_id().keys() - erased, Change()
    with store.keeping_versions():
        tables = store.scanner(TABLES)
        for table in (MEMORIES, HISTORY, VECTORS, USAGE, BASELINES):
            change.erase(row.id for row in rows_of(tables, table) if row.id not in live)
        links = rows_of(tables, LINKS)
        change.erase(link.id for link in links if not {link.source_id, link.target_id} <= live)
        for file in rows_of(tables, FILES):
            # So that it is read again, and its lost chunks come back.
            change.put(FILES, file._replace(stamp=""))
    store.commit(change, (), None)
    store.compact()


class _suppressing_damage(suppress):  # noqa: N801 - named as contextlib's own are
    """An outage or a full disk is no reason to rebuild anything."""

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> bool:
        return isinstance(error, Refusal) and error.reason in _DAMAGE
