"""Find the calendar periods that an English text names.

Every memory passes through here when the index loads. So a set test rejects most texts, and in the
rest a rule is tried only near a time word, at a word that can open it. Every repeat in a pattern is
bounded, which keeps the time linear.
"""

import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from cofio_daemon.text import date_resolvers as resolve
from cofio_daemon.text import date_words
from cofio_daemon.text.date_resolvers import Phrase
from cofio_daemon.text.days import When, join, never, settle

_Resolver = TypeVar("_Resolver")


@dataclass(frozen=True, slots=True)
class Period:
    """The days from `first` to `last` inclusive, named by `text[start:end]`.

    `any_year` says that a month, day or season was named with no year. The days are then the latest
    such period that starts on or before the day on which the text was said.
    """

    first: date
    last: date
    start: int
    end: int
    any_year: bool


# In a pattern, a space is white space and <slot> is a group of that name, filled from _WORD_SLOTS
# or _NUMBER_SLOTS. A pattern starts with a slot, a word or a group of words. The first match that
# resolves wins, so longer forms come first.
_YEAR = "(?:(?:,? of|,)? ?<year>)?"
_DAY_RANGE = "(?: ?[–-] ?| (?:to|through|until) (?:the )?)<day2>"
_RULES: Sequence[tuple[str, Callable[[Phrase], When | None]]] = (
    (r"<yyyy>(?P<sep>[-/.])<mm>(?P=sep)<dd>(?:t\d\d:?\d\d[\d:.]{0,13}z?)?", resolve.numeric),
    (r"<yyyy>[-/](?=\d\d)<mm>(?![-/]\w)", resolve.numeric),
    (r"<yyyy>[\s-]?<q>", resolve.quarter),
    (r"<yyyy>(?![-/](?!(?:19|20)\d\d\b)\w)", resolve.whole_year),
    (r"<n>(?P<sep>[-/.])(?P<other>\d\d?)(?P=sep)<yyyy>", resolve.either_order),
    (r"<day>-<month>-<year>", resolve.day_of_month),
    (rf"<day>(?:{_DAY_RANGE})?(?P<of> of)? <month>(?:\.(?= \d))?{_YEAR}", resolve.day_of_month),
    (rf"<day> and (?:the )?<day2>(?P<of> of)? <month>{_YEAR}", resolve.between_days),
    (rf"<month>\.? (?:the )?<day> and (?:the )?<day2>(?! <month2>){_YEAR}", resolve.between_days),
    (
        rf"<month>\.? (?:the )?<day>(?:{_DAY_RANGE}(?! (?:of )?<month2>\b))?(?!:\d){_YEAR}",
        resolve.day_of_month,
    ),
    (rf"<month>(?:\.(?= \d))?{_YEAR}", resolve.whole_month),
    (rf"<season>{_YEAR}", resolve.season),
    (rf"<q>{_YEAR}", resolve.quarter),
    (rf"<ordinal> quarter{_YEAR}", resolve.quarter),
    (r"<weekday>(?:,? (?:of )?(?P<week>last|this|next) week)?", resolve.weekday),
    (r"(?:today|tonight)", resolve.days_away(0)),
    (r"this (?:morning|afternoon|evening)", resolve.days_away(0)),
    (r"yesterday", resolve.days_away(-1)),
    (r"last (?:night|evening)", resolve.last_night),
    (r"tomorrow", resolve.days_away(1)),
    (r"(?:over|during) the weekend(?! (?:of|before|after)\b)", resolve.latest_weekend),
    (r"<step> (?:<step2> )?<weekday>", resolve.weekday),
    (r"<step> (?:<step2> )?(?:<month>|<season>)(?!,? (?:of )?\d)", resolve.stepped_name),
    (r"<step> (?:<count> )?<unit>(?P<plural>s)?", resolve.rolling),
    (r"<step> (?:<step2> )?<span>", resolve.stepped_unit),
    (r"<span> (?P<twice>before last)", resolve.stepped_unit),
    (r"<count> <unit>s?(?P<half> and a half)? (?:ago|back(?! (?:to|in|and)\b))", resolve.ago),
    (r"<count> weekends? ago", resolve.weekends_ago),
    (r"<count> (?:(?P<hours>hour|hr)|minute|min)s? ago", resolve.hours_ago),
    (r"<count> <unit>s? from (?:now|today)", resolve.ahead),
)

