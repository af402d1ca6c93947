"""What commands print."""

import json
import re
import shutil
import sys
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

from cofio import Memory, MessageDetails, Source, Status

SHORT_ID = 8

# Stored text must not move the cursor, retitle the window or turn a line around.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(text: str) -> None:
    print(_harmless(text))


def note(text: str) -> None:
    """For the person, not for a program that reads the output."""
    print(_harmless(text), file=sys.stderr)


def complain(as_json: bool, reason: str, message: str, field: str | None = None) -> None:
    """On standard error, since standard output may be carrying an export or a backup."""
    error = {"reason": reason, "field": field, "message": message}
    note(json.dumps({"error": error}) if as_json else f"cofio: {message}")


def report(as_json: bool, value: Any, lines: str | Iterable[str]) -> None:
    if as_json:
        print(json.dumps(value, default=_plain, indent=2))
    else:
        for line in [lines] if isinstance(lines, str) else lines:
            say(line)
    # Now, while click is there to end the command quietly if the pipe's reader has gone.
    sys.stdout.flush()


def row(memory: Memory, text: str | None = None, lead: str | None = None) -> str:
    """One line about a memory. On a terminal it is cut to the width."""
    flags = [memory.status] * (memory.status != Status.ACTIVE) + ["pinned"] * memory.pinned
    flags += ["verified"] * memory.verified + ["stale"] * memory.stale
    details, slot = memory.details, memory.key if memory.kind in ("profile", "working") else None
    said_by = isinstance(details, MessageDetails) and (details.speaker or details.role)
    voice = said_by or (slot and slot.removeprefix("profile.")) or _cited(memory.source)
    text = text or memory.text
    if memory.source and (heading := memory.source.heading):
        text = text.replace(f"{heading}\n", f"{heading} — ", 1)
    line = (
        f"{lead or memory.id[:SHORT_ID]}  {memory.occurred_at.astimezone():%Y-%m-%d}  "
        f"{memory.kind:<10}  {''.join(f'[{flag}] ' for flag in flags)}"
        + " ".join(f"{f'{voice}: ' if voice else ''}{text}".split())
    )
    return _cut(line, shutil.get_terminal_size().columns) if sys.stdout.isatty() else line


def table(values: Mapping[str, Any]) -> list[str]:
    """Names and their values, without the empty ones."""
    shown = {name: value for name, value in values.items() if value not in (None, "", [], {})}
    width = max(map(len, shown), default=0)
    return [f"{name:<{width}}  {_cell(value)}" for name, value in shown.items()]


def _cited(source: Source | None) -> str | None:
    """Short, and in a form that a terminal or an editor opens."""
    if source is None or source.path is None:
        return str(source) if source else None
    for base, lead in ((Path.cwd(), ""), (Path.home(), "~/")):
        if Path(source.path).is_relative_to(base) and base.name:
            return lead + str(replace(source, path=str(Path(source.path).relative_to(base))))
    return str(source)


def _cut(line: str, width: int) -> str:
    cells = (2 if east_asian_width(character) in "WF" else 1 for character in line[: width + 1])
    ends = list(accumulate(cells))
    return line if ends[-1] <= width else f"{line[: bisect_left(ends, width)]}…"


def _cell(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M:%S %Z}"
    if isinstance(value, Source):
        value = str(value)
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    # A value with a line break is quoted, or it could pass for another field.
    if isinstance(value, str) and value.isprintable():
        return value
    return json.dumps(value, default=_plain, ensure_ascii=False)


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, datetime) else vars(value)


def _harmless(text: str) -> str:
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))
