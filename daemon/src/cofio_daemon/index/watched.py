"""The watched folders of all owners, as they are stored. It changes under the write lock only."""

from collections.abc import Callable
from typing import Any

from cofio_daemon.domain.folders import Baseline, FileRecord, Folder, file_id
from cofio_daemon.store.change import Change
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import BASELINES, FILES, FOLDERS, Table


class Watched:
    """Without the write lock, copy a dictionary before walking it."""

    def __init__(self, store: Store) -> None:
        self.folders: dict[str, Folder] = {row.id: row for row in store.read(FOLDERS)}
        self.files: dict[str, FileRecord] = {row.id: row for row in store.read(FILES)}
        self.baselines: dict[str, Baseline] = {row.id: row for row in store.read(BASELINES)}
        self.on_folders: Callable[[], None] = lambda: None
        self.on_baseline: Callable[[Baseline], None] = lambda baseline: None

    def record(self, owner: str, path: str) -> FileRecord | None:
        return self.files.get(file_id(owner, path))

    def records_in(self, folder: Folder) -> list[FileRecord]:
        records = list(self.files.values())
        return [one for one in records if one.owner == folder.owner and folder.holds(one.path)]

    def apply(self, change: Change) -> None:
        unwatched = not change.erased.isdisjoint(self.folders) if change.erased else False
        tables: dict[Table[Any], dict[str, Any]] = {
            FOLDERS: self.folders,
            FILES: self.files,
            BASELINES: self.baselines,
        }
        for table, rows in tables.items():
            for gone in change.erased:
                rows.pop(gone, None)
            rows.update(change.rows(table))
        if unwatched or change.rows(FOLDERS):
            self.on_folders()
        for baseline in change.rows(BASELINES).values():
            self.on_baseline(baseline)
