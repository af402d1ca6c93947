"""`cofio serve`, working out every cosine in full, as it does for a small store."""

import math

from cofio_daemon.recall import weights
from tests import serve

if __name__ == "__main__":
    weights.EXACT_UP_TO = math.inf
    serve.main()
