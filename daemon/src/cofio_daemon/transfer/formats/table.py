"""A CSV with a text column, as spreadsheets and people save it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import Refusal, invalid
from cofio_daemon.domain.kinds import kind_named
from cofio_daemon.text.free_form import read_object
from cofio_daemon.transfer.dates import order_shown_by
from cofio_daemon.transfer.entries import (
    ROLES,
    Entry,
    Place,
    Problem,
    Read,
    Record,
    chars_to_read_again,
    each,
    role_named,
)

#: Each field, and the headings that stand for it. Of two in one file, the first here counts.
_HEADINGS = {
    "text": ("text", "memory", "content", "message", "note", "fact", "body", "notes"),
    "occurred_at": (
        *("occurred_at", "date", "datetime", "date_time", "timestamp"),
        *("created_at", "created", "created_on", "when", "time"),
    ),
    "time": ("time",),
    "expires_at": ("expires_at", "expires"),
    "scopes": ("scopes", "scope"),
    "session_id": ("session_id", "session", "conversation_id"),
    **{
        name: (name,)
        for name in ("kind", "key", "importance", "confidence", "metadata", "user_id", "role")
    },
    "speaker": ("speaker",),
}
_EXPECTED = {
    "kind": "Cofio's kinds, such as fact or episode",
    **dict.fromkeys(("importance", "confidence"), "numbers from 0 to 1"),
}
_DELIMITERS = ",;\t|"
#: For a table of one column, whose commas are then part of its text.
_NO_DELIMITER = "\x1f"
_LINES_ABOVE, _LONGEST_HEADING = 30, 1000
_FILLER = re.compile(rf"[ {_DELIMITERS}]*|```\w*|sep=.")
_LABEL = re.compile(r"[^\W\d][^:]*")
_JOINT = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


class Table(NamedTuple):
    entries: Iterator[Read]
    #: The order of day and month that its dates show.
    date_order: str | None
    notes: list[str]


def read(text: str, text_column: str | None, *, surely: bool) -> Table | None:
    """None if no line near its top names a text column. `surely`: the user says it is a table."""
    csv.field_size_limit(limits.IMPORT_BYTES)
    # One that was copied from a chat ends with its fence.
    lines = text.rstrip().removesuffix("\n```").split("\n")
    wanted = _HEADINGS["text"] if text_column is None else (_plain(text_column),)
    if (header := _header(lines, wanted, surely)) is None:
        return None
    start, delimiter, headings = header
    # A heading may go into the metadata of every row.
    for heading in headings:
        limits.check_length("heading", heading, _LONGEST_HEADING)
    rows = list(_rows(lines, start + 1, delimiter, headings))
    records = [row for row in rows if isinstance(row, Record)]
    columns = _columns(headings, wanted, records)
    notes = []
    for name, expected in _EXPECTED.items():
        if name in columns and _is_foreign(name, columns[name], records):
            del columns[name]
            notes.append(f"The {name} column went into metadata: it does not hold {expected}.")
    dated = [columns[name] for name in ("occurred_at", "expires_at") if name in columns]
    order = order_shown_by(row.fields.get(heading, "") for row in records for heading in dated)
    return Table(each(rows, partial(_entry, columns)), order, notes)


def _plain(heading: str) -> str:
    return _JOINT.sub("_", heading[: limits.KEY_CHARS]).strip("_").lower()


def _header(
    lines: Sequence[str], wanted: Sequence[str], surely: bool
) -> tuple[int, str, list[str]] | None:
    found = []
    filled = (number for number, line in enumerate(lines) if not _FILLER.fullmatch(line))
    top = list(islice(filled, 2 * _LINES_ABOVE))
    for above, number in enumerate(top[:_LINES_ABOVE]):
        splits = [(d, _cells(lines[number], d)) for d in _DELIMITERS]
        if named := [split for split in splits if any(_plain(c) in wanted for c in split[1])]:
            delimiter, headings = max(named, key=lambda split: len(split[1]))
            earlier = (_cells(lines[at], delimiter) for at in top[:above])
            if wanted == _HEADINGS["text"] and _is_a_row(headings, earlier):
                continue
            below = [delimiter in lines[later] for later in top[above + 1 :]]
            if surely or _heads_a_table(headings, below, at_top=not above):
                found.append((number, delimiter if len(headings) > 1 else _NO_DELIMITER, headings))

    def may_be_a_title(header: tuple[int, str, list[str]]) -> bool:
        names = list(filter(None, header[2]))
        return len(names) == 1 and _plain(names[0]) != wanted[0]

    return min(found, key=may_be_a_title, default=None)


def _cells(line: str, delimiter: str) -> list[str]:
    row = csv.reader([line[: limits.JSON_BYTES]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(row)]


def _is_a_row(cells: Sequence[str], earlier: Iterable[Sequence[str]]) -> bool:
    """Under a header with no text column, a row may have a cell that says "note" or "fact"."""
    plain = set(map(_plain, cells))
    if len(cells) == 1 or sum(not plain.isdisjoint(names) for names in _HEADINGS.values()) > 1:
        return False
    as_wide = (row for row in earlier if len(row) == len(cells))
    return any(2 * sum(bool(_LABEL.fullmatch(cell)) for cell in row) > len(row) for row in as_wide)


def _heads_a_table(headings: Sequence[str], delimited: Sequence[bool], *, at_top: bool) -> bool:
    """Prose has the word "notes" too: as a section's title, between commas, or over a table."""
    first, *others = filter(None, headings)
    if not others:
        return first.isalpha() and (at_top or first.lower() == "text")
    in_markdown = not headings[0] and not headings[-1]
    return at_top or (not in_markdown and 2 * sum(delimited) > len(delimited))


