"""Embeds several passages at once, each on a core of its own."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cofio_daemon.domain.passage import Passage

Key = TypeVar("Key")
#: Gives a passage its vectors, or waits for that.
Embed = Callable[[], Passage]

# More would only wait for the one thread that links what they embed.
_CORES = min(os.cpu_count() or 1, 4)

_threads = ThreadPoolExecutor(_CORES, "cofio-encoder")


def begun_ahead(work: Iterable[tuple[Key, Embed]]) -> Iterator[tuple[Key, Embed]]:
    """The same, in order. While one is being used, the next few are worked out, and no more."""
    begun = deque[tuple[Key, Embed]]()
    for key, embed in work:
        begun.append((key, _threads.submit(embed).result))
        if len(begun) > _CORES:
            yield begun.popleft()
    yield from begun
