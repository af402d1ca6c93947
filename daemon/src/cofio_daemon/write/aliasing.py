"""Correcting how a source's name is shown."""

from cofio_daemon.index.presenter import Presenter
from cofio_daemon.store.tables import ALIASES, NO_OWNER, SourceAlias
from cofio_daemon.write.check import check_source_name
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.retries import Request
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer


def alias_source(
    writer: Writer, presenter: Presenter, request: Request, name: str, shown_as: str
) -> None:
    alias = SourceAlias(
        check_source_name("name", name), NO_OWNER, check_source_name("shown_as", shown_as)
    )

    def decide(tx: Transaction) -> Result:
        tx.change.put(ALIASES, alias)
        return Result()

    writer.write(request, decide)
    presenter.reload_aliases()
