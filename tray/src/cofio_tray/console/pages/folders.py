"""Watched folders, and what became of each file."""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from starlette.responses import JSONResponse, Response

import cofio
from cofio_tray import wording
from cofio_tray.console.routing import Done, Refresh, Routes, Values, action, page, reading
from cofio_tray.console.visit import PAGE_SIZE, Visit

# What needs a look comes first.
_ORDER = ("failed", "pending", "skipped", "indexed")


def _folders(visit: Visit) -> Values:
    return {"folders": visit.memory.sources.list()}


def _files(visit: Visit) -> Values:
    root, query = visit.query.get("path", ""), visit.query
    files = visit.memory.sources.files(root)
    counts, wanted = Counter[str](file.state for file in files), query.get("q", "").casefold()
    listed = (
        (file, name)
        for state in _ORDER
        if query.get("state", state) == state
        for file in files
        if file.state == state and wanted in (name := file.path.removeprefix(f"{root}/")).casefold()
    )
    states = [(state, counts[state]) for state in _ORDER if counts[state]]
    return {"root": root, "states": states, "shown": visit.page_of(listed)}


def _subfolders(visit: Visit) -> Response:
    """A page cannot learn a folder's path from the browser, so it is completed as it is typed."""
    parent, slash, start = visit.query.get("typed", "~/").rpartition("/")
    names: list[str] = []
    # What cannot be listed has no completions. Watching it gives the reason.
    with suppress(OSError, ValueError, RuntimeError), os.scandir(_located(parent + slash)) as found:
        names = sorted(e.name for e in found if e.name.startswith(start) and e.is_dir())
    shown = (name for name in names if name.isprintable() and (start or not name.startswith(".")))
    return JSONResponse([f"{parent}{slash}{name}/" for name in shown][:PAGE_SIZE])


def _located(typed: str) -> Path:
    """The console's working folder is nothing that a person would think of."""
    return Path.home() / re.sub("^~(/+|$)", "", typed)


def _watch(visit: Visit) -> Done:
    # A file manager or a terminal may put quotes around a path that it copies.
    if not (typed := re.sub(r"""^(["'])(.*)\1$""", r"\2", visit.form["path"].strip())):
        raise cofio.InvalidInput("path: must not be blank", "INVALID_FIELD", "path")
    if os.path.isfile(path := _located(typed)):  # noqa: PTH113 - Path.is_file can raise
        # The daemon's own advice names an argument that this page lacks.
        folder_of_it = wording.from_home(path.parent)
        raise cofio.InvalidInput(f"That is a file. Watch its folder, {folder_of_it}.")
    found = visit.memory.sources.project_of(path)
    project = found.name if found.repository else visit.whose["project"]
    folder = visit.memory.for_project(project).sources.watch(path)
    notice = f"Watching it, for {f'the project {project}' if project else 'every project'}."
    seen_in = project if visit.whose["project"] else None
    return Done(notice, visit.url("folders/files", path=folder.path, project=seen_in))


def _unwatch(visit: Visit) -> Done:
    form = visit.form
    keep, own = "keep" in form, visit.memory.for_project(form["project"] or None)
    receipt = own.sources.unwatch(form["path"], keep, namespace=form["namespace"] or None)
    erased = f"Erased {wording.counted(receipt.memories, 'chunk')} from memory."
    return Done(f"No longer watched. {'What was read stays in memory.' if keep else erased}")


ROUTES: Routes = [
    page("folders", "folders.html", _folders, Refresh.OFTEN),
    page("folders/files", "files.html", _files, Refresh.OFTEN),
    reading("folders/subfolders", _subfolders),
    action("folders/watch", _watch),
    action("folders/unwatch", _unwatch),
]
