"""The days that each expression in the tables of `dates` names.

Seasons are the northern meteorological ones, and a winter belongs to the year of its December. A
resolver returns None when its words turn out not to be a date, and may raise ValueError or
OverflowError when they are one that the calendar does not have.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from cofio_daemon.text.date_words import (
    MONTHS,
    NUMBERS,
    ORDINALS,
    ROUGH_COUNTS,
    SEASONS,
    STEPS,
    THIRDS,
    UNIT_DAYS,
    WEEKDAYS,
)
from cofio_daemon.text.days import Days, When, Yearly, months_from, one_day, settle, week_around

_ALSO_NAMES = {"april", "may", "june", "august", "jan", "jun"}
_ALSO_WORDS = {"may", "march", "mar", "august", "dec", "sep", "oct", "apr"}
_ONLY_MONTHS = {name for name in MONTHS if len(name) > 4} - _ALSO_NAMES - _ALSO_WORDS | {"july"}
_STRONG_CUE = re.compile(r"in|during|since|throughout|early|mid|late|year|circa")
_WEAK_CUE = re.compile(r"before|after|until|till|through|around|between|from|of|for|by")
_DETERMINER = re.compile(r"the|my|your|his|her|its|our|their|a|every|each")
_LABEL = re.compile(r"version|ver|v|build|id|port|rev|revision|sku|serial|ticket|invoice")
# What can follow a date, but seldom a name ("June left"), a modal ("may fail") or a count.
_PHRASE_END = re.compile(
    r"\s{0,3}(?:$|[\n,;:!?)\]\"”*|–—-]|\.(?!\w)|\(|(?:and|or|but|so|to|at|in|on|for|with|from|as"
    r"|by|about|when|while|where|which|that|because|until|through|after|before|during|then|i|we|you"
    r"|he|she|they|it|my|our|the|last|this|too)\b)"
)
_MEASURE = re.compile(
    r"[\s-]?(?:%|(?:ms|s|[kmg]b|px|km|m|kg|g|rpm|feet|people|(?:byte|bit|second|minute|hour|day"
    r"|year|step|word|line|token|row|file|mile|calorie|dollar|character|item|case)s?)\b)"
    r"|\s?(?:to|and|or|-|x)\s?(?!(?:19|20)\d\d\b)\d{3}"
)
_FUTURE = re.compile(r"(?:\b(?:will|going to|gonna|let['’]s|due|see you)|['’]ll)\b[^.!?]*$")
_EVERY = re.compile(r"every|each")
_NOT_ONE_DAY = re.compile(r"every|each|a|one|my|that|following|black|cyber|good|easter|[a-z]+day")
_DAY_CUE = re.compile(r"on|since|until|till|by|from|before|after|between")
_ORDER_CUE = re.compile(r"before|after|until|till|through|around")
_SEASON_CUE = re.compile(
    r"\b(?:in|during|over|since|until|before|after|early|mid|late|of|for)[\s-](?:the\s)?$"
)
_ROLLING_CUE = re.compile(r"\b(?:in|over|during|for|within) the $")
_BEFORE_VERB = re.compile(r"can|could|will|would|should|may|might|to|they|that|only|[a-z]+ly")
# A timetable's headings and "Friday evenings" are every Friday.
_WEEKLY = re.compile(r"\*{0,2}:|\*\*|\s\(|-[a-z]|\s(?:morning|afternoon|evening|night)s\b")
_STOP = re.compile(r"$|[.,!?]|\s(?:morning|afternoon|evening|night)\b")
_OF = re.compile(r"\s(?:of|before)\b")
_POSSESSIVE = re.compile(r"['’]s\b")
_TO_MONTH = re.compile(rf"(?:\s(?:to|through|until)\s|\s?[–-]\s?)(?:{'|'.join(MONTHS)})\b")
_BETWEEN = re.compile(r"between")
_AND_MONTH = re.compile(rf"\sand\s(?:{'|'.join(MONTHS)})\b")
_TO_YEAR = re.compile(r"(?:\s(?:to|and)\s|\s?[–-]\s?)(?:19|20)\d\d\b")
_YEARLY_EVENT = re.compile(r"\s(?:trip|vacation|holiday|season|election|budget|tax|goal|olympic)")
_WORD_BEFORE = re.compile(r"[\s=:#-]{0,3}([a-z]*)")


@dataclass(slots=True)
class Phrase:
    """A match of one rule, with what its resolver needs to judge it."""

    match: re.Match[str]  # in the lower-cased text
    text: str
    today: date
    cued: bool  # the grammar expects a date here, as after "end of"

    def __getitem__(self, slot: str) -> str:
        return (self.match[slot] or "") if slot in self.match.re.groupindex else ""

    def before(self, width: int) -> str:
        return self.match.string[max(0, self.match.start() - width) : self.match.start()]

    def follows(self, words: re.Pattern[str]) -> bool:
        previous = _WORD_BEFORE.match(self.before(16)[::-1])
        return bool(previous and words.fullmatch(previous[1][::-1]))

    def precedes(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self.match.string, self.match.end()))

    def capitalised(self, slot: str) -> bool:
        return self.text[self.match.start(slot) : self.match.end(slot)].istitle()


def _in_year(p: Phrase, yearly: Yearly) -> When:
    year = p["year"] or p["yyyy"]
    if not year:
        return yearly
    if year[0] in "'’":
        # The nearest century, leaning to the past.
        return yearly(p.today.year + 10 - (p.today.year + 10 - int(year[1:])) % 100)
    return yearly(int(year) if year.isdigit() else p.today.year + STEPS[year.split()[0]])


def _count(words: str) -> tuple[float, float]:
    """The least and the most that a count may mean."""
    parts = re.findall(r"[a-z]+|\d+(?:\.\d+)?", words) or ["one"]
    if rough := next((ROUGH_COUNTS[part] for part in parts if part in ROUGH_COUNTS), None):
        return rough
    values = [NUMBERS.get(part) or float(part) for part in parts if part not in ("or", "to")]
    if len(values) == 2 and parts[0] in NUMBERS and values[0] >= 20 > values[1]:
        values = [sum(values)]
    return min(values), max(values)


def _away(p: Phrase, day: date, sign: int) -> Days:
    """The days about a count of units from `day`: people round to the unit that they use."""
    unit = UNIT_DAYS[p["unit"]]
    least, most = (count + 0.5 * bool(p["half"]) for count in _count(p["count"]))
    slack = int(unit / 2 * min(least, 1))
    near, far = (
        day + sign * timedelta(round(n)) for n in (least * unit - slack, most * unit + slack)
    )
    return min(near, far), max(near, far)


def numeric(p: Phrase) -> When | None:
    if p.follows(_LABEL):
        return None
    year, month = int(p["yyyy"]), int(p["mm"])
    return one_day(date(year, month, int(p["dd"]))) if p["dd"] else months_from(year, month)


def either_order(p: Phrase) -> When | None:
    month, day = sorted((int(p["n"]), int(p["other"])))
    if p.follows(_LABEL) or month != day <= 12:
        return None
    return one_day(date(int(p["yyyy"]), month, day))


def day_of_month(p: Phrase) -> When | None:
    name = p["month"]
    if not p["year"] and not p.precedes(_PHRASE_END):
        if name in _ALSO_WORDS and not p.capitalised("month") and not p["of"]:
            return None
        counts = p.match.end("day") == p.match.end() and p["day"].isdigit()
        if counts and name in _ALSO_NAMES and not (p.cued or p.follows(_DAY_CUE)):
            return None
    first, last = (int(day.rstrip("stndrh")) for day in (p["day"], p["day2"] or p["day"]))
    if last < first:
        return None
    return _in_year(p, lambda y: (date(y, MONTHS[name], first), date(y, MONTHS[name], last)))


def between_days(p: Phrase) -> When | None:
    return day_of_month(p) if p.before(12).endswith(("between ", "between the ")) else None


def whole_month(p: Phrase) -> When | None:
    name = p["month"]
    if p["year"]:
        is_month = name not in _ALSO_WORDS or not p.precedes(_MEASURE)
    elif name in _ONLY_MONTHS:
        is_month = not p.follows(_EVERY)
    elif p.precedes(_POSSESSIVE):
        is_month = False
    elif p.cued or p.follows(_STRONG_CUE):
        is_month = name not in _ALSO_WORDS or p.capitalised("month") or p.precedes(_PHRASE_END)
    elif p.precedes(_TO_MONTH) or (p.follows(_BETWEEN) and p.precedes(_AND_MONTH)):
        is_month = True
    elif name in _ALSO_NAMES:
        is_month = p.follows(_ORDER_CUE) and p.precedes(_PHRASE_END)
    else:
        is_month = p.follows(_WEAK_CUE) and (p.capitalised("month") or p.precedes(_PHRASE_END))
    return _in_year(p, lambda year: months_from(year, MONTHS[name])) if is_month else None


def season(p: Phrase) -> When | None:
    if not p["year"] and not (
        (p.cued or p.precedes(_PHRASE_END)) and _SEASON_CUE.search(p.before(24))
    ):
        return None
    return _in_year(p, lambda year: months_from(year, SEASONS[p["season"]], 3))


def quarter(p: Phrase) -> When | None:
    # Alone, Q3 is as often a question's number, and the third quarter part of a game.
    if not (p["year"] or p["yyyy"]) and not (p["q"] and (p.cued or p.follows(_STRONG_CUE))):
        return None
    index = int(p["q"][1]) - 1 if p["q"] else ORDINALS[p["ordinal"]]
    return _in_year(p, lambda year: months_from(year, 3 * index + 1, 3))


def whole_year(p: Phrase) -> When | None:
    year = int(p["yyyy"])
    if p.precedes(_MEASURE):
        return None
    modern = 1900 < year < 2040 and year != 2000
    if p.cued or p.follows(_STRONG_CUE):
        is_year = modern or p.precedes(_PHRASE_END)
    elif p.follows(_ORDER_CUE):
        is_year = p.precedes(_PHRASE_END)
    elif p.follows(_WEAK_CUE):
        is_year = (modern and p.precedes(_PHRASE_END)) or p.precedes(_TO_YEAR)
    else:
        is_year = modern and (p.precedes(_YEARLY_EVENT) or len(p.text) == 4)
    return months_from(year, 1, 12) if is_year else None


def stepped_name(p: Phrase) -> When | None:
    """Last summer is the latest that is over, and next March the first that has not begun."""
    name, step, today = p["month"] or p["season"], STEPS[p["step2"] or p["step"]], p.today
    if p.follows(_DETERMINER) and p["step"] != "past":
        return None
    if name in _ALSO_WORDS and not p.capitalised("month") and not p.precedes(_PHRASE_END):
        return None
    start, length = (MONTHS[name], 1) if p["month"] else (SEASONS[name], 3)
    choices = [months_from(today.year + n, start, length) for n in (-2, -1, 0, 1)]
    if step < 0:
        return max(days for days in choices if days[1] < today)
    if step > 0:
        return min(days for days in choices if days[0] > today)
    return choices[1] if choices[1][1] >= today else choices[2]


def stepped_unit(p: Phrase) -> When | None:
    # "The next week" and "my last year" count from some other time than today.
    if p["step"] in ("last", "next", "previous") and p.follows(_DETERMINER):
        return None
    step, today = -2 if p["twice"] else STEPS[p["step2"] or p["step"]], p.today
    if p["span"] in ("week", "weekend"):
        return week_around(today, step, 5 if p["span"] == "weekend" else 0)
    length = {"month": 1, "quarter": 3, "year": 12}[p["span"]]
    return months_from(today.year, today.month - (today.month - 1) % length + step * length, length)


def weekday(p: Phrase) -> When | None:
    name, index, step = p["weekday"], WEEKDAYS[p["weekday"]], p["step2"] or p["step"]
    if p.follows(_NOT_ONE_DAY) or (step and p.follows(_DETERMINER)):
        return None
    if not step and p.precedes(_WEEKLY):
        return None
    if not name.endswith("day"):
        if not (step or p.follows(_DAY_CUE)):
            return None
        is_word = name in ("sat", "sun", "wed", "mon") and not p.precedes(_STOP)
        if is_word and not (p.capitalised("weekday") and p.precedes(_PHRASE_END)):
            return None
    if p["week"] or step == "this":
        return week_around(p.today, STEPS[p["week"] or "this"], index, index)
    back = (p.today.weekday() - index) % 7
    if step:
        return one_day(p.today, -(back or 7) if STEPS[step] < 0 else 7 - back)
    return one_day(p.today, -back % 7 if _FUTURE.search(p.before(60)) else -back)


def rolling(p: Phrase) -> When | None:
    # "Last week" is the calendar's; "in the last week" and "the last two weeks" end today.
    rolls = p["count"] or p["step"] == "past" or _ROLLING_CUE.search(p.before(16))
    if not rolls or p["step"] == "this" or p.precedes(_OF):
        return None
    if p["step"] == "last" and p.follows(_BEFORE_VERB):
        return None
    reach = timedelta(
        round(_count(p["count"] or ("few" if p["plural"] else ""))[1] * UNIT_DAYS[p["unit"]])
    )
    return (p.today - reach, p.today) if STEPS[p["step"]] < 0 else (p.today, p.today + reach)


def days_away(offset: int) -> Callable[[Phrase], When]:
    return lambda p: one_day(p.today, offset)


def hours_ago(p: Phrase) -> When:
    return one_day(p.today, -(_count(p["count"])[0] // 24) if p["hours"] else 0)


def last_night(p: Phrase) -> When | None:
    return None if p.follows(_DETERMINER) else one_day(p.today, -1)


def ago(p: Phrase) -> When | None:
    # Only the tail of "a hundred and two days" was matched.
    return None if p.before(12) == "hundred and " else _away(p, p.today, -1)


def ahead(p: Phrase) -> When:
    return _away(p, p.today, 1)


def weekends_ago(p: Phrase) -> When:
    least, most = _count(p["count"])
    return week_around(p.today, -round(most), first=5)[0], week_around(p.today, -round(least))[1]


def latest_weekend(p: Phrase) -> When:
    return week_around(p.today, -1 if p.today.weekday() < 5 else 0, first=5)


def part(p: Phrase, days: Days) -> Days:
    """A third of a period, or its first or second half."""
    length = (days[1] - days[0]).days + 1
    pieces, index = (
        (2, int(ORDINALS.get(p["ordinal"]) != 0)) if p["half"] else (3, THIRDS.get(p["part"], 0))
    )
    start = length * index // pieces
    end = max(start, length * (index + 1) // pieces - 1)
    return days[0] + timedelta(start), days[0] + timedelta(end)


def nth(p: Phrase, days: Days) -> Days:
    """The first or last week of a month is its first or last seven days, whatever the weekday."""
    first, last = days
    start = first + timedelta(7 * ORDINALS[p["ordinal"]]) if p["ordinal"] else last - timedelta(6)
    if p["week"] == "week":
        return start, start + timedelta(6)
    if p["weekday"]:
        return one_day(start, (WEEKDAYS[p["weekday"]] - start.weekday()) % 7)
    saturday = start + timedelta((5 - start.weekday()) % 7)
    return saturday, saturday + timedelta(1)


def week_of(p: Phrase, days: Days) -> Days:
    return (
        week_around(days[0], first=5 if p["week"] == "weekend" else 0)
        if days[0] == days[1]
        else days
    )


def beside(p: Phrase, days: Days) -> Days:
    """The day, week, weekend or Friday before or after a period."""
    sign, edge = (-1, days[0]) if p["side"] == "before" else (1, days[1])
    if p["count"]:
        return _away(p, edge, sign)
    if p["unit"]:
        near, far = (edge + sign * timedelta(round(n)) for n in (1, UNIT_DAYS[p["unit"]]))
        return min(near, far), max(near, far)
    target = WEEKDAYS[p["weekday"]] if p["weekday"] else 6 if sign < 0 else 5
    near = edge + sign * timedelta(sign * (target - edge.weekday()) % 7 or 7)
    return one_day(near) if p["weekday"] else week_around(near, first=5)


def open_ended(p: Phrase, when: When) -> When:
    days = settle(when, p.today)
    if not p["side"]:
        return days[0], max(days[0], p.today)
    if p["side"] == "after":
        return days[1] + timedelta(1), date.max
    return date.min, days[0] - timedelta(1)


def each_year(narrow: Callable[[Phrase, Days], Days]) -> Callable[[Phrase, When], When]:
    """Let a function of days apply also to an expression whose year is still open."""

    def resolve(p: Phrase, when: When) -> When:
        return narrow(p, when) if isinstance(when, tuple) else lambda year: narrow(p, when(year))

    return resolve
