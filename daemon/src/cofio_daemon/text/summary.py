"""A rolling summary of a conversation, made of its own sentences. It needs no model.

The summary is its own state: each fold reads the earlier lines back and weighs them beside the new
ones. The room is shared, so that neither end of a long talk crowds out the other: how it began, its
first strong statements, the best of what was just said, and the best of all the rest.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

from cofio_daemon.text.sentences import sentences
from cofio_daemon.text.words import gist_of
from cofio_daemon.text.worth import NOTABLE, SLIGHT, STRONG, worth

#: The voice of sentences taken over from a summary in prose.
PROSE_VOICE = "earlier"
_ASSISTANT = "assistant"
_LONGEST_SENTENCE = 300
_LONGEST_VOICE = 40
#: A longer message is a paste, and what its sender says of it stands at one end.
_SENTENCES_AT_EACH_END = 100
_MOST_LINES_OF_A_MESSAGE = 12
_MOST_LINES_OF_AN_ANSWER = 2
#: Lines are compared in pairs, so a long backlog is folded in steps.
_MESSAGES_AT_ONCE = 20
#: The share of their terms that two sentences on one matter have in common.
_ALIKE = 0.5
_VOICED = re.compile(
    rf"(?![-*•#] |\*\*)([^:]{{1,{_LONGEST_VOICE}}}): (\S.{{0,{_LONGEST_SENTENCE - 1}}})"
)

_T = TypeVar("_T")


@dataclass(frozen=True)
class _Line:
    place: int
    voice: str
    text: str
    worth: float
    terms: frozenset[str]


#: A statement and, if there is one, the latest that is like it. That may be a correction, so the
#: two stay or go together.
_Matter = list[_Line]


def summarize(earlier: str, said: Sequence[tuple[str, str]], most_chars: int) -> str:
    """Folds (voice, text) messages into the summary so far: one "voice: sentence" a line."""
    places = count()

    def weigh(voice: str, sentence: str) -> _Line:
        return _weigh(next(places), voice, _shorten(sentence, _LONGEST_SENTENCE), most_chars)

    kept = [weigh(voice, sentence) for voice, sentence in _read_back(earlier)]
    # A voice that is not heard now may be a model's label ("City: Oslo"), which has no cue.
    heard = {"user", _ASSISTANT, *(_plain_voice(voice) for voice, _ in said)}
    kept = [
        line if line.voice in heard else replace(line, worth=max(line.worth, SLIGHT))
        for line in kept
    ]
    for start in range(0, len(said) or 1, _MESSAGES_AT_ONCE):
        new: list[_Line] = []
        for voice, text in said[start : start + _MESSAGES_AT_ONCE]:
            # Code is never worth keeping, but a talk of nothing else must not leave a blank.
            found = _ends(sentences(text)) or ([text] if text.strip() else [])
            new += _best_of_message([weigh(_plain_voice(voice), sentence) for sentence in found])
        kept = _fold(kept, new, most_chars)
    return "\n".join(line.text for line in kept)


def _weigh(place: int, voice: str, sentence: str, most_chars: int) -> _Line:
    value = worth(sentence, by_assistant=voice == _ASSISTANT)
    if voice == PROSE_VOICE:  # A model has already found it worth keeping.
        value = max(value, STRONG)
    gist = gist_of(sentence)
    return _Line(place, voice, _shorten(f"{voice}: {sentence}", most_chars), value, gist)


def _read_back(summary: str) -> list[tuple[str, str]]:
    voiced = [_VOICED.fullmatch(line) for line in summary.splitlines()]
    own = [(line[1], line[2]) for line in voiced if line]
    # Prose may open with a label too: "Summary: They met. They left."
    if len(own) == len(voiced) and (len(own) != 1 or len(sentences(own[0][1])) <= 1):
        return _ends(own)
    return [(PROSE_VOICE, sentence) for sentence in _ends(sentences(summary))]


def _ends(found: list[_T]) -> list[_T]:
    del found[_SENTENCES_AT_EACH_END:-_SENTENCES_AT_EACH_END]
    return found


def _best_of_message(lines: list[_Line]) -> list[_Line]:
    is_answer = any(line.voice == _ASSISTANT for line in lines)
    most = _MOST_LINES_OF_AN_ANSWER if is_answer else _MOST_LINES_OF_A_MESSAGE
    return _in_order(sorted(lines, key=lambda line: -line.worth)[:most])


def _fold(old: list[_Line], new: list[_Line], most_chars: int) -> list[_Line]:
    lines = [*old, *new]
    matters = _matters(line for line in lines if line.worth >= SLIGHT)
    first_new = new[0].place if new else float("inf")
    # The sort is stable, so the older wins a tie.
    best = sorted(matters, key=_worth, reverse=True)
    notable = [matter for matter in matters if _worth(matter) >= NOTABLE]
    strong = [matter for matter in notable if _worth(matter) >= STRONG]
    recent = [matter for matter in notable if matter[-1].place >= first_new]
    recent.sort(key=_worth, reverse=True)
    recent += [matter for matter in reversed(notable) if matter[-1].place < first_new]

    kept: list[_Line] = []
    room = most_chars + 1  # The last line needs no line break.
    for candidates, filled in (notable, 0.15), (strong, 0.4), (recent, 0.72), (best, 1):
        allowed = int(room * filled) - _size(kept)
        kept += _that_fit((matter for matter in candidates if matter[0] not in kept), allowed)
    if kept or not lines:
        return _in_order(kept)
    return [max(lines, key=lambda line: (line.worth, len(line.terms), line.place))]


def _that_fit(matters: Iterable[_Matter], room: int) -> list[_Line]:
    taken: list[_Line] = []
    for matter in matters:
        if _size(matter) <= room:
            room -= _size(matter)
            taken += matter
    return taken


def _matters(lines: Iterable[_Line]) -> list[_Matter]:
    matters: list[_Matter] = []
    for line in lines:
        matter = next((matter for matter in matters if _belongs(line, matter[0])), None)
        if matter is None:
            matters.append([line])
        elif line.voice == matter[0].voice and not _repeats(line, matter[-1]):
            matter[1:] = [] if _repeats(line, matter[0]) else [line]
    return matters


def _belongs(line: _Line, first: _Line) -> bool:
    shared = len(line.terms & first.terms)
    if line.voice == first.voice:
        return shared >= _ALIKE * len(line.terms | first.terms)
    # An echo by the assistant adds nothing, but two people's "I live in Oslo" are two facts.
    return line.voice == _ASSISTANT and shared > _ALIKE * len(line.terms)


def _repeats(line: _Line, earlier: _Line) -> bool:
    """It changes no word for another, and adds no number, name or denial."""
    added, dropped = line.terms - earlier.terms, earlier.terms - line.terms
    if "not" in added | dropped:
        return False
    return not added or (not dropped and len(added) <= 2 and line.worth <= earlier.worth + 0.3)


def _worth(matter: _Matter) -> float:
    return max(line.worth for line in matter)


def _size(lines: list[_Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)


def _in_order(lines: list[_Line]) -> list[_Line]:
    return sorted(lines, key=lambda line: line.place)


def _plain_voice(voice: str) -> str:
    return " ".join(voice.replace(":", " ").split())[:_LONGEST_VOICE].rstrip() or "user"


def _shorten(text: str, most_chars: int) -> str:
    text = " ".join(text.split())
    if len(text) <= most_chars:
        return text
    if most_chars <= 0:
        return ""
    head = text[: most_chars - 1]
    whole_words = head.rpartition(" ")[0].rstrip(",;")
    return f"{whole_words if 2 * len(whole_words) > most_chars else head}…"
