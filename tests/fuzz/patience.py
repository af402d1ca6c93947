"""Stops a parser that runs away, also within a regular expression."""

import signal
from contextlib import contextmanager


class TooSlow(Exception):
    pass


def _give_up(number, frame):
    raise TooSlow


@contextmanager
def patience(seconds):
    """Of CPU time. The wall clock's alarm is libFuzzer's."""
    signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
