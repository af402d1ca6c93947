"""Finds the proper names in a short text. A wrong name costs more than a missed one.

A run of capitalised words is a name unless it is a heading, shouting or a known lookalike. Two
cases need more evidence. A sentence's first word has its capital anyway, so it must be uncommon
and act like a name. A run of ordinary words must stand where a name would: "at Best Buy".
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from cofio_daemon.text.common_words import FUNCTION_WORDS, VERBS, is_common, is_verb
from cofio_daemon.text.english import word_set
from cofio_daemon.text.name_words import (
    DISGUISED_NAMES,
    GENERIC_ACRONYMS,
    GIVEN_NAMES,
    HEADS,
    NAMING_WORDS,
    NOT_NAMES,
    OPENERS,
    PARTICLES,
    STANDARDS,
    TAILS,
    TITLES,
    VERBS_OF_PEOPLE,
    WEEKDAYS,
)
from cofio_daemon.text.normal_forms import normalized

MOST_NAMES = 16
_MOST_WORDS = 6
_LONGEST_WORD = 40

_CAPITALS = "".join(filter(str.isupper, map(chr, [*range(0x590), *range(0x1E00, 0x2000)])))
_START = rf"(?:[{_CAPITALS}]|(?:[ie]|g|mac|watch)[A-Z])"
_SHORTENED = r"(?:(?:Mrs?|Ms|Dr|Prof|St|Mt|[A-HJ-Z](?:\.[A-Z])?)\.(?= [A-Z]))"
_WORD = rf"(?:{_SHORTENED}|{_START}\w*+(?:[-'’&.]\w++)*+(?:\+\+|#)?+)"
_JOINT = rf"[ \xa0](?:(?:of|(?<=of )the|&|{'|'.join(sorted(PARTICLES))}) ){{0,2}}"
_RUN = re.compile(rf"(?<![\w\\.#$=<-])(?={_START}){_WORD}(?:{_JOINT}{_WORD})*+")
_CAPITALISED = re.compile(_WORD)
_QUOTES = tuple("\"'“”‘’*")
_TICKET = re.compile(r"([A-Z][A-Z0-9]{1,9})-\d{1,8}")
# A constant, a file, an exception, a letter with a number (Q3), or "I".
_NOT_A_WORD = re.compile(
    r".*(?:_|\.(?!(?:js|com|io|ai)$)\w\w|[a-z](?:Error|Exception)$)|.[\d.-]*\d$|I(?:$|['’])"
)
_MAY_NOT_BE_PROSE = re.compile(r"[`\[/@\\]")
# Code, what was redacted, and tokens that are a URL, an address or a path.
_NOT_PROSE = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*+`|\[(?i:redacted)[^\]\[\n]*+\]"
    r"|(?<!\S)(?:[~.]*+/\S|\S*?(?:://|@|\\|\w/\w++/|\.\w++/))\S*+",
    re.DOTALL,
)
_SMALL = r"a|an|and|as|at|by|for|from|in|into|of|on|or|the|to|vs|with|your|&|-|\d++"
_TITLE_CASE = re.compile(
    rf"^(?P<marker>[ \t#*>•\d.)-]{{0,12}}+)"
    rf"(?P<words>{_WORD}(?:,? (?:(?:{_SMALL}) ){{0,3}}{_WORD})++)(?=\*\*|:|[?! \r]*+$)",
    re.MULTILINE,
)
# Skips an aside and an adverb: "Quill, our designer, also leads". A plural verb next shows that
# the word was a noun: "Smoke tests are".
_NEXT_WORD = re.compile(
    r"(?:,[^,.\n]{1,60},| \([^()\n]{1,60}\))? "
    r"(?:(?:also|always|never|now|just|still|often|only|already|\w{3,12}ly) )?"
    r"([a-z'’]{2,20})\b(?!-| (?:are|were|have|can|should|must|will)\b)"
)
# More names, "who", a speaker's words, a version, or what must be a verb by its place.
_AFTER_A_NAME = re.compile(
    rf"(?: and| or|, [A-Z]\w++(?: and|,)) [{_CAPITALS}]|, who\b|: I\b| \d[\d.]*+ (?:is|was|has) "
    r"| [a-z]{3,20}(?:ed|[^su]s) (?:(?:the|an?|it|us|me|our|my)\b|[A-Z])| [a-z]{3,20}es with [A-Z]"
)
_VALUE_ENDS = re.compile(r"[.,;]? *+(?:$|\n|\()|[.,;] ")
_SINGULAR_VERBS = word_set("""
    is was has had does did will would can could should must might may isn't wasn't hasn't doesn't
    didn't won't can't cannot left saw
