"""Arithmetic on spans of days, also those whose year is still open. Weeks start on Monday."""

from calendar import monthrange
from collections.abc import Callable
from datetime import date, timedelta

Days = tuple[date, date]
# "In March" is a function of the year, so that "late" or "to May 2023" can apply before one is set.
Yearly = Callable[[int], Days]
When = Days | Yearly


def one_day(day: date, offset: float = 0) -> Days:
    day += timedelta(round(offset))
    return day, day


def months_from(year: int, month: int, count: int = 1) -> Days:
    """`month` may run past either end of the year."""
    first_year, first = divmod(year * 12 + month - 1, 12)
    last_year, last = divmod(year * 12 + month + count - 2, 12)
    length = monthrange(last_year, last + 1)[1]
    return date(first_year, first + 1, 1), date(last_year, last + 1, length)


def week_around(day: date, step: int = 0, first: int = 0, last: int = 6) -> Days:
    offset = 7 * step - day.weekday()
    return day + timedelta(offset + first), day + timedelta(offset + last)


def _first_that(fits: Callable[[Days], bool], yearly: Yearly, years: range) -> Days:
    for year in years:
        try:
            days = yearly(year)
        except (ValueError, OverflowError):
            continue
        if fits(days):
            return days
    raise ValueError("no year has such a date")


def never(year: int) -> Days:
    """Stands for a date that the calendar does not have."""
    raise ValueError("no such date")


def settle(when: When, today: date) -> Days:
    """Give an expression with no year the latest days that start on or before `today`."""
    if isinstance(when, tuple):
        return when
    # Leap days can be eight years apart; "the week before 2 January" starts a year early.
    return _first_that(lambda d: d[0] <= today, when, range(today.year + 1, today.year - 9, -1))


def join(left: When, right: When, today: date) -> When | None:
    """The range from one expression to another. An end with no year takes it from the other."""

    def onward(start: Days, end: Yearly) -> Days:
        years = range(start[0].year, start[0].year + 2)
        return start[0], _first_that(lambda d: d[1] >= start[0], end, years)[1]

    if not isinstance(right, tuple):
        if isinstance(left, tuple):
            return onward(left, right)
        return lambda year: onward(left(year), right)
    first = settle(left, right[1])[0]
    return (first, right[1]) if first <= right[1] else None
