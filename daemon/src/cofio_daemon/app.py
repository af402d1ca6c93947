"""Builds the parts, wires them together and serves. Nothing else knows them all."""

import asyncio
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
        core = _Core(running, home, settings, health, store, loader, clock)
        features = _Features(running, core)
        admin = _admin_service(core, features, listeners, tokens, stop)
        await listeners.open(address, settings.tcp, key_pair, *_services(core, features), admin)
        log.info(
            "Serving %s at %s", home, " and ".join(filter(None, (address, listeners.tcp_address)))
        )
        await asyncio.to_thread(core.reembedder.adopt_when_ready)
        await stop.asked.wait()
        core.feed.close()
        features.keeper.stop()
        draining = asyncio.create_task(listeners.close(_GRACE_SECONDS))
        await asyncio.wait([draining], timeout=_EMBEDDING_GRACE_SECONDS)
        await asyncio.to_thread(core.embedder.stop)
        await draining
    if store.place.lost is not None:
        raise CannotStart(f"stopped, since {store.place.lost}")
    log.info("Stopped")
    return stop.restart


class _Core:
    """What reads and writes the store. Each part stops with `running`, the last one first."""

    def __init__(
        self,
        running: ExitStack,
        home: Path,
        settings: Settings,
        health: Health,
        store: Store,
        loader: EncoderLoader,
        clock: Clock,
    ) -> None:
        self.home, self.settings, self.health, self.clock = home, settings, health, clock
        self.embedder = embedder = Embedder(loader, store, health)
        running.callback(embedder.stop)
        running.callback(finish_work)
        self.indexes = indexes = Indexes(store, embedder, settings.ram_budget_mb * MIB)
        self.reembedder = Reembedder(home, store, indexes, embedder, health)
        self.reembedder.start(settings.encoder)
        running.callback(self.reembedder.stop)
        self.presenter, self.caches = Presenter(store), Caches()
        #: Filled once the parts are there that need the writer themselves.
        self.consequences: list[Consequence] = []
        self.writer = Writer(store, indexes, embedder, self.presenter, clock, self.consequences)
        self.reader, self.feed = Reader(indexes, self.presenter, clock), Feed(self.writer)
        self.searcher = Searcher(self.reader, embedder, store, self.caches)
        self.recaller = Recaller(self.searcher, store)
        self.associator = Associator(self.reader, self.writer)
        self.writer.on_forgotten = self.caches.drop
        embedder.on_embedded = self.associator.consider
        embedder.on_progress = self.feed.announce


class _Features:
    """What is built on the core: conversations, learning, folders, imports and upkeep."""

    def __init__(self, running: ExitStack, core: _Core) -> None:
        reader, writer, embedder, health = core.reader, core.writer, core.embedder, core.health
        self.assistant = assistant = Assistant(core.settings.language_model, health)
        self.summarizer = summarizer = Summarizer(reader, writer, assistant, health)
        self.conversations = Conversations(reader, writer, summarizer)
        self.learner = Learner(reader, writer, self.conversations, assistant)
        readers = Readers(core.settings.encodings)
        self.keeper = keeper = Keeper(core.home, writer, reader, embedder, readers, health)
        self.ingester = Ingester(writer, readers, embedder.loader)
        self.importer = Importer(reader, writer, summarizer, self.learner, core.settings.encodings)
        self.housekeeper = Housekeeper(reader, writer, assistant)
        # Links go last, since the others find their way along those of an erased memory.
        retold, upkept = (summarizer, handoffs), (synthesis, returning)
        parts = derived, *retold, *upkept, conflicts, pulling, keeper.staleness, linking
        core.consequences.extend(part.follow_changes for part in parts)
        keeper.start()
        running.callback(keeper.join)
        running.callback(readers.stop)
        running.callback(keeper.stop)
        scheduler = Scheduler(
            self.housekeeper, writer, core.indexes, core.searcher, embedder, health
        )
        scheduler.start()
        running.callback(scheduler.stop)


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


def _services(core: _Core, features: _Features) -> tuple[object, ...]:
    writer, reader, searcher, recaller = core.writer, core.reader, core.searcher, core.recaller
    saving = features.conversations, features.learner, features.ingester, features.importer
    return (
        MemoryService(writer, reader, searcher, *saving, core.feed),
        RecallService(searcher, recaller, writer, core.feed),
        KvService(Prefixes(reader), recaller, core.caches, core.clock),
        ParametricService(writer, reader, features.assistant),
        GraphService(writer, reader, core.associator),
        SourceService(Sources(writer, reader, features.keeper)),
    )


def _admin_service(
    core: _Core, features: _Features, listeners: Listeners, tokens: Tokens, stop: _Stop
) -> AdminService:
    return AdminService(
        housekeeper=features.housekeeper,
        writer=core.writer,
        searcher=core.searcher,
        embedder=core.embedder,
        home=core.home,
        reembedder=core.reembedder,
        listeners=listeners,
        tokens=tokens,
        started_at=core.clock(),
        settings=core.settings,
        health=core.health,
        presenter=core.presenter,
        pending_jobs=lambda: features.assistant.pending + features.summarizer.background.pending,
        pending_files=lambda: features.keeper.indexer.pending,
        stop=stop.ask,
    )


def _close(store: Store) -> None:
    try:
        store.close()
    except Refusal as refusal:
        log.warning("The last writes stay in the journal until the next start: %s", refusal)