# Words that change the period after them, and whether they make a bare "May" or "2022" a date.
_PREFIXES: Sequence[tuple[str, tuple[Callable[[Phrase, When], When], bool]]] = (
    (r"<part>(?: of (?:the )?|-| (?:in )?)", (resolve.each_year(resolve.part), True)),
    (r"<ordinal> (?P<half>half) of ", (resolve.each_year(resolve.part), True)),
    (r"(?:last|final) (?P<half>half) of ", (resolve.each_year(resolve.part), True)),
    (r"<ordinal> (?:<week>|<weekday>) (?:of|in) ", (resolve.each_year(resolve.nth), True)),
    (r"(?:last|final) (?:<week>|<weekday>) of ", (resolve.each_year(resolve.nth), True)),
    (r"<week> of ", (resolve.each_year(resolve.week_of), False)),
    (r"<count> <unit>s? <side> ", (resolve.each_year(resolve.beside), False)),
    (r"<unit> <side> ", (resolve.each_year(resolve.beside), False)),
    (r"weekend <side> ", (resolve.each_year(resolve.beside), False)),
    (r"<weekday> <side> ", (resolve.each_year(resolve.beside), False)),
    (r"<weekday>\.?,? (?=(?:the )?\d|<month>\.? \d)", (lambda _, when: when, False)),
    (r"<side> ", (resolve.open_ended, False)),
    (r"since ", (resolve.open_ended, False)),
)

# These say when or for how long, but name no days.
_VAGUE = (
    r"(?:recently|lately|ago|nowadays|overnight|noon|midnight)",
    r"(?:christmas|thanksgiving|easter|halloween|childhood)",
    r"growing up",
    r"other (?:day|night|week|morning|evening)",
    r"<count>[\s-](?:more |whole )?(?:<unit>|hour|hr|minute|min|night|semester)s?",
    r"(?:for|in|over|many|some) (?:the )?(?:<unit>s|hours|ages|a while|a long time)",
    r"(?:every|each|that|last|next|previous|following|all) (?:<unit>|<span>|<weekday>|<daypart>)",
    r"(?:in|during|on|at) (?:the )?(?:<daypart>|weekend|<weekday>(?<=day))s?",
    r"(?:while|years|way) back",
    r"back (?:then|in (?:the day|school|college|high school))",
    r"(?:as|was|were) (?:a )?(?:little |young )?(?:kid|child|teen|teenager|younger)s?",
    r"(?:when|since) (?:i|he|she|we|they) (?:was|were) (?:little|young|<n>)",
    r"(?:at|since) (?:the )?age (?:of )?<count>",
    r"<clock>",
    r"<count> o['’]?clock",
    r"the (?:19|20)\d0['’]?s",
)
# Every rule needs one of these, a word of _WORD_SLOTS that names a time, or _TIME_DIGITS.
_PERIOD_WORDS = "today tonight yesterday tomorrow weekend quarter ago q0 0000 0000q0"
_VAGUE_WORDS = (
    "hour hr minute min semester recently lately nowadays overnight noon midnight christmas "
    "thanksgiving easter halloween childhood growing age while long back kid child teen teenager "
    "younger young little clock oclock"
)
_TIME_DIGITS = re.compile(rb"0(?: 00|(?<=was 0)|(?<=were 0)| ?[ap] ?m\b)")

