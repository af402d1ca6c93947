"""Keeps a lookout on each stored folder, and passes what they see to the indexer."""

import logging
import threading
from collections.abc import Collection, Iterable
from concurrent.futures import Future
from pathlib import Path

from cofio_daemon.documents.readers import Readers
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.errors import Refusal
from cofio_daemon.domain.folders import Baseline, Folder, FolderState
from cofio_daemon.domain.health import Health
from cofio_daemon.index.embedder import Embedder
from cofio_daemon.index.reader import Reader
from cofio_daemon.sources.indexer import Indexer
from cofio_daemon.sources.lookout import Listener, Lookout
from cofio_daemon.sources.placement import is_out_of_sight, placement_of
from cofio_daemon.sources.staleness import Staleness
from cofio_daemon.sources.tree import Tree
from cofio_daemon.write.writer import Writer

log = logging.getLogger(__name__)

_TROUBLES = {
    FolderState.MISSING: "The watched folder {} keeps its memories as they were, since {}. If it "
    "is gone for good, run `cofio unwatch` on it.",
    FolderState.POLLING: "Changes in {} are noticed only every 30 seconds, since {}.",
}


class Keeper:
    def __init__(
        self,
        home: Path,
        writer: Writer,
        reader: Reader,
        embedder: Embedder,
        readers: Readers,
        health: Health,
    ) -> None:
        self.home = str(home.resolve())
        self.staleness = Staleness(writer)
        self.indexer = Indexer(writer, reader, readers, embedder.loader, health, self.look_soon)
        #: By the folder's id. Replaced whole, so that readers need no lock.
        self.lookouts: dict[str, Lookout] = {}
        self._watched = writer.watched
        self._reader = reader
        self._embedder = embedder
        self._health = health
        # From a look at the trees to its submission, so that an older look cannot come last.
        self._deciding = threading.Lock()
        self._resuming = threading.Thread(target=self._resume, name="cofio-resume", daemon=True)
        self._stopping = False

    def start(self) -> None:
        self._watched.on_folders, self._watched.on_baseline = self._post_lookouts, self._expect
        self._post_lookouts()
        self._embedder.loader.when_ready(lambda encoder: self.look_soon())
        self._resuming.start()

    def stop(self) -> None:
        self._stopping = True
        for lookout in self.lookouts.values():
            lookout.stop()
        self.indexer.stop()

    def join(self) -> None:
        self._resuming.join()
        self.indexer.join()
        for lookout in self.lookouts.values():
            # A network disk that hangs must not hold up the stop.
            lookout.join(2)

    def look_soon(self) -> None:
        for lookout in self.lookouts.values():
            lookout.look_soon()

    def look(self, folders: Iterable[Folder]) -> None:
        """Returns once the indexer knows of all that has happened in them."""
        for folder in folders:
            if (lookout := self.lookouts.get(folder.id)) is not None:
                lookout.look()

    def trees_of(self, owner: str) -> list[Tree]:
        """Those that are indexed, the outermost first."""
        lookouts = sorted(self.lookouts.values(), key=lambda one: (one.folder.path, one.folder.id))
        return [one.tree for one in lookouts if one.folder.owner == owner and one.folder.indexed]

    def reconsider(self, folder: Folder, paths: Collection[str] | None = None) -> None:
        """Submits these files of a folder, or all, whether or not it is still watched."""
        with self._deciding:
            trees = self.trees_of(folder.owner)
            if paths is None:
                listed = (path for tree in trees for path, _ in tree.entries())
                recorded = (record.path for record in self._watched.records_in(folder))
                paths = {*filter(folder.holds, listed), *recorded, *self.indexer.pending_in(folder)}
            seen = (path for path in paths if not is_out_of_sight(path, trees))
            self.indexer.submit(folder.owner, {path: placement_of(path, trees) for path in seen})

    def embed_missing(self, owner: str) -> Future[None]:
        """A kill loses the last vectors of files that are recorded as done."""
        with self._reader.open(Caller.on_behalf_of(owner), [owner]) as view:
            (index,) = view.indexes
            return self._embedder.request_chunks(index)

    def _resume(self) -> None:
        """Goes on with what a stop cut short: an unwatching, or embedding."""
        records = list(self._watched.files.values())
        for owner in {record.owner for record in records}:
            folders = [tree.folder for tree in self.trees_of(owner)]
            paths = (record.path for record in records if record.owner == owner)
            left = [path for path in paths if not any(folder.holds(path) for folder in folders)]
            self.indexer.submit(owner, dict.fromkeys(left))
            try:
                if not self._stopping:
                    self.embed_missing(owner)
            except Refusal as refusal:
                # The owner's own calls meet it too, and the other owners need not wait.
                log.warning("An owner's files were not embedded: %s", refusal.reason.name)

    def _post_lookouts(self) -> None:
        """Called under the write lock, so it leaves all listing to the lookouts' threads."""
        listener = Listener(self._changed, self.staleness.noted_in, self._report)
        old, folders = self.lookouts, self._watched.folders
        kept = {name: one for name, one in old.items() if folders.get(name) == one.folder}
        new = {f.id: Lookout(f, self.home, listener) for f in folders.values() if f.id not in kept}
        self.lookouts = kept | new
        for name in old.keys() - kept.keys():
            old[name].stop()
            for other in kept.values():
                if other.folder.overlaps(old[name].folder.path):
                    other.look_soon()
        for lookout in new.values():
            lookout.start()
        self._report()

    def _changed(self, tree: Tree, paths: Collection[str] | None) -> None:
        if not self._stopping and self._watched.folders.get(tree.folder.id) == tree.folder:
            self.reconsider(tree.folder, paths)
            present = [one.folder for one in self.lookouts.values() if one.tree.present]
            self.staleness.review(tree.folder, present)

    def _expect(self, baseline: Baseline) -> None:
        for lookout in self.lookouts.values():
            for path in baseline.digests:
                lookout.expect(path)

    def _report(self) -> None:
        for state, message in _TROUBLES.items():
            troubled = [one for one in self.lookouts.values() if one.state is state]
            said = dict.fromkeys(message.format(one.folder.path, one.cause) for one in troubled)
            if said:
                self._health.warn(f"folder_{state}", " ".join(said))
            else:
                self._health.clear(f"folder_{state}")
