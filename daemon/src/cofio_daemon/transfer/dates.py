"""Reads the dates of a file, as programs write them and as people type them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import invalid
from cofio_daemon.text import secrets

_LONGEST = 80
_YEARS = range(1000, 9990)
_NUMBERS = re.compile(r"(?<![\d:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:/])")
# Seconds, or milliseconds and finer. Before 1982 those have the look of a date with its time.
_UNIX_TIME = re.compile(r"(?:[1-9]\d{8}|(?:[4-9]\d{8}|[1-9]\d{9})(?:\d{3}){0,3})(?:\.\d+)?")
_COMPACT = re.compile(r"\A((?:19|20)\d{6})(\d{4}|\d{6}(?:\d{3})?)(?!\d)")
_COMPACT_HOUR = re.compile(
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[01]\d|2[0-3])"
)
# The parsers would make some date of these, which are neither a year nor a day.
_OTHER_DIGITS = re.compile(r"(?:\d{5,7}|\d{9,})(?:\.\d+)?")
_SHEET_DAYS, _SHEET_EPOCH = re.compile(r"[2-6]\d{4}(?:\.\d+)?"), "1899-12-30"
_IDEOGRAPHIC = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
# dateutil reads "GMT+1" as POSIX does, an hour behind. JavaScript adds the zone's name in brackets.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$")
_NO_YEAR = datetime.fromisoformat("0004-01-01")


def read_date(field: str, value: object, zone: tzinfo, order: str | None) -> datetime:
    """With the offset that was written, if one was. It is never read against today's date."""
    text = str(value) if type(value) in (str, int, float) else ""
    # A conversation's date is read for each of its messages, so a long one is not even trimmed.
    text = text.strip() if len(text) <= limits.KEY_CHARS else ""
    try:
        moment = _read(field, text, order) if 0 < len(text) <= _LONGEST else None
        if moment is not None and moment.year in _YEARS:
            return moment if moment.utcoffset() is not None else moment.replace(tzinfo=zone)
    except (ValueError, ArithmeticError, OSError):
        pass
    shown = repr(text) if 0 < len(text) <= 40 and not secrets.redact(text)[1] else "it"
    raise invalid(field, f"{shown} is not a date; write it as 2024-03-01 or 2024-03-01T09:30+09:00")


def order_shown_by(dates: Iterable[str]) -> str | None:
    """The order of day and month, if some dates can be read one way only, and all the same way."""
    found = (_NUMBERS.search(date[:_LONGEST]) for date in dates)
    orders = {_only_order(numbers) for numbers in found if numbers} - {None}
    return orders.pop() if len(orders) == 1 else None


def _only_order(numbers: re.Match[str]) -> str | None:
    first, second = int(numbers[1]), int(numbers[3])
    if numbers[2] == "-" and len(numbers[4]) == 2:
        return None
    return "dmy" if first > 12 >= second else "mdy" if second > 12 >= first else None


def _read(field: str, text: str, order: str | None) -> datetime:
    if _COMPACT_HOUR.fullmatch(text):
        message = f"{text!r} could be a day and an hour, or Unix time; write it as 2024-03-01T09:30"
        raise invalid(field, message)
    text = _COMPACT.sub(lambda m: f"{m[1]}T{m[2][:6]}.{m[2][6:]}".rstrip("."), text)
    if _UNIX_TIME.fullmatch(text):
        seconds = float(text)
        # Milliseconds and finer, which as seconds would be thousands of years away.
        while seconds >= 1e11:
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    if _SHEET_DAYS.fullmatch(text):
        return datetime.fromisoformat(_SHEET_EPOCH) + timedelta(seconds=round(float(text) * 86400))
    if _OTHER_DIGITS.fullmatch(text):
        raise ValueError("no date has this many digits")
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _ZONE_WORDS.sub("", _IDEOGRAPHIC.sub(r"\1-\2-\3 ", text))
    if numbers := _NUMBERS.search(text):
        text = text.replace(numbers[0], _year_first(field, numbers, order))
    moment: datetime = parser.parse(text, default=_NO_YEAR, tzinfos=_zone)
    return moment


def _year_first(field: str, numbers: re.Match[str], order: str | None) -> str:
    parts, short = numbers.group(1, 3, 4), len(numbers[4]) == 2
    if order is None or (order == "ymd" and not short):
        alike = int(parts[0]) == int(parts[1]) and not (short and numbers[2] == "-")
        order = "dmy" if alike else _only_order(numbers)
    if order is None and int(parts[1]) > 12 and int(parts[0]) > 12 and not short:
        raise ValueError("no month")
    if order is None:
        message = f"{numbers[0]!r} could be more than one day; write it as year-month-day, or give"
        raise invalid(field, f"{message} --date-order dmy, mdy or ymd (date_order= in the SDK)")
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    return datetime.strptime(
        f"{year} {month} {day} Z", f"%{'y' if short else 'Y'} %m %d %z"
    ).strftime("%Y-%m-%d")


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is None and name is not None:
        raise ValueError("a zone's initials name several zones")
    return None if offset is None else timezone(timedelta(seconds=offset))
