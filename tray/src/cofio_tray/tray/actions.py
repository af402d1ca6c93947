"""What the menu's items do. Each blocks, so each is given a thread of its own."""

import logging
import threading
import webbrowser
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec

from platformdirs import user_downloads_path

import cofio
from cofio._client import reach, stop
from cofio._endpoint import AnyEndpoint
from cofio_packaging.login import set_tray_at_login
from cofio_tray.tray import datasets
from cofio_tray.tray.polling import Poller
from cofio_tray.tray.state import Notice, Preview, Shared, Upkeep
from cofio_tray.wording import cause_of, counted, from_home, plain, taken_back, totals

if TYPE_CHECKING:
    from cofio_tray.console.server import Console

log = logging.getLogger(__name__)

_Arguments = ParamSpec("_Arguments")

NOTHING_TO_DO = {
    Upkeep.DECAY: "Nothing is old and unused",
    Upkeep.CONSOLIDATION: "Nothing is alike enough to combine",
}


class Watch(NamedTuple):
    """What names a watched folder, without the counts that change."""

    path: str
    user_id: str
    project: str | None
    namespace: str | None


@dataclass(frozen=True)
class Action:
    """A call of one of the methods below, as a value, so that two menus can be compared."""

    #: As in "Applying decay", which is shown while long work goes on, and if any fails.
    doing: str
    method: Callable[..., Notice | None]
    arguments: tuple[Any, ...]
    long: bool = False


def quick(
    doing: str,
    method: Callable[Concatenate["Actions", _Arguments], Notice | None],
    *arguments: _Arguments.args,
    **_: _Arguments.kwargs,
) -> Action:
    return Action(doing, method, arguments)


def long(
    doing: str,
    method: Callable[Concatenate["Actions", _Arguments], Notice | None],
    *arguments: _Arguments.args,
    **_: _Arguments.kwargs,
) -> Action:
    return Action(doing, method, arguments, long=True)


class Actions:
    def __init__(
        self,
        endpoint: AnyEndpoint,
        state: Shared,
        poller: Poller,
        notify: Callable[[Notice], None],
        quit: Callable[[], None],
    ) -> None:
        self._endpoint = endpoint
        self._state = state
        self._poller = poller
        self._notify = notify
        self._quit = quit
        self._console: Console | None = None
        self._opening = threading.Lock()

    def begin(self, action: Action) -> None:
        if not action.long or self._state.begin(action.doing):
            threading.Thread(target=self._carry_out, args=[action], daemon=True).start()

    def close(self) -> None:
        if self._console is not None:
            self._console.close()

    def _carry_out(self, action: Action) -> None:
        failed = f"{action.doing} failed"
        try:
            notice = action.method(self, *action.arguments)
        except (cofio.CofioError, OSError) as error:
            notice = Notice(failed, cause_of(error, remote=self._endpoint.remote))
        except Exception as error:
            log.exception(failed)
            notice = Notice(failed, f"{type(error).__name__}, which is a bug in Cofio.")
        # First, so that whoever reads the notice finds the menu as it says.
        self._poller.look(at_everything=action.long)
        if action.long:
            self._state.end(action.doing)
        if notice is not None:
            self._state.change(lambda state: replace(state, notice=notice))
            self._notify(Notice(*map(plain, notice)))

    def preview(self, upkeep: Upkeep) -> Notice:
        report = _run(upkeep, apply=False)
        preview = Preview(datetime.now(UTC), totals(report))
        self._state.change(lambda s: replace(s, previews={**s.previews, upkeep: preview}))
        return Notice(f"Preview of {upkeep}", _told(upkeep, report, "Nothing has changed yet."))

    def apply(self, upkeep: Upkeep) -> Notice:
        self._drop_previews()
        report = _run(upkeep, apply=True)
        title = f"{upkeep.capitalize()} {'applied' if totals(report) else 'changed nothing'}"
        return Notice(title, _told(upkeep, report, "The menu can undo it."))

    def undo(self, upkeep: Upkeep, operation_id: str) -> Notice:
        self._drop_previews()
        with _connect() as client:
            undone = client.undo(operation_id, all_users=True)
        return Notice(f"{upkeep.capitalize()} undone", taken_back(undone))

    def schedule(self, upkeep: Upkeep, on: bool) -> None:
        switch: dict[str, Any] = {upkeep.value: on}
        with _connect() as client:
            client.admin.schedule(**switch)

    def export(self, format: str) -> Notice:
        with _connect() as client:
            return datasets.export(client, format, user_downloads_path())

    def unwatch(self, watch: Watch, keep: bool) -> Notice:
        with _connect() as client:
            sources = client.for_user(watch.user_id).for_project(watch.project).sources
            receipt = sources.unwatch(watch.path, keep, namespace=watch.namespace)
        erased = f"Erased {counted(receipt.memories, 'chunk')} from memory."
        chunks = "What was read from it stays in memory." if keep else erased
        return Notice("Folder removed", f"{from_home(watch.path)} is no longer watched. {chunks}")

    def pause(self, on: bool) -> None:
        with _connect() as client:
            (client.admin.pause if on else client.admin.resume)()

    def open_console(self, page: str, user_id: str | None, path: str) -> Notice | None:
        # Late, since a tray may run for weeks without it.
        from cofio_tray.console.server import Console

        with self._opening:
            self._console = self._console or Console()
        if webbrowser.open(self._console.link(page, user_id, path=path)):
            return None
        return Notice("No browser could be opened", "The command “cofio console” prints a link.")

    def start_daemon(self, announce: bool) -> Notice | None:
        reach(self._endpoint, start=True)
        return Notice("Cofio is running", "Your tools can save and recall.") if announce else None

    def stop_daemon(self) -> Notice:
        with _connect() as client:
            stop(client)
        return Notice("Cofio has stopped", "A tool that needs it may start it again.")

    def start_at_login(self, on: bool) -> None:
        set_tray_at_login(on)

    def quit(self) -> None:
        self._quit()

    def _drop_previews(self) -> None:
        self._state.change(lambda state: replace(state, previews={}))


def _connect() -> cofio.Client:
    # The tray is its owner's own view, so no visibility hides a memory from it.
    return cofio.connect(see_all=True)


def _run(upkeep: Upkeep, *, apply: bool) -> cofio.UpkeepReport:
    with _connect() as client:
        if upkeep is Upkeep.DECAY:
            return client.decay(apply=apply, all_users=True)
        return client.consolidate(apply=apply, all_users=True)


def _told(upkeep: Upkeep, report: cofio.UpkeepReport, then: str) -> str:
    said = ", ".join(totals(report))
    return " ".join([f"{said}. {then}" if said else f"{NOTHING_TO_DO[upkeep]}.", *report.notes])
