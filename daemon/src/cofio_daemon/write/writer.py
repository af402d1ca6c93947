"""The last steps of every write: decide under the lock, commit, and show it in the indexes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future

from cofio_daemon.domain import limits
from cofio_daemon.domain.caller import Caller
from cofio_daemon.domain.clock import Clock
from cofio_daemon.domain.errors import Reason, Refusal
from cofio_daemon.domain.events import EventType
from cofio_daemon.domain.memory import Memory
from cofio_daemon.encoder.loader import FIRST_START_SECONDS
from cofio_daemon.index.embedder import Embedder, Lane
from cofio_daemon.index.indexes import Indexes
from cofio_daemon.index.presenter import Presenter
from cofio_daemon.index.switches import Switches
from cofio_daemon.index.watched import Watched
from cofio_daemon.store.store import Store
from cofio_daemon.store.tables import HISTORY, MEMORIES
from cofio_daemon.write import retries, showing
from cofio_daemon.write.check import check_identifier
from cofio_daemon.write.outcome import Result, Saved
from cofio_daemon.write.permission import check_permitted
from cofio_daemon.write.retries import Request
from cofio_daemon.write.transaction import Consequence, Transaction

Decide = Callable[[Transaction], Result]

#: They wait for the encoder also when their callers have hung up, and so left every other queue.
MOST_WAITING_BATCHES = 1024


class Writer:
    def __init__(
        self,
        store: Store,
        indexes: Indexes,
        embedder: Embedder,
        presenter: Presenter,
        clock: Clock,
        consequences: Sequence[Consequence],
    ) -> None:
        self.clock = clock
        self.store = store
        self.watched = Watched(store)
        self.switches = Switches(store)
        #: The last revision that reads show. Events up to it may be streamed.
        self.revision = store.journal.revision
        self.on_announce: Callable[[], None] = lambda: None
        #: Called with the owners of erased memories, once no read shows those.
        self.on_forgotten: Callable[[set[str]], None] = lambda owners: None
        #: How often each user has asked for an erasure. Work begun before one must not undo it.
        self.erasures = Counter[str]()
        #: How often each user has erased everything, in one project or (None) in all.
        self.wipes = Counter[tuple[str, str | None]]()
        self._indexes = indexes
        self._embedder = embedder
        self._presenter = presenter
        self._consequences = consequences
        self._batches: set[Future[None]] = set()

    def write(
        self,
        request: Request,
        decide: Decide,
        *,
        owners: Sequence[str] = (),
        lane: Lane = Lane.SAVE,
    ) -> Result:
        """Commits all that `decide` does, or nothing if it raises. A retry skips it."""
        limits.check_count("request_id", request.request_id, limits.NAME_CHARS, "shorten it")
        for owner in owners:
            request.caller.token.check_writes(owner)
        if request.caller.project is not None:
            check_identifier("project", request.caller.project)
        if lane is Lane.SAVE:
            self._embedder.wait_for_room()
            return self._write(request, decide, owners, lane)
        if len(self._batches) >= MOST_WAITING_BATCHES:
            message = f"{MOST_WAITING_BATCHES:,} batches wait for the encoder, which is the limit"
            raise Refusal(Reason.QUEUE_FULL, f"{message}; try again later")
        self._embedder.loader.wait(FIRST_START_SECONDS)
        result = self._write(request, decide, owners, lane)
        for work in result.embedded:
            self._batches.add(work)
            work.add_done_callback(self._batches.discard)
        return result

    def write_for(self, owner: str, decide: Decide, lane: Lane = Lane.SAVE) -> Result:
        """The daemon's own write. It never waits for the encoder, whose thread may be calling."""
        return self._write(Request(Caller.on_behalf_of(owner)), decide, (), lane)

    def preview(self, caller: Caller, decide: Decide) -> Result:
        """What `write` would return. Nothing is stored."""
        with self._indexes.open(caller.owners) as indexes, self.store.writing:
            tx = Transaction(caller, indexes, self.watched, self.clock(), self._consequences)
            return self._shown(tx, _decided(tx, decide))

    def _write(self, request: Request, decide: Decide, owners: Iterable[str], lane: Lane) -> Result:
        caller = request.caller
        with self._indexes.open(list(dict.fromkeys([*caller.owners, *owners]))) as indexes:
            with self.store.writing:
                tx = Transaction(caller, indexes, self.watched, self.clock(), self._consequences)
                result = retries.answer_again(self.store.journal, request, tx)
                if result is None:
                    result = _decided(tx, decide)
                    self._commit(request, tx, result)
            # A duplicate changes nothing, but its twin may still wait for the encoder.
            touched = [saved.memory for saved in result.saved]
            touched += [*tx.change.rows(MEMORIES).values(), *tx.change.rows(HISTORY).values()]
            for index in indexes:
                if ours := [memory for memory in touched if memory.owner == index.owner]:
                    result.embedded.append(self._embedder.request(index, ours, lane))
            return self._shown(tx, result)

    def _commit(self, request: Request, tx: Transaction, result: Result) -> None:
        change, answered = tx.change, retries.answered(request, result)
        owners = {row.owner for rows in change.puts.values() for row in rows.values()}
        changed = [i for i in tx.indexes.values() if change.erased or i.owner in owners]
        with self.store.overruling_notes(change):
            if change or answered:
                self.store.commit(change, tx.events, answered)
            showing.apply(change, changed)
        self.watched.apply(change)
        self.switches.apply(change)
        if forgetful := {event.owner for event in tx.events if event.type is EventType.FORGOTTEN}:
            self.on_forgotten(forgetful)
        self.revision = self.store.journal.revision
        self.on_announce()

    def _shown(self, tx: Transaction, result: Result) -> Result:
        def show(memory: Memory) -> Memory:
            return self._presenter.show(tx.indexes[memory.owner], tx.latest(memory), tx.now)

        result.saved = [
            Saved(show(memory), outcome, redactions, *(tuple(map(show, of)) for of in others))
            for memory, outcome, redactions, *others in result.saved
        ]
        return result


def _decided(tx: Transaction, decide: Decide) -> Result:
    result = decide(tx)
    tx.settle()
    check_permitted(tx)
    return result