def _rows(
    lines: Sequence[str], start: int, delimiter: str, headings: Sequence[str]
) -> Iterator[Record | Problem]:
    names = [
        name if name and name not in headings[:at] else f"column {at + 1}"
        for at, name in enumerate(headings[: limits.BATCH_ITEMS])
    ]
    # A quote that is never closed takes the lines after it along, so they are read again.
    may_read_again = chars_to_read_again(sum(map(len, lines)) + len(lines))
    while start < len(lines):
        following = (f"{lines[number]}\n" for number in range(start, len(lines)))
        reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
        place = Place(start + 1)
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error:
            message = 'has a stray quote; put the whole cell in quotes, and double each " in it'
            may_read_again -= sum(len(line) + 1 for line in lines[start : start + reader.line_num])
            if may_read_again < 0:
                yield Problem(place, f"{message}; nothing after it was read")
                return
            yield Problem(place, message)
            start += 1
            continue
        start += reader.line_num
        if any(cells[len(names) :]):
            yield Problem(place, "has more cells than the header; put its text in quotes")
        elif any(cells) and cells != headings:
            yield Record(place, {name: c for name, c in zip(names, cells, strict=False) if c})


def _columns(
    headings: Sequence[str], text: Sequence[str], rows: Sequence[Record]
) -> dict[str, str]:
    """The heading of each field that the table has."""
    left = {_plain(heading): heading for heading in reversed(headings)}
    columns = {}
    for name, plain in (_HEADINGS | {"text": text}).items():
        if found := next((each for each in plain if each in left), None):
            columns[name] = left.pop(found)

    def mostly(name: str, fits: Any) -> bool:
        values = [value for row in rows if (value := row.fields.get(columns.get(name, "")))]
        return 2 * sum(bool(fits(value)) for value in values) > len(values)

    # A role may be a job, and a time may be how long something took.
    if not mostly("role", lambda value: value.lower() in ROLES):
        columns.pop("role", None)
        columns.pop("speaker", None)
    if not mostly("time", re.compile(r"\d\d?(?::\d\d| ?[ap]m)", re.IGNORECASE).match):
        columns.pop("time", None)
    return columns


def _is_foreign(name: str, heading: str, rows: Sequence[Record]) -> bool:
    """Whether the table means something else by this heading. A few bad values are mistakes."""

    def fits(cell: str) -> bool:
        try:
            return (
                bool(kind_named(cell.lower()))
                if name == "kind"
                else 0 <= _fraction(name, cell) <= 1
            )
        except Refusal:
            return False

    cells = [row.fields[heading] for row in rows if heading in row.fields]
    return 2 * sum(map(fits, cells)) < len(cells)


def _entry(columns: dict[str, str], row: Record) -> Iterator[Entry]:
    others = dict(row.fields)
    fields: dict[str, Any] = {name: others.pop(heading, None) for name, heading in columns.items()}
    if (time := fields.pop("time", None)) and fields["occurred_at"]:
        fields["occurred_at"] += f" {time}"
    elif time:
        others[columns["time"]] = time
    for name in ("importance", "confidence"):
        fields[name] = fields.get(name) and _fraction(name, fields[name])
    if kind := fields.get("kind"):
        fields["kind"] = kind.lower()
    if scopes := fields.get("scopes"):
        fields["scopes"] = tuple(re.findall(r"[^\s,;|]+", scopes))
    if "role" in fields:
        fields["role"] = role_named(fields["role"])
    if (own := fields.get("metadata") or "null") == "null" or own.startswith("{"):
        fields["metadata"] = others | (read_object("metadata", own) or {})
    else:
        fields["metadata"] = others | {columns["metadata"]: own}
    user_id = fields.pop("user_id", None)
    yield Entry(row.place, fields, thread=Place(0), user_id=user_id)


def _fraction(name: str, cell: str) -> float:
    try:
        number = float(cell.removesuffix("%").replace(",", "."))
    except ValueError:
        raise invalid(name, "must be a number from 0 to 1, or a percentage") from None
    return number / 100 if cell.endswith("%") else number