""")


class _Word(Enum):
    """What a word of a run is, whatever stands around it."""

    UNCOMMON = auto()
    ORDINARY = auto()
    #: May be part of a name, but is none alone: Friday, API.
    LOOKALIKE = auto()
    #: May stand inside a name, but at neither end: of, van, Dr.
    FILLER = auto()
    TICKET = auto()
    #: Ends a name, and is no part of one.
    BREAK = auto()


def names_in(text: str) -> list[str]:
    """The distinct names, in order and as written, without an article, a title or a possessive."""
    text = normalized("NFC", text)
    if _MAY_NOT_BE_PROSE.search(text):
        text = _NOT_PROSE.sub("…", text)
    shouted = text.isupper() and " " in text
    found: dict[str, str] = {}
    for run in _RUN.finditer(_TITLE_CASE.sub(_unless_heading, text)):
        for name in _names_of_run(run, shouted):
            found.setdefault(name_key(name), name)
        if len(found) >= MOST_NAMES:
            break
    return list(found.values())[:MOST_NAMES]


def name_key(name: str) -> str:
    """The form in which two spellings of a name are equal. Accents count: Pena is not Peña."""
    if not name.isascii():
        folded = normalized("NFKC", name).casefold()
        name = normalized("NFKC", folded).replace("’", "'")
    return " ".join(name.lower().split()).removeprefix("the ")


def _unless_heading(line: re.Match[str]) -> str:
    """A line in Title Case may also be a list of names, or one long name."""
    words = _CAPITALISED.findall(line["words"])
    # The first word has its capital anyway, and so have Friday and API.
    needless = sum(
        _kind(word) is _Word.ORDINARY or word.lower() in FUNCTION_WORDS for word in words[1:]
    )
    plain = needless + (_kind(words[0]) is not _Word.UNCOMMON)
    is_marked = "#" in line["marker"] or "**" in line["marker"]
    is_heading = needless > 0 and (is_marked or 2 * plain > len(words))
    if not is_heading or _is_built_like_a_name(line["words"].split()):
        return line[0]
    return ", ".join(word for word in words if _kind(word) is _Word.TICKET)


def _names_of_run(run: re.Match[str], shouted: bool) -> list[str]:
    words = run[0].split()
    if run[0].lower() in GIVEN_NAMES and _next_word(run) in VERBS_OF_PEOPLE and not shouted:
        return words
    before = _before(run)
    opens = not before or not (before[-1].isalnum() or before[-1] in ",;(/&")
    if run[0].isalpha() and run[0].istitle() and _kind(run[0]) is _Word.UNCOMMON:
        return words if not opens or _acts_like_a_name(run) else []  # The usual case, made quick.
    if len(words) > 1 and sum(map(str.isupper, words)) > 1:
        shouted = shouted or any(word.isupper() and _is_shout(word) for word in words)
    if opens and not _first_word_is_named(words, run):
        first = words.pop(0).lower()
        # Two capitals in a row may be Title Case ("Run Tests"), so a verb is no cue here.
        before, opens = (first if first in NAMING_WORDS else ""), False
        if not words:
            return []
    return [
        " ".join(part)
        for part in _parts(words, shouted)
        if _is_name(part, before if part[0] == words[0] and not opens else "", run)
    ]


def _before(run: re.Match[str]) -> str:
    start, end = run.span()
    before = run.string[max(0, start - 16) : start]
    # A quote may open a sentence, but not one that holds nothing but the run.
    if before.endswith(_QUOTES) and run.string.startswith(_QUOTES, end):
        before = before.rstrip("".join(_QUOTES))
    return before.rstrip(" \xa0")


def _parts(words: list[str], shouted: bool) -> Iterator[list[str]]:
    """A run may hold several names: "Quill's Atlas", "Marit of Acme"."""
    part: list[str] = []
    for written in [*words, ""]:
        word = written if written.isalpha() else _without_tail(written)
        kind = _kind(word)
        ends_before = (
            kind in (_Word.TICKET, _Word.BREAK)
            or (shouted and word.isupper())
            or _is_boundary(part[-1] if part else "", word)
        )
        if not ends_before and (part or kind is not _Word.FILLER):
            part.append(word)
        if ends_before or word != written:
            while part and _cannot_end_a_name(part[-1]):
                part.pop()
            if part:
                yield part
            part = []
        if kind is _Word.TICKET:
            yield [word]


def _is_boundary(last: str, word: str) -> bool:
    if word == "of":
        return last.lower() not in HEADS
    if word.lower() in WEEKDAYS:  # Black Friday is one name, and "met Marit Friday" is not.
        return _kind(last) is not _Word.ORDINARY
    # The stop after a letter may end a sentence: "vitamin D. If".
    return len(last) == 2 and last[1] == "." and word.lower() in FUNCTION_WORDS


def _cannot_end_a_name(word: str) -> bool:
    kind = _kind(word)
    # "Stripe API" and "Stripe" should be one node.
    is_generic = kind is _Word.LOOKALIKE and word.lower() in GENERIC_ACRONYMS and word.isupper()
    return kind is _Word.FILLER or is_generic or word[-1] == "."


def _without_tail(word: str) -> str:
    name, _, tail = word.rpartition("-")
    if tail in TAILS or (tail.islower() and tail.endswith("ed")):
        return name
    return word.removesuffix("'s").removesuffix("’s")


def _is_name(part: list[str], before: str, run: re.Match[str]) -> bool:
    if len(part) > _MOST_WORDS:
        return False
    kinds = list(map(_kind, part))
    if _Word.UNCOMMON in kinds or _Word.TICKET in kinds:
        return True
    if _Word.ORDINARY not in kinds or part[0].lower() in FUNCTION_WORDS:
        return False
    if len(part[-1]) == 1:  # Room B
        return False
    if _is_built_like_a_name(part) or run.string.startswith((" team", " project"), run.end()):
        return True
    previous = before.rpartition(" ")[2].lower()
    if previous == "to" and part[0].lower() in VERBS:
        return False
    is_numbered = run.string[run.end() : run.end() + 2].strip().isdigit()  # "in Chapter 3"
    return not is_numbered and (previous in NAMING_WORDS or is_verb(previous))


def _kind(word: str) -> _Word:
    return _kind_of_short_word(word) if 0 < len(word) <= _LONGEST_WORD else _Word.BREAK


@lru_cache(maxsize=1 << 13)
def _kind_of_short_word(word: str) -> _Word:
    lower = word.lower().replace("’", "'")
    if ticket := _TICKET.fullmatch(word):
        return _Word.BREAK if ticket[1].lower() in STANDARDS else _Word.TICKET
    if word == lower or word in ("A", "An", "The") or lower.rstrip(".") in TITLES:
        return _Word.FILLER
    if _NOT_A_WORD.match(word):
        return _Word.BREAK
    if word in ("US", "VS", "WHO") or (lower in DISGUISED_NAMES and not word.isupper()):
        return _Word.UNCOMMON
    if NOT_NAMES.issuperset(lower.split("-")) or lower in NOT_NAMES:
        return _Word.LOOKALIKE
    if lower in FUNCTION_WORDS or len(word.rstrip(".")) == 1:
        return _Word.LOOKALIKE
    if word.istitle() or word[1:].islower():
        return _Word.ORDINARY if is_common(lower) else _Word.UNCOMMON
    is_generic = lower in GENERIC_ACRONYMS or word.removesuffix("s").lower() in GENERIC_ACRONYMS
    return _Word.LOOKALIKE if is_generic or _is_shout(word) else _Word.UNCOMMON


def _is_shout(word: str) -> bool:
    return 1 < len(word) <= _LONGEST_WORD and word.isupper() and is_common(word.lower())


def _first_word_is_named(words: list[str], run: re.Match[str]) -> bool:
    first = words[0] if words[0].isalpha() else _without_tail(words[0])
    kind = _kind(first)
    if kind is _Word.ORDINARY or kind is _Word.LOOKALIKE:
        return first[-1] == "." or _is_built_like_a_name(words)
    # No sentence gives a word the shape of GitHub or IBM.
    if len(words) > 1 or first != words[0] or not first[1:].islower():
        return True
    return _acts_like_a_name(run)


def _is_built_like_a_name(words: list[str]) -> bool:
    if len(words) < 2:
        return False
    first = words[0].lower()
    if first in HEADS and words[1] == "of":
        return True
    # "Will Marit come?" and "May Quill join?" hold no surname.
    may_open = first in OPENERS or (first in GIVEN_NAMES and first not in ("hope", "may", "will"))
    if _kind(words[1]) is _Word.UNCOMMON:
        return may_open
    return words[-1].lower() in HEADS and first not in FUNCTION_WORDS and not is_verb(first)


def _acts_like_a_name(run: re.Match[str]) -> bool:
    text, end = run.string, run.end()
    verb = _next_word(run)
    is_inflected = verb not in VERBS and not verb.endswith("ing") and is_verb(verb)
    if is_inflected or verb in _SINGULAR_VERBS or _AFTER_A_NAME.match(text, end):
        return True
    return text.endswith(": ", 0, run.start()) and _VALUE_ENDS.match(text, end) is not None


def _next_word(run: re.Match[str]) -> str:
    following = _NEXT_WORD.match(run.string, run.end())
    return following[1].replace("’", "'") if following else ""
