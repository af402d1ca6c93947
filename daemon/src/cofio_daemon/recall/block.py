"""The block's text and its budget. One memory is one line, so no stored text can start another."""

import re
from dataclasses import dataclass
from datetime import tzinfo
from typing import NamedTuple

from cofio_daemon.domain.kinds import Section
from cofio_daemon.domain.limits import TEXT_BYTES
from cofio_daemon.domain.memory import Memory, Status
from cofio_daemon.recall.notes import notes_on
from cofio_daemon.recall.tokens import ELLIPSIS, estimate_tokens, shorten

OPENING, CLOSING = "<cofio-memory>\n", "</cofio-memory>"
PREFIX_SECTIONS = Section.INSTRUCTIONS, Section.PROFILE, Section.GOALS, Section.PINNED

_FRAME_TOKENS = estimate_tokens(OPENING) + estimate_tokens(CLOSING)
_MOST_OMITTED = 100
_MOST_CHARS_PER_TOKEN = 16
# Less than this of a summary says nothing.
_LEAST_SHORTENED = 8
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OUR_TAG = re.compile(r"<(?=\W{0,8}cofio)", re.IGNORECASE)
_HEADING_MARK = re.compile(r"(?<![^\s>*+-])#+(?=\s)")

_Line = tuple[Memory | None, str]


class Omitted(NamedTuple):
    memory_id: str
    section: Section
    tokens: int


class Shown(NamedTuple):
    title: Section
    memories: list[Memory]


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    tokens: int
    sections: list[Shown]
    omitted: list[Omitted]
    degraded: bool
    known_ids: list[str]
    #: How many characters of the text are the prefix.
    prefix_end: int
    cached: bool = False


class Packer:
    """Takes memories in the order in which they deserve room, and shows them by section."""

    def __init__(self, budget: int, zone: tzinfo, model: str | None = None) -> None:
        self.budget = budget
        self.spent = _FRAME_TOKENS
        self._zone = zone
        self._model = model
        #: What was left out because the model knows it.
        self._known: dict[str, Memory] = {}
        self._lines: dict[Section, list[_Line]] = {section: [] for section in Section}
        self._shown: set[tuple[str, int]] = set()
        self._omitted: dict[tuple[str, int], Omitted] = {}

    @property
    def left(self) -> int:
        return self.budget - self.spent

    def shows(self, memory: Memory) -> bool:
        return (memory.id, memory.version) in self._shown

    def model_knows(self, memory: Memory) -> bool:
        # The model was not taught the flag that says to doubt it.
        undoubted = memory.status is Status.ACTIVE and not memory.stale
        return self._model in memory.known_by and undoubted

    def add(
        self,
        section: Section,
        memory: Memory,
        text: str | None = None,
        *,
        room: int | None = None,
        may_shorten: bool = False,
    ) -> bool:
        """Adds the memory, or `text` of it, if it takes no more than `room`."""
        if self.shows(memory):
            return True
        if self.model_knows(memory):
            self._known[memory.id] = memory
            return True
        heading = 0 if self._lines[section] else estimate_tokens(_heading(section))
        room = (self.left if room is None else min(room, self.left)) - heading
        text = memory.text if text is None else text
        if memory.source and (title := memory.source.heading):
            # On one line it would run into its text.
            text = text.replace(f"{title}\n", f"{title} — ", 1)
        # A message may have a megabyte, of which no more than this could ever be shown.
        most = max(_MOST_CHARS_PER_TOKEN * room, TEXT_BYTES)
        lead, body = self._lead(memory), _as_text(text[:most]) + ELLIPSIS * (len(text) > most)
        line = f"{lead}{body}\n"
        cost = whole = estimate_tokens(line)
        if cost > room and may_shorten:
            for_body = room - estimate_tokens(f"{lead}\n")
            if for_body >= _LEAST_SHORTENED:
                line = f"{lead}{shorten(body, for_body)}\n"
                cost = estimate_tokens(line)
        name = (memory.id, memory.version)
        if cost > room:
            self._omitted.setdefault(name, Omitted(memory.id, section, whole))
            return False
        self._omitted.pop(name, None)
        self._shown.add(name)
        self._lines[section].append((memory, line))
        self.spent += heading + cost
        return True

    def remark(self, section: Section, text: str) -> None:
        """Adds a line about memories, if there is room."""
        line = f"- {_as_text(text)}\n"
        cost = estimate_tokens(line) + (
            0 if self._lines[section] else estimate_tokens(_heading(section))
        )
        if cost <= self.left:
            self._lines[section].append((None, line))
            self.spent += cost

    @property
    def memories(self) -> list[Memory]:
        return [memory for lines in self._lines.values() for memory, _ in lines if memory]

    @property
    def told(self) -> list[Memory]:
        """What the model will have before it, from the block or from its training."""
        return [*self.memories, *self._known.values()]

    def block(self, *, degraded: bool) -> Block:
        filled = {section: _as_said(lines) for section, lines in self._lines.items() if lines}
        parts = {s: _heading(s) + "".join(line for _, line in lines) for s, lines in filled.items()}
        body, stable = "".join(parts.values()), sum(len(parts.get(s, "")) for s in PREFIX_SECTIONS)
        shown = (Shown(title, [m for m, _ in lines if m]) for title, lines in filled.items())
        return Block(
            text=body and f"{OPENING}{body}{CLOSING}",
            tokens=self.spent if body else 0,
            sections=[section for section in shown if section.memories],
            omitted=list(self._omitted.values())[:_MOST_OMITTED],
            degraded=degraded,
            known_ids=list(self._known),
            prefix_end=stable and len(OPENING) + stable,
        )

    def _lead(self, memory: Memory) -> str:
        """What stands before the text: the notes, then who spoke or which slot it fills."""
        noted = ", ".join(map(_as_name, notes_on(memory, self._zone)))
        label = memory.speaker or memory.role or memory.slot
        return "- " + (f"[{noted}] " if noted else "") + (f"{_as_name(label)}: " if label else "")


def _as_said(lines: list[_Line]) -> list[_Line]:
    """A conversation's messages stand together in order, or an answer loses its question."""
    runs: dict[str | int, list[_Line]] = {}
    for place, (memory, line) in enumerate(lines):
        session = memory.session_id if memory and memory.kind == "message" else None
        runs.setdefault(session or place, []).append((memory, line))
    return [each for run in runs.values() for each in sorted(run, key=_sequence)]


def _sequence(line: _Line) -> int:
    return line[0].sequence if line[0] else 0


def _heading(section: Section) -> str:
    return f"## {section}\n"


def _as_text(text: str) -> str:
    line = " ".join(_CONTROLS.sub(" ", text).split())
    if "#" in line:
        line = _HEADING_MARK.sub(lambda marks: "\\#" * len(marks[0]), line)
    return _OUR_TAG.sub("&lt;", line) if "<" in line else line


def _as_name(name: str) -> str:
    return _as_text(name).replace("[", "(").replace("]", ")").replace("<", "&lt;")
