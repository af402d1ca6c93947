"""What the commands that read or write a long file share."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from click import ClickException

from cofio import BackupReport, Dataset, ExportReport, ImportReport, Reembedding
from cofio._files import File
from cofio_cli.output import note, report

Counting = BackupReport | ImportReport | ExportReport | Dataset | Reembedding

_SECONDS_BETWEEN_LINES = 3


@contextmanager
def naming(file: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ClickException(f"{file}: {error.strerror or error}") from None


@contextmanager
def progress_of(what: str, *, shown: bool = True) -> Iterator[Callable[[Counting], None]]:
    """A bar on a terminal, and elsewhere a line every few seconds."""
    if not shown or not sys.stderr.isatty():
        yield _Lines(what).show
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(what, total=None)
        yield lambda so_far: bar.update(task, completed=so_far.done, total=so_far.total)


@contextmanager
def writing(what: str, file: str) -> Iterator[tuple[File, Callable[[Counting], None]]]:
    """Gives what to write to, which for - is standard output, and what shows the progress."""
    if piped := file == "-":
        _make_private(sys.stdout.fileno())
    with progress_of(what, shown=not piped or not sys.stdout.isatty()) as show, naming(file):
        yield sys.stdout.buffer if piped else file, show
        sys.stdout.flush()


def report_written(as_json: bool, done: object, file: str, said: str, notes: Iterable[str]) -> None:
    """Standard output gets nothing more if it carries the file."""
    if file != "-":
        report(as_json, done, f"{said} to {file}.")
    elif not as_json:
        note(f"{said}.")
    for line in () if as_json else notes:
        note(line)


def _make_private(handle: int) -> None:
    """The shell has made the file that the output goes to, and anybody may be able to read it."""
    # It may be somebody else's, or on a disk that has no modes.
    with suppress(OSError):
        if stat.S_ISREG(os.fstat(handle).st_mode):
            os.fchmod(handle, 0o600)


class _Lines:
    def __init__(self, what: str) -> None:
        self._what = what
        self._last = time.monotonic()

    def show(self, so_far: Counting) -> None:
        if time.monotonic() - self._last > _SECONDS_BETWEEN_LINES and so_far.done < so_far.total:
            self._last = time.monotonic()
            note(f"{self._what}: {so_far.done:,} of {so_far.total:,} records")
