"""Replaces keys, tokens, private keys, passwords and card numbers before anything is stored.

Redaction cannot be undone, so a value goes only when its own shape gives it away, or when a
name such as "password" introduces it and it does not read as talk, code or a placeholder.
"""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from cofio_daemon.text import secret_patterns as patterns
from cofio_daemon.text.secret_cards import find_cards, is_card

REDACTED = "[redacted]"

# Names and values are judged by this many characters, so that a judgement takes constant time.
_WINDOW = 80
# Text settles in two or three; the limit keeps the time linear whatever the input.
_PASSES = 6

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_PLAIN = re.compile(r"[^\W\d]+(?:[-/][^\W\d]+)*")
_QUANTITY = re.compile(r"\d{1,3}(?:[-+.]\d{0,3})?(?:-[a-z-]+|[a-z]{1,2}|%)?|\d{4}-\d\d-\d\d")
_CHANGE_VERB = re.compile(r"\b(?:chang(?:e|ed|ing)|(?:re)?set(?:ting)?|updated?|rotated?)\b")
_GENERIC = re.compile(r"\b(?:an?|any|every|each) (?:\w+ ){0,2}$")
_OPAQUE = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[\w+/.~!@$&-][\w+/.~!@#$%&-]{5,}=*")
_PIN = re.compile(r"pin(?: code| number)?$")
_HARDWARE = re.compile(r"\b(?:gpio|led|version|dependency)\b")

# These are everyday words too: a lexer's token, a cook's secret, a compiler's pass.
_VAGUE = frozenset({"token", "secret", "pass", "authorization", "credential"})

_Span = tuple[int, int, str]


def redact(text: str, *, keep_lines: bool = False) -> tuple[str, tuple[str, ...]]:
    """Return the text with each secret replaced, and the sorts found, in order of appearance.

    With `keep_lines`, what follows a secret of several lines keeps its line number.
    """
    sorts: dict[str, None] = {}
    # A replacement can bring a name and its value within reach of each other, so look again.
    for _ in range(_PASSES):
        if not (spans := sorted(_find(text), key=lambda span: span[0])):
            break
        pieces, done = [], 0
        for start, end, sort in spans:
            if start >= done:
                pieces += [text[done:start], REDACTED]
                sorts[sort] = None
            if keep_lines:
                pieces.append("\n" * text.count("\n", max(start, done), end))
            done = max(done, end)
        text = "".join([*pieces, text[done:]])
    return text, tuple(sorts)


def redact_json(value: Any) -> tuple[Any, tuple[str, ...]]:
    """Redact a JSON value's strings and keys, and whatever is filed under a secret's name."""
    sorts: dict[str, None] = {}

    def clean(text: str) -> str:
        text, found = redact(text)
        sorts.update(dict.fromkeys(found))
        return text

    def walk(node: Any, name: str, sort: str | None, parent: str = "") -> Any:
        if isinstance(node, dict):
            keys = _distinct({key: clean(key) for key in node})
            # The parent's name counts too, as in {"api": {"key": ...}}.
            return {
                key: walk(child, key, _sort_of(key) or _sort_of(f"{name[-_WINDOW:]}.{key}"), name)
                for key, child in zip(keys, node.values(), strict=True)
            }
        if isinstance(node, list | tuple):
            return [walk(child, name, sort, parent) for child in node]
        if node is None or isinstance(node, bool):
            return node
        # The name is a card number's label, or else shows that it is an order's.
        if not sort and is_card(str(node), f"{parent[-_WINDOW:]} {name[-_WINDOW:]} "):
            sort = "card_number"
        elif not sort and is_card(str(node), ""):
            return node
        if sort and not _is_placeholder(str(node)):
            sorts[sort] = None
            return REDACTED
        return clean(node) if isinstance(node, str) else node

    return walk(value, "", None), tuple(sorts)


def names_secret(name: str) -> bool:
    """Whether a value under this name is a secret: `wifi.password` is, `password_policy` is not."""
    return _sort_of(name) is not None


def _sort_of(name: str) -> str | None:
    words = " ".join(_WORD.findall(name[-_WINDOW:])).lower().partition(" for ")[0]
    match = patterns.NAMES.search(words)
    return match.lastgroup if match and not patterns.HARMLESS_NAMES.search(words) else None


def _distinct(cleaned: dict[str, str]) -> Iterator[str]:
    """Yield each cleaned key, numbered where redaction has made it equal to another."""
    taken = {key for key, clean in cleaned.items() if key == clean}
    number = 1
    for key, clean in cleaned.items():
        unique = clean
        while key != clean and unique in taken:
            number += 1
            unique = f"{clean} ({number})"
        taken.add(unique)
        yield unique


def _find(text: str) -> Iterator[_Span]:
    # İ is the one letter that lower() lengthens, which would shift the offsets.
    lower = text.replace("İ", "I").lower()
    in_runs = (
        (sort, shape, *run.span())
        for run in patterns.RUN.finditer(text)
        for sort, shape in patterns.FORMATS
    )
    in_places = ((sort, at, 0, len(text)) for sort, clue, at in patterns.PLACES if clue in lower)
    for sort, pattern, start, end in chain(in_runs, in_places):
        for match in pattern.finditer(text, start, end):
            if not _is_placeholder(match["value"]):
                yield *match.span("value"), sort
    yield from _find_named(text, lower)
    yield from ((start, end, "card_number") for start, end in find_cards(text))


def _find_named(text: str, lower: str) -> Iterator[_Span]:
    position = 0
    while label := patterns.LABEL.search(lower, position):
        position = label.end("name")
        name, sort = _read_name(text, label)
        if not sort or not (value := patterns.VALUE.match(text, label.end())):
            continue
        start, end = value.span(value.lastindex or 0)
        if bare := value["bare"]:
            end = start + len(bare.rstrip(".,;:?)}>\\"))
            # Reading a long value again from each name inside it would be quadratic.
            position = max(position, value.end() - _WINDOW)
        found = _Candidate(
            name=name,
            sort=sort,
            label=label,
            value=text[start : min(end, start + _WINDOW)],
            quoted=not bare,
            ends_clause=bool(patterns.CLAUSE_END.match(text, end)) or text[end - 1] == "!",
        )
        if found.is_secret():
            yield start, end, sort
            position = end


def _read_name(text: str, label: re.Match[str]) -> tuple[str, str | None]:
    """Return the whole name that ends at a label, and the sort of secret that it names."""
    start, end = label.span("name")
    before = text[max(0, start - _WINDOW) : start]
    outside = before.rstrip(_NAME_CHARACTERS)
    name = before[len(outside) :] + text[start:end]
    # In prose a name has two words, as in "API key" or "page token".
    if name.lower() in ("key", "token", "secret") and outside.endswith(" "):
        phrase = f"{outside[:-1].rpartition(' ')[2]} {name}"
        if _sort_of(f"the {phrase}") != _sort_of(name):
            return phrase, _sort_of(f"the {phrase}")
    return name, _sort_of(name)


@dataclass(frozen=True)
class _Candidate:
    """What follows the name of a secret: its value, or else talk or code."""

    name: str
    sort: str
    label: re.Match[str]
    value: str
    quoted: bool
    ends_clause: bool

    def is_secret(self) -> bool:
        label, word = self.label, self.value.rstrip("!")
        before = label.string[max(0, label.start() - 40) : label.start()]
        tie = label["assign"] or label["prose"] or label["change"]
        flag = self.name.startswith("--")
        shell = (tie == "=" and self.name.isupper()) or (flag and tie in (None, "="))
        vague = self.name.lower().rpartition(".")[2] in _VAGUE
        literal = label["assign"] and (self.quoted or shell)

        if _is_placeholder(word) or patterns.NO_VALUE.fullmatch(word):
            return False
        if not literal and patterns.TALK.fullmatch(word):
            return False
        if label["cell"]:
            # In a table of parameters, a token's or a key's next cell holds its type.
            return self.sort == "password" and bool(_OPAQUE.fullmatch(word))
        if label["change"] and not _CHANGE_VERB.search(before + label["change"]):
            return False
        if _PIN.search(label["name"]):
            meant = (tie or self.name == "PIN") and not _HARDWARE.search(before)
            return bool(meant) and word.isdigit() and len(word) >= 4
        if not self.quoted and (patterns.REFERENCE.fullmatch(word) or _QUANTITY.fullmatch(word)):
            return False
        if shell:
            return not (word.isupper() and names_secret(word))
        if label["scheme"]:
            return len(word) >= 8 and not word[1:].islower()
        if vague or label["below"] or not (tie or self.quoted):
            # The setting says little, so the value must look the part.
            return bool(_OPAQUE.fullmatch(word)) and bool(tie or self.name.lower() != "pass")
        if " " in word:
            return self.sort == "password" and bool(tie) and "password" not in word.lower()
        if not _PLAIN.fullmatch(word):
            return len(word) >= 4
        if self.quoted:
            return not names_secret(word) and bool(tie or self.sort == "password")
        variable = label["assign"] and ("_" in word or names_secret(word))
        return (
            self.ends_clause
            and not variable
            and len(word) >= (4 if self.sort == "password" else 12)
            and not _GENERIC.search(before)
        )


def _is_placeholder(value: str) -> bool:
    return len(value) < _WINDOW and bool(patterns.PLACEHOLDER.fullmatch(value))
