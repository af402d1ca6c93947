"""The icon's look and the menu, as pure functions of the state."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from cofio import DaemonStatus, EncoderState, Folder, FolderState, User
from cofio_tray.tray.actions import NOTHING_TO_DO, Action, Actions, Watch, long, quick
from cofio_tray.tray.datasets import FORMATS
from cofio_tray.tray.state import STARTING, STOPPING, Daemon, State, Upkeep
from cofio_tray.wording import counted, from_home, memories, moment, plain, sentence, shortened

# A menu neither wraps its lines nor, on every desktop, scrolls.
_WIDTH, _MOST_LINES, _MOST_LISTED = 56, 8, 15

_PURPOSES = {
    Upkeep.DECAY: "Archives what is old and unused, for all users",
    Upkeep.CONSOLIDATION: "Combines related memories, for all users",
}


class Look(StrEnum):
    RUNNING = auto()
    WORKING = auto()
    PAUSED = auto()
    ATTENTION = auto()
    STOPPED = auto()


@dataclass(frozen=True)
class Item:
    """One with neither an action nor items is only there to be read."""

    label: str
    action: Action | None = None
    items: tuple["Item", ...] = ()
    checked: bool | None = None


SEPARATOR = Item("")


def look_of(state: State) -> Look:
    if state.doing:
        return Look.WORKING
    if _warnings(state):
        return Look.ATTENTION
    if state.daemon is None:
        return Look.STOPPED
    if state.daemon.status.switches.paused:
        return Look.PAUSED
    return Look.WORKING if _background_work(state.daemon.status) else Look.RUNNING


def headline_of(state: State) -> str:
    status = state.daemon.status if state.daemon else None
    # The first start fetches the model, and its progress says more than "Starting" does.
    if state.doing and not (status and state.doing[-1] == STARTING and _background_work(status)):
        return f"{state.doing[-1]}…"
    if status is None:
        return "Cofio does not answer" if state.trouble else "Cofio is stopped"
    if status.switches.paused:
        return "Cofio is paused"
    resting = "Cofio needs attention" if _warnings(state) else "Cofio is running"
    return _background_work(status) or resting


def menu_of(state: State) -> tuple[Item, ...]:
    daemon = state.daemon
    return _sections(
        _overview(state),
        [_console("Open the console")] if daemon else [],
        _tasks(state, daemon) if daemon else [],
        _switches(state),
        [Item("Quit the tray", quick("Quitting", Actions.quit))],
    )


def _background_work(status: DaemonStatus) -> str | None:
    encoder = status.encoder
    if encoder.state == EncoderState.DOWNLOADING:
        share = encoder.total_bytes and 100 * encoder.downloaded_bytes // encoder.total_bytes
        return f"Fetching the model: {share}%"
    if encoder.state == EncoderState.LOADING:
        return "Loading the model…"
    if status.pending_files:
        return f"Indexing: {counted(status.pending_files, 'file')} to go"
    # Without a model they only wait, and a warning says so.
    if status.pending_embeddings and encoder.state == EncoderState.READY:
        return f"Indexing: {memories(status.pending_embeddings)} to go"
    return f"Learning: {counted(status.pending_jobs, 'job')} to go" if status.pending_jobs else None


def _warnings(state: State) -> list[str]:
    given = [warning.message for warning in state.daemon.status.warnings] if state.daemon else []
    return given + ([state.trouble] if state.trouble else [])


def _overview(state: State) -> Iterator[Item]:
    yield Item(headline_of(state))
    if state.daemon and state.daemon.users is not None:
        yield _counts(state.daemon.users)
    if warnings := _warnings(state):
        yield Item(counted(len(warnings), "warning"), items=_sections(*map(_prose, warnings)))
    # A notification is soon gone, and some desktops show none.
    if state.notice is not None:
        yield Item(f"Latest: {state.notice.title}", items=_prose(state.notice.text))


def _counts(users: Sequence[User]) -> Item:
    total = memories(sum(user.memories for user in users))
    if len(users) < 2:
        return Item(f"{total} stored" if users else "No memories yet")
    listed = (Item("Open in the console"), *_for_each(users, "", "{name}: {memories:,}"))
    return Item(f"{total} of {len(users):,} users", items=listed)


def _for_each(users: Sequence[User], page: str, label: str) -> list[Item]:
    rows = [
        _console(label.format(name=_name(user.user_id), memories=user.memories), page, user.user_id)
        for user in sorted(users, key=lambda user: -user.memories)
    ]
    return _at_most(rows, "switch")


def _tasks(state: State, daemon: Daemon) -> Iterator[Item]:
    # One piece of long work at a time, since each changes what the next would find.
    free = not state.doing
    for upkeep in Upkeep:
        yield Item(upkeep.capitalize(), items=_upkeep(upkeep, state, daemon, free))
    formats = [
        _offer(f"{name} format", long("Exporting", Actions.export, format), free)
        for format, name in FORMATS.items()
    ]
    yield Item(
        "Export a fine-tuning dataset",
        items=_sections(
            [Item("To the downloads folder, a file for each user"), *formats],
            [_console("Preview, or save elsewhere…", "dataset")],
        ),
    )
    folders = [_folder(folder, daemon, free) for folder in daemon.folders]
    yield Item(
        "Watched folders",
        items=_sections(
            _at_most(folders, "folders") or [Item("No folder is watched")],
            [_console("Add a folder…", "folders")],
        ),
    )


def _upkeep(upkeep: Upkeep, state: State, daemon: Daemon, free: bool) -> tuple[Item, ...]:
    found = []
    if (preview := state.previews.get(upkeep)) is not None:
        lines = preview.totals or [NOTHING_TO_DO[upkeep]]
        found = [Item(f"Preview of {moment(preview.at)}:"), *map(Item, lines)]
    daily = getattr(daemon.status.switches, f"scheduled_{upkeep}")
    schedule = quick(f"Scheduling {upkeep}", Actions.schedule, upkeep, not daily)
    return _sections(
        [
            Item(_PURPOSES[upkeep]),
            _offer("Preview", long(f"Previewing {upkeep}", Actions.preview, upkeep), free),
            _review(f"upkeep/{upkeep}", daemon.users or ()),
        ],
        found,
        [
            _offer("Apply now", long(f"Applying {upkeep}", Actions.apply, upkeep), free),
            _undo(upkeep, daemon, free),
        ],
        [Item("Apply daily", schedule, checked=daily)],
    )


def _review(page: str, users: Sequence[User]) -> Item:
    """The menu applies to all users and the console shows one, so each has a page to review."""
    if len(users) < 2:
        return _console("Review in the console…", page, users[0].user_id if users else None)
    return Item("Review in the console", items=tuple(_for_each(users, page, "{name}…")))


def _undo(upkeep: Upkeep, daemon: Daemon, free: bool) -> Item:
    for done in daemon.operations:
        if done.name == upkeep and done.memories and not done.undone:
            label = f"Undo the run of {moment(done.at)}, which changed {memories(done.memories)}"
            undo = long(f"Undoing {upkeep}", Actions.undo, upkeep, done.operation_id)
            return _offer(label, undo, free)
    return Item("Nothing to undo")


def _folder(folder: Folder, daemon: Daemon, free: bool) -> Item:
    whose = {"User": folder.user_id, "Project": folder.project, "Namespace": folder.namespace}
    facts = [Item(f"{what}: {_name(name)}") for what, name in whose.items() if name]
    facts += _files(folder)
    facts += _prose(sentence(folder.reason)) if folder.reason else ()
    progress = _progress(folder, daemon.status.switches.paused)
    return Item(
        f"{_name(from_home(folder.path))} ({progress})",
        items=_sections(
            facts,
            [
                _console("Show its files…", "folders/files", folder.user_id, folder.path),
                Item("Stop watching", items=_removal(folder, free)),
            ],
        ),
    )


def _progress(folder: Folder, paused: bool) -> str:
    done = folder.indexed + folder.failed
    if folder.state == FolderState.MISSING:
        return "missing"
    if folder.pending:
        return f"{'paused at' if paused else 'indexing,'} {100 * done // (done + folder.pending)}%"
    if not folder.index:
        return "not indexed"
    return counted(folder.indexed, "file") + f", {folder.failed:,} failed" * bool(folder.failed)


def _files(folder: Folder) -> Iterator[Item]:
    if not folder.index:
        yield Item("Watched only to flag stale memories")
        return
    yield Item(f"{counted(folder.indexed, 'file')} indexed, in {counted(folder.chunks, 'chunk')}")
    others = {"waiting": folder.pending, "skipped": folder.skipped, "failed": folder.failed}
    said = ", ".join(f"{number:,} {state}" for state, number in others.items() if number)
    # Always a line, since one that came and went with each edit would close an open menu.
    yield Item(said or "None waiting")


def _removal(folder: Folder, free: bool) -> tuple[Item, ...]:
    """A level further down, with the harmless choice first, since a menu cannot ask."""
    watch = Watch(folder.path, folder.user_id, folder.project, folder.namespace)
    keep, erase = (long("Removing a folder", Actions.unwatch, watch, k) for k in (True, False))
    return _sections(
        [Item("Its files are not touched"), _offer("Stop, and keep what was read", keep, free)],
        [_offer(f"Stop, and erase its {counted(folder.chunks, 'chunk')} from memory", erase, free)],
    )


def _switches(state: State) -> Iterator[Item]:
    settled = not {STARTING, STOPPING} & set(state.doing)
    if state.daemon is None:
        # One that does not answer still holds its home.
        start = long(STARTING, Actions.start_daemon, True)
        yield _offer("Start the daemon", start, settled and not state.trouble)
    else:
        paused = state.daemon.status.switches.paused
        pause = quick("Resuming" if paused else "Pausing", Actions.pause, not paused)
        yield Item("Pause learning and indexing", pause, checked=paused)
        yield _offer("Stop the daemon", long(STOPPING, Actions.stop_daemon), settled)
    at_login = quick("Changing the start at login", Actions.start_at_login, not state.at_login)
    yield Item("Start at login", at_login, checked=state.at_login)


def _console(label: str, page: str = "", user_id: str | None = None, path: str = "") -> Item:
    return Item(label, quick("Opening the console", Actions.open_console, page, user_id, path))


def _offer(label: str, action: Action, possible: bool) -> Item:
    return Item(label, action if possible else None)


def _name(text: str) -> str:
    return shortened(plain(text))


def _prose(text: str) -> tuple[Item, ...]:
    lines = textwrap.wrap(
        plain(text), _WIDTH, max_lines=_MOST_LINES, placeholder=" …", break_on_hyphens=False
    )
    return tuple(map(Item, lines))


def _at_most(items: list[Item], page: str) -> list[Item]:
    if len(items) <= _MOST_LISTED + 1:
        return items
    return [*items[:_MOST_LISTED], _console(f"{len(items) - _MOST_LISTED:,} more…", page)]


def _sections(*sections: Iterable[Item]) -> tuple[Item, ...]:
    filled = filter(None, map(tuple, sections))
    return tuple(item for section in filled for item in (SEPARATOR, *section))[1:]
