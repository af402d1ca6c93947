"""What every adapter needs: its library, and a blocking client."""

from collections.abc import Iterator
from contextlib import contextmanager

from cofio._client import Client
from cofio.errors import InvalidInput


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Goes around the imports of an adapter's library."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = (
            f"{error}; this adapter needs the extra '{extra}': "
            f"install cofio[{extra}], or cofio-sdk[{extra}] if you have the SDK alone"
        )
        raise ModuleNotFoundError(message, name=error.name) from error


def blocking(memory: Client) -> Client:
    """Async calls run in a thread, because an asyncio client is bound to one event loop."""
    if not isinstance(memory, Client):
        message = "memory: must be a client from cofio.connect(), which serves async calls too"
        raise InvalidInput(message, "INVALID_FIELD", "memory")
    return memory
