"""How long each RPC's last calls took. It is used on the event loop only."""

from collections import Counter, defaultdict, deque
from math import ceil
from typing import NamedTuple

_RECENT = 256


class Latency(NamedTuple):
    rpc: str
    calls: int
    p50_ms: float
    p95_ms: float


class Latencies:
    def __init__(self) -> None:
        self._calls = Counter[str]()
        self._recent = defaultdict[str, deque[float]](lambda: deque(maxlen=_RECENT))

    def note(self, rpc: str, seconds: float) -> None:
        self._calls[rpc] += 1
        self._recent[rpc].append(seconds)

    def summary(self) -> list[Latency]:
        """The most called first."""
        return [
            Latency(rpc, calls, _percentile(times, 0.5), _percentile(times, 0.95))
            for rpc, calls in self._calls.most_common()
            for times in [sorted(self._recent[rpc])]
        ]


def _percentile(seconds: list[float], share: float) -> float:
    return round(1000 * seconds[ceil(share * len(seconds)) - 1], 2)
