"""A daemon whose writes stay in the journal."""

from cofio_daemon.store import store
from tests import serve

if __name__ == "__main__":
    store.FLUSH_SECONDS = store.LAZY_FLUSH_SECONDS = 1e6
    serve.main()
