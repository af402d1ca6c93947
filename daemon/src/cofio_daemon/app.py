"""Builds the parts, wires them together and serves. Nothing else knows them all."""

import asyncio
import gc
import logging
import signal
from contextlib import ExitStack
from pathlib import Path

from cofio._home import address_of
from cofio_daemon.access.certificate import load_key_pair
from cofio_daemon.access.tokens import Tokens
from cofio_daemon.documents.readers import Readers
from cofio_daemon.domain.clock import Clock
from cofio_daemon.domain.errors import CannotStart, Refusal
from cofio_daemon.domain.health import Health
from cofio_daemon.domain.limits import MIB
from cofio_daemon.encoder.loader import EncoderLoader
from cofio_daemon.graph import pulling
from cofio_daemon.graph.associating import Associator
from cofio_daemon.index.embedder import Embedder
from cofio_daemon.index.indexes import Indexes
from cofio_daemon.index.presenter import Presenter
from cofio_daemon.index.reader import Reader
from cofio_daemon.index.reembedding import Reembedder
from cofio_daemon.kinds import handoffs
from cofio_daemon.kinds.assistant import Assistant
from cofio_daemon.kinds.conversations import Conversations
from cofio_daemon.kinds.semantic import Ingester
from cofio_daemon.kinds.summaries import Summarizer
from cofio_daemon.kv.prefixes import Prefixes
from cofio_daemon.learn.learner import Learner
from cofio_daemon.recall.caches import Caches
from cofio_daemon.recall.feed import Feed
from cofio_daemon.recall.recalling import Recaller
from cofio_daemon.recall.searching import Searcher
from cofio_daemon.rpc.admin_service import AdminService
from cofio_daemon.rpc.graph_service import GraphService
from cofio_daemon.rpc.kv_service import KvService
from cofio_daemon.rpc.listeners import Listeners
from cofio_daemon.rpc.memory_service import MemoryService
from cofio_daemon.rpc.parametric_service import ParametricService
from cofio_daemon.rpc.queues import finish_work
from cofio_daemon.rpc.recall_service import RecallService
from cofio_daemon.rpc.source_service import SourceService
from cofio_daemon.settings import Settings
from cofio_daemon.sources.keeper import Keeper
from cofio_daemon.sources.watching import Sources
from cofio_daemon.store.restoring import swap_in
from cofio_daemon.store.store import Store
from cofio_daemon.transfer.importing import Importer
from cofio_daemon.upkeep import returning, synthesis
from cofio_daemon.upkeep.housekeeper import Housekeeper
from cofio_daemon.upkeep.scheduler import Scheduler
from cofio_daemon.write import conflicts, derived, linking
from cofio_daemon.write.transaction import Consequence
from cofio_daemon.write.writer import Writer

log = logging.getLogger(__name__)

# At a stop, batches get the first of these to be embedded, and all calls the second to end.
_EMBEDDING_GRACE_SECONDS, _GRACE_SECONDS = 3, 5


async def serve(
    home: Path,
    socket: Path,
    settings: Settings,
    health: Health,
    loader: EncoderLoader,
    clock: Clock,
) -> bool:
    """Serves until a signal or a client asks it to stop. Returns whether to start again."""
    stop, address = _Stop(), address_of(socket)
    tokens = Tokens(home, clock)
    key_pair = load_key_pair(home, settings.tcp, health) if settings.tcp else None
    listeners = Listeners(tokens)
    with ExitStack() as running:
        swap_in(home, clock(), health)
        store = Store(home, settings, clock, health)
        store.place.on_lost = stop.ask
        running.callback(_close, store)
        embedder = Embedder(loader, store, health)
        running.callback(embedder.stop)
        running.callback(finish_work)
        indexes = Indexes(store, embedder, settings.ram_budget_mb * MIB)
        reembedder = Reembedder(home, store, indexes, embedder, health)
        reembedder.start(settings.encoder)
        running.callback(reembedder.stop)
        presenter = Presenter(store)
        consequences: list[Consequence] = []
        writer = Writer(store, indexes, embedder, presenter, clock, consequences)
        reader, feed = Reader(indexes, presenter, clock), Feed(writer)
        caches = Caches()
        writer.on_forgotten = caches.drop
        searcher, associator = Searcher(reader, embedder, store, caches), Associator(reader, writer)
        recaller = Recaller(searcher, store)
        embedder.on_embedded = associator.consider
        embedder.on_progress = feed.announce
        assistant = Assistant(settings.language_model, health)
        summarizer = Summarizer(reader, writer, assistant, health)
        conversations = Conversations(reader, writer, summarizer)
        learner = Learner(reader, writer, conversations, assistant)
        readers = Readers(settings.encodings)
        keeper = Keeper(home, writer, reader, embedder, readers, health)
        importer = Importer(reader, writer, summarizer, learner, settings.encodings)
        # Links go last, since the others find their way along those of an erased memory.
        retold, upkept = (summarizer, handoffs), (synthesis, returning)
        parts = derived, *retold, *upkept, conflicts, pulling, keeper.staleness, linking
        consequences += [part.follow_changes for part in parts]
        # What the imports made is there for good, and the collector need not walk it again.
        gc.freeze()
        keeper.start()
        running.callback(keeper.join)
        running.callback(readers.stop)
        running.callback(keeper.stop)
        housekeeper = Housekeeper(reader, writer, assistant)
        scheduler = Scheduler(housekeeper, writer, indexes, searcher, embedder, health)
        scheduler.start()
        running.callback(scheduler.stop)
        ingester = Ingester(writer, readers, loader)
        await listeners.open(
            address,
            settings.tcp,
            key_pair,
            MemoryService(
                writer, reader, searcher, conversations, learner, ingester, importer, feed
            ),
            RecallService(searcher, recaller, writer, feed),
            KvService(Prefixes(reader), recaller, caches, clock),
            ParametricService(writer, reader, assistant),
            GraphService(writer, reader, associator),
            SourceService(Sources(writer, reader, keeper)),
            AdminService(
                housekeeper,
                writer,
                searcher,
                embedder,
                home,
                reembedder,
                listeners,
                tokens,
                clock(),
                settings,
                health,
                presenter,
                lambda: assistant.pending + summarizer.background.pending,
                lambda: keeper.indexer.pending,
                stop.ask,
            ),
        )
        log.info(
            "Serving %s at %s", home, " and ".join(filter(None, (address, listeners.tcp_address)))
        )
        await asyncio.to_thread(reembedder.adopt_when_ready)
        await stop.asked.wait()
        feed.close()
        keeper.stop()
        draining = asyncio.create_task(listeners.close(_GRACE_SECONDS))
        await asyncio.wait([draining], timeout=_EMBEDDING_GRACE_SECONDS)
        await asyncio.to_thread(embedder.stop)
        await draining
    if store.place.lost is not None:
        raise CannotStart(f"stopped, since {store.place.lost}")
    log.info("Stopped")
    return stop.restart


class _Stop:
    """Made on the event loop, and asked for from any thread."""

    def __init__(self) -> None:
        self.asked = asyncio.Event()
        self.restart = True
        self._loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, self.ask)

    def ask(self, restart: bool = False) -> None:
        # Whoever wants it stopped for good has the last word.
        self.restart &= restart
        self._loop.call_soon_threadsafe(self.asked.set)


def _close(store: Store) -> None:
    try:
        store.close()
    except Refusal as refusal:
        log.warning("The last writes stay in the journal until the next start: %s", refusal)
