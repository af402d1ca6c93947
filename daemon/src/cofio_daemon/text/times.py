"""Reads the times that requests carry."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from cofio_daemon.domain.errors import invalid
from cofio_daemon.text.dates import find_periods

# Far enough from the calendar's ends that a window or an offset cannot overflow.
_YEARS = range(2, 9990)
_LONGEST = 64
_WEEKDAY = re.compile(r"(?:on )?(?:mon|tues|wednes|thurs|fri|satur|sun)day", re.IGNORECASE)


@lru_cache(maxsize=256)
def zone_named(name: str) -> tzinfo:
    # zoneinfo imports a package for each part of a name, and overflows the stack on a long one.
    if len(name) <= _LONGEST:
        with suppress(KeyError, ValueError, OSError):
            return _fixed_offset(name[3:]) if name[:4] in ("UTC+", "UTC-") else ZoneInfo(name)
    message = f"{name[:_LONGEST]!r} is not a time zone; use an IANA name such as 'Asia/Tokyo'"
    raise invalid("timezone", message)


def read_time(field: str, text: str, zone: tzinfo, now: datetime, *, end: bool = False) -> datetime:
    """An instant in UTC. A day or a longer period gives its start, or with `end` the next one's."""
    try:
        moment = _read(text.strip(), zone, now, end) if len(text) <= _LONGEST else None
    except OverflowError:
        moment = None
    if moment is None or moment.year not in _YEARS:
        raise invalid(
            field,
            f"{text[:_LONGEST]!r} is not a time; use ISO 8601 (2026-03-01 or "
            "2026-03-01T09:30+09:00), or words such as 'yesterday' or '3 March 2026'",
        )
    return moment.astimezone(UTC)


def read_as_of(field: str, text: str, zone: tzinfo, now: datetime) -> datetime:
    """An instant, or the last one of a day or a longer period."""
    start, end = (read_time(field, text, zone, now, end=end) for end in (False, True))
    return max(start, end - timedelta(microseconds=1))


def read_deadline(field: str, text: str, zone: tzinfo, now: datetime) -> datetime:
    """Like `read_as_of`, but "Friday" and "in June" are the next ones."""
    moment = read_as_of(field, text, zone, now)
    periods = find_periods(text.strip(), now.astimezone(zone).date())
    if moment >= now or len(periods) != 1:
        return moment
    ahead = 365 if periods[0].any_year else 7 if _WEEKDAY.fullmatch(text.strip()) else 0
    return read_as_of(field, text, zone, now + timedelta(days=ahead))


def start_of(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time(), zone)


def _fixed_offset(offset: str) -> tzinfo:
    return timezone(time.fromisoformat(f"00:00{offset}").utcoffset() or timedelta())


def _read(text: str, zone: tzinfo, now: datetime, end: bool) -> datetime | None:
    if text.lower() == "now":
        return now
    try:
        first = last = date.fromisoformat(text)
    except ValueError:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            periods = find_periods(text, now.astimezone(zone).date())
            if [(period.start, period.end) for period in periods] != [(0, len(text))]:
                return None
            first, last = periods[0].first, periods[0].last
        else:
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return start_of(last + timedelta(days=1) if end else first, zone)
