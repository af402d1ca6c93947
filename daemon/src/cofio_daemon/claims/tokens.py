"""Cuts a text into tokens, with numbers, dates and wordings in one form each."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from cofio_daemon.claims import wordings
from cofio_daemon.text.date_words import MONTHS, NUMBERS, WEEKDAYS
from cofio_daemon.text.words import terms_of_word


class Kind(Enum):
    WORD = auto()
    VERB = auto()
    NAME = auto()
    #: An address, a path, a ticket, a sign: whatever must match letter for letter.
    CODE = auto()
    NUMBER = auto()
    TIME = auto()


class Token(NamedTuple):
    word: str
    #: What is compared: a word's stem, or a quantity in its dimension's first unit.
    key: str
    kind: Kind = Kind.WORD
    #: What a number measures, or which part of a time this is.
    dimension: str = ""
    amount: float = 0
    #: "The" stood before it, and has no token of its own.
    definite: bool = False


Phrases = dict[str, list[tuple[list[str], list[Token]]]]

_NUMBER = re.compile(r"([$€£]?)(-?(?:[1-9]\d{0,2}(?:,\d{3})+|0|[1-9]\d{0,14})(?:\.\d+)?)([a-z%€]*)")
_VERSION = re.compile(r"v?\d+(?:\.[\dx]+){0,2}|\d+/\d+")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?([ap]m)?")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_HYPHENATED = re.compile(r"(?:[^\W\d_]+|\d+)(?:-[a-z]+)+")
_CONTRACTION = re.compile(r"(.+?)(n't|'s|'m|'re|'ve|'ll|'d)")
_SHORT_FORMS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}
_CLIPPED = {"ca": "can", "wo": "will"}
_ABBREVIATIONS = frozenset(["dr", "mr", "mrs", "ms", "prof", "st", "vs", "no", "approx"])
_STOPS = {",": ",", ":": ":", ";": ".", ".": ".", "!": ".", "。": "."}
_SPELLED = {word: n for word, n in NUMBERS.items() if word not in wordings.ARTICLES} | {"zero": 0}
_SPELLED |= {
    f"{tens}-{ones}": _SPELLED[tens] + _SPELLED[ones]
    for tens, ones in product(_SPELLED, _SPELLED)
    if _SPELLED[tens] >= 20 and 0 < _SPELLED[ones] < 10
}
_UNITS = {
    unit: (dimension, float(size))
    for dimension, groups in wordings.UNITS.items()
    for size, *units in map(str.split, groups)
    for unit in units
}
_PERIODS = {word: period for period, words in wordings.FREQUENCIES.items() for word in words}


def key_of(word: str) -> str:
    return word if "_" in word else next(iter(terms_of_word(word)), word)


def keys_of(words: str) -> frozenset[str]:
    return frozenset(map(key_of, words.split()))


def tokenize(text: str) -> list[Token]:
    """The tokens of a text. Two texts whose tokens have the same words say the same."""
    chunks = text.replace("’", "'").replace("=", " = ").split()
    tokens: list[Token] = []
    last = "."
    for chunk in chunks:
        # A capital proves nothing at the start of a sentence.
        opens = last == "." and chunk.isalpha() and chunk.istitle()
        for token in _tokens_of(chunk.lower() if opens else chunk):
            if token.word != "the":
                tokens.append(Token(*token[:-1], definite=True) if last == "the" else token)
            last = token.word
    if "user" in (words := {token.word for token in tokens}) and words & {"i", "me", "my"}:
        # Beside an "I", the user is someone else.
        tokens = [Token("User", "users") if token.word == "user" else token for token in tokens]
    if any(token.dimension for token in tokens):
        tokens = _joined(tokens)
    return _reworded(tokens, _EQUIVALENTS)


def simplified(tokens: list[Token]) -> list[Token]:
    return _reworded(tokens, _READINGS)


@lru_cache(maxsize=1 << 14)
def _tokens_of(chunk: str) -> tuple[Token, ...]:
    body = chunk.rstrip(",:;.!。\"”')").lstrip("\"“'(")
    if not body:
        return (Token(chunk, chunk, Kind.CODE),)
    stop = next((_STOPS[mark] for mark in reversed(chunk[-2:]) if mark in _STOPS), "")
    if chunk.endswith(tuple(_STOPS)) and not (stop == "." and body.lower() in _ABBREVIATIONS):
        return (*_parts(body), Token(stop, stop))
    return _parts(body)


def _parts(body: str) -> tuple[Token, ...]:
    low = body.lower()
    if body.isalpha() or body == "'s" or low in _SPELLED:
        return (_word(body),)
    if short := _CONTRACTION.fullmatch(low):
        host, ending = short.groups()
        if ending == "'s" and host in ("it", "he", "she", "that", "there"):
            return _word(host), _word("is")
        first = _CLIPPED.get(host, host) if ending == "n't" else body[: len(host)]
        return *_parts(first), _word(_SHORT_FORMS.get(ending, ending))
    if _HYPHENATED.fullmatch(body):
        return tuple(token for part in body.split("-") for token in _parts(part))
    figures = () if body.endswith(("Kb", "Mb", "Gb")) else _figures(low)
    return figures or (Token(body, low, Kind.CODE),)


def _figures(text: str) -> tuple[Token, ...]:
    if date := _ISO_DATE.fullmatch(text):
        return tuple(map(_time, ("year", "month", "day"), map(int, date.groups())))
    if (clock := _CLOCK.fullmatch(text)) and (clock[2] or clock[3]) and int(clock[1]) < 24:
        half = clock[3] or ("am" if text[0] == "0" else None)
        return _clock(int(clock[1]), clock[2] or "00", half)
    if number := _NUMBER.fullmatch(text):
        sign, digits, suffix = number.groups()
        digits = digits.replace(",", "")
        if suffix in ("st", "nd", "rd", "th"):
            return (Token(text, text, Kind.NUMBER, "rank", float(digits)),)
        count = Token(digits, digits, Kind.NUMBER, "count", float(digits))
        return (count, *(_word(part) for part in (suffix, sign) if part))
    return (
        (Token(text, text.lstrip("v"), Kind.NUMBER, "count"),) if _VERSION.fullmatch(text) else ()
    )


def _word(written: str) -> Token:
    word = written.lower()
    if word in _SPELLED:
        return _figures(str(_SPELLED[word]))[0]
    if word in MONTHS and (written == "May" or len(word) > 3):
        return _time("month", MONTHS[word])
    if word.endswith(("day", "days")) and (day := word.removesuffix("s")) in WEEKDAYS:
        return Token(word, day, Kind.TIME, "weekday")
    if word in _PERIODS:
        return Token(word, _PERIODS[word], Kind.TIME, "period")
    if word in ("noon", "midnight"):
        return Token(word, "clock 12:00", Kind.TIME, "clock")
    if written in ("US", "IT", "A", "Kb", "Mb", "Gb"):  # Not the words of the same letters.
        return Token(written, word, Kind.NAME)
    named = written != word and word not in ("i", "user")
    return Token(word, key_of(word), Kind.NAME if named else Kind.WORD)


def _time(part: str, value: object) -> Token:
    return Token(f"{part} {value}", f"{part} {value}", Kind.TIME, part)


def _clock(hour: int, minutes: str, half: str | None) -> tuple[Token, ...]:
    """The half of the day is a token of its own, so "at 6" agrees with "at 6 pm"."""
    half = half or ("pm" if hour > 12 else None)
    dial = _time("clock", f"{hour % 12 or 12}:{minutes}")
    return (dial, _time("half", half)) if half else (dial,)


def _joined(tokens: list[Token]) -> list[Token]:
    """Joins each number to its unit, its month or its half of the day."""
    done: list[Token] = []
    for token in tokens:
        last = done[-1] if done else Token("", "")
        counted = last.dimension == "count" and last.amount != 0
        if token.word in ("am", "pm") and (counted or last.dimension == "clock"):
            dial = _time("clock", f"{last.word}:00") if counted else last
            done[-1:] = [dial, _time("half", token.word)]
        elif counted and token.word in wordings.MULTIPLES:
            amount = last.amount * wordings.MULTIPLES[token.word]
            done[-1:] = _figures(f"{amount:.0f}") or [last, token]
        elif counted and token.word in _UNITS:
            dimension, size = _UNITS[token.word]
            amount = last.amount * size
            word = f"{last.word} {size}{dimension}"
            done[-1] = Token(word, f"{amount:.12g} {dimension}", Kind.NUMBER, dimension, amount)
        elif _is_day(last) and (month := _month(token)):
            done[-1:] = [month, _time("day", int(last.amount))]
        elif _is_day(token) and (month := _month(last)):
            done[-1:] = [month, _time("day", int(token.amount))]
        elif last.dimension == "rank" and token.word == "of":
            continue
        elif token.dimension == "count" and 1900 <= token.amount < 2100 and _precedes_year(last):
            done[-1:] = [last] * (last.word != ",") + [_time("year", token.word)]
        else:
            done.append(token)
    return done


def _month(token: Token) -> Token | None:
    """Beside a day, "may" and "Jan" are months too."""
    if token.word in MONTHS:
        return _time("month", MONTHS[token.word])
    return token if token.dimension == "month" else None


def _is_day(token: Token) -> bool:
    return token.dimension in ("count", "rank") and token.amount in range(1, 32)


def _precedes_year(token: Token) -> bool:
    return token.kind is Kind.TIME or token.word in ("in", "since", "until", ",")


def _phrases(entries: dict[str, list[str]]) -> Phrases:
    """By first word, each wording's other words and what replaces it, the longest first."""
    phrases: Phrases = {}
    for plain, others in entries.items():
        for other in others:
            for ending in ("", "s", "es") if "+" in other else ("",):
                first, *rest = other.replace("+", ending).split()
                tokens = [
                    Token(word[:-1], key_of(word[:-1]), Kind.VERB)
                    if "+" in word
                    else _parts(word)[0]
                    for word in plain.split()
                ]
                phrases.setdefault(first, []).append((rest, tokens))
    for options in phrases.values():
        options.sort(key=lambda option: -len(option[0]))
    return phrases


def _reworded(tokens: list[Token], phrases: Phrases) -> list[Token]:
    words = [token.word for token in tokens]
    done: list[Token] = []
    resume = 0
    for at, token in enumerate(tokens):
        if at < resume:
            continue
        for rest, plain in phrases.get(token.word, ()):
            if words[at + 1 : at + 1 + len(rest)] == rest:
                named = token.kind is Kind.NAME and plain[0].kind is Kind.WORD
                done += [part._replace(kind=Kind.NAME) for part in plain] if named else plain
                if token.definite:
                    done[-len(plain)] = done[-len(plain)]._replace(definite=True)
                resume = at + 1 + len(rest)
                break
        else:
            done.append(token)
    return done


_EQUIVALENTS = _phrases(wordings.EQUIVALENTS)
_READINGS = _phrases(wordings.READINGS)
