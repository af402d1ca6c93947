"""Reaches the daemon, starting it if need be, and shows the waits."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple

import cofio
from cofio._client import reach
from cofio._endpoint import Endpoint
from cofio_cli.output import note

if TYPE_CHECKING:
    from rich.progress import Progress


class Caller(NamedTuple):
    user_id: str = "default"
    project: str | None = None
    namespace: str | None = None

    def connect(self) -> cofio.Client:
        endpoint = Endpoint.find()
        if not endpoint.remote and not endpoint.is_listening():
            with ExitStack() as showing:
                showing.enter_context(working("Starting the daemon"))
                reach(endpoint, start=True, watch=_Download(showing).show)
        return cofio.connect(
            user_id=self.user_id,
            project=self.project,
            namespaces=None if self.namespace is None else ["shared", self.namespace],
            # The command line is its owner's own view, so no visibility hides a memory from it.
            see_all=True,
        )


@contextmanager
def working(what: str) -> Iterator[None]:
    """Shows a spinner on a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(what):
        yield


class _Download:
    def __init__(self, showing: ExitStack) -> None:
        self._showing = showing
        self._bar: Progress | None = None

    def show(self, encoder: cofio.EncoderStatus) -> None:
        if encoder.state != cofio.EncoderState.DOWNLOADING:
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, DownloadColumn, Progress

            self._showing.close()
            note(f"Fetching the model {encoder.model}. This happens once.")
            bar = Progress(
                BarColumn(), DownloadColumn(), console=Console(stderr=True), transient=True
            )
            self._bar = self._showing.enter_context(bar)
            bar.add_task("")
        total = encoder.total_bytes or None
        self._bar.update(self._bar.task_ids[0], completed=encoder.downloaded_bytes, total=total)
