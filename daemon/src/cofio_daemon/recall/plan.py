"""Reads a query: its terms, the days that it names, and what sort of answer it wants."""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from enum import StrEnum

from cofio_daemon.domain.clock import to_micros
from cofio_daemon.domain.details import Role
from cofio_daemon.text.dates import Period, find_periods
from cofio_daemon.text.times import start_of
from cofio_daemon.text.words import terms

# A long prompt mostly says what it wants at its start or its end.
_MOST_TERMS, _MOST_PERIODS = 128, 8
# "In March" may mean any March, from this many years back to the next one.
_YEARS_BACK = 10
_EARLIEST, _LATEST = date(2, 1, 1), date(9990, 1, 1)


class Intent(StrEnum):
    WHEN = "when"
    HOW_TO = "how_to"
    WHY = "why"
    WHO = "who"
    OTHER = "other"


def _phrases(source: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{source})\b", re.IGNORECASE | re.VERBOSE)


_AUXILIARY = "did|do|does|is|are|was|were|will|has|have|had|should"
_INTENTS = {
    Intent.WHEN: _phrases(rf"""^when | when\ (?:{_AUXILIARY}) | since\ when | how\ long
        | (?:what|which)\ (?:date|day|week|month|year|time)
        | how\ many\ (?:days|weeks|months|years)"""),
    Intent.WHY: _phrases(r"why | reasons? | rationale | how\ come"),
    Intent.HOW_TO: _phrases(r"how\ (?:to|(?:do|can|should|would)\ (?:i|we|you|one)) | steps"),
    Intent.WHO: _phrases(r"who | whom | whose"),
}
_FIRST_PERSON = _phrases(r"i | me | my | mine | myself")
_WHAT_YOU_SAID = _phrases(r"""did\ you | your\ (?:answer|reply|advice|suggestion|recommendation)s?
    | you(?:'ve|\ have|\ had)?\ (?:\w+ly\ )?(?:[a-z]{2,}[^e\W]ed|said|told|gave|wrote|made|sent)
    | our\ (?:last|previous|earlier)\ (?:chat|conversation|discussion)""")
_LATEST_WORDS = _phrases(r"""latest | newest | recent(?:ly)? | current(?:ly)? | lately
    | now(?:adays)? | these\ days | last\ time | at\ the\ moment""")
_PAST_WORDS = _phrases(r"""before(?!\ \w+ing\b) | previous(?:ly)? | former(?:ly)? | earlier
    | (?<!how\ )old | original(?:ly)? | initial(?:ly)? | at\ first | used\ to""")
# With a date, these ask for whatever there is from that time.
_ANYTHING = frozenset(
    terms("happen occur go work talk discuss say tell save note remember anything everything")
    + terms("thing event news day show list summarize summarise recap since until")
)
_FROM_NOW = frozenset(
    terms("today tonight yesterday tomorrow last next past ago day week month year")
)


@dataclass(frozen=True, slots=True)
class Plan:
    terms: tuple[str, ...]
    #: The terms that are no part of a date.
    topic: frozenset[str]
    #: The periods that it names: the ordinals of a first and a last day.
    days: tuple[tuple[int, int], ...]
    #: The same in the reader's time zone: a start and an end, in microseconds.
    instants: tuple[tuple[int, int], ...]
    intent: Intent
    #: Whose side of a chat it asks about, if it says.
    side: Role | None
    wants_latest: bool
    #: Whether it may ask for what no longer holds.
    looks_back: bool

    @property
    def only_dates(self) -> bool:
        """Whether it asks about a time and nothing else, as "what happened yesterday?" does."""
        return bool(self.days) and self.topic <= _ANYTHING

    @property
    def counts_from_now(self) -> bool:
        """A text that says "yesterday" means another day. One that says "Sunday" may not."""
        return not self.terms or not _FROM_NOW.isdisjoint(self.terms)


def plan_for(query: str, now: datetime, zone: tzinfo) -> Plan:
    today = now.astimezone(zone).date()
    periods = find_periods(query, today)[:_MOST_PERIODS]
    found = tuple(dict.fromkeys(terms(query)))
    if len(found) > _MOST_TERMS:
        found = found[: _MOST_TERMS // 2] + found[-_MOST_TERMS // 2 :]
    dated = {term for period in periods for term in terms(query[period.start : period.end])}
    spans = [span for period in periods for span in _days_of(period)]
    return Plan(
        terms=found,
        topic=frozenset(found) - dated,
        days=tuple((first.toordinal(), last.toordinal()) for first, last in spans),
        instants=tuple(
            (to_micros(start_of(first, zone)), to_micros(start_of(last + timedelta(days=1), zone)))
            for first, last in spans
        ),
        intent=next((i for i, cue in _INTENTS.items() if cue.search(query)), Intent.OTHER),
        side=_side(query),
        wants_latest=bool(_LATEST_WORDS.search(query)),
        looks_back=any(p.last < today for p in periods) or bool(_PAST_WORDS.search(query)),
    )


def _side(query: str) -> Role | None:
    if _WHAT_YOU_SAID.search(query):
        return Role.ASSISTANT
    return Role.USER if _FIRST_PERSON.search(query) else None


def _days_of(period: Period) -> Iterator[tuple[date, date]]:
    first, last = (min(max(day, _EARLIEST), _LATEST) for day in (period.first, period.last))
    yield first, last
    if period.any_year and first != _EARLIEST and last != _LATEST:
        for years in (1, *range(-1, -_YEARS_BACK, -1)):
            yield _years_on(first, years), _years_on(last, years)


def _years_on(day: date, years: int) -> date:
    year = day.year + years
    return date(year, day.month, min(day.day, monthrange(year, day.month)[1]))
