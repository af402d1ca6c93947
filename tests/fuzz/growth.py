"""Looks for inputs on which a parser takes more than linear time, which fuzzers seldom find.

A fragment is repeated within an example, to a size and to four times that size. The slowest
shapes and those that grow fastest are then followed up towards the parser's limit.
"""

import gc
import re
import sys
from contextlib import suppress
from random import Random
from resource import RUSAGE_SELF, getrusage
from time import monotonic
from typing import NamedTuple

from cofio_daemon.domain.errors import Refusal
from cofio_daemon.domain.limits import KIB
from tests.fuzz import seeds
from tests.fuzz.parsers import TARGETS, chosen
from tests.fuzz.patience import TooSlow, patience

#: Four times the input takes 4 times as long if time is linear, and 16 times if it is quadratic.
MOST_GROWTH = 8
_FIRST_SIZE, _FOLLOWED = 32 * KIB, 4
# In seconds: what is too short to judge by, what is not made larger, and what is stopped.
_NOISE, _LONG, _ENDLESS = 0.02, 0.5, 15
_COUNTER = "\uf8ff"


class Shape(NamedTuple):
    """Fixed parts, and between them the fragments that are repeated."""

    before: str
    fragment: str
    between: str
    closing: str
    after: str

    def text(self, size):
        fixed = len((self.before + self.between + self.after).encode())
        times = max(size - fixed, 0) // len((self.fragment + self.closing).encode())
        run = self.fragment * times
        if _COUNTER in self.fragment:
            run = "".join(self.fragment.replace(_COUNTER, _word(n)) for n in range(times))
        return self.before + run + self.between + self.closing * times + self.after

    def __str__(self):
        parts = (self.before[-30:], self.fragment[:60], self.between, self.closing, self.after[:20])
        return "{!a} + {!a} * n + {!a} + {!a} * n + {!a}".format(*parts)


class Growth(NamedTuple):
    #: From a quarter of the size.
    factor: float
    seconds: float
    size: int
    shape: Shape

    def __str__(self):
        return f"{self.seconds:.3f} s at {self.size:,} bytes, x{self.factor:.1f}: {self.shape}"


def main():
    seconds, names = chosen(__doc__, seconds=20)
    failed = False
    for name in names:
        for label, parser in TARGETS[name].parsers.items():
            tried, followed = measure(name, TARGETS[name], parser, seconds)
            slowest = max(followed, key=lambda growth: growth.seconds / growth.size)
            steep = list(filter(is_steep, followed))
            print(
                f"{label}: {tried} shapes; slowest {slowest}", *steep, sep="\n  steep: ", flush=True
            )
            failed |= bool(steep)
    return failed


def measure(name, target, parser, seconds):
    """Returns how many shapes were tried, and the growth of those that were followed up."""
    random, words = Random(), seeds.vocabulary(target.sources)
    examples = seeds.examples(name, target)
    pools = examples, seeds.corpus(name) or examples
    first, tried, deadline = min(_FIRST_SIZE, parser.limit), [], monotonic() + seconds
    while monotonic() < deadline:
        shape = _shape(random, random.choice(random.choice(pools)), words)
        tried.append(_growth(parser, shape, first))
    slowest = sorted(tried, key=lambda growth: growth.seconds)[-_FOLLOWED:]
    # By the time beyond the linear, since the factor of a few microseconds is noise.
    steepest = sorted(tried, key=lambda g: g.seconds * (1 - 6 / g.factor))[-_FOLLOWED:]
    return len(tried), [_follow(parser, growth) for growth in {*slowest, *steepest}]


def is_steep(growth):
    return growth.factor > MOST_GROWTH and growth.seconds > _NOISE


def _follow(parser, growth):
    while growth.seconds < _LONG and growth.size < parser.limit:
        growth = _growth(parser, growth.shape, min(4 * growth.size, parser.limit))
    if is_steep(growth) and growth.seconds < _ENDLESS:
        return min(growth, *(_growth(parser, growth.shape, growth.size) for _ in range(2)))
    return growth


def _growth(parser, shape, size):
    small, large = (_seconds(parser, shape.text(n)) for n in (size // 4, size))
    return Growth(large / small if large < _ENDLESS else float("inf"), large, size, shape)


def _seconds(parser, text):
    # A full collection costs what the whole process holds, whenever it happens to fall.
    gc.disable()
    start = _user_time()
    try:
        with patience(_ENDLESS), suppress(Refusal):
            parser.read(text)
        return max(_user_time() - start, 1e-6)
    except TooSlow:
        return _ENDLESS
    finally:
        gc.enable()


def _user_time():
    """Without the kernel's, since what a fresh page costs a virtual machine varies tenfold."""
    return getrusage(RUSAGE_SELF).ru_utime


def _shape(random, example, words):
    pieces = re.findall(r"\w+|.", example, re.DOTALL)
    if random.random() < 0.2:
        pieces = example.splitlines(keepends=True)
    at = random.choice((0, len(pieces), *(random.randint(0, len(pieces)) for _ in range(6))))

    def fragment():
        own = "".join(pieces[at : at + random.randint(1, 12)]) or " "
        marks = "".join(random.choices(seeds.MARKS, k=random.randint(1, 3)))
        word, space = random.choice(words), random.choice(" \n\t")
        numbered = re.sub(r"(?<=[a-z])\b", _COUNTER, own, count=1)
        return random.choice(
            (own, own, numbered, marks, marks[0], space, word + space, word + marks, own[0])
        )

    between, closing = (fragment(), fragment()) if random.random() < 0.25 else ("", "")
    after = random.choice(("".join(pieces[at:]), "".join(pieces[at:]), "", "\0"))
    return Shape("".join(pieces[:at]), fragment(), between, closing.replace(_COUNTER, ""), after)


def _word(number):
    """Three letters, as many bytes as the mark that they stand for."""
    return "".join(chr(ord("a") + number // 26**place % 26) for place in range(3))


if __name__ == "__main__":
    sys.exit(main())
