"""What a command shows while it reads or writes a file."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from click import ClickException

from cofio import BackupReport, Dataset, ExportReport, ImportReport, Reembedding
from cofio_cli.output import note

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


class _Lines:
    def __init__(self, what: str) -> None:
        self._what = what
        self._last = time.monotonic()

    def show(self, so_far: Counting) -> None:
        if time.monotonic() - self._last > _SECONDS_BETWEEN_LINES and so_far.done < so_far.total:
            self._last = time.monotonic()
            note(f"{self._what}: {so_far.done:,} of {so_far.total:,} records")