_NUMBER = "|".join(date_words.NUMBERS)
_WORD_SLOTS: dict[str, Iterable[str]] = {
    "month": date_words.MONTHS,
    "month2": date_words.MONTHS,
    "weekday": date_words.WEEKDAYS,
    "season": date_words.SEASONS,
    "ordinal": date_words.ORDINALS,
    "unit": date_words.UNIT_DAYS,
    "step": date_words.STEPS,
    "step2": ("past", "coming"),
    "part": date_words.THIRDS,
    "span": ("weekend", "week", "month", "quarter", "year"),
    "week": ("weekend", "week"),
    "daypart": ("morning", "afternoon", "evening", "night"),
    "side": ("before", "after"),
    "q": ("q1", "q2", "q3", "q4"),
}
_YYYY = r"(?:1[5-9]|2[01])\d\d"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
# Each has its pattern, and the words that can open it, with 0 for any digit.
_NUMBER_SLOTS = {
    "yyyy": (_YYYY, "0000 0000q0"),
    "year": (rf"{_YYYY}|['’]\d\d|(?:last|this|next) year", ""),
    "mm": (r"1[0-2]|0?[1-9]", ""),
    "dd": (r"\d\d?", ""),
    "n": (r"\d\d?", "0 00"),
    "day": (_DAY, "0 00 0st 00st 0nd 00nd 0rd 00rd 0th 00th"),
    "day2": (_DAY, ""),
    "count": (
        r"(?:a )?(?:couple(?: of)?|few)|several|half an?"
        r"|\d{1,4}(?:\.\d|(?:-| or | to )\d{1,3})?"
        rf"|(?:{_NUMBER})(?:(?:-| | or | to )(?:{_NUMBER}))?",
        " ".join([*date_words.NUMBERS, *date_words.ROUGH_COUNTS, "0 00 000 0000"]),
    ),
    "clock": (
        r"\d\d?(?:[:.][0-5]\d)? ?[ap]\.?m|(?:[01]?\d|2[0-3]):[0-5]\d(?<!\s\d:\d\d)",
        "0 00 0am 00am 0pm 00pm",
    ),
}
# "1.5", "2024-03-01.3" and "Marché" go on; "2019-2021" and "March-May" are ranges.
_WORD_END = r"(?![a-z0-9_À-ɏ]|\.\d|,\d{3}\b)"
_INSIDE_WORD = re.compile(
    r"(?<=[À-ɏ_#$£€@=\\])|(?<=[a-z0-9][-/])\d|(?<=[a-z0-9]\.)\d|(?<=\d[,:])\d"
)
_LINK = re.compile(r"\s?[–-]\s?|\s(?:to|through|thru|until|till|(?P<list>and|or))\s|(?P<comma>,\s)")
_SHAPES = bytes(
    ord(c.lower() if c in string.ascii_letters else "0" if c in string.digits else " ")
    for c in map(chr, range(256))
)
# "Since the end of the week before 9 June" is as deep as people go, and a limit keeps time linear.
_MAX_PREFIXES = 3
# How many characters of an expression can come before its first time word.
_LEAD = 40
_LONGEST_WORD = 16


def _shapes(text: str) -> bytes:
    """The text in lower case, with 0 for a digit and a space for the rest: a byte a character."""
    return text.encode("ascii", "replace").translate(_SHAPES)


def _fill(slot: re.Match[str]) -> str:
    name = slot[1]
    body = "|".join(_WORD_SLOTS[name]) if name in _WORD_SLOTS else _NUMBER_SLOTS[name][0]
    return f"(?P<{name}>{body})"


def _openers(pattern: str) -> set[bytes]:
    name = re.findall(r"[a-z0-9|]+", pattern)[0]
    if not pattern.startswith("<"):
        return set(_shapes(name).split())
    words = " ".join(_WORD_SLOTS[name]) if name in _WORD_SLOTS else _NUMBER_SLOTS[name][1]
    return set(_shapes(words).split())


def _by_opener(
    rules: Iterable[tuple[str, _Resolver]], ending: str
) -> dict[bytes, list[tuple[re.Pattern[str], _Resolver]]]:
    table: dict[bytes, list[tuple[re.Pattern[str], _Resolver]]] = {}
    for pattern, resolver in rules:
        source = re.sub(r"(?<!\?P)<(\w+)>", _fill, pattern).replace(" ", r"(?:[\s\xa0]{1,3})")
        compiled = re.compile(source + ending, re.ASCII)
        for word in _openers(pattern):
            table.setdefault(word, []).append((compiled, resolver))
    return table


def _with_plurals(words: Iterable[str]) -> frozenset[bytes]:
    return frozenset((word + plural).encode() for word in words for plural in ("", "s"))


_RULES_AT = _by_opener(_RULES, _WORD_END)
_PREFIXES_AT = _by_opener(_PREFIXES, "")
_VAGUE_AT = _by_opener(((pattern, None) for pattern in _VAGUE), _WORD_END)
_OPENERS = frozenset(_RULES_AT) | frozenset(_PREFIXES_AT)
_VAGUE_OPENERS = frozenset(_VAGUE_AT)
_PERIOD_TRIGGERS = _with_plurals(_PERIOD_WORDS.split()).union(
    *(_with_plurals(_WORD_SLOTS[s]) for s in ("month", "weekday", "season", "unit", "daypart"))
)
_TIME_TRIGGERS = _PERIOD_TRIGGERS | _with_plurals(_VAGUE_WORDS.split())


def _places(shapes: bytes, words: Iterable[bytes]) -> list[int]:
    """Where each use of any of `words` starts."""
    padded = b" %b " % shapes
    places = []
    for word in words:
        at = -1
        while (at := padded.find(b" %b " % word, at + 1)) >= 0:
            places.append(at)
    return places


