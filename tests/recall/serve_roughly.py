"""`cofio serve`, picking rows by their signs in any store, as it does in a large one."""

from cofio_daemon.recall import weights
from tests import serve

if __name__ == "__main__":
    weights.EXACT_UP_TO, weights.RESCORED = 0, 20
    serve.main()
