"""A rule is a pattern for a whole clause, and a function that says what a match teaches.

Patterns are regular expressions that ignore case, in which `{kin}` stands for a class of words.
They are written in tables, one to a line, and a line that ends in a backslash goes on below.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from cofio_daemon.learn.findings import Finding
from cofio_daemon.learn.rules.vocabulary import CLASSES

_CLASS = re.compile(r"\{([a-z_]+)\}")


@dataclass(frozen=True, slots=True)
class Context:
    #: None for the owner.
    speaker: str | None
    concepts: Mapping[str, str]
    #: What follows the clause after "because".
    reason: str | None = None
    #: The sentence before the clause's own, if there is one, and then its own.
    nearby: Sequence[str] = ()
    #: Whether the speaker may give rules.
    obeyed: bool = True


Reader = Callable[[re.Match[str], Context], Sequence[Finding]]


@dataclass(frozen=True)
class Rule:
    source: str
    read: Reader
    #: No later rule is tried on a clause from which this one has learned.
    last: bool

    # Compiling them all takes half a second, which should not delay the daemon's start.
    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.source, re.IGNORECASE)


class Grammar:
    """The vocabulary and a module's own classes. Each of those is a table of alternatives."""

    def __init__(self, **tables: str) -> None:
        self._classes = CLASSES | {name: _either(table) for name, table in tables.items()}

    def pattern(self, table: str) -> re.Pattern[str]:
        """Matches what any line of the table matches."""
        return re.compile(self._filled(_either(table)), re.IGNORECASE)

    def rules(self, read: Reader, table: str, *, last: bool = True) -> list[Rule]:
        return [Rule(self._filled(line), read, last) for line in _lines(table)]

    def _filled(self, source: str) -> str:
        return _CLASS.sub(lambda name: f"(?:{self._filled(self._classes[name[1]])})", source)


pattern = Grammar().pattern


def apply(rules: Iterable[Rule], clause: str, context: Context) -> list[Finding]:
    found: list[Finding] = []
    for rule in rules:
        if (match := rule.compiled.fullmatch(clause)) and (taught := rule.read(match, context)):
            found += taught
            if rule.last:
                break
    return found


def _lines(table: str) -> list[str]:
    return [line for line in re.split(r"\n *", re.sub(r"\\\n *", "", table)) if line]


def _either(table: str) -> str:
    """Short alternatives may share a line, with two spaces on each side of the bar."""
    return "|".join(_lines(table)).replace("  |  ", "|")
