"""Times calls."""

from statistics import quantiles
from time import perf_counter
from typing import NamedTuple

#: The first calls fill caches, and are not counted.
WARM_UP = 20


class Latency(NamedTuple):
    """In milliseconds."""

    p50: float
    p95: float


def by_turns(**calls):
    """Each is a function and its inputs. They take turns, so a slow minute slows all alike."""
    samples = {name: [] for name in calls}
    for inputs in zip(*(inputs for _, inputs in calls.values()), strict=True):
        for (name, (call, _)), given in zip(calls.items(), inputs, strict=True):
            start = perf_counter()
            call(given)
            samples[name].append(1000 * (perf_counter() - start))
    cuts = {name: quantiles(times[WARM_UP:], n=20) for name, times in samples.items()}
    return {name: Latency(cut[9], cut[18]) for name, cut in cuts.items()}


def latency(call, inputs):
    return by_turns(only=(call, inputs))["only"]
