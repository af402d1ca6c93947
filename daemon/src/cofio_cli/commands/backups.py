"""`cofio backup`."""

import pathlib
import sys

from click import Path, UsageError, argument, group, option

from cofio._home import find_home
from cofio_cli import options
from cofio_cli.connecting import Caller, working
from cofio_cli.local_daemon import local_endpoint, offline, restart
from cofio_cli.long_files import writing
from cofio_cli.output import note, report
from cofio_tray.wording import memories

_EXISTING = Path(exists=True, dir_okay=False, path_type=pathlib.Path)
_key_file = option(
    "--key-file", type=_EXISTING, help="The backup's key, if it is not that of the settings."
)


@group
def backup() -> None:
    """Back up the whole store, and restore it."""


@backup.command
@argument("file", type=options.FileToWrite())
@options.as_json
def create(file: str, as_json: bool) -> None:
    """Write every user's memories to FILE, a zip, or with - to standard output.

    The daemon goes on serving. If the store is encrypted, so is the backup.
    """
    if (piped := file == "-") and sys.stdout.isatty():
        raise UsageError("a backup is no text; send it to a file or a pipe")
    admin = Caller().connect().admin
    with writing("Backing up", file) as (target, show):
        done = admin.create_backup(target, on_progress=show)
    held = f"Backed up {memories(done.memories)}"
    how = "It opens only with the store's key." if done.encrypted else "It is not encrypted."
    if piped:
        note(f"{held}. {how}")
    else:
        report(as_json, done, f"{held} to {file}. {how}")


@backup.command
@argument("file", type=_EXISTING)
@_key_file
@options.as_json
def verify(file: pathlib.Path, key_file: pathlib.Path | None, as_json: bool) -> None:
    """Check that a backup is whole, and opens with the key."""
    with working("Reading the backup"), offline() as daemon:
        found = daemon.verify(find_home(), file, key_file)
    held = memories(found.memories)
    report(as_json, found, f"{file} is whole: {held}, as of {found.created_at.astimezone():%F %R}.")


@backup.command
@argument("file", type=_EXISTING)
@_key_file
@options.as_json
def restore(file: pathlib.Path, key_file: pathlib.Path | None, as_json: bool) -> None:
    """Put a backup in the store's place, and restart the daemon on it.

    The daemon serves until the backup has been checked and unpacked. The store that it replaces is
    kept in the home.
    """
    home = local_endpoint().home
    with working("Restoring"), offline() as daemon, daemon.staged(home, file, key_file) as found:
        status = restart()
    held = memories(found.memories)
    lines = [f"Restored {held}, as of {found.created_at.astimezone():%F %R}."]
    if found.encrypted and "encryption" not in Caller().connect().admin.settings().values:
        lines.append("Warning: The store is now not encrypted, since the settings name no key.")
    report(as_json, found, lines + [f"Warning: {warning.message}" for warning in status.warnings])
