"""Changes that keep a text's words or its JSON whole, which changes of bytes seldom do."""

import json
import re

from tests.fuzz.seeds import MARKS

_PIECE = re.compile(r"\w+|.", re.DOTALL)
_ODD_VALUES = [
    *(None, True, False, 0, -1, 0.5, 2**31, 2**63, -(2**63), 10**400, 1e308, float("nan")),
    *("", " ", "\0", "\ud83d", "x" * 300, "0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00"),
    *([], {}, [[]], [{}], [None], {"": {}}, {"\ud83d": "\ud83d"}, ["\ud83d"]),
]


def by_words(text, random, words, examples):
    pieces = _PIECE.findall(text)
    start = random.randint(0, len(pieces))
    end = start + random.choice((0, 0, 1, 1, 2, 5))
    other = _PIECE.findall(random.choice(examples))
    at = random.randint(0, len(other))
    word = random.choice(words)
    pieces[start:end] = random.choice(
        [
            [],
            [word],
            [" ", word],
            [word.title(), " "],
            [random.choice(MARKS)],
            other[at : at + random.randint(1, 12)],
            ["\t", *other],
            pieces[start:end] * random.randint(2, 40),
        ]
    )
    return "".join(pieces)


def by_values(text, random, words):
    """One value within a line of JSON becomes another. Raises ValueError if the line is none."""
    lines = text.split("\n")
    at = random.randrange(len(lines))
    top = [json.loads(lines[at])]
    places = list(_places(top))
    (parent, key), (other, other_key) = random.choice(places), random.choice(places)
    if isinstance(parent, dict) and random.random() < 0.3:
        key = random.choice(words)
    moved = json.loads(json.dumps(other[other_key]))
    odd = random.choice(_ODD_VALUES)
    parent[key] = random.choice([odd, odd, moved, random.choice(words)])
    if isinstance(parent, dict) and random.random() < 0.1:
        del parent[key]
    lines[at] = json.dumps(top[0])
    return "\n".join(lines)


def _places(parent):
    for key, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
        yield parent, key
        if isinstance(value, dict | list):
            yield from _places(value)
