"""Opens a home's store, once it is where the settings say and encrypted if they say so.

A crash at any point of these changes leaves a store that the next start finishes changing.
"""

import json
import logging
import platform
import secrets
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.domain.health import Health
from cofio_daemon.settings import Settings
from cofio_daemon.settings.storage import S3Settings
from cofio_daemon.store.change import Change
from cofio_daemon.store.checksums import Checksums
from cofio_daemon.store.cipher import Altered, Cipher
from cofio_daemon.store.encrypting import check_key, encrypt_tables
from cofio_daemon.store.journal import Journal
from cofio_daemon.store.keys import cipher_for, warn_if_exposed
from cofio_daemon.store.lance import Lance
from cofio_daemon.store.layouts import ENCRYPTED, PLAIN, layout_for
from cofio_daemon.store.marks import forget_table_marks
from cofio_daemon.store.place import SCRATCH, STORE_FOLDER, Disk, Place
from cofio_daemon.store.stamp import is_stamped, stamp
from cofio_daemon.store.tables import TABLES

if TYPE_CHECKING:
    from cofio_daemon.store.bucket import Bucket

log = logging.getLogger(__name__)

REDO = b"redo"

#: Says that the tables are in a bucket, and by what name the bucket knows this journal.
_MOVED = "BUCKET"


def open_store(
    home: Path, settings: Settings, health: Health, opened: ExitStack
) -> tuple[Journal, Lance]:
    disk, cipher = Disk(home / STORE_FOLDER), cipher_for(settings.encryption, home)
    warn_if_exposed(settings.encryption, home, health)
    stamp(disk)
    disk.remove(SCRATCH)
    if settings.store is None:
        _refuse_if_moved(disk)
        return _open(disk, disk.folder, cipher, health, opened)
    bucket = hold_bucket(home, settings, cipher, opened)
    name = _join(disk, bucket, cipher, health)
    if not (follows := is_followed(disk, bucket)):
        forget_table_marks(disk.folder)
        # A new key is refused now, while the bucket still opens without it.
        _half_flush(bucket, cipher)
    journal, lance = _open(bucket, disk.folder, cipher, health, opened)
    if not follows or journal.revision < bucket.lease.terms.revision:
        _take_over(bucket, journal, lance, disk)
        # Or a bucket that this home served before would take the journal and marks for its own.
        _record_move(disk, bucket, name := secrets.token_hex(8))
    bucket.lease.note(journal=name, revision=journal.revision)
    return journal, lance


def hold_bucket(home: Path, settings: Settings, cipher: Cipher, held: ExitStack) -> "Bucket":
    bucket = bucket_for(settings)
    # Until then it may hold half a move, which no key opens.
    if is_stamped(bucket):
        check_key(bucket, cipher)
    journal = _journal_name(Disk(home / STORE_FOLDER))
    bucket.lease.take(f"{home} on {platform.node()}", secrets.token_hex(8), journal)
    held.callback(bucket.lease.release)
    return bucket


def bucket_for(settings: Settings) -> "Bucket":
    try:
        from cofio_daemon.store.bucket import Bucket
    except ImportError:
        raise CannotStart("a store in S3 needs `pip install 'cofio[s3]'`") from None
    return Bucket(str(settings.store), settings.s3 or S3Settings())


def has_tables(place: Place) -> bool:
    return any(map(place.files, (PLAIN, ENCRYPTED)))


def is_followed(disk: Disk, bucket: "Bucket") -> bool:
    """Whether no other home has served the bucket since this one."""
    return bucket.lease.terms.journal in ("", _journal_name(disk))


def _open(
    place: Place, folder: Path, cipher: Cipher, health: Health, opened: ExitStack
) -> tuple[Journal, Lance]:
    encrypt_tables(place, folder, cipher, health)
    journal = opened.enter_context(closing(Journal(folder, cipher)))
    return journal, opened.enter_context(closing(Lance(place, layout_for(cipher), folder, health)))


def _move_of(disk: Disk) -> dict[str, str]:
    if (data := disk.read(_MOVED)) is None:
        return {}
    try:
        return {field: str(json.loads(data)[field]) for field in ("url", "journal")}
    except (KeyError, TypeError, ValueError):
        message = (
            f"{disk.url}/{_MOVED} is damaged; see that `store` names the bucket, and delete it"
        )
        raise CannotStart(message) from None


def _journal_name(disk: Disk) -> str | None:
    return _move_of(disk).get("journal")


def _record_move(disk: Disk, bucket: "Bucket", name: str) -> None:
    if (record := {"url": bucket.url, "journal": name}) != _move_of(disk):
        disk.write(_MOVED, json.dumps(record).encode())


def _refuse_if_moved(disk: Disk) -> None:
    if moved := _move_of(disk):
        if not has_tables(disk):
            raise CannotStart(
                f"this home's memories are in {moved['url']}; set `store` to that "
                "again. To bring them back to this disk, restore a backup of them."
            )
        disk.remove(_MOVED)


def _join(disk: Disk, bucket: "Bucket", cipher: Cipher, health: Health) -> str:
    """Moves the home's tables into the bucket, if it has any. Returns the journal's name."""
    moved, name = _move_of(disk), _journal_name(disk) or secrets.token_hex(8)
    ours, whole, local = bucket.lease.terms.journal == name, is_stamped(bucket), has_tables(disk)
    if local and whole and not ours:
        raise CannotStart(
            f"{bucket.url} and {disk.url} each hold a store. To use the bucket's, move {disk.url} "
            "aside. To move this home's into S3, name a path in the bucket that is empty."
        )
    if not whole and not (local and ours) and (has_tables(bucket) or (moved and not local)):
        raise CannotStart(
            f"{bucket.url} holds no whole store. Check `store`; if another home has begun to move "
            "its tables there, start that one again."
        )
    _record_move(disk, bucket, name)
    if local and not whole:
        log.info("Moving the tables to %s", bucket.url)
        # First, so that nothing readable ever reaches the bucket.
        encrypt_tables(disk, disk.folder, cipher, health)
        # In the bucket, a changed byte would pass for data.
        for table in TABLES:
            Checksums(disk.folder / layout_for(cipher).path_of(table)).verify()
        bucket.lease.note(journal=name)
        for folder in (PLAIN, ENCRYPTED):
            bucket.remove(folder)
            disk.copy_to(bucket, folder)
    stamp(bucket)
    for folder in (PLAIN, ENCRYPTED):
        disk.remove(folder)
    return name


def _take_over(bucket: "Bucket", journal: Journal, lance: Lance, disk: Disk) -> None:
    """Another home has served the bucket last, and may have left a flush half done."""
    if stranded := sum(1 for _ in journal.unflushed()):
        raise CannotStart(
            f"another daemon has served {bucket.url} since this one did, and this home's journal "
            f"has writes that may not have reached it ({stranded}). To go on without them, move "
            f"{disk.url} aside."
        )
    if redo := _half_flush(bucket, lance.layout.cipher):
        lance.apply(Change.from_json(redo))
        bucket.lease.note(redo=b"")
    journal.skip_past(bucket.lease.terms.revision)


def _half_flush(bucket: "Bucket", cipher: Cipher) -> bytes:
    try:
        return (redo := bucket.lease.terms.redo) and cipher.unseal(redo, REDO)
    except Altered:
        raise CannotStart(
            "the bucket has a flush that was left half done, and that this key does not open; "
            "start once with the encryption settings that its last daemon had"
        ) from None
