"""`cofio watch`, `unwatch` and `sources`."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from click import Choice, UsageError, argument, command, option

from cofio import Client, FileState, Folder, FolderState, WatchedFile
from cofio_cli import options
from cofio_cli.connecting import Caller, working
from cofio_cli.output import note, report
from cofio_tray.wording import counted

_MOST_FAILURES_SHOWN = 10
_PROGRESS_SECONDS = 0.5


@command
@argument("path")
@option("--wait", "waiting", is_flag=True, help="Return when all of it can be found.")
@option("--scope", "scopes", metavar="PATH", multiple=True, help="File it here. Repeatable.")
@option("--include", "include_globs", metavar="GLOB", multiple=True, help="Read only these.")
@option("--exclude", "exclude_globs", metavar="GLOB", multiple=True, help="Pass over these.")
@option("--index/--no-index", default=True, help="Without, only flag memories about its files.")
@option("--everywhere", is_flag=True, help="For every project, though it is in a repository.")
@options.common
def watch(
    path: str, waiting: bool, everywhere: bool, caller: Caller, as_json: bool, **choices: Any
) -> None:
    """Keep a folder's notes, documents and code in memory, as they change.

    A folder in a git repository belongs to that repository's project.
    """
    if everywhere and caller.project is not None:
        raise UsageError("give either --project or --everywhere")
    client = caller.connect()
    if caller.project is None and not everywhere:
        project = client.sources.project_of(path)
        client = client.for_project(project.name if project.repository else None)
    with working("Listing the files"):
        folder = client.sources.watch(path, namespace=caller.namespace, **choices)
    if waiting:
        folder = _wait_for(client, folder)
    failed = [] if as_json or not folder.failed else client.sources.files(folder)
    failed = [file for file in failed if file.state == FileState.FAILED]
    lines = _file_rows(failed[:_MOST_FAILURES_SHOWN], folder.path)
    report(as_json, folder, [f"Watching {_summary(folder)}", *lines])
    if folder.pending and not as_json:
        if client.admin.status().switches.paused:
            note("Cofio is paused. Indexing starts with `cofio resume`.")
        else:
            note("Indexing goes on in the background. `cofio sources` shows how far it is.")


@command
@argument("path")
@option("--keep", is_flag=True, help="Leave its chunks in memory.")
@options.common
def unwatch(path: str, keep: bool, caller: Caller, as_json: bool) -> None:
    """Stop watching a folder, and erase what was read from it. Its files are not touched."""
    sources = caller.connect().sources
    with working("Unwatching"):
        receipt = sources.unwatch(path, keep, namespace=caller.namespace)
    erased = f"Erased {counted(receipt.memories, 'chunk')}."
    report(as_json, receipt, f"No longer watched. {'Its chunks are kept.' if keep else erased}")


@command
@argument("path", required=False)
@option("--state", type=Choice([*map(str, FileState)]), help="With a path: only these files.")
@options.common
def sources(path: str | None, state: str | None, caller: Caller, as_json: bool) -> None:
    """List the watched folders. With a path, say what became of each file there, and why."""
    client = caller.connect()
    if path is not None or state is not None:
        paths = [folder.path for folder in client.sources.list()] if path is None else [path]
        found = {file.path: file for one in paths for file in client.sources.files(one)}
        files = [file for file in found.values() if state in (None, file.state)]
        report(as_json, {"files": files}, _file_rows(files, path or ""))
        return
    folders = client.sources.list()
    report(as_json, {"folders": folders}, map(_summary, folders))
    if not folders and not as_json:
        note("No folder is watched. Add one with `cofio watch PATH`.")


def _wait_for(client: Client, folder: Folder) -> Folder:
    def among(folders: Sequence[Folder]) -> Folder:
        return next((each for each in folders if each.id == folder.id), folder)

    if not sys.stderr.isatty():
        return among(client.sources.sync())
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    with ThreadPoolExecutor(1) as pool, bar:
        syncing, task = pool.submit(client.sources.sync), bar.add_task("Indexing")
        try:
            while not wait([syncing], _PROGRESS_SECONDS).done:
                now = among(client.sources.list())
                done = now.indexed + now.failed
                bar.update(task, completed=done, total=done + now.pending)
        except KeyboardInterrupt:
            # This ends the call, or the pool would wait for it.
            client.close()
            note("Indexing goes on in the background.")
            raise
    return among(syncing.result())


def _summary(folder: Folder) -> str:
    counts = {state: getattr(folder, state) for state in map(str, FileState)}
    files = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    owner = (folder.namespace and f"namespace {folder.namespace}", folder.project)
    where = "".join(f" [{name}]" for name in owner if name)
    said = (files or "no files") if folder.index else "for stale memories only"
    trouble = "" if folder.state == FolderState.WATCHING else f" ({folder.state}: {folder.reason})"
    return f"{folder.path}{where}: {said}{trouble}"


def _file_rows(files: Sequence[WatchedFile], asked: str) -> Iterator[str]:
    base = Path(asked).expanduser().resolve() if asked else None
    for file in files:
        path = Path(file.path)
        shown = path.relative_to(base) if base in path.parents and base else path
        said = file.reason or counted(file.chunks, "chunk")
        yield " ".join(f"{file.state:<8} {shown}: {said}".splitlines())
