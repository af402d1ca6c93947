"""A restore builds a store beside the home's, and restarts the daemon to swap the two."""

import shutil
import tempfile
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from cofio_daemon.domain.health import Health
from cofio_daemon.store.backups import Backup
from cofio_daemon.store.cipher import Cipher
from cofio_daemon.store.encrypting import mark_encrypted
from cofio_daemon.store.lance import Lance
from cofio_daemon.store.layouts import layout_for
from cofio_daemon.store.marks import ACKNOWLEDGED, FLUSHED, mark_of, skip_marks_past
from cofio_daemon.store.place import STORE_FOLDER, Disk, sync_folder
from cofio_daemon.store.stamp import stamp
from cofio_daemon.store.tables import TABLES

_BUILDING, _READY = "store.restoring", "store.restored"
_REPLACED = "store.replaced-"


def restore_lock(home: Path) -> FileLock:
    return FileLock(home / "restore.lock")


def stage(backup: Backup, home: Path, cipher: Cipher) -> None:
    """A daemon may be serving the home meanwhile. The caller holds `restore_lock`."""
    unstage(home)
    disk = Disk(home / _BUILDING)
    try:
        stamp(disk)
        with closing(Lance(disk, layout_for(cipher), disk.folder, Health())) as lance:
            for table in TABLES:
                lance.fill(table, backup.batches(table))
            lance.optimize(purge=False)
        if cipher.key_id is not None:
            mark_encrypted(disk, cipher)
        skip_marks_past(disk, backup.manifest.revision)
        disk.folder.rename(home / _READY)
    except BaseException:
        unstage(home)
        raise
    sync_folder(home)


def is_staged(home: Path) -> bool:
    return (home / _READY).exists()


def next_store(home: Path) -> Disk | None:
    """The one that a restore at work has made ready, for the next start to swap in."""
    if is_staged(home):
        try:
            restore_lock(home).acquire(timeout=0).lock.release()
        except Timeout:
            return Disk(home / _READY)
    return None


def unstage(home: Path) -> None:
    # By way of the other name, so that no half of a store is ever taken for ready.
    shutil.rmtree(home / _BUILDING, ignore_errors=True)
    if is_staged(home):
        shutil.rmtree((home / _READY).rename(home / _BUILDING))


def swap_in(home: Path, now: datetime, health: Health) -> None:
    """Under the home's lock, before its store is opened."""
    current, ready = home / STORE_FOLDER, home / _READY
    if (home / _BUILDING).exists() or (ready.exists() and current.exists()):
        # What a restore that was killed has left, maybe weeks ago, unless one is at work.
        with suppress(Timeout), restore_lock(home).acquire(timeout=0):
            unstage(home)
    if ready.exists():
        if current.exists():
            # No revision is ever given twice, so no stream resumes across the restore.
            skip_marks_past(
                Disk(ready), max(mark_of(current, ACKNOWLEDGED), mark_of(ready, FLUSHED))
            )
            current.rename(tempfile.mkdtemp(prefix=f"{_REPLACED}{now:%Y-%m-%d}-", dir=home))
        ready.rename(current)
        sync_folder(home)
    if replaced := sorted(home.glob(f"{_REPLACED}*")):
        health.warn(
            "store_replaced",
            f"A restore has set the earlier store aside, in {' and '.join(map(str, replaced))}. "
            "No erasure or new key reaches it there: delete it once you are sure, and run "
            "`cofio restart`.",
        )