class _Reader:
    def __init__(self, text: str, shapes: bytes, places: list[int], today: date) -> None:
        self._text = text
        self._shapes = shapes
        self._places = sorted(places)
        self._today = today
        # İ is the one letter whose lower case is longer, which would shift every span after it.
        self._lower = text.replace("İ", "I").lower()

    def periods(self) -> Iterator[Period]:
        done, listed = 0, -1
        for start, _ in self._words(_OPENERS):
            found = self._read(start, cued=start == listed) if start >= done else None
            if found is None:
                continue
            when, done = self._extend(start, *found)
            try:
                first, last = settle(when, self._today)
            except ValueError:
                continue
            yield Period(first, last, start, done, any_year=callable(when))
            # "In March and April" cues both months, but "today and June said" has a person.
            link = _LINK.match(self._lower, done)
            named = (
                self._lower[start:done] in date_words.MONTHS or self._lower[start:done].isdigit()
            )
            listed = link.end() if link and named else -1

    def has_vague_time(self) -> bool:
        return any(
            pattern.match(self._lower, start)
            for start, word in self._words(_VAGUE_OPENERS)
            for pattern, _ in _VAGUE_AT[word]
        )

    def _words(self, wanted: frozenset[bytes]) -> Iterator[tuple[int, bytes]]:
        """The wanted words that lead up to a time word, and their places."""
        start = 0
        for place in self._places:
            start = max(start, self._shapes.rfind(b" ", start, max(0, place - _LEAD)) + 1)
            stretch = self._shapes[start : place + _LONGEST_WORD]
            for word in stretch.split(b" "):
                if start > place:
                    break
                if word in wanted and not _INSIDE_WORD.match(self._lower, start):
                    yield start, word
                start += len(word) + 1

    def _read(self, start: int, *, cued: bool, depth: int = 0) -> tuple[When, int] | None:
        """The expression at `start`, and where it ends."""
        if self._lower.startswith("the ", start):
            start += 4
        word = self._shapes[start : start + _LONGEST_WORD].partition(b" ")[0]
        for pattern, (modify, cues) in _PREFIXES_AT.get(word, ()) if depth < _MAX_PREFIXES else ():
            match = pattern.match(self._lower, start)
            if match and (inner := self._read(match.end(), cued=cues, depth=depth + 1)):
                try:
                    return modify(Phrase(match, self._text, self._today, cued), inner[0]), inner[1]
                except (ValueError, OverflowError):
                    return never, inner[1]
        for pattern, resolver in _RULES_AT.get(word, ()):
            if match := pattern.match(self._lower, start):
                try:
                    when = resolver(Phrase(match, self._text, self._today, cued))
                except (ValueError, OverflowError):
                    # Still consumed, or "31 February 2024" would be read as February 2024.
                    when = never
                if when is not None:
                    return when, match.end()
        return None

    def _extend(self, start: int, when: When, end: int) -> tuple[When, int]:
        """Take in the far end of a range, if the expression starts one."""
        link = _LINK.match(self._lower, end)
        if not link or link["comma"]:
            return when, end
        if link["list"] and not self._lower.endswith(("between ", "between the "), 0, start):
            return when, end
        other = self._read(link.end(), cued=callable(when) or self._lower[start:end].isdigit())
        try:
            if other and (joined := join(when, other[0], self._today)):
                return joined, other[1]
        except (ValueError, OverflowError):
            return when, end
        return when, end


def find_periods(text: str, today: date) -> list[Period]:
    """The periods that `text` names, in order and not overlapping. It was said on `today`."""
    shapes = _shapes(text)
    words = _PERIOD_TRIGGERS.intersection(shapes.split())
    return list(_Reader(text, shapes, _places(shapes, words), today).periods()) if words else []


def mentions_time(text: str) -> bool:
    """Whether `text` says when or for how long something happened, however vaguely."""
    shapes = _shapes(text)
    words = _TIME_TRIGGERS.intersection(shapes.split())
    places = _places(shapes, words) if words else []
    if b"0" in shapes:
        places += [match.start() for match in _TIME_DIGITS.finditer(shapes)]
    if not places:
        return False
    # Any day far from the ends of the calendar would do.
    reader = _Reader(text, shapes, places, date(2024, 7, 1))
    return any(reader.periods()) or reader.has_vague_time()
