"""`cofio serve`, whose change of encoder comes to a halt after so many texts."""

import os
import threading

from cofio_daemon.index.reembedding import Reembedder
from tests import serve

if __name__ == "__main__":
    allowed = threading.Semaphore(int(os.environ["TEST_TEXTS_BEFORE_HOLD"]))
    embed = Reembedder._embed
    Reembedder._embed = lambda *arguments: allowed.acquire() and embed(*arguments)
    serve.main()
