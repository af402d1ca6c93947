"""What is done to a home's files directly, since its daemon may be unable to start."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cofio._home import LEDGER_FILE
from cofio_daemon.domain.errors import BadBackup, CannotStart, Refusal
from cofio_daemon.process import holding, tune_runtime
from cofio_daemon.settings import Settings, load_settings
from cofio_daemon.store import repairing, restoring
from cofio_daemon.store.backups import Backup, BackupReport, open_backup
from cofio_daemon.store.keys import cipher_for, cipher_from_file
from cofio_daemon.store.opening import bucket_for, has_tables
from cofio_daemon.store.place import Disk


class Failed(Exception):
    """The message says why, and what to do."""


def verify(home: Path, file: Path, key_file: Path | None) -> BackupReport:
    with _failing_clearly(), _opened(home, load_settings(home), file, key_file) as backup:
        backup.verify()
        return backup.manifest.report()


@contextmanager
def staged(home: Path, file: Path, key_file: Path | None) -> Iterator[BackupReport]:
    """The block must start the daemon afresh. If it does not, the home stays as it was."""
    tune_runtime()
    with _failing_clearly():
        settings = load_settings(home)
        _check_bucket_is_empty(settings)
        with _opened(home, settings, file, key_file) as backup:
            home.mkdir(parents=True, exist_ok=True)
            with restoring.restore_lock(home):
                try:
                    ledger = backup.ledger()
                    restoring.stage(backup, home, cipher_for(settings.encryption, home))
                    # The home's own knows of more lines, and none of those may be read again.
                    if ledger is not None and not (home / LEDGER_FILE).exists():
                        Disk(home).write(LEDGER_FILE, ledger)
                    yield backup.manifest.report()
                    if restoring.is_staged(home):
                        raise Failed("the daemon did not restart; run `cofio stop`, and try again")
                finally:
                    restoring.unstage(home)


def repair(home: Path) -> list[repairing.Repair]:
    tune_runtime()
    with _failing_clearly(), holding(home):
        return repairing.repair(home, load_settings(home))


@contextmanager
def _opened(home: Path, settings: Settings, file: Path, key_file: Path | None) -> Iterator[Backup]:
    cipher = cipher_from_file(key_file) if key_file else cipher_for(settings.encryption, home)
    with open_backup(file, cipher) as backup:
        yield backup


def _check_bucket_is_empty(settings: Settings) -> None:
    if settings.store is not None and has_tables(bucket_for(settings)):
        raise Failed(
            f"{settings.store} holds a store, and a restore overwrites none. Set `store` to a "
            "path in the bucket that is empty, and restore again."
        )


@contextmanager
def _failing_clearly() -> Iterator[None]:
    try:
        yield
    except (BadBackup, CannotStart, OSError, Refusal) as error:
        raise Failed(str(error)) from error
