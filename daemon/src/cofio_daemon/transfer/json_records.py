"""Finds the records of a JSON or JSON Lines text, each with its line, and reads past bad ones."""

import json
import re
from collections.abc import Generator, Iterator
from typing import Any

from cofio_daemon.domain.errors import invalid
from cofio_daemon.transfer.entries import Place, Problem, Record, chars_to_read_again

#: The lists whose items are records too, and the object whose values are.
_LISTS, _TREE = ("messages", "results", "memories", "conversations"), "mapping"
_DEEPEST = 3
# The json module counts the lines before each fault, so a text can afford only so many.
_MOST_FAULTS, _CHARS_FOR_FAULTS = 1000, 10**10

_LINE = re.compile(r"[^\n]+")
_FILLED = re.compile(r"\S")
_GAP = re.compile(r"[\s,\ufeff]*")
_COLON = re.compile(r"\s*:\s*")
_BRACKET = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|([\[{])|([\]}])')
_DECODER = json.JSONDecoder()


def records(text: str, file: str | None = None) -> Iterator[Record | Problem]:
    found = _by_line(text, file) if _is_json_lines(text) else _Document(text, file).records()
    for record in found:
        if isinstance(record, Record) and isinstance(record.fields.get("conversations"), list):
            yield from within(record, "conversations")
        else:
            yield record


def within(parent: Record, name: str) -> Iterator[Record | Problem]:
    if not isinstance(items := parent.fields[name], list):
        raise invalid(name, "must be a list")
    for number, item in enumerate(items, 1):
        yield as_record(item, parent.place._replace(item=number))


def as_record(value: Any, place: Place, group: int = 0) -> Record | Problem:
    if isinstance(value, Record | Problem):
        return value
    if isinstance(value, dict):
        return Record(place, value, group)
    return Problem(place, "is not a JSON object, which each record must be")


def _is_json_lines(text: str) -> bool:
    start = match.start() if (match := _FILLED.search(text)) else 0
    end = text.find("\n", start)
    if end < 0 or not _FILLED.search(text, end):
        return False
    first = text[start:end].rstrip()
    return not first.endswith(("[", "{", ",")) and (first[0] != "[" or first[-1] == "]")


def _by_line(text: str, file: str | None) -> Iterator[Record | Problem]:
    number, counted = 1, 0
    for match in _LINE.finditer(text):
        number, counted = number + text.count("\n", counted, match.start()), match.end()
        if not (line := match[0].strip(" \t\ufeff").removesuffix(",")):
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            yield Problem(Place(number, None, file), _cause(error))
            continue
        if isinstance(value, list):
            for position, item in enumerate(value, 1):
                yield as_record(item, Place(number, position, file), number)
        else:
            yield as_record(value, Place(number, None, file))


def _cause(error: Exception, line: int | None = None) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "is nested too deeply, or has too long a number; shorten it"
    where = "" if line in (None, error.lineno) else f"line {error.lineno}, "
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"is not valid JSON ({cause} at {where}column {error.colno}); mend or remove it"


class _Document:
    """Walks the outer lists and objects itself, and leaves each value to the json module."""

    def __init__(self, text: str, file: str | None) -> None:
        self._text, self._file = text, file
        self._at = 0
        self._line, self._counted = 1, 0
        self._faults_left = min(_MOST_FAULTS, _CHARS_FOR_FAULTS // max(len(text), 1))
        self._may_read_again = chars_to_read_again(len(text))
        self._cut_short = False

    def records(self) -> Iterator[Record | Problem]:
        while mark := self._next():
            if mark == "[":
                yield from self._items(1, group=self._at + 1)
            else:
                yield self._record(None, 0)

    def _next(self) -> str:
        """Moves to the next character that means something."""
        self._at = gap.end() if (gap := _GAP.match(self._text, self._at)) else self._at
        return self._text[self._at : self._at + 1]

    def _place(self, item: int | None) -> Place:
        breaks = self._text.count("\n", self._counted, self._at)
        self._line, self._counted = self._line + breaks, self._at
        return Place(self._line, None if breaks else item, self._file)

    def _items(self, depth: int, group: int = 0) -> Generator[Record | Problem, None, None]:
        self._at += 1
        number = 0
        while (mark := self._next()) and mark != "]":
            yield self._record(number := number + 1, depth, group)
        if mark:
            self._at += 1
        elif not self._cut_short:
            self._cut_short = True
            self._at = len(self._text) - self._text.endswith("\n")
            yield Problem(self._place(None), "the file ends within a list, so some may be missing")

    def _record(self, item: int | None, depth: int, group: int = 0) -> Record | Problem:
        start, place = self._at, self._place(item)
        try:
            walked = self._text[start] == "{" and depth < _DEEPEST
            return as_record(self._object(depth) if walked else self._value(), place, group)
        except (ValueError, RecursionError) as error:
            message, read_to = _cause(error, place.line), getattr(error, "pos", len(self._text))
        self._faults_left -= 1
        self._may_read_again -= read_to - start
        self._line, self._counted = place.line, start
        goes_on = self._faults_left > 0 and self._may_read_again > 0
        self._at = self._end_of(start) if goes_on else len(self._text)
        if self._at == len(self._text):
            self._cut_short = True
            message += "; nothing after it was read"
        return Problem(place, message)

    def _value(self) -> Any:
        value, self._at = _DECODER.raw_decode(self._text, self._at)
        return value

    def _object(self, depth: int, *, of_records: bool = False) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        self._at += 1
        while (mark := self._next()) != "}":
            if not mark and self._cut_short:
                return fields
            name = self._value() if mark == '"' else None
            if name is None or not (colon := _COLON.match(self._text, self._at)):
                raise json.JSONDecodeError("Expecting a name and a colon", self._text, self._at)
            self._at = colon.end()
            if of_records:
                place = self._place(len(fields) + 1)
                fields[name] = as_record(self._value(), place)
            elif name in _LISTS and self._text.startswith("[", self._at):
                fields[name] = list(self._items(depth + 1))
            elif name == _TREE and self._text.startswith("{", self._at):
                fields[name] = self._object(depth, of_records=True)
            else:
                fields[name] = self._value()
        self._at += 1
        return fields

    def _end_of(self, start: int) -> int:
        """Of a bad record: by the layout if it opens a line, and else by its brackets."""
        text = self._text
        before = text[max(start - 200, 0) : start].rpartition("\n")
        if (before[1] or start == 0) and not (indent := before[2]).strip():
            closing = rf"[ \t]{{0,{max(len(indent) - 1, 0)}}}\]"
            following = re.compile(rf"\n(?:{indent}\{{|{closing})").search(text, start)
            return following.start() if following else len(text)
        depth = 0
        for mark in _BRACKET.finditer(text, start):
            if mark[2] and not depth:
                return max(mark.start(), start + 1)
            depth += bool(mark[1]) - bool(mark[2])
            if mark[2] and not depth:
                return mark.end()
        return len(text)
