"""The parts of a block that no query chooses: the session under way, or a new one's brief."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice

import numpy as np

from cofio_daemon.domain.details import DecisionDetails, MessageDetails, Role, SummaryDetails
from cofio_daemon.domain.filters import Filter
from cofio_daemon.domain.kinds import Section
from cofio_daemon.domain.memory import Memory
from cofio_daemon.index.arrays import best
from cofio_daemon.index.owner import OwnerIndex
from cofio_daemon.index.reader import View
from cofio_daemon.index.threads import NONE
from cofio_daemon.recall.block import Packer
from cofio_daemon.text.words import gist_of

_MOST_SLOTS, _RECENT_DECISIONS = 100, 5
# A turn with a great many tool calls is cut short.
_MOST_MESSAGES_IN_A_TURN = 50
_REASON_AHEAD = re.compile(r"\s(?:because|since|so that)\s")
_DECIDING = re.compile(
    r"\b(?:the team|decided|decision|chose|picked|use|went with|agreed|settled)\b", re.IGNORECASE
)
_MOST_CHARS_OF_A_GIST = 400


def pack_session(packer: Packer, view: View, session_id: str, turns: int, *, alone: bool) -> None:
    """Unless it is `alone`, each part leaves half of the room for what the query found."""
    share = 1 if alone else 2
    where = Filter(session_id=session_id)
    leave = packer.left - packer.left // share
    for slot in _newest(view, where, "working", _MOST_SLOTS):
        packer.add(Section.TASK, slot, room=packer.left - leave)
    leave = packer.left - packer.left // share
    for message in last_turns(messages_of(view, session_id), turns):
        if not packer.add(
            Section.TURNS, view.show(message), room=packer.left - leave, may_shorten=True
        ):
            break
    for summary in _newest(view, where, "summary", 1):
        packer.add(Section.EARLIER, summary, room=packer.left // share, may_shorten=True)


def pack_brief(packer: Packer, view: View, where: Filter) -> None:
    for handoff in _newest(view, where, "handoff", 1):
        packer.add(Section.MEMORIES, handoff, may_shorten=True)
    decisions = _newest(view, where, "decision", 3 * _RECENT_DECISIONS)
    for decision in islice(_each_once(decisions), _RECENT_DECISIONS):
        packer.add(Section.DECISIONS, decision)


def _each_once(newest_first: Iterable[Memory]) -> Iterator[Memory]:
    """An agent saves a decision in its own words, and learning saves it in the user's."""
    newer: list[frozenset[str]] = []
    for decision in newest_first:
        gist, known = _gist(decision), decision.details
        # A bare "Chose Vitest" adds nothing to a later decision that says what for.
        bare = isinstance(known, DecisionDetails) and known.title == known.chosen
        if not any(gist == other or (bare and gist < other) for other in newer if gist):
            newer.append(gist)
            yield decision


def _gist(decision: Memory) -> frozenset[str]:
    """What was chosen and for what, without the reasons."""
    if isinstance(known := decision.details, DecisionDetails):
        said = f"{known.title} {known.chosen or ''}"
    else:
        said = _REASON_AHEAD.split(decision.text[:_MOST_CHARS_OF_A_GIST])[0]
    # "Never use it" says what "do not use it" does.
    return gist_of(_DECIDING.sub(" ", said)) - {"never"}


def messages_of(view: View, session_id: str) -> Iterator[Memory]:
    """Newest first."""
    threads = (index.messages_of(session_id) for index in view.indexes)
    said = heapq.merge(*threads, key=lambda message: message.sequence, reverse=True)
    return (m for m in said if view.caller.sees(m.reach) and is_quotable(m, view.now))


def answers_to(view: View, memories: Iterable[Memory], where: Filter) -> dict[str, Memory]:
    """By the id of each user's message: the assistant's last word in the turn that it began."""
    asked = [memory for memory in memories if memory.role is Role.USER]
    passing = dict(view.masks(where, lambda facet: facet.kind == "message")) if asked else {}
    answers = {}
    for message in asked:
        row = _last_answer(index := view.index_of(message), message)
        passes = row != NONE and index in passing and passing[index][row]
        if passes and is_quotable(index.at(row), view.now):
            answers[message.id] = index.at(row)
    return answers


def _last_answer(index: OwnerIndex, message: Memory) -> int:
    last = NONE
    if (row := index.row_of(message)) is None:
        return NONE
    for _ in range(_MOST_MESSAGES_IN_A_TURN):
        if (row := int(index.threads.after.values[row])) == NONE or index.at(row).role is Role.USER:
            break
        last = row if index.at(row).role is Role.ASSISTANT else last
    return last


def is_quotable(message: Memory, now: datetime) -> bool:
    return not message.is_put_away(now) and not is_withheld(message)


def as_quoted(message: Memory, now: datetime) -> tuple[object, ...]:
    """When this changes, so must whatever quotes the message."""
    return message.text, message.reach, message.session_id, is_quotable(message, now)


def handoff_key(session_id: str) -> str:
    return f"session:{session_id}:handoff"


def retells(memory: Memory) -> bool:
    """Whether it says nothing that its conversation's messages do not."""
    handoff = memory.kind == "handoff" and memory.key == handoff_key(memory.session_id or "")
    return handoff or isinstance(memory.details, SummaryDetails)


def is_talk(memory: Memory) -> bool:
    return memory.kind == "message" or retells(memory)


def is_withheld(memory: Memory) -> bool:
    return isinstance(memory.details, MessageDetails) and memory.details.withheld


def last_turns(newest_first: Iterable[Memory], turns: int) -> list[Memory]:
    """Newest first. A turn starts with a message of the user's."""
    said, left = [], turns
    for message in islice(newest_first, turns * _MOST_MESSAGES_IN_A_TURN):
        said.append(message)
        if not (left := left - (message.role is Role.USER)):
            break
    return said


def _newest(view: View, where: Filter, kind: str, count: int) -> list[Memory]:
    if where.kinds and kind not in where.kinds:
        return []
    found: list[tuple[int, Memory]] = []
    for index, mask in view.masks(replace(where, kinds=(kind,)), lambda facet: True):
        rows, traits = np.flatnonzero(mask), index.traits
        times = traits.occurred.values[rows]
        # Those that tie with the last are kept, for the sequence to decide.
        recent = times >= times[best(times, count)].min()
        found += zip(times[recent].tolist(), map(index.at, rows[recent].tolist()), strict=True)
    found.sort(key=lambda entry: (entry[0], entry[1].sequence), reverse=True)
    return [view.show(memory) for _, memory in found[:count]]
